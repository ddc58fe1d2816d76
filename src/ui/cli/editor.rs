//! A round with the person's editor, shared by `new` and `edit`. What they typed is never lost.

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
/// With nobody to ask, the editor may be a script that never gets it right.
const UNATTENDED_ROUNDS: usize = 3;

pub struct Editor<'a> {
    context: &'a Context,
    command: String,
}

impl<'a> Editor<'a> {
    /// The editor that `git commit` would open.
    pub fn find(context: &'a Context) -> Result<Self> {
        let unset = |_| {
            Problem::new(
                "no editor is set",
                "set `core.editor` or EDITOR, or use `git plan submit FILE`",
            )
        };
        let command = context
            .workspace()?
            .repo
            .git()
            .var("GIT_EDITOR")
            .map_err(unset)?;
        if !context.is_interactive()
            && NEED_A_TERMINAL.contains(&command.trim_start_matches("/usr/bin/"))
        {
            return Err(AuthoringError::NeedsTerminal(command).into());
        }
        Ok(Self { context, command })
    }

    pub fn edit_and_submit(&self, sheet: &EditFile, reason: &str) -> CommandResult {
        let workspace = self.context.workspace()?;
        let kept = |cause: Error| AuthoringError::Kept {
            cause,
            path: sheet.path.clone(),
        };
        let Some(draft) = self.until_valid(sheet).map_err(kept)? else {
            sheet.discard();
            let hint = "`git plan edit` starts again; `git plan cancel` closes what is under way";
            return Err(Problem::new("the plan is empty, so nothing was submitted", hint).into());
        };
        let submitted = planning::submit_edit(workspace, sheet, &draft, reason).map_err(kept)?;
        submit::report(self.context, &submitted)
    }

    /// Opens the sheet, at its fault if it has one, until it is a plan. Emptying it gives up, as in git.
    fn until_valid(&self, sheet: &EditFile) -> Result<Option<Draft>> {
        let read = || input::read(&sheet.path, MAX_FILE);
        let mut fault = read().and_then(|text| Draft::parse(&text)).err();
        let mut round = 0;
        loop {
            round += 1;
            user::edit(
                &self.command,
                &sheet.path,
                fault
                    .as_ref()
                    .and_then(|fault| fault.place)
                    .map(|place| place.line),
            )?;
            let problem = match read().and_then(|text| {
                (!text.trim().is_empty())
                    .then(|| Draft::parse(&text))
                    .transpose()
            }) {
                Ok(draft) => return Ok(draft),
                Err(problem) => problem,
            };
            let may_go_on = round < UNATTENDED_ROUNDS && fault.as_ref() != Some(&problem);
            if !self.reopens(&problem, may_go_on)? {
                return Err(problem.into());
            }
            fault = Some(problem);
        }
    }

    /// On a terminal it asks, since the editor would cover the message before it could be read.
    fn reopens(&self, problem: &Problem, unattended: bool) -> Result<bool> {
        if !self.context.is_interactive() && !unattended {
            return Ok(false);
        }
        self.context
            .tell(&self.context.wording(&problem.clone().into()));
        Ok(!self.context.is_interactive()
            || !self
                .context
                .ask("Edit it again? [Y/n] ")?
                .starts_with(['n', 'N']))
    }
}

/// The text that a new plan for `goal` starts from.
pub fn template(workspace: &Workspace, name: &str, goal: &str) -> Result<String> {
    Ok(match planning::find_template(workspace, name)? {
        Template::BuiltIn(text) => Template::fill(text, goal),
        Template::File(path) => Template::fill(&input::read(&path, MAX_FILE)?, goal),
    })
}
