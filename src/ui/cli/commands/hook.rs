//! `git plan hook`

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::hosts::hook::{self, Host, Reply};
use crate::ui::cli::{Context, Outcome};

/// Answer an agent host's event on stdin
///
/// Hosts run this, once `git plan setup` has told them to. A denial is exit 2, with the reason on stderr.
#[derive(clap::Args)]
pub struct Args {
    host: Host,
}

impl Args {
    pub fn run(self, _: &Context) -> Outcome {
        Ok(self.answer())
    }

    fn answer(self) -> ExitCode {
        // A crash is answered for below, in words that an agent can act on.
        std::panic::set_hook(Box::new(|_| ()));
        let here = std::env::current_dir().unwrap_or_default();
        let reply = std::panic::catch_unwind(|| hook::answer(self.host, io::stdin().lock(), &here));
        let Reply {
            status,
            stdout,
            stderr,
        } = reply.unwrap_or_else(|_| hook::undecided().for_host(self.host));
        // A host that has stopped listening still reads the exit status.
        let _ = io::stdout().write_all(stdout.as_bytes());
        let _ = io::stderr().write_all(stderr.as_bytes());
        status.into()
    }
}

/// Answers a hook before the command line is parsed, if that is what `args` ask for.
pub fn shortcut(args: &[OsString]) -> Option<ExitCode> {
    match args {
        [_, command, host] if command == "hook" => Some(
            Args {
                host: Host::named(host.to_str()?)?,
            }
            .answer(),
        ),
        _ => None,
    }
}
