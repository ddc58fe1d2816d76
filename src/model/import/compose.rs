//! Writes the plan: the text before the first task, the steps, and then all the text that is left.

use std::collections::HashSet;
use std::ops::Range;

use super::document::{BOLD, Document, Heading, Kind, Line};
use super::front::Front;
use super::note::Notes;
use super::task::{self, Task};
use super::{Dialect, Origin, commands};
use crate::base::text::Problem;
use crate::model::plan::{Draft, Outline, Section, Step, Title, read_outline, write};

pub struct Source<'a> {
    pub document: &'a Document<'a>,
    pub front: &'a Front<'a>,
    pub origin: &'a Origin<'a>,
    pub dialect: Dialect,
}

impl Source<'_> {
    pub fn compose(
        &self,
        tasks: &[Task],
        steps: &[Step],
        notes: &mut Notes,
    ) -> Result<Draft, Problem> {
        let left = self.left_over(tasks);
        commands::report_strays(self.document, &left, notes);
        let cut = self.start_of_steps(tasks);
        let overview = self.front.text("overview").unwrap_or_default();
        let before = paragraphs([
            self.front.above,
            &write::prose(&overview),
            &self.text(0..cut, &left, notes),
        ]);
        let after = self.text(cut..left.len(), &left, notes);
        let steps_section = steps_section(tasks, steps);
        let appendix = paragraphs([
            &self.file_lists(steps, &left, notes),
            &self.documents(),
            &self.frontmatter(),
        ]);
        let title = self
            .front
            .title()
            .or_else(|| self.document.title().map(|title| title.text.to_owned()));
        let title = title.as_deref().map(Title::nearest);
        // The stand-in keeps a long first heading from being refused as a title.
        let read = |body: String| Draft::from_markdown(Some(Title::nearest("")), &body);
        let body = |before: &str, after: &str| {
            let opens_section =
                after.is_empty() || after.starts_with("# ") || after.starts_with("## ");
            let after = paragraphs([if opens_section { "" } else { "## Notes" }, after]);
            // A fence or a comment that is never closed would swallow what comes after it.
            let may_be_open = self
                .document
                .lines
                .iter()
                .rfind(|line| !line.is_blank())
                .is_some_and(|line| !line.is_words());
            let [next, last] = if may_be_open {
                [&appendix, &after]
            } else {
                [&after, &appendix]
            };
            paragraphs([before, &steps_section, next, last])
        };
        let is_faithful = |draft: &Draft| {
            let read = draft.outline().steps.iter().map(Step::fingerprint);
            read.eq(steps.iter().map(Step::fingerprint))
        };
        let mut draft = match read(body(&before, &after)) {
            Ok(draft) if is_faithful(&draft) => draft,
            // The text around the steps reads as structure in some way, or leaves a fence open.
            _ => read(body(&write::prose(&before), &write::prose(&after)))?,
        };
        draft.title = title;
        Ok(draft)
    }

    /// Which lines no step holds. A heading over nothing but steps is held by them.
    fn left_over(&self, tasks: &[Task]) -> Vec<bool> {
        let lines = &self.document.lines;
        let is_marker = |line: &Line| {
            self.dialect == Dialect::Backlog
                && line.kind == Kind::Comment
                && (line.text.trim_end().ends_with(":BEGIN -->")
                    || line.text.trim_end().ends_with(":END -->"))
                && line.text.split_whitespace().count() == 3
        };
        let mut left: Vec<_> = lines.iter().map(|line| !is_marker(line)).collect();
        tasks
            .iter()
            .flat_map(|task| task.head.iter().chain(&task.details))
            .for_each(|&index| left[index] = false);
        let above_tasks = tasks
            .iter()
            .filter_map(|task| task.head.first())
            .flat_map(|&index| self.document.trail(lines[index].heading));
        let named: HashSet<_> = above_tasks
            .filter(|heading| heading.level < BOLD)
            .map(|heading| heading.lines.start)
            .collect();
        for heading in self
            .document
            .headings
            .iter()
            .rev()
            .filter(|heading| named.contains(&heading.lines.start))
        {
            let is_empty = |index: usize| {
                !left[index] || lines[index].is_blank() || lines[index].kind == Kind::Rule
            };
            if heading.lines.clone().skip(1).all(is_empty) {
                left[heading.lines.clone()].fill(false);
            }
        }
        left
    }

    /// The line that the steps take the place of: the first task's, or that of the first of its sections.
    fn start_of_steps(&self, tasks: &[Task]) -> usize {
        let Some(&first) = tasks.first().and_then(|task| task.head.first()) else {
            return self.document.lines.len();
        };
        let outermost = self
            .document
            .trail(self.document.lines[first].heading)
            .last();
        outermost
            .filter(|_| task::in_several_sections(tasks))
            .map_or(first, |heading| heading.lines.start)
    }

    fn text(&self, range: Range<usize>, left: &[bool], notes: &mut Notes) -> String {
        let mut text = String::new();
        for index in range {
            let line = &self.document.lines[index];
            if !left[index] || line.is_blank() && line.is_prose() {
                text.push_str(if text.ends_with("\n\n") { "" } else { "\n" });
                continue;
            }
            let heading = line
                .heading
                .map(|heading| &self.document.headings[heading])
                .filter(|_| line.kind == Kind::Heading);
            match heading.filter(|heading| self.would_be_misread(heading, left, notes)) {
                Some(heading) => {
                    text += &format!(
                        "{} {} (as written)\n",
                        "#".repeat(heading.level),
                        heading.text
                    )
                }
                None => text.extend([line.text, "\n"]),
            }
        }
        text.trim_matches('\n').to_owned()
    }

    /// Whether our format would take the section for more steps, or refuse the paths in it.
    fn would_be_misread(&self, heading: &Heading, left: &[bool], notes: &mut Notes) -> bool {
        let refusal = heading
            .opens_file_list()
            .then(|| self.as_section(heading, left).err())
            .flatten();
        if let Some(problem) = &refusal {
            let message = format!("this list of files stays text, because {}", problem.message);
            notes.skipped(self.document.lines[heading.lines.start].number, message);
        }
        refusal.is_some() || heading.opens_steps()
    }

    pub(super) fn as_section(&self, heading: &Heading, left: &[bool]) -> Result<Outline, Problem> {
        let lines = heading
            .lines
            .clone()
            .filter(|&index| left[index])
            .map(|index| self.document.lines[index].text);
        read_outline(&lines.collect::<Vec<_>>().join("\n"), 1)
    }
}

fn steps_section(tasks: &[Task], steps: &[Step]) -> String {
    let shared = tasks
        .first()
        .filter(|task| !task.section.is_empty() && !task::in_several_sections(tasks));
    let caption = shared
        .map(Task::trail)
        .filter(|trail| Section::named(trail) != Some(Section::Steps));
    let caption = caption.map(|trail| format!("{}{trail}", task::SECTION));
    let written: Vec<_> = caption
        .into_iter()
        .chain(steps.iter().map(|step| write::step(step, 3)))
        .collect();
    write::section(Section::Steps, &written.join("\n\n"))
}

fn paragraphs<const N: usize>(parts: [&str; N]) -> String {
    let filled: Vec<_> = parts
        .into_iter()
        .map(str::trim_end)
        .filter(|part| !part.is_empty())
        .collect();
    filled.join("\n\n")
}
