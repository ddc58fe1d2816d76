//! Runs command lines as a person types them, and writes down what that person sees.

use std::fmt;

use regex::Regex;

use crate::shell::{BINARY, Shell};

/// What differs from run to run, and what stands for it. Where a value sits in a column, its
/// stand-in is as wide.
const VARYING: [(&str, &str); 5] = [
    (r"git-plan-tour-\w{6}", "git-plan-tour-[random]"),
    (r"\b([0-9a-f]{40}|[0-9a-f]{7,8})\b", "[commit]"),
    (r"SHA256:[A-Za-z0-9+/]{43}", "[fingerprint]"),
    (r"verified in [\d.]+ m?s\b", "verified in [time]"),
    (r"([a-z])-[0-9a-f]{6}\b", "$1-[random]"),
];

/// Each command after `$ `, then its stdout and stderr as they came, then `[exit N]` if it failed.
/// A `$` that starts a line of output is written `\$`.
pub struct Transcript(String);

impl Shell {
    /// With `$DIGEST` set to the digest of the revision that waits.
    pub fn with_digest(&self) -> Self {
        self.env("DIGEST", self.digest())
    }

    /// Runs each line of `script` in a shell of its own.
    pub fn transcript(&self, script: &str) -> Transcript {
        let mut text = String::new();
        for line in script.trim().lines().map(str::trim) {
            let run = self.try_sh(&format!("exec 2>&1; {line}"));

            let output = format!("\n{}", run.stdout).replace("\n$ ", "\n\\$ ");
            text += &format!("$ {line}{output}");
            if !text.ends_with('\n') {
                text += "[no newline]\n";
            }
            match run.code {
                Some(0) => {}
                Some(code) => text += &format!("[exit {code}]\n"),
                None => text += "[killed]\n",
            }
        }

        let scratch = self.scratch("");
        let mut transcript = Transcript(
            text.replace(BINARY, "[binary]")
                .replace(scratch.to_str().unwrap(), "/scratch/"),
        );
        for (pattern, stand_in) in VARYING {
            transcript = transcript.hide(pattern, stand_in);
        }
        transcript
    }
}

impl Transcript {
    /// Puts `stand_in` in place of each match of `pattern`.
    pub fn hide(self, pattern: &str, stand_in: &str) -> Self {
        let pattern = Regex::new(pattern).unwrap();
        Self(pattern.replace_all(&self.0, stand_in).into_owned())
    }
}

impl fmt::Display for Transcript {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
