//! A pull request's description. Pure.
//!
//! All of the plan's text goes into code spans and fences, the only places where a forge makes no markup,
//! mention or "closes #1" of it.

use serde_json::{Value, json};

use crate::base::error::Result;
use crate::base::text::{self, template};
use crate::forge::Description;
use crate::model::plan::write::{code, fence};
use crate::model::plan::{Plan, Step};
use crate::model::session::{Revision, SessionName};

const TEMPLATE: &str = include_str!("../../../templates/forge/pull-request.md");
const BEGIN: &str = "<!-- git plan: begin -->";
const END: &str = "<!-- git plan: end -->";
/// A forge may take as few as 65,536 characters. The rest is for what people add.
const MAX_BODY: usize = 50_000;
/// Mermaid draws no more, and nobody could read it.
const MAX_EDGES: usize = 500;
const MAX_NODES: usize = 100;

/// Lists as many of the plan's steps as fit.
pub(super) fn write(session: &SessionName, revision: &Revision) -> Result<Description> {
    let plan = revision.valid()?;

    let mut shown = plan.steps().len();
    let mut body = body_with(session, revision, plan, shown);
    while body.len() > MAX_BODY && shown > 0 {
        shown /= 2;
        body = body_with(session, revision, plan, shown);
    }

    let title = format!("Plan: {}", revision.title);
    Ok(Description { title, body })
}

/// `current` with `ours` in place of what we wrote last time. What people put around it stays.
pub(super) fn merge(current: &Description, ours: &Description) -> Description {
    let body = if let Some((above, rest)) = current.body.split_once(BEGIN)
        && let Some((_, below)) = rest.rsplit_once(END)
    {
        format!("{above}{}{below}", ours.body)
    } else {
        let both = format!("{}\n\n{}", current.body, ours.body);
        both.trim_start().to_owned()
    };

    let title = ours.title.clone();
    Description { title, body }
}

/// The body that lists the first `shown` steps.
fn body_with(session: &SessionName, revision: &Revision, plan: &Plan, shown: usize) -> String {
    let steps: Vec<_> = plan.steps()[..shown].iter().map(step_facts).collect();
    let facts = json!({
        "session": session,
        "title": code(plan.title().as_str()),
        "path": plan.id().path(),
        "revision": revision.number,
        "digest": plan.digest(),
        "steps": steps,
        "left_out": plan.steps().len() - shown,
        "graph": graph(plan.steps()),
    });

    let text = template::render("pull-request.md", TEMPLATE, &facts);
    format!("{BEGIN}\n{text}\n{END}")
}

fn step_facts(step: &Step) -> Value {
    let span = |text: &str| code(&text::one_line(text));
    let files: Vec<_> = step.files.iter().map(|path| span(path)).collect();

    json!({
        "id": step.id,
        "title": span(step.title()),
        "after": text::listed(&step.depends_on),
        "files": files,
        "check": step.check.as_deref().map(span),
        "command": step.verify.as_deref().map(|command| fence("sh", command)),
    })
}

/// The steps as a Mermaid chart, unless there are none or too many.
fn graph(steps: &[Step]) -> Option<String> {
    let edges: usize = steps.iter().map(|step| step.depends_on.len()).sum();
    if steps.is_empty() || steps.len() > MAX_NODES || edges > MAX_EDGES {
        return None;
    }

    let mut chart = "flowchart TD".to_owned();
    for step in steps {
        chart += &format!("\n  s{0}[\"{0}: {1}\"]", step.id, label(step.title()));
    }
    for step in steps {
        for earlier in &step.depends_on {
            chart += &format!("\n  s{earlier} --> s{}", step.id);
        }
    }
    Some(fence("mermaid", &chart))
}

/// Mermaid reads `#35;` as a character and nothing more.
fn label(title: &str) -> String {
    let mut label = String::new();

    for character in text::shorten(&text::one_line(title), 40).chars() {
        if character.is_ascii_punctuation() && !",.-/".contains(character) {
            label += &format!("#{};", u32::from(character));
        } else {
            label.push(character);
        }
    }
    label
}
