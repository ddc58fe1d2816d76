//! What cannot be checked by running it. The tables in the integration tests cover the rest.

use std::path::Path;

use proptest::prelude::*;

use super::{ShellContext, ShellDoubt, ShellEffect, effects};
use crate::testing::seeded;

fn effects_of(line: &str) -> Vec<ShellEffect> {
    effects(
        line,
        ShellContext {
            dir: Path::new("/repo"),
            home: None,
            markers: &[],
            read_only: &[],
        },
    )
}

fn only_reads(line: &str) -> bool {
    effects_of(line).iter().all(ShellEffect::only_reads)
}

#[test]
fn network_clients_pass_only_when_they_fetch_and_print() {
    for line in [
        "gh pr view 12 --json title,body",
        "gh issue list --state open",
        "gh api repos/o/r/pulls --jq '.[].title'",
        "curl -fsSL https://example.com/a.json | jq .",
        "curl -s -o /dev/null -w '%{http_code}' https://example.com",
        "git ls-remote --heads origin",
        "docker compose ps",
        "git plan exec -- python3 -c 'print(1)'",
    ] {
        assert!(only_reads(line), "{line}");
    }
    for line in [
        "gh pr merge 12",
        "gh api repos/o/r/issues -f title=x",
        "gh api -X DELETE repos/o/r",
        "curl -d x https://example.com",
        "curl -sO https://example.com/a",
        "curl -X POST https://example.com",
        "git ls-remote --upload-pack='touch x' .",
        "docker run x",
        "git plan done 1",
        "git plan web --export out",
        "git plan exec -- ls > x",
    ] {
        assert!(!only_reads(line), "{line}");
    }
}

#[test]
fn what_only_other_shells_run_is_not_followed() {
    for line in [
        "echo ${ touch x; }",
        "echo \"${(e)x}\"",
        "ls *(e:'touch x':)",
        "cat =(touch x)",
    ] {
        assert!(!only_reads(line), "{line}");
    }
}

#[test]
fn deep_nesting_is_refused_without_being_parsed() {
    let line = format!("echo {}x{}", "\"$(echo ".repeat(40), ")\"".repeat(40));
    assert!(matches!(
        effects_of(&line)[0],
        ShellEffect::MayWrite {
            doubt: ShellDoubt::Syntax(_),
            ..
        }
    ));
    for opening in ["env ", "(", "case a in a) "] {
        assert!(!only_reads(&format!("{}ls", opening.repeat(40))));
    }
}

#[test]
fn a_number_that_overflows_the_parser_is_a_doubt() {
    assert!(!only_reads("ls ~99999999999999999999999"));
}

/// Places where a command runs.
const HOLES: &[&str] = &[
    "ls && @",
    "ls | @",
    "( @ )",
    "{ @; }",
    "echo $( @ )",
    "echo \"a $( @ )\"",
    "cat <( @ )",
    "x=$( @ )",
    "echo ${x:-$( @ )}",
    "if true; then @; fi",
    "for f in a; do @; done",
    "[[ -n $( @ ) ]]",
    "echo $(( $( @ ) ))",
];

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_write_is_seen_at_any_depth(holes in prop::collection::vec(prop::sample::select(HOLES), 1..4)) {
        let nest = |command: &str| holes.iter().fold(command.to_owned(), |inner, hole| hole.replace('@', &inner));
        prop_assert!(!only_reads(&nest("touch x")));
        prop_assert!(!only_reads(&nest("echo > x")));
        prop_assert!(holes.len() > 1 || only_reads(&nest("pwd")));
    }

    #[test]
    fn no_line_causes_a_panic(line in r#"(sed |awk |git |find |xargs |-exec |-e|-C|[ \n'"`$(){}\[\]<>|;&*~=\\/é-]|s|1){0,14}"#) {
        effects_of(&line);
    }
}
