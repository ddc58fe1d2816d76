//! `status`: one screen, ending in the next command.

use super::{Ink, Look, steps};
use crate::base::text::{self, counted};
use crate::model::session::{
    Approval, Closed, OpenComment, Outcome, Phase, PlanRef, Progress, RejectedAmendment, Status,
    StepState, StepStatus, Touched,
};

const STEPS_SHOWN: usize = 10;
const COMMENTS_SHOWN: usize = 3;

pub fn status(look: &Look, status: &Status) -> String {
    let Some(session) = &status.session else {
        return format!(
            "No session in this worktree.\n{}",
            look.next(&next_command(status))
        );
    };
    let row = |name: &str, value: String| {
        format!("{}{value}\n", look.paint(Ink::Faint, format!("{name:<10}")))
    };
    let mut out = row(
        "Session",
        format!(
            "{}  {}",
            look.paint(Ink::Strong, look.fit(session.as_str(), 22)),
            phase(look, status.phase)
        ),
    );
    match (&status.plan, &status.goal, &status.last) {
        (Some(plan), ..) => out += &row("Plan", title(look, plan)),
        (_, Some(goal), _) => out += &row("Goal", look.fit(goal, 10).into_owned()),
        (.., Some(last)) => {
            out +=
                &(row("Last plan", title(look, &last.plan)) + &row("Outcome", outcome(look, last)))
        }
        _ => {}
    }
    if !status.scope.is_empty() {
        out += &row("Scope", look.fit(&status.scope.join(", "), 10).into_owned());
    }
    if status.phase == Phase::Executing {
        out += &row(
            "Approved",
            look.fit(&format!("by {}", signers(&status.approvals)), 10)
                .into_owned(),
        );
    }
    if let Some(reason) = &status.reason {
        let subject = status
            .amendment
            .as_ref()
            .map(|amendment| format!("revision {}: ", amendment.revision));
        let label = look.paint(
            Ink::Warning,
            if subject.is_some() {
                "Amendment "
            } else {
                "Waiting   "
            },
        );
        out += &look.hang(&label, &(subject.unwrap_or_default() + reason));
    }
    if let Some(rejected) = &status.rejected_amendment {
        let label = look.paint(Ink::Warning, "Amendment ");
        let sentence = format!(
            "rejected ({}); revision {} holds",
            rejection(rejected),
            rejected.holds
        );
        out += &look.hang(&label, &sentence);
    }
    if status.last.as_ref().is_some_and(|last| last.earlier_policy) {
        let label = look.paint(Ink::Warning, "Approval  ");
        out += &look.hang(
            &label,
            "under an earlier policy or key; no merge proves when it was signed",
        );
    }
    let (all, progress) = status
        .last
        .as_ref()
        .map_or((&status.steps, status.progress), |last| {
            (&last.steps, last.progress)
        });
    if !all.is_empty() {
        out += &format!(
            "{}\n{}",
            row("Progress", bar(look, progress)),
            some_steps(look, all)
        );
    }
    if status.open_comments > 0 {
        let newest = &status.comments[status.comments.len().saturating_sub(COMMENTS_SHOWN)..];
        out += &format!("\n{}:\n", counted(status.open_comments, "open comment"));
        out.extend(
            newest
                .iter()
                .map(|one| format!("  {}\n", look.fit(&comment(one), 2))),
        );
    }
    if status.phase == Phase::Pending {
        out += &touched(look, &status.touched);
    }
    out + "\n" + &look.next(&next_command(status))
}

/// A few words for a shell prompt or an agent's status line. Empty with no session.
pub fn line(status: &Status) -> String {
    let Some(session) = &status.session else {
        return String::new();
    };
    let Progress { done, total } = status.progress;
    let progress = if status.phase == Phase::Executing && total > 0 {
        format!(" {done}/{total}")
    } else {
        String::new()
    };
    format!(
        "{session} {}{progress}{}\n",
        status.phase.name(),
        if status.amendment.is_some() {
            " +amendment"
        } else {
            ""
        }
    )
}

/// What most likely comes next.
pub fn next_command(status: &Status) -> String {
    let open = |step: &&StepStatus| step.status == StepState::Claimed;
    match status.phase {
        Phase::Idle => "git plan enter GOAL".to_owned(),
        Phase::Drafting if status.plan.is_some() => "git plan edit".to_owned(),
        Phase::Drafting => "git plan submit FILE".to_owned(),
        _ if status.awaits_decision() => "git plan approve".to_owned(),
        _ => match status
            .ready()
            .next()
            .or_else(|| status.steps.iter().find(open))
        {
            Some(step) => steps::done_command(step),
            None if status.amendment.is_some() => "git plan edit".to_owned(),
            None => "git plan complete -m SUMMARY".to_owned(),
        },
    }
}

pub fn phase(look: &Look, phase: Phase) -> String {
    match phase {
        Phase::Idle => look.paint(Ink::Faint, "idle"),
        Phase::Drafting | Phase::Pending => {
            look.paint(Ink::Warning, format!("{} (plan mode)", phase.name()))
        }
        Phase::Executing => look.paint(Ink::Good, "executing"),
    }
}

/// The people whose approvals count.
pub fn signers(approvals: &[Approval]) -> String {
    text::listed(
        &approvals
            .iter()
            .filter(|approval| approval.counted)
            .map(|approval| &approval.by)
            .collect::<Vec<_>>(),
    )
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

pub fn comment(comment: &OpenComment) -> String {
    let place = comment
        .step
        .map(|step| format!(" on step {step}"))
        .or(comment.line.map(|line| format!(" on line {line}")));
    format!(
        "{}{}: {}",
        comment.by,
        place.unwrap_or_default(),
        comment.text
    )
}

/// A warning of the files that changed during plan mode, if any did.
pub fn touched(look: &Look, touched: &Touched) -> String {
    if touched.count == 0 {
        return String::new();
    }
    let paths: Vec<_> = touched
        .paths
        .iter()
        .map(|path| text::one_line(path))
        .collect();
    look.warning(&format!(
        "{} changed during plan mode: {}",
        counted(touched.count, "file"),
        text::listed(&paths)
    ))
}

pub fn bar(look: &Look, Progress { done, total }: Progress) -> String {
    let cells = total.min(20).min(look.room(32));
    let filled = (done * cells).checked_div(total).unwrap_or(0);
    let (full, empty) = (
        look.paint(Ink::Good, "■".repeat(filled)),
        look.paint(Ink::Faint, "□".repeat(cells - filled)),
    );
    format!("{full}{empty} {done} of {}", counted(total, "step"))
}

fn title(look: &Look, plan: &PlanRef) -> String {
    let revision = format!("revision {}", plan.revision);
    format!(
        "{}  {}",
        look.fit(plan.title.as_str(), 12 + revision.len()),
        look.paint(Ink::Faint, revision)
    )
}

fn outcome(look: &Look, last: &Closed) -> String {
    match last.outcome {
        Outcome::Completed => {
            format!(
                "{}, approved by {}",
                look.paint(Ink::Good, "completed"),
                signers(&last.approvals)
            )
        }
        Outcome::Unauthorised => {
            format!(
                "{}: closed without a trusted approval",
                look.paint(Ink::Bad, "unauthorised")
            )
        }
        Outcome::Rejected | Outcome::Cancelled => {
            format!(
                "{}: do not implement it",
                look.paint(Ink::Bad, last.outcome.name())
            )
        }
    }
}

/// The steps around the first one that can be worked on.
fn some_steps(look: &Look, all: &[StepStatus]) -> String {
    let front = all
        .iter()
        .position(|step| !matches!(step.status, StepState::Done | StepState::Waiting))
        .unwrap_or(0);
    let first = front
        .saturating_sub(2)
        .min(all.len().saturating_sub(STEPS_SHOWN));
    let shown: Vec<_> = all.iter().skip(first).take(STEPS_SHOWN).collect();
    let more = match all.len() - shown.len() {
        0 => String::new(),
        hidden => look.paint(Ink::Faint, format!("  … {hidden} more in `git plan show`")) + "\n",
    };
    steps::table(look, &shown) + &more
}
