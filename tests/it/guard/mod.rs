//! The guard, its hooks and their set-up.

#[cfg(unix)]
mod commands;
