//! One person approves while another, in another clone, rejects or asks for changes.

use super::{Team, WIDE, each};
use crate::shell::Shell;

const OBJECTIONS: [(&str, &str); 2] = [("reject", "idle"), ("request-changes", "drafting")];

fn pending() -> Team {
    let team = Team::new("");
    team.asha.propose("work", WIDE);
    team.join();
    team
}

/// Both sync, `first` before `second`, until they have the same.
fn meet(first: &Shell, second: &Shell) {
    for shell in [first, second, first] {
        shell.sync();
    }
}

fn verify(shell: &Shell) -> crate::shell::Run {
    shell.plan(&["--json", "verify", "--base", "origin/main"])
}

#[test]
fn the_objection_wins_in_either_order_and_after_steps_were_done() {
    for (objection, phase) in OBJECTIONS {
        for approval_is_first in [true, false] {
            let Team { asha, bo, .. } = &pending();
            asha.approve().ok();
            asha.sh("git plan done 1");
            bo.plan(&[objection, "-m", "Too costly"]).ok();

            match approval_is_first {
                true => meet(asha, bo),
                false => meet(bo, asha),
            }
            let phases = each(&bo.json(&["list"])["sessions"], "phase");
            assert_eq!(phases, vec![phase; if approval_is_first { 1 } else { 2 }]);
        }
    }
}

#[test]
fn an_amendment_of_the_plan_does_not_shield_it() {
    for (objection, phase) in OBJECTIONS {
        let Team { asha, bo, .. } = &pending();
        asha.approve().ok();
        asha.sh("git plan amend 1 --reason Why --description Other");
        bo.plan(&[objection, "-m", "Too costly"]).ok();

        meet(asha, bo);
        assert_eq!(asha.phase(), phase);
    }
}

#[test]
fn an_amendment_that_was_objected_to_is_not_in_force() {
    for (objection, _) in OBJECTIONS {
        for approval_is_first in [true, false] {
            let Team { asha, bo, .. } = &Team::executing(WIDE);
            let earlier = asha.digest();
            asha.sh(
                "git checkout -qb change; git plan attach; git add .; git commit -qm Change
                     git plan amend 1 --reason Why --description Other",
            );
            meet(asha, bo);
            asha.approve().ok();
            bo.plan(&[objection, "-m", "Too costly"]).ok();

            match approval_is_first {
                true => meet(asha, bo),
                false => meet(bo, asha),
            }
            if approval_is_first {
                // The approval replaced the earlier revision, and only a signature can bring that back.
                assert_eq!(asha.phase(), "drafting");
                verify(asha).exits(1);
            } else {
                assert_eq!(asha.phase(), "executing");
                assert_eq!(asha.status()["plan"]["digest"], earlier);
                match objection {
                    "reject" => verify(asha).ok(),
                    // The amendment is still open, and holds the step that it changes.
                    _ => verify(asha).exits(1).says("step_amended"),
                };
            }
        }
    }
}

#[test]
fn an_approval_that_was_set_aside_passes_nothing_even_if_it_was_completed() {
    for (objection, _) in OBJECTIONS {
        let Team { asha, bo, .. } = &pending();
        asha.approve().ok();
        asha.sh("for n in 1 2 3 4; do git plan done $n; done; git plan complete -m Done");
        bo.plan(&[objection, "-m", "Too costly"]).ok();
        meet(bo, asha);

        asha.sh("git plan switch $(git for-each-ref --format='%(refname:lstrip=3)' 'refs/heads/plan/*-kept-*')
                 git checkout -qb change; git plan switch -");
        asha.try_sh("git plan attach && git add . && git commit -qm Change && git plan --json verify --base origin/main")
            .exits(1)
            .says("no longer stands");
    }
}
