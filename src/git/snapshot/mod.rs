//! What the working files are at one moment.
