//! What `git plan run` prints: a line for each event, a summary, and a preview.

use super::report::output_lines;
use super::{Ink, Look, outcome};
use crate::base::text::{self, counted, numbered, printable};
use crate::model::plan::StepId;
use crate::ops::run::{Preview, RunEvent, RunOutcome, RunSummary, Stage, Wait, Waiting};

/// How much of a failure's output is shown.
const FAILURE_LINES: usize = 5;
const GO_ON: &str = "the same command, which goes on from here";

/// The lines that `event` leaves. `title` gives a step's.
pub fn event(look: &Look, event: &RunEvent, title: impl Fn(StepId) -> String) -> String {
    let step_line = |ink, sign: &str, step: StepId, remark: &str| {
        let lead = format!("{} {step}. ", look.paint(ink, sign));
        let remark = look.paint(Ink::Faint, printable(remark));
        look.hang(&lead, &format!("{}  {remark}", title(step)))
    };

    match event {
        RunEvent::Started {
            plan,
            progress,
            branch,
            pushes_to,
            ..
        } => {
            let steps = counted(progress.total - progress.done, "step");
            let pushed = match pushes_to {
                Some(remote) => format!(", each pushed to {remote}"),
                None => String::new(),
            };
            let title = look.paint(Ink::Strong, &plan.title);
            look.paragraph(&format!(
                "Running \"{title}\" on {branch}: {steps} to do{pushed}."
            ))
        }
        RunEvent::Working {
            step,
            attempt,
            stage: Stage::Agent,
        } => step_line(Ink::Code, "▶", *step, &format!("attempt {attempt}")),
        RunEvent::Claimed { .. } | RunEvent::Working { .. } | RunEvent::Proving => String::new(),
        RunEvent::Failed { step, failure, .. } => {
            step_line(Ink::Bad, "✗", *step, &failure.message) + &output(look, &failure.tail)
        }
        RunEvent::Landed(landed) => {
            let (ink, evidence) = match landed.failed_before {
                Some(true) => (Ink::Good, "red → green"),
                Some(false) => (Ink::Warning, "passed before the work too"),
                None => (Ink::Good, "verified"),
            };
            let remark = format!("{evidence}, {}", landed.commit.short());
            step_line(ink, "✓", landed.step, &remark)
        }
        RunEvent::Waiting(waiting) => step_line(Ink::Warning, "○", waiting.step, "set aside"),
        RunEvent::Elsewhere { steps } => look.paragraph(&format!(
            "Waiting for {} on other machines.",
            numbered("step", steps)
        )),
        RunEvent::Warning { message } => look.warning(&printable(message)),
        RunEvent::Finished(finished) => summary(look, finished),
    }
}

/// What a running step is at, in a few words.
pub fn stage(stage: Stage, attempt: u32) -> String {
    match stage {
        Stage::Preparing => "preparing".to_owned(),
        Stage::Trying => "trying its check".to_owned(),
        Stage::Agent => format!("attempt {attempt}"),
        Stage::Checking => "checking".to_owned(),
        Stage::Landing => "committing".to_owned(),
    }
}

fn output(look: &Look, tail: &str) -> String {
    let mut lines = output_lines(tail);
    lines.retain(|line| !line.trim().is_empty());

    let mut out = String::new();
    for line in &lines[lines.len().saturating_sub(FAILURE_LINES)..] {
        out += &look.line(Ink::Faint, format!("  │ {}", look.fit(line, 4)));
    }
    out
}

fn summary(look: &Look, summary: &RunSummary) -> String {
    let status = &summary.status;
    let progress = match &status.last {
        Some(last) => last.progress,
        None => status.progress,
    };
    let lead = match summary.outcome {
        RunOutcome::Interrupted => "Interrupted. ",
        _ => "",
    };

    let mut out = "\n".to_owned();
    out += &look.paragraph(&format!(
        "{lead}{} of {} done, with {} in {}.",
        progress.done,
        counted(progress.total, "step"),
        counted(summary.landed.len(), "new commit"),
        text::duration(summary.duration_ms)
    ));
    out += &left_over(look, summary);

    match (summary.outcome, &summary.proof) {
        (RunOutcome::Completed, _) => out + &outcome::completed(look, status),
        (RunOutcome::Proved, Some(proof)) => {
            out + &outcome::proof(look, proof) + &look.next("git plan complete -m SUMMARY")
        }
        (RunOutcome::Failed, _) => out,
        (RunOutcome::Interrupted, _) => out + &look.next(GO_ON),
        _ => out + &look.next(&next_command(&summary.waiting)),
    }
}

/// Each step that waits for a reason of its own, and where its work is.
fn left_over(look: &Look, summary: &RunSummary) -> String {
    let mut out = String::new();
    let mut later = Vec::new();

    for waiting in &summary.waiting {
        if matches!(waiting.reason, Wait::Dependency | Wait::Stopped) && waiting.kept.is_none() {
            later.push(waiting.step);
            continue;
        }

        let lead = look.paint(Ink::Warning, format!("Step {}: ", waiting.step));
        let mut text = printable(&waiting.message).into_owned();
        if let Some(kept) = &waiting.kept {
            text += &format!("\nIts work is kept in {}", look.paint(Ink::Code, kept));
        }
        out += &look.hang(&lead, &text);
    }

    if !later.is_empty() {
        out += &look.paragraph(&format!("Still to do: {}.", numbered("step", &later)));
    }
    out
}

/// What moves the first of the `waiting` steps on that a person can do something about.
fn next_command(waiting: &[Waiting]) -> String {
    let first = waiting.iter().find_map(|waiting| {
        let step = waiting.step;
        match (waiting.reason, &waiting.kept) {
            (Wait::ManualCheck, Some(kept)) => Some(format!(
                "git cherry-pick --ff {kept}, check it, then git plan done {step} --result TEXT"
            )),
            (Wait::ManualCheck, None) => Some(format!("git plan done {step} --result TEXT")),
            (Wait::Amendment, _) => Some("git plan approve".to_owned()),
            (Wait::AttemptsUsedUp, Some(kept)) => Some(format!("git show {kept}")),
            (Wait::Blocked, _) => Some("git status".to_owned()),
            (Wait::Claimed, _) => Some(format!("git plan next --release {step}")),
            (Wait::AttemptsUsedUp, None) | (Wait::Dependency | Wait::Stopped, _) => None,
        }
    });

    first.unwrap_or_else(|| GO_ON.to_owned())
}

pub fn preview(look: &Look, preview: &Preview) -> String {
    if preview.steps.is_empty() {
        return "No step is left. A run would only prove the plan.\n".to_owned();
    }

    let mut out = String::new();
    for round in preview
        .steps
        .chunk_by(|one, other| one.round == other.round)
    {
        out += &look.line(Ink::Strong, format!("Round {}", round[0].round));
        for step in round {
            out += &format!("  {}. {}", step.step, step.title);
            if step.needs_person {
                out += &look.paint(Ink::Faint, "  then waits for a person");
            }
            out.push('\n');
        }
    }

    for step in &preview.steps {
        out.push('\n');
        out += &look.line(Ink::Strong, format!("The prompt of step {}:", step.step));
        for line in step.prompt.lines().map(str::trim_end) {
            let indent = if line.is_empty() { "" } else { "    " };
            out.extend([indent, line, "\n"]);
        }
    }
    out
}
