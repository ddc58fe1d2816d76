//! `ssh-keygen`, `ssh-add` and `gpg`.

use std::path::Path;
use std::process::Command;

use super::run::{ProcessError, capture, run_attached, succeed};
use crate::base::error::{Result, Trying};

/// Makes an ed25519 key at `path`. With `ask`, `ssh-keygen` asks the terminal for a passphrase.
pub fn generate_ssh_key(path: &Path, comment: &str, ask: bool) -> Result<(), ProcessError> {
    let mut command = Command::new("ssh-keygen");
    command.args(["-q", "-t", "ed25519", "-C", comment]);
    command.arg("-f").arg(path);
    if ask {
        return run_attached("ssh-keygen", &mut command);
    }

    command.args(["-N", ""]);
    succeed("ssh-keygen", &mut command, b"")?;
    Ok(())
}

/// The public keys that the user's SSH agent holds, one a line.
pub(in crate::system) fn ssh_agent_keys() -> String {
    let listed = succeed("ssh-add", Command::new("ssh-add").arg("-L"), b"").unwrap_or_default();
    String::from_utf8_lossy(&listed).into_owned()
}

/// The fingerprints of the secret keys in the user's keyring that `query` names.
pub(in crate::system) fn openpgp_secret_keys(query: &str) -> Result<Vec<String>, ProcessError> {
    const FINGERPRINT_FIELD: usize = 9;

    let mut command = gpg();
    command.args(["--with-colons", "--list-secret-keys", "--", query]);
    let output = capture(&mut command, b"")?;
    let listing = String::from_utf8_lossy(&output.stdout);

    // A primary key's `sec` line is followed by the line with its fingerprint.
    let mut fingerprints = Vec::new();
    for (line, next) in listing.lines().zip(listing.lines().skip(1)) {
        if line.starts_with("sec:")
            && let Some(fingerprint) = next.split(':').nth(FINGERPRINT_FIELD)
        {
            fingerprints.push(fingerprint.to_owned());
        }
    }
    Ok(fingerprints)
}

/// A public key from the user's keyring, armored.
pub(in crate::system) fn export_openpgp_key(fingerprint: &str) -> Result<String, ProcessError> {
    let mut command = gpg();
    command.args(["--armor", "--export-options", "export-minimal"]);
    command.args(["--export", "--", fingerprint]);
    let armored = succeed("gpg --export", &mut command, b"")?;

    if armored.is_empty() {
        return Err(ProcessError::Failed {
            what: "gpg --export".to_owned(),
            said: format!("it has no key {fingerprint}"),
        });
    }
    Ok(String::from_utf8_lossy(&armored).into_owned())
}

/// Whether `signature` is a good one over `payload` by `key`, which is neither expired nor revoked.
/// The check runs in a keyring that holds nothing else, under none of the user's settings.
pub(in crate::system) fn openpgp_signed(
    key: &str,
    signature: &[u8],
    payload: &[u8],
) -> Result<bool> {
    let home = tempfile::tempdir().trying(|| "make a folder for gpg")?;
    let signature_file = home.path().join("signature");
    std::fs::write(&signature_file, signature).trying(|| "write a signature for gpg")?;
    capture(isolated_gpg(home.path()).arg("--import"), key.as_bytes())?;

    let mut verify = isolated_gpg(home.path());
    verify.args(["--status-fd", "1", "--verify"]);
    verify.arg(&signature_file).arg("-");
    let output = capture(&mut verify, payload)?;

    let status_lines = String::from_utf8_lossy(&output.stdout);
    let is_said_once = |keyword: &str| {
        let keywords = status_lines
            .lines()
            .filter_map(|line| line.split(' ').nth(1));
        keywords.filter(|said| *said == keyword).count() == 1
    };
    let is_one_good_signature = ["NEWSIG", "GOODSIG", "VALIDSIG"]
        .into_iter()
        .all(is_said_once);
    Ok(output.status.success() && is_one_good_signature)
}

fn gpg() -> Command {
    let mut command = Command::new("gpg");
    command.arg("--batch");
    command
}

/// `gpg` with the keyring in `home`, and with no settings, agent or network.
fn isolated_gpg(home: &Path) -> Command {
    let mut command = gpg();
    command.arg("--homedir").arg(home);
    command.args(["--no-options", "--no-autostart", "--no-auto-key-retrieve"]);
    command.args(["--trust-model", "always"]);
    command
}
