//! Git transport and the forge's client.
