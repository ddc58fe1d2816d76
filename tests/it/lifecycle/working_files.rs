//! What is recorded of the working files, and what never is.

use serde_json::{Value, json};

use crate::shell::{PLAN, Shell};

fn enter(shell: &Shell) {
    shell.plan(&["start", "work"]).ok();
    shell.plan(&["enter", "Add rate limiting"]).ok();
}

/// The tree that entering plan mode records.
fn recorded_tree(shell: &Shell) -> String {
    enter(shell);
    shell.sh("git log -1 --format=%B plan/work | sed -n 's/^.*Tree: //p'")
}

/// The paths that a submission names, when `before` ran before plan mode and `during` in it.
fn touched(before: &str, during: &str) -> Value {
    let shell = Shell::repo();
    shell.sh(before);
    enter(&shell);
    shell.sh(during);
    shell.submit(PLAN).ok();
    shell.status()["touched"]["paths"].clone()
}

const SUBMODULE: &str = "git clone -q . ../library
    git -c protocol.file.allow=always submodule -q add ../library module; git commit -qm Module";

#[test]
fn the_content_of_uncommitted_files_is_never_stored() {
    let shell = Shell::executing(PLAN);
    shell.sh("echo TOKEN=1 > .env; echo secret >> README.md; mkdir src; echo code > src/limit.rs");
    shell.plan(&["done", "1"]).ok();
    shell.plan(&["verify", "--worktree"]).exits(1).says(".env");
    shell.plan(&["enter", "Another goal"]).ok();

    for file in [".env", "README.md", "src/limit.rs"] {
        shell
            .try_sh(&format!("git cat-file -e $(git hash-object {file})"))
            .exits(1);
    }
    assert_eq!(shell.sh("find .git/plan/snapshots -type f ! -perm 600"), "");
    shell.try_sh("grep -r TOKEN=1 .git").exits(1);
}

#[test]
fn the_recorded_id_is_that_of_the_tree_that_git_would_make() {
    let start = "mkdir -p a/b gone; touch a/b/c a.b a0 gone/x file; printf 'x\\r\\n' > dos
        git add .; git commit -qm More";
    for edit in [
        "true",
        "rm -r gone file; mkdir file; touch gone file/inner; chmod +x a0; ln -s a link",
        "mv a moved; ln -s moved a; touch 'new\nline' '\"quoted' ' space'",
        "echo 1 > a0; git add a0; echo 2 > a0; git rm -q --cached file; touch n; git add -N n; git mv a.b z",
        "echo '* text=auto' > .gitattributes; printf 'y\\r\\n' | tee new >> dos; printf '\\0\\r\\n' > binary",
        "git config core.autocrlf true; printf 'y\\r\\n' | tee new >> dos",
        "git config filter.up.clean 'tr a-z A-Z'; echo '*.up filter=up' > .gitattributes; echo x > 'é \".up'",
        "git config core.fileMode false; echo x | tee new > a0; chmod +x a0 new",
        "git sparse-checkout set --sparse-index a; echo x > a/b/c; mkdir out; touch out/side",
        "git clone -q . nested",
        "git checkout -qb side; echo 1 > a0; git commit -qam 1; git checkout -q main; echo 2 > a0
         git commit -qam 2; ! git merge side",
        "git checkout -q --orphan unborn",
        "rm -rf .git; git init -q --object-format=sha256; git add a; git commit -qm A; echo x > a/b/c",
    ] {
        let shell = Shell::repo();
        shell.sh(start);
        shell.sh(edit);

        let recorded = recorded_tree(&shell);
        assert_eq!(
            recorded,
            shell.sh("git add -A --sparse; git write-tree"),
            "{edit}"
        );
    }
}

#[test]
fn a_file_is_read_again_only_when_it_or_its_attributes_change() {
    let shell = Shell::repo();
    shell.sh("git config filter.count.clean 'echo >> ../reads; cat'
        echo 'data filter=count' > .gitattributes; echo 1 > data; sleep 2.1");
    enter(&shell);
    shell.submit(PLAN).ok();
    assert_eq!(shell.read("../reads").len(), 1);

    shell.sh("echo 'data filter=count text' > .gitattributes");
    shell.submit(&PLAN.replace("noisy", "loud")).ok();
    assert_eq!(shell.read("../reads").len(), 2);

    shell.sh("touch -r data ../time; echo 2 > data; touch -r ../time data");
    shell.submit(PLAN).ok();
    assert_eq!(
        shell.status()["touched"]["paths"],
        json!([".gitattributes", "data"])
    );
}

#[test]
fn the_copy_that_lfs_makes_is_not_kept() {
    let shell = Shell::repo();
    let clean = r#"kept=$(git config lfs.storage || echo .git/lfs); mkdir -p "$kept"; tee "$kept/copy" | cksum; touch ../ran"#;
    shell.git(&["config", "filter.lfs.clean", clean]);
    shell.sh("echo '*.bin filter=lfs' > .gitattributes; echo large > data.bin");

    enter(&shell);

    assert!(shell.scratch("ran").exists());
    assert_eq!(shell.sh("find .. -name copy"), "");
}

#[test]
fn a_failing_clean_filter_is_an_error_with_its_cause() {
    let shell = Shell::executing(PLAN);
    shell.sh("git config filter.broken.clean 'echo no licence >&2; false'
        git config filter.broken.required true
        echo '*.dat filter=broken' > .git/info/attributes; echo x > outside.dat");

    for command in [&["verify"][..], &["done", "1"], &["enter", "Another goal"]] {
        let message = shell.refused(command, 3, "program_failed");
        assert!(message.contains("no licence"), "{message}");
    }
}

#[test]
fn edits_in_submodules_and_nested_repositories_are_named() {
    let dirty = format!("{SUBMODULE}; echo 1 >> module/README.md");
    let hidden = format!(
        "{SUBMODULE}; git config submodule.module.ignore all
         git -C module config status.showUntrackedFiles no"
    );
    for (before, during) in [
        (SUBMODULE, "echo 1 >> module/README.md"),
        (&dirty, "echo 2 >> module/README.md"),
        (&hidden, "touch module/new"),
        ("git clone -q . module", "echo 1 >> module/README.md"),
        ("git init -q module; touch module/a", "echo 1 > module/a"),
    ] {
        assert_eq!(touched(before, during), json!(["module"]), "{before}");
    }
    assert_eq!(touched(&dirty, "true"), touched("true", "true"));
}

#[test]
fn edits_that_git_status_hides_are_named() {
    for before in [
        "git update-index --assume-unchanged README.md",
        "git update-index --skip-worktree README.md",
        "git rm -q README.md; git commit -qm Gone; git config status.showUntrackedFiles no",
    ] {
        assert_eq!(
            touched(before, "echo 1 >> README.md"),
            json!(["README.md"]),
            "{before}"
        );
    }
}

#[test]
fn an_edit_after_gc_is_named_and_a_commit_is_no_edit() {
    let during = "git gc -q --prune=now; git add .; git commit -qm Draft; touch late";
    assert_eq!(
        touched("echo 1 > draft; touch other", during),
        json!(["late"])
    );
    let during = "git gc -q --prune=now; echo 2 > draft";
    assert_eq!(touched("echo 1 > draft", during), json!(["draft"]));
}

#[test]
fn a_lost_snapshot_is_never_taken_for_no_change() {
    let shell = Shell::repo();
    shell.sh("echo 1 > draft");
    enter(&shell);
    shell.sh("rm -r .git/plan/snapshots; echo 2 > draft");

    shell.submit(PLAN).exits(3).says("is gone");

    shell.sh("echo 1 > draft");
    shell.submit(PLAN).ok();
}

#[test]
fn a_snapshot_that_is_a_tree_object_is_compared() {
    let during =
        "git add .; git write-tree; rm -r .git/plan/snapshots .git/plan/entered; touch late";
    assert_eq!(touched("echo 1 > draft", during), json!(["late"]));
}

#[test]
fn plan_mode_is_not_entered_if_the_files_cannot_be_recorded() {
    let shell = Shell::repo();
    shell.plan(&["start", "work"]).ok();
    shell.write(".git/plan/snapshots", "a file in the folder's place");

    shell.refused(&["enter", "Add rate limiting"], 3, "io");

    assert_eq!(shell.phase(), "idle");
}

#[test]
fn a_folder_that_cannot_be_read_is_an_error_in_any_language() {
    for variable in ["LANG", "LC_MESSAGES", "LC_ALL"] {
        let shell = Shell::repo();
        shell.sh("mkdir closed; touch closed/file; chmod 0 closed");
        // Messages go by a locale's name, so a copy of any locale will do.
        shell.sh("mkdir ../locales; cp -r /usr/lib/locale/C.utf8 ../locales/de_DE.UTF-8");

        // In a namespace of its own, even root is held to a folder's mode.
        let in_german = format!(
            "PATH=/usr/bin:$PATH # The system's git, which has translations.
            unset LC_ALL; export LOCPATH=$PWD/../locales LANGUAGE=de {variable}=de_DE.UTF-8
            unshare --map-user=1 --map-group=1"
        );
        let git = shell.try_sh(&format!("{in_german} git status"));
        let enter = shell.try_sh(&format!("{in_german} git plan enter Goal"));
        shell.sh("chmod 700 closed");

        git.says("Verzeichnis");
        enter.exits(3).says("could not open directory 'closed/'");
    }
}
