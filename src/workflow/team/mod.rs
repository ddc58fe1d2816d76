//! Keeping the team's policy.
