//! What is recorded of the working files, and what never is.
