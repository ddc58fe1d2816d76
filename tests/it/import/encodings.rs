//! Files as Windows saves them.
