//! What a command runs in: the repository, and a terminal or a pipe.

use std::cell::OnceCell;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::process::ExitCode;

use serde::Serialize;

use super::options::GlobalOptions;
use super::{output, terminal};
use crate::base::error::{Error, IoError, Result, Trying};
use crate::base::text;
use crate::git::{Repo, StoreError};
use crate::hosts;
use crate::model::session::{SessionName, Status};
use crate::ops::{self, Network, Workspace};
use crate::system::process::user;
use crate::ui::render::{self, Ink, Look, outcome};

/// What a shell reports for a program that a closed pipe ended.
const CLOSED_PIPE: u8 = 141;

/// How a command ends: its exit status, or an error for [`Context::finish`] to present.
pub type CommandResult = Result<ExitCode>;

pub struct Context {
    options: GlobalOptions,
    workspace: OnceCell<Workspace>,
    network: Network,
}

impl Context {
    pub fn new(options: GlobalOptions) -> Self {
        Self {
            options,
            workspace: OnceCell::new(),
            network: Network::default(),
        }
    }

    pub fn json(&self) -> bool {
        self.options.json
    }

    /// The session that `--session` names.
    pub fn chosen(&self) -> Option<SessionName> {
        self.options.session.clone()
    }

    /// The workspace, which is opened on first use.
    pub fn workspace(&self) -> Result<&Workspace> {
        if let Some(workspace) = self.workspace.get() {
            return Ok(workspace);
        }

        let workspace = self.open()?;
        Ok(self.workspace.get_or_init(|| workspace))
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
        let workspace = Workspace::new(Repo::from_env()?, hosts::caller(), self.chosen())?;
        Ok(workspace.with_network(self.network.clone()))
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

    /// Asks a question whose answer is no unless the person says yes.
    pub fn confirm(&self, question: &str) -> Result<bool> {
        let answer = self.ask(&format!("{question} [y/N] "))?;
        Ok(matches!(answer.to_lowercase().as_str(), "y" | "yes"))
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
        print_with(|out| out.write_all(text.as_bytes()))
    }

    /// Answers with `value` as JSON, or else with what `view` makes of it.
    pub fn report<T: Serialize>(
        &self,
        value: &T,
        view: impl FnOnce(&Look, &T) -> String,
    ) -> CommandResult {
        if self.json() {
            self.report_json(value)
        } else {
            self.print(&view(&self.look(), value))
        }
    }

    pub fn report_json(&self, value: &impl Serialize) -> CommandResult {
        let json = serde_json::to_string_pretty(value)
            .map_err(io::Error::other)
            .trying(|| "write JSON")?;
        self.print(&(json + "\n"))
    }

    /// Answers with `value` as JSON, or else with one line.
    pub fn report_line(&self, value: &impl Serialize, line: &str) -> CommandResult {
        self.report(value, |_, _| format!("{line}\n"))
    }

    /// Answers with `status` as JSON, or else with `sentence` and the next command.
    pub fn report_status(&self, status: &Status, sentence: &str) -> CommandResult {
        self.report(status, |look, status| outcome::said(look, sentence, status))
    }

    /// [`Context::report`] for an answer that may be long.
    pub fn report_paged<T: Serialize>(
        &self,
        value: &T,
        view: impl FnOnce(&Look, &T) -> String,
    ) -> CommandResult {
        self.report_in_pieces(value, |look, value, out| {
            out.write_all(view(look, value).as_bytes())
        })
    }

    /// [`Context::report_paged`] for an answer that may be too long to hold, so `view` writes as it goes.
    pub fn report_in_pieces<T: Serialize>(
        &self,
        value: &T,
        view: impl FnOnce(&Look, &T, &mut dyn Write) -> io::Result<()>,
    ) -> CommandResult {
        if self.json() {
            return print_with(|out| {
                serde_json::to_writer_pretty(&mut *out, value)?;
                writeln!(out)
            });
        }

        let look = self.look();
        self.page_with(|out| view(&look, value, out))
    }

    /// Prints through git's pager, on a terminal.
    pub fn page(&self, text: &str) -> CommandResult {
        self.page_with(|out| out.write_all(text.as_bytes()))
    }

    fn page_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> CommandResult {
        let Some(pager) = self.pager() else {
            return print_with(|out| write(out));
        };
        user::page(&pager, write)?;
        Ok(ExitCode::SUCCESS)
    }

    /// Presents an error, if there was one, and gives the exit status.
    pub fn finish(&self, outcome: CommandResult) -> io::Result<ExitCode> {
        if let Some(repo) = self.opened_repo() {
            ops::tidy(repo);
        }
        if let Some(unsynced) = self.network.take_unsynced() {
            let sentence = render::sync::unsynced(&unsynced);
            self.tell(&self.aside_look().warning(&sentence));
        }

        let error = match outcome {
            Ok(code) => return Ok(code),
            Err(error) => error,
        };
        if let Some(failure) = error.as_a::<IoError>()
            && failure.source.kind() == io::ErrorKind::BrokenPipe
        {
            return Ok(CLOSED_PIPE.into());
        }

        let written = if self.json() {
            writeln!(io::stdout(), "{:#}", error.to_json())
        } else {
            io::stderr().write_all(self.wording(&error).as_bytes())
        };
        match written {
            Err(failure) if failure.kind() != io::ErrorKind::BrokenPipe => Err(failure),
            _ => Ok(output::failure(&error)),
        }
    }

    /// An error as a person reads it.
    pub fn wording(&self, error: &Error) -> String {
        let look = self.aside_look();
        let line = |ink, label: &str, words: &str| {
            format!("{} {}\n", look.paint(ink, label), text::printable(words))
        };

        line(Ink::Bad, "error:", &error.to_string())
            + &line(Ink::Warning, "hint:", &error.advice().hint)
    }

    /// The repository, if the command has opened it.
    fn opened_repo(&self) -> Option<&Repo> {
        self.workspace.get().map(|workspace| &workspace.repo)
    }

    fn look_of(&self, is_terminal: bool) -> Look {
        terminal::look(self.options.color, self.opened_repo(), is_terminal)
    }

    fn pager(&self) -> Option<String> {
        if self.options.no_pager || !io::stdout().is_terminal() {
            return None;
        }
        terminal::pager(self.opened_repo()?)
    }
}

fn print_with(
    write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>,
) -> CommandResult {
    let mut stdout = BufWriter::new(io::stdout().lock());
    write(&mut stdout)
        .and_then(|()| stdout.flush())
        .trying(|| "write the answer")?;
    Ok(ExitCode::SUCCESS)
}
