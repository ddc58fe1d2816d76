//! Parallel agents get different steps.

use serde_json::Value;

use super::{Team, WIDE, each};
use crate::shell::Shell;

/// The steps that `shells` get when all claim at the same moment, in order.
fn race(shells: &[&Shell]) -> Vec<u64> {
    let mut steps: Vec<_> = std::thread::scope(|scope| {
        let claims: Vec<_> = shells
            .iter()
            .map(|shell| scope.spawn(|| shell.json(&["next", "--claim"])))
            .collect();
        claims
            .into_iter()
            .flat_map(|claim| each(&claim.join().unwrap()["steps"], "id"))
            .collect()
    });
    steps.sort_by_key(Value::as_u64);
    steps.iter().filter_map(Value::as_u64).collect()
}

#[test]
fn across_worktrees() {
    let main = Shell::executing(WIDE);
    main.sh("git worktree add -q ../left; cd ../left; git plan switch work");
    let left = main.cd("../left");
    assert_eq!(
        left.json(&["next", "--claim"])["steps"][0]["claimed_by"],
        "left"
    );
    assert_eq!(race(&[&main, &left, &main, &left, &main]), [2, 3, 4]);
    main.plan(&["next"]).ok().says("No step is ready");
}

#[test]
fn across_machines_even_under_one_name_and_clock() {
    let team = Team::executing(WIDE);
    let (bo, cy) = (team.bo.person("asha"), team.cy.person("asha"));
    assert_eq!(race(&[&team.asha, &bo, &cy, &bo, &cy]), [1, 2, 3, 4]);
    team.converges();
    assert_eq!(team.remote.sessions().lines().count(), 1);
}

#[test]
fn a_claim_can_be_released_or_taken_over() {
    let Team { asha, bo, .. } = &Team::executing(WIDE);
    asha.plan(&["next", "--claim", "--agent", "one"])
        .ok()
        .says("Claimed step 1 for one.");
    assert_eq!(
        bo.json(&["next", "--take-over", "1", "--agent", "two"])["steps"][0]["claimed_by"],
        "two"
    );
    asha.plan(&["next", "--release", "1"]).ok();
    bo.refused(&["next", "--release", "1"], 1, "not_claimed");
    assert_eq!(bo.json(&["next", "--claim"])["steps"][0]["id"], 1);
    bo.sh("git plan done 1");
    bo.refused(&["next", "--take-over", "1"], 1, "step_done");
}

#[test]
fn nothing_is_claimed_before_approval() {
    Shell::pending(WIDE).refused(&["next", "--claim"], 1, "not_approved");
}

#[test]
fn a_claim_that_the_remote_did_not_take_does_not_hold() {
    let team = Team::executing(WIDE);
    let before = team.asha.sessions();
    team.hook("pre-receive", "exit 1");
    team.asha
        .refused(&["next", "--claim"], 3, "claim_unconfirmed");
    team.asha.sh("mv ../remote.git ../away.git");
    team.asha
        .refused(&["next", "--claim"], 3, "claim_unconfirmed");
    assert_eq!(team.asha.sessions(), before);
    assert_eq!(
        team.asha.json(&["next", "--claim", "--local"])["steps"][0]["id"],
        1
    );
}

#[test]
fn of_two_offline_claims_the_remotes_holds() {
    let Team { asha, bo, .. } = &Team::executing(WIDE);
    asha.sh("git plan next --claim --local --agent one; git plan sync");
    bo.sh("git plan next --claim --local --agent two");
    bo.refused(&["next", "--claim"], 1, "diverged");
    bo.plan(&["sync"])
        .ok()
        .says("another agent claimed it first");
    assert_eq!(bo.status()["steps"][0]["claimed_by"], "one");
}

#[test]
fn a_claim_publishes_no_session() {
    let Team { asha, remote, .. } = &Team::new("");
    asha.propose("work", WIDE);
    asha.approve().ok();
    asha.plan(&["next", "--claim"]).ok();
    assert_eq!(remote.sessions(), "");
}
