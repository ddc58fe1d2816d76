//! A pull request's description. Pure.
//!
//! All of the plan's text goes into code spans and fences, the only places where a forge makes no markup,
//! mention or "closes #1" of it.

use serde_json::{Value, json};

use crate::base::error::Result;
use crate::base::text::{self, template};
use crate::model::plan::Step;
use crate::model::plan::write::{code, fence};
use crate::model::session::{Revision, SessionName};

const TEMPLATE: &str = include_str!("../../templates/forge/pull-request.md");
const BEGIN: &str = "<!-- git plan: begin -->";
const END: &str = "<!-- git plan: end -->";
/// GitHub takes 65,536 characters. The rest is for what people add.
const MAX_BODY: usize = 50_000;
/// Mermaid draws no more, and nobody could read it.
const MAX_EDGES: usize = 500;
const MAX_NODES: usize = 100;

pub(super) fn write(session: &SessionName, revision: &Revision) -> Result<String> {
    let plan = revision.valid()?;
    let render = |steps: &[Step]| {
        let facts = json!({
            "session": session,
            "title": code(plan.title().as_str()),
            "path": plan.id().path(),
            "revision": revision.number,
            "digest": plan.digest(),
            "steps": steps.iter().map(step).collect::<Vec<_>>(),
            "left_out": plan.steps().len() - steps.len(),
            "graph": graph(plan.steps()),
        });
        format!(
            "{BEGIN}\n{}\n{END}",
            template::render("pull-request.md", TEMPLATE, &facts)
        )
    };
    let mut shown = plan.steps().len();
    loop {
        match render(&plan.steps()[..shown]) {
            body if body.len() <= MAX_BODY || shown == 0 => return Ok(body),
            _ => shown /= 2,
        }
    }
}

/// `whole` with `ours` in place of what we wrote last time. What people put around it stays.
pub(super) fn replace(whole: &str, ours: &str) -> String {
    let around = whole
        .split_once(BEGIN)
        .and_then(|(above, rest)| Some((above, rest.rsplit_once(END)?.1)));
    match around {
        Some((above, below)) => format!("{above}{ours}{below}"),
        None => format!("{whole}\n\n{ours}").trim_start().to_owned(),
    }
}

fn step(step: &Step) -> Value {
    let span = |text: &str| code(&text::one_line(text));
    json!({
        "id": step.id,
        "title": span(step.title()),
        "after": text::listed(&step.depends_on),
        "files": step.files.iter().map(|path| span(path)).collect::<Vec<_>>(),
        "check": step.check.as_deref().map(span),
        "command": step.verify.as_deref().map(|command| fence("sh", command)),
    })
}

fn graph(steps: &[Step]) -> Option<String> {
    let edges = || {
        steps.iter().flat_map(|step| {
            step.depends_on
                .iter()
                .map(|on| format!("  s{on} --> s{}", step.id))
        })
    };
    let nodes = steps
        .iter()
        .map(|step| format!("  s{0}[\"{0}: {1}\"]", step.id, label(step.title())));
    let is_drawable = (1..=MAX_NODES).contains(&steps.len()) && edges().count() <= MAX_EDGES;
    is_drawable.then(|| {
        fence(
            "mermaid",
            &format!(
                "flowchart TD\n{}",
                nodes.chain(edges()).collect::<Vec<_>>().join("\n")
            ),
        )
    })
}

/// Mermaid reads `#35;` as a character and nothing more.
fn label(title: &str) -> String {
    let escape = |c: char| match c.is_ascii_punctuation() && !",.-/".contains(c) {
        true => format!("#{};", u32::from(c)),
        false => c.to_string(),
    };
    text::shorten(&text::one_line(title), 40)
        .chars()
        .map(escape)
        .collect()
}
