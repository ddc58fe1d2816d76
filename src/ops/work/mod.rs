//! Carrying out an approved plan.

mod claims;
mod steps;

pub use claims::{Claim, Reach, change_claim, claim_next};
pub use steps::{
    CheckFailed, Finished, Next, complete, finish_step, log_path, ready_steps, time_limit,
};
