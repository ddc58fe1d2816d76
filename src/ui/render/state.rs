//! A session's state as words: its phase, or how its last plan closed.

use super::{Ink, Look};
use crate::git::ListedSession;
use crate::model::session::{Outcome, Phase};

/// The state of a session whose history does not replay.
pub const INVALID: &str = "invalid";

/// How the last plan closed, or else the phase.
pub fn label(phase: Phase, outcome: Option<Outcome>) -> &'static str {
    match outcome {
        Some(outcome) => outcome.name(),
        None => phase.name(),
    }
}

/// A listed session's phase as JSON gives it, or the reason that it has none.
pub fn listed_phase(listed: &ListedSession) -> &'static str {
    match &listed.brief {
        Ok(brief) => brief.phase.name(),
        Err(_) if listed.is_fetched() => INVALID,
        Err(_) => "not_fetched",
    }
}

/// The phase in its colour, saying so if it is plan mode.
pub(super) fn painted_phase(look: &Look, phase: Phase) -> String {
    let name = phase.name();
    match phase {
        Phase::Drafting | Phase::Pending => look.paint(ink(phase), format!("{name} (plan mode)")),
        Phase::Idle | Phase::Executing => look.paint(ink(phase), name),
    }
}

pub(super) fn ink(phase: Phase) -> Ink {
    match phase {
        Phase::Idle => Ink::Faint,
        Phase::Drafting | Phase::Pending => Ink::Warning,
        Phase::Executing => Ink::Good,
    }
}
