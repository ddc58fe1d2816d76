//! `enter`, `submit`, `new`, `edit`, `import` and `lint`.

use insta::assert_snapshot;

use crate::shell::{PLAN, Shell};

/// Its command cannot fail.
const WEAK: &str = "---\nid: weak\ntitle: Weak\n---\n\n## Steps\n\n### 1. Do it\n\n- files: `docs/a.md`\n- verify: `touch ran || true`\n";

#[test]
fn enter_starts_a_session_named_for_the_goal() {
    let seen = Shell::repo().transcript(
        "
        git plan enter ' '
        git plan enter 'Add rate limiting' --scope ../up
        git plan enter 'Add rate limiting'
        git plan enter 'Something else'
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan enter ' '
    error: the goal is empty
    hint: say it in a few words
    [exit 2]
    $ git plan enter 'Add rate limiting' --scope ../up
    error: the path `../up` leaves the repository
    hint: write paths relative to the repository's root
    [exit 2]
    $ git plan enter 'Add rate limiting'
    Entered plan mode in session add-rate-limiting-[random]. Agents may read, but not write.
    Next: git plan submit FILE
    $ git plan enter 'Something else'
    error: cannot enter plan mode: the session is in plan mode, and the plan is still being drafted
    hint: `git plan submit FILE` submits the plan; `git plan cancel` leaves plan mode
    [exit 1]
    ");
}

#[test]
fn a_scope_in_words_only_advises() {
    let seen = Shell::repo()
        .transcript("git plan --session work enter 'Add rate limiting' --scope 'the auth code'");
    assert_snapshot!(seen, @"
    $ git plan --session work enter 'Add rate limiting' --scope 'the auth code'
    Entered plan mode in session work. Agents may read, but not write.
    The scope names no path that exists, so it only advises: reading is not limited.
    Next: git plan submit FILE
    ");
}

#[test]
fn submit_needs_plan_mode_and_counts_revisions() {
    let shell = Shell::repo();
    shell.write("../plan.md", PLAN);

    let seen = shell.transcript(
        "
        git plan submit ../plan.md
        git plan --session work enter 'Add rate limiting'
        git plan submit ../missing.md
        git plan submit ../plan.md
        git plan submit ../plan.md
        sed s/once/twice/ ../plan.md | git plan submit -
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan submit ../plan.md
    error: this worktree has no session
    hint: `git plan enter GOAL` starts one; `git plan switch NAME` picks one
    [exit 1]
    $ git plan --session work enter 'Add rate limiting'
    Entered plan mode in session work. Agents may read, but not write.
    Next: git plan submit FILE
    $ git plan submit ../missing.md
    error: cannot read ../missing.md: No such file or directory (os error 2)
    hint: give the path of a file, or `-` for stdin
    [exit 2]
    $ git plan submit ../plan.md
    Submitted "Add rate limiting": revision 1, 2 steps.
    Next: git plan approve
    $ git plan submit ../plan.md
    Nothing changed: that is already the plan "Add rate limiting".
    Next: git plan approve
    $ sed s/once/twice/ ../plan.md | git plan submit -
    Submitted "Add rate limiting": revision 2, 2 steps.
    Next: git plan approve
    "#);
}

#[test]
fn submit_points_at_the_fault_in_a_plan() {
    let seen = Shell::pending(PLAN).transcript(r"
        printf '## Steps\n### 1. A\n- verfy: `make`\n' | git plan submit -
        printf '## Steps\n### 1. A\n### 1. B\n' | git plan submit -
        printf '## Steps\n### 1. A\n- depends on: 2\n### 2. B\n- depends on: 1\n' | git plan submit -
        git plan submit - < /dev/null
        ");
    assert_snapshot!(seen, @r"
    $ printf '## Steps\n### 1. A\n- verfy: `make`\n' | git plan submit -
    error: stdin: line 3, column 1: `verfy` is not a field; did you mean `verify`?
    hint: correct it, or reword the item if it is prose
    [exit 2]
    $ printf '## Steps\n### 1. A\n### 1. B\n' | git plan submit -
    error: stdin: line 3, column 1: two steps are numbered 1
    hint: give each step its own number
    [exit 2]
    $ printf '## Steps\n### 1. A\n- depends on: 2\n### 2. B\n- depends on: 1\n' | git plan submit -
    error: stdin: line 2, column 1: steps depend on each other in a cycle: 1 → 2 → 1
    hint: remove one of these dependencies
    [exit 2]
    $ git plan submit - < /dev/null
    error: stdin: the plan is empty
    hint: write what the change achieves, and its steps
    [exit 2]
    ");
}

#[test]
fn warnings_at_submit_give_the_lines_of_the_file_that_was_submitted() {
    let seen = Shell::pending(PLAN).transcript(
        r"printf '## Steps\n### 1. A\n- verify: `true`\n\n###2. B\n' | git plan submit -",
    );
    assert_snapshot!(seen, @r#"
    $ printf '## Steps\n### 1. A\n- verify: `true`\n\n###2. B\n' | git plan submit -
    warning: line 3, column 12: step 1's command cannot fail
    warning: line 5, column 1: this is no heading, so it is prose
    Submitted "Add rate limiting": revision 2, 1 step.
    Next: git plan approve
    "#);
}

#[test]
fn a_revision_of_an_approved_plan_is_an_amendment() {
    let seen = Shell::executing(PLAN).transcript(
        "
        git plan enter 'Something else'
        git plan show --raw | sed s/once/twice/ | git plan submit - --reason 'Once is too slow'
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan enter 'Something else'
    error: an approved plan is waiting to be implemented
    hint: carry it out (`git plan next`), or `git plan cancel` it
    [exit 1]
    $ git plan show --raw | sed s/once/twice/ | git plan submit - --reason 'Once is too slow'
    Proposed revision 2 of "Add rate limiting". The approved one holds until a person signs it.
    Next: git plan approve
    "#);
}

#[test]
fn new_submits_what_the_editor_leaves() {
    let shell = Shell::repo();
    shell.write("../plan.md", PLAN);
    shell.sh("git plan start work");

    let seen = shell.transcript(
        "
        git plan new Goal --template epic
        git plan new Goal
        GIT_EDITOR=vim git plan new Goal
        GIT_EDITOR='cp /dev/null' git plan new Goal
        git plan cancel
        GIT_EDITOR='cp ../plan.md' git plan new 'Add rate limiting'
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan new Goal --template epic
    error: there is no template `epic`
    hint: there are bugfix, feature, migration and refactor; .plans/templates/epic.md would add it
    [exit 2]
    $ git plan new Goal
    error: no editor is set
    hint: set `core.editor` or EDITOR, or use `git plan submit FILE`
    [exit 2]
    $ GIT_EDITOR=vim git plan new Goal
    error: the editor `vim` needs a terminal
    hint: write the plan to a file, and use `git plan submit FILE`
    [exit 2]
    $ GIT_EDITOR='cp /dev/null' git plan new Goal
    error: the plan is empty, so nothing was submitted
    hint: `git plan edit` starts again; `git plan cancel` closes what is under way
    [exit 2]
    $ git plan cancel
    Cancelled. The session is idle.
    Next: git plan enter GOAL
    $ GIT_EDITOR='cp ../plan.md' git plan new 'Add rate limiting'
    Submitted "Add rate limiting": revision 1, 2 steps.
    Next: git plan approve
    "#);
}

#[test]
fn edit_revises_the_plan_and_keeps_text_that_is_refused() {
    let shell = Shell::pending(PLAN);
    shell.write("../twice.md", PLAN.replace("once", "twice"));
    shell.write("../faulty.md", PLAN.replace("### 2.", "### 1."));

    let seen = shell.transcript(
        "
        GIT_EDITOR=true git plan edit
        GIT_EDITOR='cp ../faulty.md' git plan edit
        GIT_EDITOR='cp ../twice.md' git plan edit
        git plan cancel
        GIT_EDITOR=true git plan edit
        ",
    );
    assert_snapshot!(seen, @r#"
    $ GIT_EDITOR=true git plan edit
    Nothing changed: that is already the plan "Add rate limiting".
    Next: git plan approve
    $ GIT_EDITOR='cp ../faulty.md' git plan edit
    error: line 22, column 1: two steps are numbered 1
    hint: give each step its own number
    error: nothing was submitted
    hint: mend the fault above. Your text is kept in /scratch/repo/.git/plan/edits/work-155b6ddf0cca.md, and `git plan edit` reopens it
    [exit 2]
    $ GIT_EDITOR='cp ../twice.md' git plan edit
    Submitted "Add rate limiting": revision 2, 2 steps.
    Next: git plan approve
    $ git plan cancel
    Cancelled. The session is idle.
    Next: git plan enter GOAL
    $ GIT_EDITOR=true git plan edit
    error: no plan is under way, so there is nothing to edit
    hint: `git plan new GOAL` or `git plan import FILE` starts one
    [exit 1]
    "#);
}

#[test]
fn import_says_what_it_took_and_what_it_left() {
    let shell = Shell::repo();
    shell.write(
        "tasks.md",
        "# Tides\n\n- [x] Load them\n- [ ] Draw them\n\n```\n- [ ] b\n- [ ] c\n```js\ncode\n```\n",
    );

    let seen = shell.transcript(
        r"
        git plan import absent.md
        git plan import --update tasks.md
        git plan import --dry-run tasks.md
        git plan import tasks.md
        git plan import tasks.md
        printf '# Tides\n\n- [x] Load them\n- [ ] Print them\n' | git plan import --update -
        ",
    );
    assert_snapshot!(seen, @r#"
    $ git plan import absent.md
    error: cannot read absent.md: No such file or directory (os error 2)
    hint: give the path of a file, or `-` for stdin
    [exit 2]
    $ git plan import --update tasks.md
    error: no plan is under way, so there is nothing to update
    hint: `git plan new GOAL` or `git plan import FILE` starts one
    [exit 1]
    $ git plan import --dry-run tasks.md
    note: lines 7, 8: checkbox not taken as a step: it is in a code block
    Would import "Tides" (checklist): 2 steps, 1 done.
    ---
    title: Tides
    dialect: checklist
    source: tasks.md
    ---

    # Tides

    ## Steps

    ### 1. Load them

    - done: before import

    ### 2. Draw them

    ## Notes

    ```
    - [ ] b
    - [ ] c
    ```js
    code
    ```
    $ git plan import tasks.md
    In the plan as stored:
    warning: line 16, column 1: step 2 has no check, so it can only be asserted
    note: lines 7, 8: checkbox not taken as a step: it is in a code block
    Imported "Tides" (checklist): 2 steps, 1 done.
    Next: git plan approve
    $ git plan import tasks.md
    error: cannot import a new plan while the session is in plan mode
    hint: `--update` makes this the session's next revision; `git plan cancel` closes what is under way
    [exit 1]
    $ printf '# Tides\n\n- [x] Load them\n- [ ] Print them\n' | git plan import --update -
    In the plan as stored:
    warning: line 15, column 1: step 3 has no check, so it can only be asserted
    note: the live plan came from elsewhere, and this replaces it
    Added step 3
    Removed step 2
    Submitted revision 2 of "Tides" (checklist): 2 steps, 1 done.
    Next: git plan approve
    "#);
}

#[test]
fn lint_names_each_weakness_with_its_place_and_runs_nothing() {
    let shell = Shell::repo();
    shell.write("../sound.md", PLAN);
    shell.write("../weak.md", WEAK);

    let seen = shell.transcript(
        "
        git plan lint
        git plan lint ../sound.md
        git plan lint ../weak.md
        ls
        ",
    );
    assert_snapshot!(seen, @"
    $ git plan lint
    error: no plan is under way, so there is nothing to lint
    hint: `git plan new GOAL` or `git plan import FILE` starts one
    [exit 1]
    $ git plan lint ../sound.md
    No warnings.
    $ git plan lint ../weak.md
    ../weak.md:11:12: warning: step 1's command cannot fail
      hint: use a command that exits 0 only when the step is done, with no `|| true` after it
    1 warning.
    [exit 1]
    $ ls
    README.md
    ");
}
