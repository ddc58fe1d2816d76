//! What a command runs in: the repository, and a terminal or a pipe.

use std::cell::OnceCell;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use serde::Serialize;

use super::CommandResult;
use super::options::{GlobalOptions, When};
use crate::base::error::{Error, IoError, Result, Trying};
use crate::base::text;
use crate::git;
use crate::git::{Repo, StoreError};
use crate::model::session::SessionName;
use crate::ops::{Caller, Workspace};
use crate::system::process::user;
use crate::ui::render::{Ink, Look};

/// What a shell reports for a program that a closed pipe ended.
const CLOSED_PIPE: u8 = 141;

pub struct Context {
    options: GlobalOptions,
    workspace: OnceCell<Workspace>,
}

impl Context {
    pub fn new(options: GlobalOptions) -> Self {
        Self {
            options,
            workspace: OnceCell::new(),
        }
    }

    pub fn json(&self) -> bool {
        self.options.json
    }

    /// The session that `--session` names.
    pub fn chosen(&self) -> Option<SessionName> {
        self.options.session.clone()
    }

    pub fn workspace(&self) -> Result<&Workspace> {
        match self.workspace.get() {
            Some(workspace) => Ok(workspace),
            None => self
                .open()
                .map(|workspace| self.workspace.get_or_init(|| workspace)),
        }
    }

    /// The workspace, for a command that also works outside a repository.
    pub fn workspace_if_any(&self) -> Result<Option<&Workspace>> {
        match self.workspace() {
            Err(error) if matches!(error.as_a(), Some(StoreError::NoRepository)) => Ok(None),
            opened => opened.map(Some),
        }
    }

    /// A workspace of the command's own, for one that has to see settings or the policy change.
    pub fn open(&self) -> Result<Workspace> {
        Workspace::new(Repo::from_env()?, Caller::from_env(), self.chosen())
    }

    /// Whether a person can be asked something.
    pub fn is_interactive(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Asks on the terminal. An answer cut off by Ctrl-D is empty.
    pub fn ask(&self, question: &str) -> Result<String> {
        self.tell(question);
        let mut answer = String::new();
        io::stdin()
            .read_line(&mut answer)
            .trying(|| "read the answer")?;
        Ok(answer.trim().to_owned())
    }

    pub fn confirm(&self, question: &str) -> Result<bool> {
        Ok(matches!(
            self.ask(&format!("{question} [y/N] "))?
                .to_lowercase()
                .as_str(),
            "y" | "yes"
        ))
    }

    /// How stdout looks.
    pub fn look(&self) -> Look {
        self.look_of(io::stdout().is_terminal())
    }

    /// How stderr looks.
    pub fn aside_look(&self) -> Look {
        self.look_of(io::stderr().is_terminal())
    }

    /// Writes to stderr: what is meant for a person, and is not the answer.
    pub fn tell(&self, text: &str) {
        let _ = io::stderr().write_all(text.as_bytes());
    }

    pub fn print(&self, text: &str) -> CommandResult {
        let mut stdout = io::stdout().lock();
        stdout
            .write_all(text.as_bytes())
            .and_then(|()| stdout.flush())
            .trying(|| "write the answer")?;
        Ok(ExitCode::SUCCESS)
    }

    /// Answers with `value` as JSON, or else with what `view` makes of it.
    pub fn report<T: Serialize>(
        &self,
        value: &T,
        view: impl FnOnce(&Look, &T) -> String,
    ) -> CommandResult {
        if !self.json() {
            return self.print(&view(&self.look(), value));
        }
        self.print(
            &(serde_json::to_string_pretty(value)
                .map_err(io::Error::other)
                .trying(|| "write JSON")?
                + "\n"),
        )
    }

    /// [`Context::report`] for an answer that may be long.
    pub fn report_paged<T: Serialize>(
        &self,
        value: &T,
        view: impl FnOnce(&Look, &T) -> String,
    ) -> CommandResult {
        if self.json() {
            self.report(value, view)
        } else {
            self.page(&view(&self.look(), value))
        }
    }

    /// Prints through git's pager, on a terminal.
    pub fn page(&self, text: &str) -> CommandResult {
        let Some(pager) = self.pager() else {
            return self.print(text);
        };
        user::page(&pager, text)?;
        Ok(ExitCode::SUCCESS)
    }

    /// Presents an error, if there was one, and gives the exit status.
    pub fn finish(&self, outcome: CommandResult) -> io::Result<ExitCode> {
        self.workspace
            .get()
            .inspect(|workspace| workspace.repo.tidy());
        let error = match outcome {
            Ok(code) => return Ok(code),
            Err(error)
                if error
                    .as_a::<IoError>()
                    .is_some_and(|io| io.source.kind() == io::ErrorKind::BrokenPipe) =>
            {
                return Ok(CLOSED_PIPE.into());
            }
            Err(error) => error,
        };
        let written = if self.json() {
            writeln!(io::stdout(), "{:#}", error.to_json())
        } else {
            io::stderr().write_all(self.wording(&error).as_bytes())
        };
        match written {
            Err(failure) if failure.kind() != io::ErrorKind::BrokenPipe => Err(failure),
            _ => Ok((error.advice().class as u8).into()),
        }
    }

    /// An error as a person reads it.
    pub fn wording(&self, error: &Error) -> String {
        let (look, message, hint) = (self.aside_look(), error.to_string(), error.advice().hint);
        let (label, tip) = (
            look.paint(Ink::Bad, "error:"),
            look.paint(Ink::Warning, "hint:"),
        );
        format!(
            "{label} {}\n{tip} {}\n",
            text::printable(&message),
            text::printable(&hint)
        )
    }

    fn setting(&self, key: &str) -> Option<&str> {
        self.workspace.get()?.repo.config().ok()?.get(key)
    }

    fn look_of(&self, is_terminal: bool) -> Look {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let configured = || match self.setting("color.plan").or(self.setting("color.ui")) {
            _ if variable("NO_COLOR").is_some() => When::Never,
            Some("always") => When::Always,
            Some(value) if value == "never" || git::parse_bool(value) == Some(false) => When::Never,
            _ => When::Auto,
        };
        let color = match self.options.color.unwrap_or_else(configured) {
            When::Auto => is_terminal && variable("TERM").is_some_and(|term| term != "dumb"),
            when => when == When::Always,
        };
        let measured = || {
            is_terminal
                .then(terminal_size::terminal_size)
                .flatten()
                .map(|(width, _)| width.0.into())
        };
        Look {
            color,
            columns: variable("COLUMNS")
                .and_then(|columns| columns.parse().ok())
                .filter(|&columns| columns > 0)
                .or_else(measured),
        }
    }

    fn pager(&self) -> Option<String> {
        if self.options.no_pager || !io::stdout().is_terminal() {
            return None;
        }
        let pager = match self
            .setting("pager.plan")
            .map(|value| (value, git::parse_bool(value)))
        {
            Some((_, Some(false))) => return None,
            Some((command, None)) if std::env::var_os("GIT_PAGER").is_none() => command.to_owned(),
            _ => self.workspace.get()?.repo.git().var("GIT_PAGER").ok()?,
        };
        // Git's default may not be installed, and the answer must not be lost with it.
        let is_missing = pager.chars().all(char::is_alphanumeric) && which::which(&pager).is_err();
        (pager != "cat" && !is_missing).then_some(pager)
    }
}
