//! `git plan import` of what `git plan export` wrote.

use std::io::BufReader;
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};

use crate::base::text::{self, Problem, counted};
use crate::ops::transfer;
use crate::ops::transfer::ImportedTranscript;
use crate::ui::cli::{CommandResult, Context, input};
use crate::ui::render::Look;

pub fn import(context: &Context, file: &Path) -> CommandResult {
    // It draws on stderr, and only if that is a terminal.
    let style = ProgressStyle::with_template("Importing {bar:30} {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::no_length().with_style(style);
    let imported = transfer::import_transcript(
        context.workspace()?,
        &mut BufReader::new(input::open(file)?),
        &mut |done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        },
    );
    bar.finish_and_clear();
    let named = |error: crate::base::error::Error| {
        error
            .as_a::<Problem>()
            .map(|problem| problem.clone().within(input::name(file)).into())
            .unwrap_or(error)
    };
    context.report(&imported.map_err(named)?, said)
}

fn said(
    look: &Look,
    ImportedTranscript {
        sessions,
        entries,
        skipped,
        rebuilt,
    }: &ImportedTranscript,
) -> String {
    let mut out = look.hang(
        "",
        &format!(
            "Imported {} as {}: {}.",
            counted(*entries, "line"),
            counted(sessions.len(), "session"),
            text::listed(sessions)
        ),
    );
    if *skipped > 0 {
        out += &format!(
            "Passed over {} of other types.\n",
            counted(*skipped, "line")
        );
    }
    if *rebuilt > 0 {
        out += &look.warning("this clone lacks commits that the session builds on, so its approvals lost their signatures; fetch those and import it again to keep them");
    }
    out + &look.next("git plan list")
}
