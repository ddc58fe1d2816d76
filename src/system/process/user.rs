//! The programs that a person has chosen: their pager, editor and browser.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use super::{ProcessError, Running};

/// Shows `text` in `pager`, a shell command, with the defaults that git gives it.
pub fn page(pager: &str, text: &str) -> Result<(), ProcessError> {
    let mut command = Command::new("sh");
    command.args(["-c", pager]).stdin(Stdio::piped());
    for (name, default) in [("LESS", "FRX"), ("LV", "-c")] {
        if std::env::var_os(name).is_none() {
            command.env(name, default);
        }
    }
    let mut child = command
        .spawn()
        .map_err(|source| ProcessError::start(&command, source))?;
    // Quitting the pager early closes the pipe, which is no failure.
    child
        .stdin
        .take()
        .map(|mut stdin| stdin.write_all(text.as_bytes()));
    finished(
        pager,
        child
            .wait()
            .map_err(|source| ProcessError::start(&command, source))?,
    )
}

/// Opens `file` in `editor`, a shell command, at `line` if the editor is known to take one.
pub fn edit(editor: &str, file: &Path, line: Option<usize>) -> Result<(), ProcessError> {
    const TAKE_A_LINE: [&str; 10] = [
        "vi",
        "vim",
        "nvim",
        "nano",
        "emacs",
        "emacsclient",
        "micro",
        "kak",
        "hx",
        "editor",
    ];
    let program = editor
        .split_whitespace()
        .next()
        .unwrap_or_default()
        .rsplit('/')
        .next()
        .unwrap_or_default();
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{editor} \"$@\""), editor]);
    command
        .args(
            line.filter(|_| TAKE_A_LINE.contains(&program))
                .map(|line| format!("+{line}")),
        )
        .arg(file);
    finished(
        editor,
        command
            .status()
            .map_err(|source| ProcessError::start(&command, source))?,
    )
}

/// Opens `address` with `$BROWSER` or the desktop's opener. Returns whether there is one and it took it.
/// Nothing that the browser prints reaches our own output.
pub fn browse(address: &str) -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let opener = match std::env::var("BROWSER") {
        Ok(browser) if !browser.is_empty() => browser,
        _ if cfg!(target_os = "macos") => "open".to_owned(),
        _ if cfg!(windows) => "start".to_owned(),
        _ if is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") => "xdg-open".to_owned(),
        _ => return false,
    };
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{opener} \"$1\""), "browser", address]);
    let Ok(mut child) = command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .apart()
        .spawn()
    else {
        return false;
    };
    // An opener ends at once; a browser that was not yet running stays.
    let (ended, end) = std::sync::mpsc::channel();
    std::thread::spawn(move || ended.send(child.wait().is_ok_and(|status| status.success())));
    end.recv_timeout(std::time::Duration::from_secs(2))
        .unwrap_or(true)
}

fn finished(what: &str, status: std::process::ExitStatus) -> Result<(), ProcessError> {
    if status.success() {
        Ok(())
    } else {
        Err(ProcessError::Failed {
            what: what.to_owned(),
            said: status.to_string(),
        })
    }
}
