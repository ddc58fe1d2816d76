//! `why`: the plans behind some code, with their steps, reasons and approvers.

use std::io::{self, Write};

use super::{Ink, Look, sessions, steps};
use crate::base::text::{self, printable};
use crate::model::session::StepStatus;
use crate::ops::sessions::{Answer, Cause, Link, PlanRecord, UnfetchedPlan};

pub fn why(look: &Look, answer: &Answer<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut gap = "";
    let mut paragraph = |text: String| write!(out, "{}{text}", std::mem::replace(&mut gap, "\n"));
    if let Some(origin) = origin(look, answer) {
        paragraph(origin)?;
    }

    let mut has_plan = false;
    let mut remote = None;
    answer.plans.try_for_each(|cause| {
        has_plan = true;
        if remote.is_none() {
            remote.clone_from(&cause.record.remote);
        }
        paragraph(plan(look, cause))
    })?;
    for plan in &answer.unfetched {
        paragraph(unfetched_plan(look, plan))?;
    }

    match remote {
        Some(remote) => paragraph(sessions::sync_next(look, &remote)),
        None if !answer.unfetched.is_empty() => paragraph(look.next("git plan sync")),
        None if !has_plan => paragraph(no_plan(look, answer)),
        None => Ok(()),
    }
}

/// The commit that the answer is about, or that a line has none.
fn origin(look: &Look, answer: &Answer<'_>) -> Option<String> {
    let (Some(commit), Some(subject)) = (answer.commit, &answer.subject) else {
        let line = answer.line?;
        return Some(format!("Line {line} is not committed yet.\n"));
    };

    let commit = look.paint(Ink::Warning, commit.short());
    Some(look.hang(&format!("{commit} "), subject))
}

fn no_plan(look: &Look, answer: &Answer<'_>) -> String {
    let path = printable(answer.path.as_deref().unwrap_or_default());
    if answer.commit.is_none() {
        return format!("No plan names {path}.\n");
    }

    let sentence = "No plan is known to be behind this commit.\n".to_owned();
    match answer.path {
        Some(_) => sentence + &look.next("git plan why PATH"),
        None => sentence,
    }
}

fn plan(look: &Look, cause: &Cause) -> String {
    let record = &cause.record;
    let mut out = look.paragraph(&look.paint(Ink::Strong, &record.plan.title));
    out += &look.hang("  ", &look.paint(Ink::Faint, facts(record)));
    if cause.link == Link::Time {
        let doubt = "A guess: the commit changed this plan's files while it was in force.";
        out += &look.hang("  ", &look.paint(Ink::Warning, doubt));
    }
    if record.goal != record.plan.title.as_str() {
        out += &look.hang("  ", &format!("Goal: {}", record.goal));
    }

    for one in &record.steps {
        out += &step(look, one);
    }
    for reason in &record.amendments {
        out += &look.hang("  ", &format!("{} amended it: {}", reason.by, reason.text));
    }
    for remark in &record.closing {
        out += &look.hang("  ", &format!("{} closed it: {}", remark.by, remark.text));
    }
    out
}

fn unfetched_plan(look: &Look, plan: &UnfetchedPlan) -> String {
    let title = look.paragraph(&look.paint(Ink::Strong, &plan.title));
    let facts = format!(
        "session {} · merged as {} · who approved it is in the session, which this clone lacks",
        plan.session,
        plan.id.path()
    );
    title + &look.hang("  ", &look.paint(Ink::Faint, facts))
}

fn facts(record: &PlanRecord) -> String {
    let mut out = format!("session {}", record.session);
    if let Some(remote) = &record.remote {
        out += &format!(" (only on {})", printable(remote));
    }
    out += &format!(" · {} · ", record.state);

    if record.approvers.is_empty() {
        return out + "not approved";
    }
    out += &format!("approved by {}", text::listed(&record.approvers));
    if record.earlier_policy {
        out += " under an earlier policy";
    }
    out
}

/// A step, what the plan says of it, and what whoever finished it said.
fn step(look: &Look, step: &StepStatus) -> String {
    const INDENT: &str = "       ";

    let mut out = steps::table(look, [step]);
    if let Some((_title, reason)) = step.description.split_once('\n') {
        out += &look.hang(INDENT, reason.trim());
    }
    if let Some(evidence) = &step.evidence
        && let (Some(by), Some(result)) = (&evidence.by, &evidence.result)
    {
        out += &look.hang(INDENT, &format!("{by} said: {result}"));
    }
    out
}
