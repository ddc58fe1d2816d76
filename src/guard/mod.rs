//! The guard: whether an agent may make a tool call. Pure.
