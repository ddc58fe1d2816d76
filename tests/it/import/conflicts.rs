//! An import that another writer overtakes.

use crate::shell::Shell;

#[test]
fn an_update_of_a_revision_that_was_replaced_meanwhile_is_refused() {
    let shell = Shell::repo();
    shell.write("tasks.md", "- [ ] a\n");
    shell.write("theirs.md", "- [ ] a\n- [ ] theirs\n");
    shell.plan(&["import", "tasks.md"]).ok();

    // An update looks at the working files after it has read the plan, and before it writes.
    // This filter makes the rival's revision at that moment, once.
    let rival = "if mkdir .git/overtaken 2>/dev/null; then \
                 git plan import --update theirs.md >&2 </dev/null; fi; cat";
    shell.git(&["config", "filter.rival.clean", rival]);
    shell.write(".git/info/attributes", "tasks.md filter=rival\n");
    shell.write("tasks.md", "- [ ] a\n- [ ] ours\n");

    shell.refused(&["import", "--update", "tasks.md"], 1, "stale_digest");
    let status = shell.status();
    assert_eq!(status["plan"]["revision"], 2);
    assert_eq!(status["steps"][1]["description"], "theirs");

    let again = shell.json(&["import", "--update", "tasks.md"]);
    assert_eq!(again["plan"]["revision"], 3);
}
