//! A revision: rendered, as its file, in the editor, and what its commands printed.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use minijinja::Value;
use serde::Serialize;

use super::session::{Subject, line_of};
use super::{Reader, facts};
use crate::base::error::Result;
use crate::base::text;
use crate::model::lint::Finding;
use crate::model::plan::{Plan, Step, StepChanges, StepId};
use crate::model::session::{Done, OpenComment, Progress, Proof, StepState, StepStatus};
use crate::ui::render::steps::remark;
use crate::ui::web::graph::{self, Graph};
use crate::ui::web::site::Mode;
use crate::ui::web::{Address, WebError, markdown};

/// How much of the end of a command's output is shown.
const LOG_TAIL: usize = 256 * 1024;

#[derive(Default, Serialize)]
struct Rendered<'a> {
    /// What the file holds above its body, other than the id and the title.
    frontmatter: Vec<&'a str>,
    document: Vec<Part<'a>>,
    steps: BTreeMap<StepId, Card<'a>>,
    graph: Option<Graph>,
    progress: Progress,
    findings: Vec<Finding>,
    /// The comments that are about no part.
    comments: Vec<&'a OpenComment>,
    /// An earlier revision that the reader decided on.
    decided: Option<u32>,
    /// Why the approved revision is being amended.
    amended_because: Option<&'a str>,
}

#[derive(Serialize)]
struct Part<'a> {
    step: Option<StepId>,
    line: usize,
    html: String,
    comments: Vec<&'a OpenComment>,
}

#[derive(Serialize)]
struct Card<'a> {
    title: &'a str,
    /// As much of the title as a node of the graph holds.
    label: String,
    state: &'static str,
    remark: String,
    evidence: Option<&'a Done>,
    has_log: bool,
}

impl Reader<'_> {
    pub(super) fn plan(&self, subject: &Subject, address: &Address) -> Result<Value> {
        let status = &subject.status;
        let Some(plan) = subject.plan() else {
            return facts(Rendered {
                comments: status.comments.iter().collect(),
                ..Rendered::default()
            });
        };
        let (document, comments) = parts(plan, &status.comments);
        // Findings are about this checkout as it is now, and help only until the plan is approved.
        let is_open = status.reason.is_some() && address.at.is_none();
        facts(Rendered {
            frontmatter: frontmatter(plan),
            document,
            steps: self.cards(subject, plan),
            graph: graph::layout(plan.steps()),
            progress: status
                .last
                .as_ref()
                .map_or(status.progress, |closed| closed.progress),
            findings: if is_open {
                self.workspace.lint(plan.draft(), &status.scope)
            } else {
                Vec::new()
            },
            comments,
            amended_because: self.amended_because(subject)?,
            decided: if is_open {
                self.last_decided(subject)?
            } else {
                None
            },
        })
    }

    pub(super) fn source(&self, subject: &Subject, _: &Address) -> Result<Value> {
        #[derive(Serialize)]
        struct Source<'a> {
            lines: Vec<&'a str>,
            comments: BTreeMap<usize, Vec<&'a OpenComment>>,
        }
        let (file, mut comments) = (self.file(subject)?, BTreeMap::<_, Vec<_>>::new());
        for comment in &subject.status.comments {
            let line = subject.plan().and_then(|plan| line_of(comment, plan));
            line.into_iter()
                .for_each(|line| comments.entry(line).or_default().push(comment));
        }
        facts(Source {
            lines: file.lines().collect(),
            comments,
        })
    }

    pub(super) fn edit(&self, subject: &Subject, _: &Address) -> Result<Value> {
        Ok(minijinja::context! { file => self.file(subject)? })
    }

    pub(super) fn log(&self, _: &Subject, address: &Address) -> Result<Value> {
        let path = self
            .workspace
            .log_path(address.output.ok_or(WebError::NoPage)?);
        let bytes = fs::read(&path).map_err(|_| WebError::NoLog)?;
        let skipped = bytes.len().saturating_sub(LOG_TAIL);
        let output = String::from_utf8_lossy(&bytes[skipped..])
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        Ok(
            minijinja::context! { skipped, output => text::printable(&output).as_ref(), path => path.display().to_string() },
        )
    }

    fn amended_because<'s>(&self, subject: &'s Subject) -> Result<Option<&'s str>> {
        let Some(amendment) = subject.state.amendment() else {
            return Ok(None);
        };
        let proposal = self
            .entries(subject)?
            .iter()
            .rfind(|entry| entry.commit == amendment.commit);
        Ok(proposal.map(|entry| entry.text.as_str()))
    }

    /// The revision's file, even if it is no longer a plan, so that it can be mended.
    pub(super) fn file(&self, subject: &Subject) -> Result<String> {
        let Some(revision) = subject.revision() else {
            return Ok(String::new());
        };
        if let Ok(plan) = &revision.plan {
            return Ok(plan.source().to_owned());
        }
        let repo = &self.workspace.repo;
        let file = repo.file(
            repo.commit(revision.commit)?.tree,
            &revision.target.id.path(),
            crate::model::plan::MAX_FILE,
        )?;
        let bytes = file.and_then(Result::ok).unwrap_or_default();
        Ok(text::printable(&String::from_utf8_lossy(&bytes).replace("\r\n", "\n")).into_owned())
    }

    fn cards<'s>(&self, subject: &'s Subject, plan: &'s Plan) -> BTreeMap<StepId, Card<'s>> {
        let status = &subject.status;
        let known = status
            .last
            .as_ref()
            .map_or(&status.steps, |closed| &closed.steps);
        let known: HashMap<_, _> = known.iter().map(|step| (step.id, step)).collect();
        let approved = subject
            .state
            .in_force()
            .and_then(|approved| approved.plan.as_ref().ok());
        let changes = approved
            .map(|approved| StepChanges::between(approved.steps(), plan.steps()))
            .unwrap_or_default();
        let card = |step: &'s Step| {
            let progress = known
                .get(&step.id)
                .copied()
                .filter(|_| !changes.changed.contains(&step.id));
            let evidence = progress.and_then(|progress| progress.evidence.as_ref());
            let output = evidence
                .and_then(|done| done.output)
                .filter(|_| self.mode != Mode::Export);
            let title = step.title();
            let card = Card {
                title,
                label: crate::ui::render::Look {
                    color: false,
                    columns: Some(25),
                }
                .fit(&title.replace('`', ""), 0)
                .into_owned(),
                state: progress.map_or("amended", state),
                remark: progress.map_or_else(
                    || {
                        if known.contains_key(&step.id) {
                            "changed"
                        } else {
                            "added"
                        }
                        .to_owned()
                    },
                    remark,
                ),
                evidence,
                has_log: output.is_some_and(|output| self.workspace.log_path(output).exists()),
            };
            (step.id, card)
        };
        plan.steps().iter().map(card).collect()
    }
}

/// The parts with the comments on each, and the comments that are left.
fn parts<'a>(plan: &Plan, comments: &'a [OpenComment]) -> (Vec<Part<'a>>, Vec<&'a OpenComment>) {
    let part = |markdown::Part { step, line, html }| Part {
        step,
        line,
        html,
        comments: Vec::new(),
    };
    let (mut parts, mut left): (Vec<_>, _) = (
        markdown::parts(plan).into_iter().map(part).collect(),
        Vec::new(),
    );
    for comment in comments {
        let started = line_of(comment, plan)
            .map_or(0, |line| parts.partition_point(|part| part.line <= line));
        parts[..started]
            .last_mut()
            .map_or(&mut left, |part| &mut part.comments)
            .push(comment);
    }
    (parts, left)
}

/// A YAML comment on the line of the id or the title would hide with it, so such a line stays.
fn frontmatter(plan: &Plan) -> Vec<&str> {
    let shown = [
        format!("id: {}", plan.id()),
        format!("title: {}", text::yaml::scalar(plan.title().as_str())),
    ];
    let lines: Vec<_> = plan.source().lines().collect();
    let end = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.trim() == "---")
        .nth(1)
        .map_or(0, |(at, _)| at);
    let above = lines
        .into_iter()
        .take(end.max(plan.draft().body_line().saturating_sub(1)));
    above
        .filter(|line| {
            !["", "---"].contains(&line.trim()) && !shown.iter().any(|shown| shown == line)
        })
        .collect()
}

fn state(step: &StepStatus) -> &'static str {
    match (step.status, step.evidence.as_ref().map(|done| done.kind)) {
        (StepState::Done, Some(Proof::Verified)) => "verified",
        (StepState::Done, _) => "asserted",
        (StepState::Ready, _) => "ready",
        (StepState::Claimed, _) => "claimed",
        (StepState::Waiting, _) => "waiting",
        (StepState::Skipped, _) => "skipped",
    }
}
