//! Writing a plan in the person's editor, for `new` and `edit`. Text that is refused is kept.

use super::commands::submit;
use super::{CommandResult, Context, input};
use crate::base::error::{Error, Result};
use crate::base::text::Problem;
use crate::model::plan::{Draft, MAX_FILE};
use crate::ops::planning::{AuthoringError, EditFile, Template};
use crate::ops::{Workspace, planning};
use crate::system::process::user;

/// Without a terminal, these would wait for ever.
const NEED_A_TERMINAL: [&str; 6] = ["vi", "vim", "nvim", "nano", "pico", "editor"];
/// How often the editor is opened with no terminal, where it may be a script that always fails.
const UNATTENDED_ROUNDS: usize = 3;

pub struct Editor<'a> {
    context: &'a Context,
    command: String,
}

impl<'a> Editor<'a> {
    /// The editor that `git commit` would open.
    pub fn find(context: &'a Context) -> Result<Self> {
        let repo = &context.workspace()?.repo;
        let Ok(command) = repo.git().var("GIT_EDITOR") else {
            let hint = "set `core.editor` or EDITOR, or use `git plan submit FILE`";
            return Err(Problem::new("no editor is set", hint).into());
        };

        let program = command.trim_start_matches("/usr/bin/");
        if NEED_A_TERMINAL.contains(&program) && !context.is_interactive() {
            return Err(AuthoringError::NeedsTerminal(command).into());
        }
        Ok(Self { context, command })
    }

    pub fn edit_and_submit(&self, file: &EditFile, reason: &str) -> CommandResult {
        let workspace = self.context.workspace()?;
        let kept = |cause: Error| AuthoringError::Kept {
            cause,
            path: file.path.clone(),
        };

        let Some(draft) = self.edit_until_valid(file).map_err(kept)? else {
            file.discard();
            let hint = "`git plan edit` starts again; `git plan cancel` closes what is under way";
            return Err(Problem::new("the plan is empty, so nothing was submitted", hint).into());
        };

        let submitted = planning::submit_edit(workspace, file, &draft, reason).map_err(kept)?;
        submit::report(self.context, &submitted)
    }

    /// Opens the file, at its fault if it has one, until it is a plan. Emptying it gives up, as in git.
    fn edit_until_valid(&self, file: &EditFile) -> Result<Option<Draft>> {
        let mut fault = read_draft(file).err();
        let mut rounds = 0;
        loop {
            let place = fault.as_ref().and_then(|fault| fault.place);
            user::edit(&self.command, &file.path, place.map(|place| place.line))?;
            rounds += 1;

            let problem = match read_draft(file) {
                Ok(draft) => return Ok(draft),
                Err(problem) => problem,
            };

            if !self.context.is_interactive() {
                if fault.as_ref() == Some(&problem) && rounds > 1 {
                    return Err(self.already_shown(problem));
                }
                if fault.as_ref() == Some(&problem) || rounds >= UNATTENDED_ROUNDS {
                    return Err(problem.into());
                }
            }

            self.context
                .tell(&self.context.wording(&problem.clone().into()));
            if !self.may_reopen()? {
                return Err(self.already_shown(problem));
            }
            fault = Some(problem);
        }
    }

    /// The error to end with when `problem` is on stderr already. JSON still needs all of it.
    fn already_shown(&self, problem: Problem) -> Error {
        if self.context.json() {
            return problem.into();
        }
        Problem::new("nothing was submitted", "mend the fault above").into()
    }

    /// On a terminal it asks, since the editor would cover the message before it could be read.
    fn may_reopen(&self) -> Result<bool> {
        if !self.context.is_interactive() {
            return Ok(true);
        }

        let answer = self.context.ask("Edit it again? [Y/n] ")?;
        Ok(!answer.starts_with(['n', 'N']))
    }
}

/// The plan in `file`, or `None` if the file is blank.
fn read_draft(file: &EditFile) -> Result<Option<Draft>, Problem> {
    let text = input::read(&file.path, MAX_FILE)?;
    if text.trim().is_empty() {
        return Ok(None);
    }
    Draft::parse(&text).map(Some)
}

/// The text that a new plan for `goal` starts from.
pub fn template(workspace: &Workspace, name: &str, goal: &str) -> Result<String> {
    let text = match planning::find_template(workspace, name)? {
        Template::BuiltIn(text) => text.to_owned(),
        Template::File(path) => input::read(&path, MAX_FILE)?,
    };
    Ok(Template::fill(&text, goal))
}
