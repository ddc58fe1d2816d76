//! Giving parallel agents different steps.
