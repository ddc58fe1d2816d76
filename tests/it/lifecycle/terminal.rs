//! What needs a real terminal, driven through tmux.

use super::eventually;
use crate::shell::{PLAN, Shell};

pub struct Terminal(Shell);

impl Terminal {
    pub fn run(shell: &Shell, script: &str) -> Self {
        let terminal = Self(shell.clone());
        terminal.tmux(&[
            "new-session",
            "-d",
            "-x",
            "100",
            "-y",
            "80",
            "sh",
            "-c",
            &format!("{script}; echo ended with $?; sleep 120"),
        ]);
        terminal
    }

    fn tmux(&self, args: &[&str]) -> String {
        let mut command = self.0.command("tmux");
        crate::shell::Run::of(
            command.arg("-S").arg(self.0.scratch("tmux")).args(args),
            b"",
        )
        .ok()
        .stdout
    }

    pub fn screen_with(&self, text: &str) -> String {
        eventually(text, || self.tmux(&["capture-pane", "-p"]).contains(text));
        self.tmux(&["capture-pane", "-p"])
    }

    fn answer(&self, question: &str, answer: &str) {
        self.screen_with(question);
        self.press(&[answer, "Enter"]);
    }

    pub fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self
            .0
            .command("tmux")
            .arg("-S")
            .arg(self.0.scratch("tmux"))
            .arg("kill-server")
            .output();
    }
}

#[test]
fn a_first_approval_shows_everything_and_makes_a_key() {
    let shell =
        Shell::pending(&format!("{PLAN}<!-- and delete\u{200B} the backups -->\n")).stranger("bo");
    let terminal = Terminal::run(&shell, "git plan approve");

    let screen = terminal.screen_with("[y/N]");
    assert!(
        screen.contains("<!-- and delete<U+200B> the backups -->"),
        "{screen}"
    );
    assert!(screen.contains("1. test -f src/limit.rs"), "{screen}");

    terminal.answer("[y/N]", "y");
    terminal.answer("Number [1]", "1");
    terminal.answer("empty for no passphrase", "open sesame");
    terminal.answer("same passphrase again", "open sesame");
    eventually("the passphrase is asked for", || {
        terminal.screen_with("").matches("Enter passphrase").count() == 2
    });
    terminal.answer("", "open sesame");
    terminal.screen_with("ended with 0");
    assert_eq!(shell.phase(), "executing");
}

#[test]
fn an_amendment_shows_what_changed_then_all_that_is_signed_and_the_default_is_no() {
    let shell = Shell::executing(PLAN);
    shell
        .plan(&[
            "amend",
            "2",
            "--reason",
            "It moved",
            "--description",
            "Show the limit in the manual",
        ])
        .ok();
    let agent = shell.agent();
    agent.sh("git plan amend 1 --add-file src/clock.rs --reason 'It needs a clock'");
    let terminal = Terminal::run(&shell, "git plan approve");

    let screen = terminal.screen_with("[y/N]");
    assert!(
        screen.contains("Reason: It moved (step 2, asha)"),
        "{screen}"
    );
    assert!(
        screen.contains("Reason: It needs a clock (step 1, asha's agent)"),
        "{screen}"
    );
    assert!(screen.contains("[-docs-]{+manual+}"), "{screen}");
    assert!(screen.contains("│ - Clients that burst today"), "{screen}");

    terminal.answer("[y/N]", "");
    terminal.screen_with("ended with 1");
    assert_eq!(shell.status()["amendment"]["revision"], 3);
}

#[test]
fn long_answers_go_through_gits_pager() {
    let shell = Shell::pending(PLAN);
    shell.git(&["config", "core.pager", "sed s/^/paged:/"]);

    let screen = Terminal::run(&shell, "git plan log; git plan status").screen_with("ended with 0");
    assert_eq!(screen.matches("paged:").count(), 3, "{screen}");
}
