//! Reads a body's blocks into its outline.

use std::collections::HashSet;
use std::ops::Range;

use super::blocks::{self, Block, Kind};
use super::fields::{Field, Label, Value};
use super::{MAX_STEPS, Outline, Section, Step, StepId, dependency_order, write};
use crate::base::text::{Lines, Problem};

/// Enough to show what went wrong without burying the plan.
const MAX_DOUBTS: usize = 50;

impl Outline {
    /// Reads `body`, which starts on line `first_line` of its file.
    pub fn read(body: &str, first_line: usize) -> Result<Self, Problem> {
        let blocks = blocks::read(body);
        let mut reader = Reader {
            body,
            lines: Lines::new(body, first_line),
            outline: Self::default(),
        };
        let is_section =
            |block: &Block| level(block).is_some() && Section::named(&block.words).is_some();
        let (opening, mut rest) =
            blocks.split_at(blocks.iter().position(is_section).unwrap_or(blocks.len()));
        let titled = opening.first().is_some_and(|block| level(block) == Some(1));
        reader.outline.summary = reader.text(&opening[usize::from(titled)..]);
        reader.prose(opening);
        while let Some((first, after)) = rest.split_first() {
            let section = Section::named(&first.words).filter(|_| level(first).is_some());
            // `# Steps` over `## Risks` is two sections; `### Risks` under `## Steps` is part of one.
            let ends = |block: &Block| match (section, level(block)) {
                (Some(_), Some(depth)) => {
                    Some(depth) <= level(first) || (depth <= 2 && is_section(block))
                }
                _ => is_section(block),
            };
            let length = after.iter().position(ends).unwrap_or(after.len());
            match section {
                Some(section) => reader.section(section, first, &after[..length])?,
                None => reader.prose(&rest[..=length]),
            }
            rest = &after[length..];
        }
        dependency_order(&reader.outline.steps)?;
        Ok(reader.outline)
    }
}

fn level(block: &Block) -> Option<usize> {
    if let Kind::Heading(level) = block.kind {
        Some(level)
    } else {
        None
    }
}

/// The number of a heading such as `### 2. Text` or `### Step 2: Text`, and what follows it.
fn numbered(heading: &str) -> Option<(StepId, &str)> {
    let text = heading.trim_start_matches(|c: char| c == '#' || c.is_whitespace());
    let worded = text
        .get(..5)
        .is_some_and(|start| start.eq_ignore_ascii_case("step "));
    let text = if worded { &text[5..] } else { text };
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let id = text[..text.len() - rest.len()].parse().ok()?;
    let rest = rest
        .strip_prefix(['.', ')', ':'])
        .or(worded.then(|| rest.strip_prefix(" -").unwrap_or(rest)))?;
    (!rest.starts_with(|c: char| c.is_ascii_digit())).then_some((id, rest))
}

struct Reader<'a> {
    body: &'a str,
    lines: Lines<'a>,
    outline: Outline,
}

impl<'a> Reader<'a> {
    fn source(&self, block: &Block) -> &'a str {
        &self.body[block.span.clone()]
    }

    fn text(&self, blocks: &[Block]) -> String {
        let span = blocks
            .first()
            .zip(blocks.last())
            .map_or(0..0, |(first, last)| first.span.start..last.span.end);
        write::unescape(self.body[span].trim())
    }

    fn step_heading(&self, block: &Block) -> Option<(StepId, &'a str)> {
        level(block).and_then(|_| numbered(self.source(block)))
    }

    fn section(
        &mut self,
        section: Section,
        heading: &Block,
        blocks: &[Block],
    ) -> Result<(), Problem> {
        let items = blocks
            .iter()
            .filter(|block| matches!(block.kind, Kind::Bullet | Kind::Numbered));
        let items: Vec<_> = items
            .map(|item| (item, blocks::after_marker(self.source(item))))
            .collect();
        let texts = items
            .iter()
            .map(|(_, text)| write::unescape(&blocks::outdent(text)));
        let paths = || -> Result<Vec<_>, Problem> {
            let of = |&(item, text)| {
                Value::new(self.body, item, text)
                    .leading_paths()
                    .map_err(|problem| self.locate(problem, item))
            };
            Ok(items
                .iter()
                .map(of)
                .collect::<Result<Vec<_>, _>>()?
                .concat())
        };
        match section {
            Section::Steps => return self.steps(heading, blocks),
            Section::Summary => {
                self.outline.summary = join(&self.outline.summary, &self.text(blocks))
            }
            Section::Approach => {
                self.outline.approach = join(&self.outline.approach, &self.text(blocks))
            }
            Section::Alternatives => self.outline.alternatives.extend(texts),
            Section::Risks => self.outline.risks.extend(texts),
            Section::TestsToWrite => self.outline.tests_to_write.extend(texts),
            Section::FilesToCreate => {
                paths().map(|paths| self.outline.files_to_create.extend(paths))?
            }
            Section::FilesToModify => {
                paths().map(|paths| self.outline.files_to_modify.extend(paths))?
            }
        }
        blocks.iter().for_each(|block| self.strays(block, false));
        Ok(())
    }

    fn steps(&mut self, heading: &Block, mut blocks: &[Block]) -> Result<(), Problem> {
        if !blocks.is_empty() && blocks.iter().all(|block| level(block).is_none()) {
            self.doubt(heading.span.start, "nothing under Steps is a step".into());
        }
        while let Some((first, after)) = blocks.split_first() {
            let Some((id, rest)) = self.step_heading(first) else {
                if level(first).is_some() {
                    self.doubt(
                        first.span.start,
                        "this heading under Steps has no number, so it is not a step".into(),
                    );
                }
                self.strays(first, false);
                blocks = after;
                continue;
            };
            if self.outline.steps.len() == MAX_STEPS {
                let problem = Problem::new(
                    format!("a plan has at most {MAX_STEPS} steps"),
                    "split it into several plans",
                );
                return Err(self.locate(problem, first));
            }
            let ends =
                |block: &Block| level(block).is_some_and(|depth| Some(depth) <= level(first));
            let (content, later) =
                after.split_at(after.iter().position(ends).unwrap_or(after.len()));
            let span = first.span.start..content.last().unwrap_or(first).span.end;
            let step = self.step(id, first.span.end - rest.len(), span, content)?;
            self.outline.steps.push(step);
            blocks = later;
        }
        Ok(())
    }

    /// Reads the step whose description starts at `from`: whatever in `content` is no field.
    fn step(
        &mut self,
        id: StepId,
        mut from: usize,
        span: Range<usize>,
        content: &[Block],
    ) -> Result<Step, Problem> {
        let place = self.lines.place(span.start);
        let mut step = Step {
            id,
            line: place.line,
            ..Step::default()
        };
        let mut description = String::new();
        let mut content = content.iter().peekable();
        while let Some(block) = content.next() {
            let label = Label::of(self.source(block)).filter(|_| block.kind == Kind::Bullet);
            if let Some((label, meant)) = label
                .as_ref()
                .and_then(|label| Some((label, label.near_miss()?)))
            {
                let message = format!("`{}` is not a field; did you mean `{meant}`?", label.name());
                return Err(self.locate(
                    Problem::new(message, "correct it, or reword the item if it is prose"),
                    block,
                ));
            }
            let Some((field, label)) = label.and_then(|label| Some((label.field()?, label))) else {
                self.strays(block, true);
                continue;
            };
            let mut value = Value::new(self.body, block, label.value);
            description.push_str(&self.body[from.min(block.span.start)..block.span.start]);
            from = block.span.end;
            if let Some(code) = content.next_if(|next| {
                field == Field::Verify && value.is_empty() && next.kind == Kind::Code
            }) {
                value.adopt(code);
                from = code.span.end;
            }
            value
                .store(field, &mut step)
                .map_err(|problem| self.locate(problem, block))?;
        }
        description.push_str(&self.body[from.min(span.end)..span.end]);
        step.description = write::unescape(description.trim());
        if step.description.is_empty() {
            return Err(Problem::new(
                format!("step {id} has no description"),
                "say what the step does",
            )
            .at(place));
        }
        let mut seen = HashSet::new();
        step.depends_on.retain(|&id| seen.insert(id));
        step.span = span.start..span.start + self.body[span].trim_end().len();
        Ok(step)
    }

    /// Text outside the sections that we know.
    fn prose(&mut self, blocks: &[Block]) {
        let mut under_steps = false;
        for block in blocks {
            if level(block).is_some() {
                self.outline
                    .heading
                    .get_or_insert_with(|| block.words.clone());
                if self.step_heading(block).is_none() {
                    let words = block.words.to_lowercase();
                    under_steps = ["step", "task", "implementation"]
                        .iter()
                        .any(|word| words.contains(word))
                        || strsim::osa_distance(&words, "steps") == 1;
                } else if std::mem::take(&mut under_steps) {
                    self.doubt(
                        block.span.start,
                        "this numbered heading is not under Steps, so it is not a step".into(),
                    );
                }
            }
            self.strays(block, false);
        }
    }

    /// Notes whatever in `block` reads like a field but stands where a field cannot.
    fn strays(&mut self, block: &Block, in_step: bool) {
        if block.kind == Kind::Code {
            return;
        }
        if in_step && self.step_heading(block).is_some() {
            self.doubt(
                block.span.start,
                "this heading is deeper than the step above, so it is part of it".into(),
            );
        }
        let mut last_line = 0;
        for &start in std::iter::once(&block.span.start).chain(&block.nested) {
            let Some(label) = Label::of(&self.body[start..block.span.end]) else {
                continue;
            };
            let has_code = label.value.trim_start().starts_with('`');
            let telling = match label.field() {
                Some(Field::Verify | Field::Files) => in_step || has_code,
                Some(Field::DependsOn | Field::Check) => in_step,
                _ => false,
            };
            let line = self.lines.place(start).line;
            if telling && std::mem::replace(&mut last_line, line) != line {
                self.doubt(
                    start,
                    format!(
                        "`{}:` is not an item directly under a step, so it is prose",
                        label.name()
                    ),
                );
            }
        }
    }

    fn doubt(&mut self, offset: usize, message: String) {
        let hint = "a step is a heading such as `### 1. Title` under `## Steps`, with its fields in a list below it; \
                    `git plan import` reads other layouts";
        if self.outline.doubts.len() < MAX_DOUBTS {
            self.outline
                .doubts
                .push(Problem::new(message, hint).at(self.lines.place(offset)));
        }
    }

    fn locate(&self, problem: Problem, block: &Block) -> Problem {
        problem.at(self.lines.place(block.span.start))
    }
}

fn join(first: &str, second: &str) -> String {
    format!("{first}\n\n{second}").trim().to_owned()
}
