//! Sessions that only the remote has.
