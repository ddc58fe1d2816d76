//! Changed files against planned files.

use super::team::{THREE, approved, delivered, found, plan, team};

#[test]
fn every_kind_of_unplanned_change_is_drift() {
    for (edit, path) in [
        ("touch d", "d"),
        ("echo more >> README.md", "README.md"),
        ("git rm -q README.md", "README.md"),
        ("git mv -f README.md a", "README.md"),
        ("git mv a z; touch a", "z"),
        ("chmod +x README.md", "README.md"),
        ("touch .plans/run.sh", ".plans/run.sh"),
        (
            "echo '* -diff export-ignore' > .gitattributes",
            ".gitattributes",
        ),
        (
            "git config diff.ignoreSubmodules all; git clone -q . module",
            "module",
        ),
    ] {
        let asha = delivered();
        asha.commit_after(edit);
        assert_eq!(
            found(&asha.fails("drift"), "drift", "path"),
            [path],
            "{edit}"
        );
    }
}

#[test]
fn only_the_delivered_steps_cover_files() {
    let asha = approved(THREE);
    asha.deliver("touch a c", "--steps 1");
    assert_eq!(found(&asha.fails("drift"), "drift", "path"), ["c"]);
}

#[test]
fn file_lists_globs_and_the_bases_unplanned_paths_cover_files() {
    let asha = team("unplanned: ['*.lock']\n");
    let lists = "## Files to modify\n\n- `README.md`\n- `never`\n\n## Tests to write\n\n- `t/one.rs`: the limit\n- `t` as a whole\n";
    asha.begin(&(plan(&["- files: `src/**/*.rs`, `src/idle.c`"]) + lists));

    asha.deliver(
        "mkdir -p src/deep t; touch src/deep/a.rs Cargo.lock t/one.rs; echo more >> README.md",
        "",
    );
    assert_eq!(
        found(&asha.passes(), "untouched", "path"),
        ["src/idle.c", "never"]
    );

    asha.commit_after("touch t/two.rs");
    assert_eq!(found(&asha.fails("drift"), "drift", "path"), ["t/two.rs"]);
}

#[test]
fn a_plan_that_lists_no_files_does_not_excuse_another_plans_drift() {
    let asha = delivered();
    asha.propose("free", "Tidy up.");
    asha.approve().ok();

    asha.deliver("", "");
    assert_eq!(asha.passes()["plans"].as_array().unwrap().len(), 2);

    asha.commit_after("touch d");
    asha.fails("drift");
}

#[test]
fn a_change_cannot_hide_behind_one_of_two_merge_bases() {
    for hidden in ["left", "right"] {
        let asha = team("require_plan: true\n");
        asha.commit_after("git checkout -qb left; touch left");
        asha.commit_after("git checkout -qb right main; touch right");
        asha.sh("git checkout -qB main left; git merge -q --no-edit right");
        asha.sh("git checkout -qb change right; git merge -q --no-edit left");
        asha.commit_after(&format!("git rm -q {hidden}"));

        asha.fails("plan_required");
    }
}

#[test]
fn a_merge_that_drops_the_bases_work_is_drift() {
    let asha = delivered();
    asha.commit_after("git checkout -q main; echo fixed > README.md");

    asha.sh("git checkout -q change; git merge -q --no-edit -s ours main");
    assert_eq!(found(&asha.fails("drift"), "drift", "path"), ["README.md"]);
}

#[test]
fn an_edit_counts_where_the_bases_renames_would_take_it() {
    for (edit, lands) in [
        ("echo more >> old/run", "new/run"),
        ("echo other > old/added", "new/added"),
    ] {
        let asha = team("");
        asha.commit_after("mkdir old; seq 20 > old/run");
        asha.begin(&plan(&["- files: `old`"]));
        asha.deliver(edit, "");

        asha.passes();

        asha.commit_after("git checkout -q main; git mv old new");
        asha.sh("git checkout -q change");
        assert_eq!(found(&asha.fails("drift"), "drift", "path"), [lands]);
    }
}

#[test]
fn the_plans_lists_do_not_cover_the_files_of_a_step_that_is_not_delivered() {
    let steps = plan(&["- files: `a`, `both`", "- files: `b.txt`, `both`"]);
    for list in ["Files to create", "Files to modify", "Tests to write"] {
        let asha = approved(&format!(
            "{steps}## {list}\n\n- `b.txt`\n- `both`\n- `free`\n"
        ));
        asha.deliver("touch a b.txt both free", "--steps 1");
        assert_eq!(
            found(&asha.fails("drift"), "drift", "path"),
            ["b.txt"],
            "{list}"
        );
    }
}
