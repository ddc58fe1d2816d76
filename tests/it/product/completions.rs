//! Pressing Tab after `git plan`, in each real shell.

use crate::lifecycle::Terminal;
use crate::shell::{PLAN, Shell};

fn completes(name: &str, set_up: &str, start: &str) {
    let shell = Shell::executing(PLAN);
    shell.sh(&format!("cd; {set_up}"));
    let terminal = Terminal::run(&shell, start);
    for (typed, completed) in [
        ("git plan request-c", "git plan request-changes"),
        ("git plan switch w", "git plan switch work"),
        ("git plan done ", "git plan done 1"),
    ] {
        terminal.screen_with(&format!("{name}>"));
        terminal.press(&[typed, "Tab"]);
        terminal.screen_with(completed);
        terminal.press(&["C-u"]);
    }
}

#[test]
fn bash() {
    let set_up =
        "d=.local/share/bash-completion/completions; mkdir -p $d; git plan completions bash > $d/git-plan
        echo '. /usr/share/bash-completion/bash_completion; PS1=bash\\>' > rc";
    completes("bash", set_up, "bash --rcfile ~/rc");
}

#[test]
fn zsh() {
    let set_up = "mkdir f; git plan completions zsh > f/_git-plan; echo 'fpath=(~/f $fpath); autoload compinit; compinit -u; PS1=zsh\\>' > .zshrc";
    completes("zsh", set_up, "zsh");
}

#[test]
fn fish() {
    let set_up = "mkdir -p .config/fish/conf.d .local/share/fish/generated_completions; cd .config/fish; git plan completions fish > conf.d/git-plan.fish
        echo 'set fish_autosuggestion_enabled 0; function fish_prompt; printf fish\\>; end' > config.fish";
    completes("fish", set_up, "fish");
}
