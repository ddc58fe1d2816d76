//! Sharing sessions through a remote.
