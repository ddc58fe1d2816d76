//! The programs that a person has chosen: their pager, editor, browser and password window.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use super::run::{ProcessError, Running, require_success, run_attached};

/// The editors that take `+LINE` before a file.
#[rustfmt::skip]
const EDITORS_WITH_LINE: [&str; 10] = [
    "vi", "vim", "nvim", "nano", "emacs", "emacsclient", "micro", "kak", "hx", "editor",
];
/// An opener ends at once. One that runs for this long is the browser itself.
const OPENER_WAIT: Duration = Duration::from_secs(2);

/// Shows what `write` writes in `pager`, a shell command, with the defaults that git gives it.
pub fn page(
    pager: &str,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), ProcessError> {
    let mut command = shell(pager);
    command.stdin(Stdio::piped());
    for (name, default) in [("LESS", "FRX"), ("LV", "-c")] {
        if std::env::var_os(name).is_none() {
            command.env(name, default);
        }
    }

    let spawned = command.spawn();
    let cannot_run = |source| ProcessError::start(&command, source);
    let mut child = spawned.map_err(cannot_run)?;
    if let Some(mut stdin) = child.stdin.take() {
        // Quitting the pager early closes the pipe, which is no failure.
        let _ = write(&mut stdin);
    }

    let status = child.wait().map_err(cannot_run)?;
    require_success(pager, status)
}

/// Opens `file` in `editor`, a shell command, at `line` if the editor is known to take one.
pub fn edit(editor: &str, file: &Path, line: Option<usize>) -> Result<(), ProcessError> {
    let mut command = shell(&format!("{editor} \"$@\""));
    command.arg(editor);
    if let Some(line) = line
        && takes_line(editor)
    {
        command.arg(format!("+{line}"));
    }
    command.arg(file);

    run_attached(editor, &mut command)
}

fn takes_line(editor: &str) -> bool {
    let path = editor.split_whitespace().next().unwrap_or_default();
    let name = path.rsplit('/').next().unwrap_or_default();
    EDITORS_WITH_LINE.contains(&name)
}

/// Has `askpass`, a program that OpenSSH would run, show `prompt` and print the answer.
#[cfg_attr(not(unix), expect(dead_code))]
pub fn ask_in_window(askpass: &OsStr, prompt: &OsStr) -> Result<(), ProcessError> {
    let mut command = Command::new(askpass);
    command.arg(prompt);
    run_attached(&askpass.to_string_lossy(), &mut command)
}

/// Opens `address` with `$BROWSER` or the desktop's opener. Returns whether there is one and it took it.
/// Nothing that the browser prints reaches our own output.
pub fn browse(address: &str) -> bool {
    let Some(opener) = opener() else {
        return false;
    };

    let mut command = shell(&format!("{opener} \"$1\""));
    command.args(["browser", address]).apart();
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let Ok(mut child) = command.spawn() else {
        return false;
    };

    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(child.wait().is_ok_and(|status| status.success())));
    receiver.recv_timeout(OPENER_WAIT).unwrap_or(true)
}

/// The shell command that opens an address, if this machine has one.
fn opener() -> Option<String> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    match std::env::var("BROWSER") {
        Ok(browser) if !browser.is_empty() => Some(browser),
        _ if cfg!(target_os = "macos") => Some("open".to_owned()),
        _ if cfg!(windows) => Some("start".to_owned()),
        _ if is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") => Some("xdg-open".to_owned()),
        _ => None,
    }
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script]);
    command
}
