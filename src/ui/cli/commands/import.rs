//! `git plan import`

use std::collections::HashMap;
use std::path::PathBuf;

use crate::base::error::Result;
use crate::base::text::{self, Problem};
use crate::model::import::{Dialect, ImportNote};
use crate::model::plan::{MAX_FILE, StepChanges};
use crate::model::session::{Phase, Progress};
use crate::ops::planning;
use crate::ops::planning::{Checkout, ImportSource, Preview, StoredImport};
use crate::ui::cli::{CommandResult, Context, input};
use crate::ui::render::{Ink, Look, diff, outcome, review};

/// Turn another tool's plan into a pending plan, or restore exported sessions
///
/// It reads spec-kit, OpenSpec, Kiro, Cursor, superpowers, ExecPlans, Backlog.md tasks, checklists and
/// plans in prose, and says what it guessed and what it did not take. Nothing runs before approval.
#[derive(clap::Args)]
pub struct Args {
    /// A Markdown file, a folder that has a tasks.md, `-` for stdin, or a `.jsonl` export
    file: PathBuf,
    /// Print the plan, and store nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Make it the live plan's next revision; unchanged steps keep their progress
    #[arg(short, long)]
    update: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        if input::has_extension(&self.file, "jsonl") {
            return self.restore(context);
        }
        let source = ImportSource::at(&self.file)?;
        let text = input::read(&source.file, MAX_FILE)?;
        if self.dry_run {
            let preview = self.preview(context, &source, &text)?;
            return context.report(&preview, |_, preview| {
                context.tell(&previewed(&context.aside_look(), preview));
                preview.markdown.clone()
            });
        }
        let workspace = context.workspace()?;
        let taken = if self.update {
            planning::import_update(workspace, &source, &text)
        } else {
            planning::import(workspace, &source, &text)
        }?;
        context.report(&taken, |look, taken| {
            if taken.changed && !taken.lint.is_empty() {
                // The notes count the source's lines, and these do not.
                context.tell(&format!(
                    "In the plan as stored:\n{}",
                    review::warnings(&context.aside_look(), &taken.lint)
                ));
            }
            imported(look, taken)
        })
    }

    fn preview(&self, context: &Context, source: &ImportSource, text: &str) -> Result<Preview> {
        if self.update {
            return planning::preview_update(context.workspace()?, source, text);
        }
        let checkout = Checkout::of(context.workspace_if_any()?.map(|workspace| &workspace.repo));
        Preview::of(source.convert(text, &checkout, None)?, None)
    }

    fn restore(&self, context: &Context) -> CommandResult {
        if self.dry_run || self.update {
            let hint = "an export is restored whole, as new sessions: leave the option out";
            return Err(Problem::new(
                "`--dry-run` and `--update` are for plans, not for exports",
                hint,
            )
            .into());
        }
        super::transcript::import(context, &self.file)
    }
}

fn imported(
    look: &Look,
    StoredImport {
        status,
        changed,
        dialect,
        notes,
        changes,
        ..
    }: &StoredImport,
) -> String {
    let Some(plan) = status.amendment.as_ref().or(status.plan.as_ref()) else {
        return String::new();
    };
    let (title, revision) = (look.paint(Ink::Strong, &plan.title), plan.revision);
    let sentence = match (changes, status.phase) {
        _ if !changed => {
            return outcome::said(look, &format!("Nothing changed in \"{title}\"."), status);
        }
        (None, _) => format!("Imported \"{title}\" {}.", tally(*dialect, status.progress)),
        (_, Phase::Executing) => {
            format!(
                "Proposed revision {revision} of \"{title}\". The approved one holds until a person signs it."
            )
        }
        _ => format!(
            "Submitted revision {revision} of \"{title}\" {}.",
            tally(*dialect, status.progress)
        ),
    };
    remarks(look, notes, changes.as_ref()) + &outcome::said(look, &sentence, status)
}

fn previewed(
    look: &Look,
    Preview {
        title,
        progress,
        dialect,
        notes,
        changes,
        ..
    }: &Preview,
) -> String {
    let sentence = format!("Would import \"{title}\" {}.", tally(*dialect, *progress));
    remarks(look, notes, changes.as_ref()) + &look.hang("", &sentence)
}

fn tally(dialect: Dialect, Progress { done, total }: Progress) -> String {
    format!(
        "({}): {}, {done} done",
        dialect.name(),
        text::counted(total, "step")
    )
}

/// Each message once, with every line that it is about, and then what an update changed.
fn remarks(look: &Look, notes: &[ImportNote], changes: Option<&StepChanges>) -> String {
    let mut lines: HashMap<&str, Vec<String>> = HashMap::new();
    for note in notes {
        lines
            .entry(&note.message)
            .or_default()
            .extend(note.line.map(|line| line.to_string()));
    }
    let remark = |note: &ImportNote| {
        let place = match lines.remove(note.message.as_str())?.as_slice() {
            [] => String::new(),
            [line] => format!("line {line}: "),
            several => format!("lines {}: ", several.join(", ")),
        };
        Some(look.hang(
            "note: ",
            &format!("{place}{}", text::printable(&note.message)),
        ))
    };
    notes
        .iter()
        .filter_map(remark)
        .chain(changes.map(|changes| diff::step_changes(look, changes)))
        .collect()
}
