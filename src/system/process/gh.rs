//! GitHub's own client, which holds the user's credentials. We never see a token.

use std::process::Command;

use super::{ProcessError, capture, succeed};

pub struct Gh {
    host: String,
}

impl Gh {
    /// The client for `host`, or why there is none.
    pub fn for_host(host: &str) -> Result<Self, String> {
        let mut command = gh();
        command.args(["auth", "status", "--hostname", host]);

        match capture(&mut command, b"") {
            Ok(output) if output.status.success() => Ok(Self {
                host: host.to_owned(),
            }),
            Ok(_) => Err(format!("`gh` is not logged in to {host}")),
            Err(_) => Err("`gh` is not installed".to_owned()),
        }
    }

    /// Every page of a list. Some versions of `gh` give one JSON array, and others one for each page.
    pub fn pages(&self, path: &str) -> Result<Vec<u8>, ProcessError> {
        succeed("gh api", self.api(path).arg("--paginate"), b"")
    }

    /// Sends `json` as the body of a request, and returns the body of the answer.
    pub fn send(&self, method: &str, path: &str, json: &[u8]) -> Result<Vec<u8>, ProcessError> {
        let mut command = self.api(path);
        command.args(["--method", method, "--input", "-"]);
        succeed("gh api", &mut command, json)
    }

    fn api(&self, path: &str) -> Command {
        let mut command = gh();
        command.args(["api", path, "--hostname", &self.host]);
        command
    }
}

/// `gh`, without the variables that would make it colour or page what we parse.
fn gh() -> Command {
    let mut command = Command::new("gh");
    command
        .env_remove("GH_FORCE_TTY")
        .env_remove("CLICOLOR_FORCE")
        .env("GH_PROMPT_DISABLED", "1");
    command
}
