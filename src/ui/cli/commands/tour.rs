//! `git plan tour`

use std::fs;
use std::path::Path;

use serde::Serialize;

use crate::base::error::{Result, Trying};
use crate::system::process::ProcessError;
use crate::system::process::scratch::Scratch;
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::Ink;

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
        run(&scratch, folder.path(), SET_UP, true)?;
        let (repository, mut commands) = (folder.path().join("greeter"), Vec::new());
        let say = |text: String| {
            if context.json() {
                Ok(())
            } else {
                context.print(&text).map(drop)
            }
        };
        for scene in SCRIPT.trim().split("\n\n") {
            for line in scene.lines() {
                let Some((mark @ ("$" | "!"), command)) = line.split_once(' ') else {
                    say(look.hang("", &look.paint(Ink::Strong, line)))?;
                    continue;
                };
                say(format!(
                    "{}\n",
                    look.paint(Ink::Code, format!("$ {command}"))
                ))?;
                let output = run(&scratch, &repository, command, mark == "$")?;
                say(output.clone())?;
                commands.push(Ran { command, output });
            }
            if context.is_interactive() && !self.no_pause && !context.json() {
                context.ask(&look.paint(Ink::Faint, "(Enter to go on) "))?;
            }
            say("\n".to_owned())?;
        }
        let _ = folder.keep();
        context.report(&Tour { repository: &repository, commands }, |look, tour| {
            let look_around = "  git plan show\n  git log --show-signature --patch main..plan/greet";
            let place = format!("  cd {}\n{look_around}", tour.repository.display());
            format!(
                "The repository is still there, to look at or delete:\n{}\n\nIn one of your own:\n{}",
                look.paint(Ink::Code, place),
                look.next("git plan new GOAL")
            )
        })
    }
}

const SET_UP: &str = include_str!("../../../../templates/tour/set-up.sh");
const PLAN: &str = include_str!("../../../../templates/tour/plan.md");
/// Scenes between blank lines. A line is a caption, a command after `$`, or one that must fail after `!`.
const SCRIPT: &str = include_str!("../../../../templates/tour/script.txt");

#[derive(Serialize)]
struct Tour<'a> {
    repository: &'a Path,
    commands: Vec<Ran>,
}

#[derive(Serialize)]
struct Ran {
    command: &'static str,
    output: String,
}

fn run(scratch: &Scratch, folder: &Path, script: &str, should_pass: bool) -> Result<String> {
    match scratch.run(folder, script)? {
        (passed, output) if passed == should_pass => Ok(output),
        (_, said) => Err(ProcessError::Failed {
            what: "the tour".to_owned(),
            said,
        }
        .into()),
    }
}
