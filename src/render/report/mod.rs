//! Views of what `verify` found.
