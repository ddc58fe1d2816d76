//! Approvals after a key or a person has gone.
