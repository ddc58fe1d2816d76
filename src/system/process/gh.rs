//! GitHub's own client, which holds the user's credentials. We never see a token.

use std::process::Command;

use crate::system::process::{ProcessError, capture, succeed};

pub struct Gh {
    host: String,
}

impl Gh {
    /// The client for `host`, or why there is none.
    pub fn for_host(host: &str) -> Result<Self, String> {
        match capture(command().args(["auth", "status", "--hostname", host]), b"") {
            Ok(output) if output.status.success() => Ok(Self {
                host: host.to_owned(),
            }),
            Ok(_) => Err(format!("`gh` is not logged in to {host}")),
            Err(_) => Err("`gh` is not installed".to_owned()),
        }
    }

    /// Every page of a list. By the version of `gh` that is one JSON array, or one after another.
    pub fn pages(&self, path: &str) -> Result<Vec<u8>, ProcessError> {
        succeed("gh api", self.api(path).arg("--paginate"), b"")
    }

    pub fn send(&self, method: &str, path: &str, json: &[u8]) -> Result<Vec<u8>, ProcessError> {
        succeed(
            "gh api",
            self.api(path).args(["--method", method, "--input", "-"]),
            json,
        )
    }

    fn api(&self, path: &str) -> Command {
        let mut command = command();
        command.args(["api", path, "--hostname", &self.host]);
        command
    }
}

/// Without the variables that would make it colour or page what we parse.
fn command() -> Command {
    let mut command = Command::new("gh");
    command
        .env_remove("GH_FORCE_TTY")
        .env_remove("CLICOLOR_FORCE")
        .env("GH_PROMPT_DISABLED", "1");
    command
}
