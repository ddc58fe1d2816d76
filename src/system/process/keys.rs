//! `ssh-keygen` and `gpg`.

use std::path::Path;
use std::process::Command;

use super::{ProcessError, capture, succeed};
use crate::base::error::{Result, Trying};

/// Makes an ed25519 key at `path`. With `ask`, `ssh-keygen` asks the terminal for a passphrase.
pub fn generate_ssh_key(path: &Path, comment: &str, ask: bool) -> Result<(), ProcessError> {
    let mut command = Command::new("ssh-keygen");
    command
        .args(["-q", "-t", "ed25519", "-C", comment, "-f"])
        .arg(path);
    if !ask {
        return succeed("ssh-keygen", command.args(["-N", ""]), b"").map(drop);
    }
    match command
        .status()
        .map_err(|source| ProcessError::start(&command, source))?
    {
        status if status.success() => Ok(()),
        status => Err(ProcessError::Failed {
            what: "ssh-keygen".to_owned(),
            said: status.to_string(),
        }),
    }
}

/// The public keys that the user's SSH agent holds, one a line.
pub fn ssh_agent_keys() -> String {
    let listed = succeed("ssh-add", Command::new("ssh-add").arg("-L"), b"").unwrap_or_default();
    String::from_utf8_lossy(&listed).into_owned()
}

/// The fingerprints of the secret keys in the user's keyring that `query` names.
pub fn openpgp_secret_keys(query: &str) -> Result<Vec<String>, ProcessError> {
    let output = capture(
        Command::new("gpg").args([
            "--batch",
            "--with-colons",
            "--list-secret-keys",
            "--",
            query,
        ]),
        b"",
    )?;
    let listing = String::from_utf8_lossy(&output.stdout);
    let primary = listing
        .lines()
        .zip(listing.lines().skip(1))
        .filter(|(line, _)| line.starts_with("sec:"));
    Ok(primary
        .filter_map(|(_, line)| line.split(':').nth(9))
        .map(str::to_owned)
        .collect())
}

/// A public key from the user's keyring, armored.
pub fn export_openpgp_key(fingerprint: &str) -> Result<String, ProcessError> {
    let export = [
        "--batch",
        "--armor",
        "--export-options",
        "export-minimal",
        "--export",
        "--",
        fingerprint,
    ];
    let armored = String::from_utf8_lossy(&succeed(
        "gpg --export",
        Command::new("gpg").args(export),
        b"",
    )?)
    .into_owned();
    if armored.is_empty() {
        return Err(ProcessError::Failed {
            what: "gpg --export".to_owned(),
            said: format!("it has no key {fingerprint}"),
        });
    }
    Ok(armored)
}

/// Whether `signature` is a good one over `payload` by `key`, which is neither expired nor revoked.
/// The check runs in a keyring that holds nothing else, under none of the user's settings.
pub fn openpgp_signed(key: &str, signature: &[u8], payload: &[u8]) -> Result<bool> {
    let home = tempfile::tempdir().trying(|| "make a folder for gpg")?;
    let detached = home.path().join("signature");
    std::fs::write(&detached, signature).trying(|| "write a signature for gpg")?;
    let gpg = || {
        let mut command = Command::new("gpg");
        command.arg("--homedir").arg(home.path());
        command.args([
            "--batch",
            "--no-options",
            "--no-autostart",
            "--no-auto-key-retrieve",
            "--trust-model",
            "always",
        ]);
        command
    };
    capture(gpg().arg("--import"), key.as_bytes())?;
    let output = capture(
        gpg()
            .args(["--status-fd", "1", "--verify"])
            .arg(&detached)
            .arg("-"),
        payload,
    )?;
    let status = String::from_utf8_lossy(&output.stdout);
    let count = |word: &str| {
        status
            .lines()
            .filter(|line| line.split(' ').nth(1) == Some(word))
            .count()
    };
    Ok(output.status.success()
        && count("NEWSIG") == 1
        && count("GOODSIG") == 1
        && count("VALIDSIG") == 1)
}
