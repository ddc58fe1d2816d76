//! Advice on a valid plan.
