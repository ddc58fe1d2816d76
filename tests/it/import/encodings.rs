//! Files as Windows saves them.

use crate::shell::{PLAN, Shell};

/// `text` with CRLF line ends and a byte-order mark, in UTF-8 and in both kinds of UTF-16.
fn as_saved(text: &str) -> [Vec<u8>; 3] {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.into_bytes(),
    ]
}

#[test]
fn a_plan_is_the_same_plan_however_it_was_saved() {
    let shell = Shell::pending(PLAN);
    let digest = shell.digest();

    for bytes in as_saved(PLAN) {
        shell.write("../plan.md", bytes);

        assert_eq!(shell.json(&["submit", "../plan.md"])["changed"], false);
        assert_eq!(shell.digest(), digest);
    }
}

#[test]
fn a_checklist_imports_however_it_was_saved() {
    for bytes in as_saved("# Café\n\n- [ ] Grind\n- [ ] Brew\n") {
        let shell = Shell::repo();
        shell.write("../tasks.md", bytes);

        shell.plan(&["import", "../tasks.md"]).ok();

        let status = shell.status();
        assert_eq!(status["plan"]["title"], "Café");
        assert_eq!(status["progress"]["total"], 2);
    }
}

#[test]
fn a_policy_counts_however_it_was_saved() {
    let shell = Shell::repo();
    let bo = shell.person("bo");
    let policy = format!(
        "approvers:\n  - name: bo\n    keys: [\"{}\"]\n",
        bo.public_key()
    );

    for (number, bytes) in as_saved(&policy).into_iter().enumerate() {
        shell.write(".plans/policy.yml", bytes);
        shell.sh("git add .plans; git commit -qm 'Set the policy'");
        shell.propose(&format!("work-{number}"), PLAN);

        bo.approve().ok();

        assert_eq!(shell.phase(), "executing");
    }
}
