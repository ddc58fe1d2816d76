//! A pull request's description. Pure.
//!
//! All of the plan's text goes into code spans and fences, the only places where a forge makes no markup,
//! mention or "closes #1" of it.

use serde_json::{Value, json};

use crate::base::error::Result;
use crate::base::text::{self, template};
use crate::forge::Description;
use crate::model::import;
use crate::model::plan::write::{code, fence};
use crate::model::plan::{Plan, Step};
use crate::model::session::{Revision, SessionName};

const TEMPLATE: &str = include_str!("../../../templates/forge/pull-request.md");
const BEGIN: &str = "<!-- git plan: begin -->";
const END: &str = "<!-- git plan: end -->";
/// A forge may take as few as 65,536 characters. The rest is for the work, and what people add.
const MAX_BODY: usize = 50_000;
/// Mermaid draws no more, and nobody could read it.
const MAX_EDGES: usize = 500;
const MAX_NODES: usize = 100;

/// How much of a plan its description lists.
#[derive(Clone, Copy)]
struct Extent {
    steps: usize,
    own_commands: bool,
}

/// The plan, and then the report on its `work` if there is one.
pub(super) fn write(
    session: &SessionName,
    revision: &Revision,
    work: Option<&str>,
) -> Result<Description> {
    let (plan_part, _) = fitting_plan_part(session, revision)?;
    let body = match work {
        Some(work) => format!("{BEGIN}\n{plan_part}\n\n{work}\n{END}"),
        None => format!("{BEGIN}\n{plan_part}\n{END}"),
    };

    let title = format!("Plan: {}", revision.title);
    Ok(Description { title, body })
}

/// Whether `body` shows `revision`'s digest and own commands exactly as we write them.
pub(super) fn shows_own_commands(
    body: &str,
    session: &SessionName,
    revision: &Revision,
) -> Result<bool> {
    let body = body.replace("\r\n", "\n");
    let Some((above, ours)) = body.split_once(BEGIN) else {
        return Ok(false);
    };

    // An HTML element that is left open can fold away all that follows it.
    let may_be_hidden = above.contains('<');
    let (plan_part, extent) = fitting_plan_part(session, revision)?;
    Ok(extent.own_commands && !may_be_hidden && ours.trim_start().starts_with(&plan_part))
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

/// Lists as many of the plan's steps as fit. Its own commands are the last to be left out.
fn fitting_plan_part(session: &SessionName, revision: &Revision) -> Result<(String, Extent)> {
    let plan = revision.valid()?;
    let mut extent = Extent {
        steps: plan.steps().len(),
        own_commands: true,
    };

    loop {
        let text = plan_part(session, revision, plan, extent);
        if text.len() <= MAX_BODY || !extent.own_commands {
            return Ok((text, extent));
        }

        if extent.steps > 0 {
            extent.steps /= 2;
        } else {
            extent.own_commands = false;
        }
    }
}

fn plan_part(session: &SessionName, revision: &Revision, plan: &Plan, extent: Extent) -> String {
    let steps: Vec<_> = plan.steps()[..extent.steps]
        .iter()
        .map(step_facts)
        .collect();

    let mut own_commands = import::own_commands(plan);
    let own_left_out = !extent.own_commands && !own_commands.is_empty();
    if own_left_out {
        own_commands.clear();
    }
    let own_commands: Vec<_> = own_commands.iter().map(|one| fence("sh", one)).collect();

    let facts = json!({
        "session": session,
        "title": code(plan.title().as_str()),
        "path": plan.id().path(),
        "revision": revision.number,
        "digest": plan.digest(),
        "steps": steps,
        "left_out": plan.steps().len() - extent.steps,
        "graph": graph(plan.steps()),
        "own_commands": own_commands,
        "own_left_out": own_left_out,
    });
    template::render("pull-request.md", TEMPLATE, &facts)
}

fn step_facts(step: &Step) -> Value {
    let span = |text: &str| code(&text::one_line(text));
    let files: Vec<_> = step.files.iter().map(|path| span(path)).collect();

    json!({
        "id": step.id,
        "title": span(step.title()),
        "after": text::listed(&step.depends_on),
        "files": files,
        "local_only": step.local_only,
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
