//! `git plan tour`

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::error::{Result, Trying};
use crate::system::process::ProcessError;
use crate::system::process::scratch::Scratch;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::{Ink, Look};

const SET_UP: &str = include_str!("../../../../templates/tour/set-up.sh");
const PLAN: &str = include_str!("../../../../templates/tour/plan.md");
/// Scenes between blank lines. A line is a caption, a command after `$`, or one that must fail after `!`.
const SCRIPT: &str = include_str!("../../../../templates/tour/script.txt");

/// Watch a small change go from goal to proof, in a scratch repository
///
/// It runs the real commands with a throwaway key, and touches none of your files or settings.
#[derive(clap::Args)]
pub struct Args {
    /// Do not pause between scenes
    #[arg(long)]
    no_pause: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let folder = tempfile::Builder::new()
            .prefix("git-plan-tour-")
            .tempdir()
            .trying(|| "make a scratch folder")?;
        let look = context.look();
        let scratch = Scratch::new(folder.path(), look.color && !context.json(), look.columns)?;

        fs::write(folder.path().join("plan.md"), PLAN).trying(|| "write the tour's plan")?;
        run_script(&scratch, folder.path(), SET_UP, true)?;

        let mut tour = Tour {
            repository: folder.path().join("greeter"),
            commands: Vec::new(),
        };
        for scene in SCRIPT.trim().split("\n\n") {
            tour.play(context, &scratch, scene)?;
            if context.is_interactive() && !self.no_pause && !context.json() {
                context.ask(&look.paint(Ink::Faint, "(Enter to go on) "))?;
            }
            narrate(context, "\n")?;
        }

        let _ = folder.keep();
        context.report(&tour, farewell)
    }
}

#[derive(Serialize)]
struct Tour {
    repository: PathBuf,
    commands: Vec<TourCommand>,
}

#[derive(Serialize)]
struct TourCommand {
    command: &'static str,
    output: String,
}

impl Tour {
    /// Shows a scene's captions, and runs its commands.
    fn play(&mut self, context: &Context, scratch: &Scratch, scene: &'static str) -> Result<()> {
        let look = context.look();
        for line in scene.lines() {
            let Some((mark @ ("$" | "!"), command)) = line.split_once(' ') else {
                narrate(context, &look.paragraph(&look.paint(Ink::Strong, line)))?;
                continue;
            };

            narrate(context, &look.line(Ink::Code, format!("$ {command}")))?;
            let output = run_script(scratch, &self.repository, command, mark == "$")?;
            narrate(context, &output)?;

            self.commands.push(TourCommand { command, output });
        }
        Ok(())
    }
}

/// Prints as the tour goes, unless stdout is kept for JSON.
fn narrate(context: &Context, text: &str) -> Result<()> {
    if !context.json() {
        context.print(text)?;
    }
    Ok(())
}

fn run_script(scratch: &Scratch, folder: &Path, script: &str, should_pass: bool) -> Result<String> {
    let (passed, output) = scratch.run(folder, script)?;
    if passed != should_pass {
        let what = "the tour".to_owned();
        return Err(ProcessError::Failed { what, said: output }.into());
    }
    Ok(output)
}

fn farewell(look: &Look, tour: &Tour) -> String {
    let commands = [
        &format!("  cd {}", tour.repository.display()),
        "  git plan show",
        "  git log --show-signature --patch main..plan/greet",
    ];

    let mut out = "The repository is still there, to look at or delete:\n".to_owned();
    out += &look.line(Ink::Code, commands.join("\n"));
    out + "\nIn one of your own:\n" + &look.next("git plan new GOAL")
}
