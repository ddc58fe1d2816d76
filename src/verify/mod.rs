//! Proving that a change is its approved plan.
