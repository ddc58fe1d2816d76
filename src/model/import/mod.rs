//! Turns other tools' plans into ours. Pure.
//!
//! One reader makes a `Document` of the source. Its [`Dialect`] says where the tasks are. What each
//! task touches, needs and proves is then read the same way for all. Every line of the source ends up
//! in a step or in the text around the steps, and every guess becomes a [`Note`].

mod appendix;
mod commands;
mod compose;
mod dialect;
mod document;
mod files;
mod find;
mod front;
mod marks;
mod note;
mod order;
mod repair;
mod task;
#[cfg(test)]
mod tests;
mod update;
mod words;

pub use dialect::Dialect;
pub use note::{Note, NoteKind};
pub use update::Earlier;

use crate::base::text::{self, Problem};
use crate::model::plan::{Draft, MAX_FILE, MAX_STEPS, Step, Title, write};
use document::Document;
use front::Front;
use note::Notes;
use task::Task;

/// The frontmatter key that names the file which a plan was imported from.
pub const SOURCE_KEY: &str = "source";
/// The frontmatter key of a plan that was converted from another layout.
pub const DIALECT_KEY: &str = "dialect";

/// What is known about a text besides its words. All of it is optional.
#[derive(Default)]
pub struct Origin<'a> {
    /// Where the file is, with `/` between the parts. It hints at the dialect, and may give the title.
    pub path: String,
    /// Whether `path` and `documents` are relative to the repository's root.
    pub in_repository: bool,
    /// The repository's root, which absolute paths in the text are made relative to.
    pub root: String,
    /// The documents that belong with the tasks.
    pub documents: Vec<String>,
    pub locate: Option<Locate<'a>>,
}

/// Given a file's bare name, its path: if it is not at the root, and only one file has that name.
pub type Locate<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Origin<'_> {
    /// How a plan names its source. A path outside the repository is private, so only its end is kept.
    pub fn name(&self) -> &str {
        if self.in_repository {
            &self.path
        } else {
            self.path.rsplit('/').next().unwrap_or_default()
        }
    }

    /// The file's name, or its folder's where all such files are called the same.
    fn title(&self) -> Option<Title> {
        let mut parts = self.path.rsplit('/');
        let stem = parts.next()?.split('.').next()?;
        let name = if stem.eq_ignore_ascii_case("tasks") {
            parts.next().unwrap_or(stem)
        } else {
            stem
        };
        name.parse().ok()
    }
}

#[derive(Debug)]
pub struct Imported {
    pub draft: Draft,
    pub dialect: Dialect,
    pub notes: Vec<Note>,
}

/// Reads the text of a host's own plan mode.
pub fn from_host(text: &str) -> Result<Imported, Problem> {
    read(text, &Origin::default(), None)
}

/// Reads a plan in any dialect. Given an `earlier` import of it, steps keep their numbers and progress.
pub fn read(source: &str, origin: &Origin, earlier: Option<&Earlier>) -> Result<Imported, Problem> {
    let mut notes = Notes::default();
    let text = cleaned(source)?;
    let text = repair::mend(&text, &mut notes);
    let (front, body) = Front::split(&text, &mut notes);
    let document = Document::read(body, front.body_line);
    let (dialect, mut draft) = match own_format(source, &document, &mut notes) {
        Some(draft) => (Dialect::GitPlan, draft),
        None => {
            let dialect = Dialect::of(&document, &front, origin);
            let tasks = find::tasks(dialect, &document, &front, &mut notes);
            let mut steps = steps(&tasks, dialect, &document, origin, &mut notes)?;
            if let Some(earlier) = earlier {
                earlier.carry_over(&mut steps, &tasks, &document, &mut notes);
            }
            let source = compose::Source {
                document: &document,
                front: &front,
                origin,
                dialect,
            };
            (
                dialect,
                source
                    .compose(&tasks, &steps, &mut notes)?
                    .with_key(DIALECT_KEY, dialect.name())?,
            )
        }
    };
    draft.title = draft.title.or_else(|| origin.title());
    if !origin.name().is_empty() {
        draft = draft.with_key(SOURCE_KEY, &text::printable(origin.name()))?;
    }
    Ok(Imported {
        draft,
        dialect,
        notes: notes.in_order(),
    })
}

fn cleaned(source: &str) -> Result<std::borrow::Cow<'_, str>, Problem> {
    if source.len() > MAX_FILE {
        return Err(Problem::new(
            "the plan is over the limit of 1 MiB",
            "split it, or link to the long parts",
        ));
    }
    let text = text::clean(source)?;
    if text.trim().is_empty() {
        return Err(Problem::new(
            "the plan is empty",
            "give a file that has tasks or a description",
        ));
    }
    Ok(text)
}

/// The draft, if the source needs no converting. Other plans have a Steps heading too, so it takes a
/// field or an id to tell.
fn own_format(source: &str, document: &Document, notes: &mut Notes) -> Option<Draft> {
    document
        .headings
        .iter()
        .find(|heading| heading.opens_steps())?;
    match Draft::parse(source) {
        Ok(draft) => {
            let steps = &draft.outline().steps;
            let has_field = |step: &Step| {
                !(step.files.is_empty()
                    && step.depends_on.is_empty()
                    && step.verification().is_empty())
            };
            (!steps.is_empty() && (draft.id.is_some() || steps.iter().any(has_field)))
                .then_some(draft)
        }
        Err(problem) => {
            if document
                .lines
                .iter()
                .any(|line| line.is_prose() && line.is_item() && write::is_field(line.text))
            {
                let message = format!(
                    "not read as git plan's own format, because {}",
                    problem.message
                );
                notes.guessed(problem.place.map(|place| place.line), message);
            }
            None
        }
    }
}

fn steps(
    tasks: &[Task],
    dialect: Dialect,
    document: &Document,
    origin: &Origin,
    notes: &mut Notes,
) -> Result<Vec<Step>, Problem> {
    if let Some(task) = tasks.get(MAX_STEPS) {
        let message = format!(
            "the source has {} tasks; a plan has at most {MAX_STEPS} steps",
            tasks.len()
        );
        let place = text::Place {
            line: task.line,
            column: 1,
        };
        return Err(Problem::new(message, "split it into several files").at(place));
    }
    let grouped = task::in_several_sections(tasks);
    let dependencies = order::dependencies(tasks, dialect.order(), document, notes);
    let steps = tasks
        .iter()
        .zip(dependencies)
        .zip(1..)
        .map(|((task, depends_on), id)| Step {
            id,
            description: task.description(document, grouped),
            files: files::of_task(task, document, origin, notes),
            depends_on,
            verify: commands::verify(task, document, notes),
            imported: task.done,
            ..Step::default()
        });
    Ok(steps.collect())
}
