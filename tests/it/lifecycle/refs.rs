//! Reflogs, shared repositories, and a session whose branch is deleted.
