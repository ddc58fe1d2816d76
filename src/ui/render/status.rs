//! `status`: one screen, ending in the next command.

use super::{Ink, Look, next, state, steps};
use crate::base::text::{self, counted};
use crate::model::session::{
    Approval, Brief, Closed, Outcome, PROVED, Phase, PlanRef, Progress, RejectedAmendment,
    SessionName, Status, StepState, StepStatus, Thread, Touched,
};

const STEPS_SHOWN: usize = 10;
const COMMENTS_SHOWN: usize = 3;
/// The columns of a row's name.
const LABEL: usize = 10;

pub fn status(look: &Look, status: &Status) -> String {
    let gap = if status.session.is_some() { "\n" } else { "" };
    rows(look, status) + gap + &next::line(look, status)
}

/// [`status`] without the next command, as for a state that is past.
pub fn rows(look: &Look, status: &Status) -> String {
    let Some(session) = &status.session else {
        return "No session in this worktree.\n".to_owned();
    };

    let name = look.paint(Ink::Strong, look.fit(session.as_str(), 22));
    let phase = state::painted_phase(look, status.phase);

    let mut out = row(look, "Session", &format!("{name}  {phase}"));
    out += &plan_rows(look, status);
    out += &warning_rows(look, status);
    if let Some(last) = &status.last {
        out += &closing_rows(look, last);
    }
    out += &progress_rows(look, status);
    out += &own_commands(look, status);
    out += &open_comments(look, status);
    out + &touched_if_pending(look, status)
}

fn wrapped_row(look: &Look, ink: Ink, name: &str, text: &str) -> String {
    look.hang(&look.paint(ink, format!("{name:<LABEL$}")), text)
}

fn row(look: &Look, name: &str, value: &str) -> String {
    let label = look.paint(Ink::Faint, format!("{name:<LABEL$}"));
    format!("{label}{value}\n")
}

/// What the session is about, and who approved it.
fn plan_rows(look: &Look, status: &Status) -> String {
    let mut out = String::new();
    if let Some(plan) = &status.plan {
        out += &row(look, "Plan", &title(look, plan));
    } else if let Some(goal) = &status.goal {
        out += &row(look, "Goal", &look.fit(goal, LABEL));
    } else if let Some(last) = &status.last {
        out += &row(look, "Last plan", &title(look, &last.plan));
        out += &row(look, "Outcome", &outcome(look, last));
    }

    if !status.scope.is_empty() {
        out += &row(look, "Scope", &look.fit(&status.scope.join(", "), LABEL));
    }
    if status.phase == Phase::Executing {
        let by = format!("by {}", signers(&status.approvals));
        out += &row(look, "Approved", &look.fit(&by, LABEL));
    }
    out
}

/// What waits for a decision, and what became of earlier ones. These rows are wrapped, not cut.
fn warning_rows(look: &Look, status: &Status) -> String {
    let warning_row = |name: &str, text: &str| wrapped_row(look, Ink::Warning, name, text);

    let mut out = String::new();
    if let Some(reason) = &status.reason {
        out += &match &status.amendment {
            Some(plan) => warning_row(
                "Amendment",
                &format!("revision {}: {reason}", plan.revision),
            ),
            None => warning_row("Waiting", reason),
        };
    }
    if let Some(rejected) = &status.rejected_amendment {
        let text = format!(
            "rejected ({}); revision {} holds",
            rejection(rejected),
            rejected.holds
        );
        out += &warning_row("Amendment", &text);
    }
    if !status.drift.is_empty() {
        out += &warning_row("Drift", &drifted(&status.drift));
    }
    out
}

/// Why a plan closed, and what was proved of it.
fn closing_rows(look: &Look, last: &Closed) -> String {
    let mut out = String::new();
    let was_stopped = matches!(last.outcome, Outcome::Rejected | Outcome::Cancelled);
    if was_stopped && !last.message.is_empty() {
        let reason = format!("{}: {}", last.by, last.message);
        out += &row(look, "Reason", &look.fit(&reason, LABEL));
    }
    if last.earlier_policy {
        let text = "under an earlier policy or key; no merge proves when it was signed";
        out += &wrapped_row(look, Ink::Warning, "Approval", text);
    }
    if let Some(amendment) = &last.dropped_amendment {
        let text = format!("revision {} was dropped unapproved", amendment.revision);
        out += &wrapped_row(look, Ink::Warning, "Amendment", &text);
    }

    match &last.proof {
        Some(proof) if proof.holds => out + &wrapped_row(look, Ink::Good, "Proof", PROVED),
        Some(proof) => {
            let shortfalls = proof.shortfalls.join("\n");
            out + &wrapped_row(
                look,
                Ink::Warning,
                "Unproved",
                &text::printable(&shortfalls),
            )
        }
        None => out,
    }
}

/// Such as `2 files changed outside the plan: a, b`.
pub fn drifted(drift: &[String]) -> String {
    let paths: Vec<_> = drift.iter().map(|path| text::one_line(path)).collect();
    let files = counted(drift.len(), "file");
    format!("{files} changed outside the plan: {}", text::listed(&paths))
}

fn own_commands(look: &Look, status: &Status) -> String {
    if status.verification.is_empty() {
        return String::new();
    }

    let mut out = "\n`complete` also runs:\n".to_owned();
    for command in &status.verification {
        let command = text::one_line(command);
        out += &format!("  {}\n", look.paint(Ink::Code, look.fit(&command, 2)));
    }
    out
}

fn progress_rows(look: &Look, status: &Status) -> String {
    let (steps, progress) = match &status.last {
        Some(last) => (&last.steps, last.progress),
        None => (&status.steps, status.progress),
    };
    if steps.is_empty() {
        return String::new();
    }

    row(look, "Progress", &progress_bar(look, progress)) + "\n" + &nearest_steps(look, steps)
}

/// The newest comments, and all that wait for a reply.
fn open_comments(look: &Look, status: &Status) -> String {
    if status.open_comments == 0 {
        return String::new();
    }

    let older = status.comments.len().saturating_sub(COMMENTS_SHOWN);
    let mut out = format!("\n{}:\n", counted(status.open_comments, "open comment"));
    for (index, one) in status.comments.iter().enumerate() {
        if index >= older || one.awaits_reply() {
            let id = look.paint(Ink::Faint, &one.id);
            out += &format!("  {id} {}\n", look.fit(&comment(one), one.id.len() + 3));
        }
    }
    out
}

/// A few words for a shell prompt or an agent's status line. Empty with no session.
pub fn line(status: &Status) -> String {
    let Some(session) = &status.session else {
        return String::new();
    };

    let has_amendment = status.amendment.is_some();
    line_of(session, status.phase, status.progress, has_amendment)
}

/// [`line`], from a session's brief.
pub fn brief_line(session: &SessionName, brief: &Brief) -> String {
    line_of(session, brief.phase, brief.progress, brief.has_amendment)
}

fn line_of(session: &SessionName, phase: Phase, progress: Progress, has_amendment: bool) -> String {
    let mut out = format!("{session} {}", phase.name());
    let Progress { done, total } = progress;
    if phase == Phase::Executing && total > 0 {
        out += &format!(" {done}/{total}");
    }
    if has_amendment {
        out += " +amendment";
    }
    out + "\n"
}

/// The people whose approvals count.
pub fn signers(approvals: &[Approval]) -> String {
    let counted = approvals.iter().filter(|approval| approval.counted);
    let names: Vec<_> = counted.map(|approval| &approval.by).collect();
    text::listed(&names)
}

/// Such as `revision 2, by asha: Too wide`.
pub fn rejection(rejected: &RejectedAmendment) -> String {
    let who = format!(
        "revision {}, by {}",
        rejected.amendment.revision, rejected.by
    );
    if rejected.message.is_empty() {
        who
    } else {
        format!("{who}: {}", rejected.message)
    }
}

/// Such as `asha on step 2: Too wide`.
pub fn comment(thread: &Thread) -> String {
    format!("{}: {}", thread.heading(), thread.text)
}

/// Each thread in full, indented: its id and place, what it quotes, and all that was said.
pub fn comments<'a>(look: &Look, threads: impl IntoIterator<Item = &'a Thread>) -> String {
    let mut out = String::new();

    for thread in threads {
        let id = look.paint(Ink::Faint, &thread.id);
        out += &format!("  {id} {}\n", thread.heading());
        if let Some(quote) = &thread.quote {
            out += &look.hang("    > ", &text::one_line(quote));
        }
        out += &look.hang("    ", &thread.text);

        if thread.earlier_replies > 0 {
            let earlier = counted(thread.earlier_replies, "earlier comment");
            out += &look.line(Ink::Faint, format!("    ({earlier})"));
        }
        for reply in &thread.replies {
            out += &look.hang("    ↳ ", &format!("{}: {}", reply.by, reply.text));
        }
    }
    out
}

/// [`touched`], while the plan awaits its first approval.
pub(super) fn touched_if_pending(look: &Look, status: &Status) -> String {
    if status.phase != Phase::Pending {
        return String::new();
    }
    touched(look, &status.touched)
}

/// A warning of the files that changed during plan mode, if any did.
pub fn touched(look: &Look, touched: &Touched) -> String {
    if touched.count == 0 {
        return String::new();
    }

    let files = counted(touched.count, "file");
    let paths: Vec<_> = touched
        .paths
        .iter()
        .map(|path| text::one_line(path))
        .collect();
    let paths = text::listed_of(&paths, touched.count);
    look.warning(&format!("{files} changed during plan mode: {paths}"))
}

pub(super) fn progress_bar(look: &Look, Progress { done, total }: Progress) -> String {
    let cells = total.min(20).min(look.room(32));
    let filled = (done * cells).checked_div(total).unwrap_or(0);

    let full = look.paint(Ink::Good, "■".repeat(filled));
    let empty = look.paint(Ink::Faint, "□".repeat(cells - filled));
    format!("{full}{empty} {done} of {}", counted(total, "step"))
}

fn title(look: &Look, plan: &PlanRef) -> String {
    let revision = format!("revision {}", plan.revision);
    let title = look.fit(plan.title.as_str(), LABEL + 2 + revision.len());
    format!("{title}  {}", look.paint(Ink::Faint, revision))
}

fn outcome(look: &Look, last: &Closed) -> String {
    let name = last.outcome.name();
    match last.outcome {
        Outcome::Completed | Outcome::Delivered => {
            look.paint(Ink::Good, name) + ", approved by " + &signers(&last.approvals)
        }
        Outcome::Partial => {
            look.paint(Ink::Warning, name) + ", approved by " + &signers(&last.approvals)
        }
        Outcome::Unauthorised => look.paint(Ink::Bad, name) + ": closed without a trusted approval",
        Outcome::Rejected | Outcome::Cancelled => {
            look.paint(Ink::Bad, name) + ": do not implement it"
        }
    }
}

/// The steps around the first one that can be worked on.
fn nearest_steps(look: &Look, all: &[StepStatus]) -> String {
    let workable = all
        .iter()
        .position(|step| !matches!(step.status, StepState::Done | StepState::Waiting))
        .unwrap_or(0);
    let hidden = all.len().saturating_sub(STEPS_SHOWN);
    let first = workable.saturating_sub(2).min(hidden);

    let mut out = steps::table(look, all.iter().skip(first).take(STEPS_SHOWN));
    if hidden > 0 {
        out += &look.line(Ink::Faint, format!("  … {hidden} more in `git plan show`"));
    }
    out
}
