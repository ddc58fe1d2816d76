//! Who may approve plans: the team's policy, or one person's key. Pure.

mod edit;
mod file;
mod key;
mod trust;

pub use edit::{approvers_section, with_approvers};
pub use file::{Approver, Policy};
pub use key::Key;
pub use trust::Trust;
