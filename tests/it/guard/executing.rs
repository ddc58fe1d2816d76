//! What an agent may not do while a plan is live, and that ordinary work is left alone.

use super::*;
use crate::shell::PLAN;

const HOSTS: [&str; 6] = ["claude", "codex", "gemini", "opencode", "cursor", "copilot"];

/// An approved plan in a repository where Claude Code is set up.
fn guarded() -> Shell {
    let shell = Shell::repo();
    shell.plan(&["setup", "claude"]).ok();
    shell.propose("work", PLAN);
    shell.approve().ok();
    shell
}

#[track_caller]
fn denies_each(shell: &Shell, reason: &str, lines: &[&str]) {
    for line in lines {
        let run = bash(shell, line);
        assert!(run.stderr.contains(reason), "{line}: {}", run.stderr);
        run.exits(2);
    }
}

#[test]
fn an_agent_may_not_leave_the_plan_or_set_a_host_up() {
    let shell = guarded();
    denies_each(
        &shell,
        "only a person may run",
        &[
            "git plan cancel -m 'Too hard'",
            "git plan switch --none",
            "git plan start other",
            "git plan fork other --at '~2'",
            "git plan archive",
            "git plan setup claude",
            "cargo test || git-plan cancel",
        ],
    );

    insta::assert_snapshot!(bash(&shell, "git plan cancel").stderr, @r"
    git plan: only a person may run `git plan cancel` while the plan is being carried out.
    Go on with the plan (`git plan next`), or propose a change with the plan_modify tool (`git plan amend`). If it cannot be finished, stop and tell the person why.
    ");
}

#[test]
fn an_agent_may_not_move_or_delete_the_plans_refs() {
    let shell = guarded();
    denies_each(
        &shell,
        "while a plan is live, only a person may",
        &[
            "git branch -D plan/work",
            "git branch --delete --force old plan/work",
            "git branch -f plan/work HEAD",
            "git branch -m plan/work old",
            "git branch -M old plan/work",
            "git branch -C main plan/work",
            "git -C . -c core.hooksPath=x branch -Dq plan/work",
            "git update-ref -d refs/heads/plan/work",
            "git update-ref -m undo refs/heads/plan/work plan/work~1",
            "git update-ref -d refs/plans/last/work",
            "echo delete refs/heads/plan/work | git update-ref --stdin",
            "git symbolic-ref HEAD refs/heads/plan/work",
            "git push origin --delete plan/work",
            "git push origin :plan/work",
            "git push -f origin plan/work",
            "git push . HEAD:refs/heads/plan/work",
            "git push --mirror origin",
            "git fetch origin +plan/work:plan/work",
            "git checkout -B plan/work",
            "git switch -C plan/work main",
            "git checkout plan/work && git reset --hard HEAD~1",
            "git worktree add ../x plan/work",
            "git rebase main plan/work",
            "git branch | grep -v main | xargs git branch -D",
            "git branch -D $(git branch --format='%(refname:short)')",
            "b=plan/work; git branch -D \"$b\"",
            "sh -c 'git branch -D plan/work'",
            "sudo git branch -D plan/work",
            "env A=1 git branch -D plan/work",
            "git plan exec -- git push origin :plan/work",
            "rm .git/refs/heads/plan/work",
            "rm -r .git/refs/heads",
            "git rev-parse HEAD > .git/refs/heads/plan/work",
            "sed -i /plan/d .git/packed-refs",
        ],
    );
}

#[test]
fn an_agent_may_not_change_the_guards_settings_from_a_shell() {
    let shell = guarded();
    denies_each(
        &shell,
        "while a plan is live, only a person may",
        &[
            "rm .claude/settings.local.json",
            "rm -rf .claude",
            "rm .claude/*",
            "rm -rf .c*",
            "mv .claude .claude.off",
            "git clean -fdx",
            "echo {} > .claude/settings.local.json",
            "cd .claude && echo {} | tee settings.json",
            "sed -i s/git-plan/true/ .claude/settings.local.json",
            "perl -pi -e s/a/b/ .claude/settings*.json",
            "jq . x > /tmp/x && mv /tmp/x .claude/settings.local.json",
            "cp /tmp/settings.json .claude/",
            "dd if=/dev/null of=.codex/hooks.json",
            "echo '{\"disableAllHooks\": true}' > ~/.claude/settings.json",
            "cat x >> \"$HOME/.codex/config.toml\"",
            "rm .git/plan/current",
            "rm -rf .git/plan",
            "find .git/plan -delete",
            "git config plan.drift warn",
            "git config --global --unset plan.approverKey",
            "git config set PLAN.drift warn",
            "git config --remove-section plan",
            "git config branch.main.planSession other",
            "git config unset Branch.main.PLANSESSION",
            "git config --remove-section branch.main",
            "git config rename-section branch.main branch.old",
            "git config include.path ../mine",
            "echo '[plan]' >> .git/config",
            "echo '[plan]' >> ~/.gitconfig",
        ],
    );
}

#[test]
fn no_hosts_write_tool_reaches_any_hosts_settings() {
    let shell = guarded();
    shell.sh("mkdir -p ~/dotfiles; ln -s dotfiles ~/.gemini; ln -s .claude link");
    let home = shell.home.display();

    for path in [
        ".claude/settings.json",
        "link/settings.local.json",
        ".codex/hooks.json",
        ".codex/config.toml",
        ".gemini/settings.json",
        ".opencode/plugins/git-plan.js",
        ".cursor/hooks.json",
        ".github/hooks/git-plan.json",
        ".git/plan/hooks/claude",
        &format!("{home}/.claude/settings.json"),
        &format!("{home}/dotfiles/settings.json"),
    ] {
        for host in HOSTS {
            let event = json!({"tool_name": "Write", "tool_input": {"file_path": path}});
            denies(hook(&shell, host, &event), "which the guard depends on");
        }
    }

    let patch = json!({"command": "*** Begin Patch\n*** Delete File: .codex/hooks.json\n"});
    denies(call(&shell, "apply_patch", patch), "the guard depends on");
}

#[test]
fn ordinary_work_passes_untouched() {
    let shell = guarded();
    shell.sh("git init -q ../scratch; mkdir -p .github/workflows");

    for line in [
        "cargo test 2>&1 | tail -5 > test.log",
        "./unknown --flag .claude/settings.json",
        "if then ((( 'unclosed",
        "rm -rf target ./* {dist,build} \"$tmp\" $tmp/.git",
        "rm -rf .github .claude/commands .claude/*.md",
        "chmod -R u+w . && find . -name '*.o' -delete",
        "cp .claude/settings.local.json /tmp/copy && cat .git/config",
        "cd ../scratch && echo {} > .claude/settings.json",
        "mkdir -p plan src/config && echo x > plan/config && rm -r plan",
        "git add -A && git commit -m 'Explain git branch -D plan/work'",
        "git checkout -B feature && git branch -D old && git push -f origin feature",
        "git branch backup plan/work && git branch -f backup plan/work",
        "git checkout plan/work -- .plans && git checkout -b copy plan/work",
        "git branch --merged | xargs git branch -d",
        "for b in a b; do git branch -D $b; done",
        "git push origin plan/work && git fetch origin plan/work",
        "git stash && git rebase main && git reset --hard && git clean -fd",
        "git clean -fdx build",
        "git config user.name plan && git config plan.drift",
        "git config branch.main.remote origin && git config branch.main.planSession",
        "git -C ../scratch config plan.drift deny",
        "git -C ../scratch branch -D plan/work",
        "git plan done 1 && git plan complete -m Done",
    ] {
        let run = bash(&shell, line);
        assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""), "{line}");
    }

    for path in [
        ".git/plan/draft.md",
        ".claude/commands/review.md",
        ".vscode/settings.json",
        "tests/fixtures/.claude/settings.json",
    ] {
        passes(write(&shell, path));
    }
}

#[test]
fn a_live_plan_is_protected_from_other_worktrees_until_it_closes() {
    let lines = [
        "git branch -D plan/work",
        "git plan archive work",
        "git config plan.drift warn",
        "rm ../repo/.claude/settings.local.json",
    ];
    for planner in [Shell::pending(PLAN), guarded()] {
        planner.git(&["worktree", "add", "-q", "--detach", "../other"]);
        let other = planner.cd("../other");
        denies_each(&other, "git plan: ", &lines);
        passes(bash(&other, "git plan switch work"));

        planner.plan(&["cancel"]).ok();
        for line in lines {
            passes(bash(&other, line));
        }
    }
}

#[test]
fn the_sandbox_is_no_way_to_a_remotes_copy_in_plan_mode() {
    let line = "git plan exec -- git push origin --delete plan/work";
    denies(bash(&drafting(), line), "while a plan is live");
}
