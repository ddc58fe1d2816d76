//! A text is signed only where it is shown whole, and stored only over what it was written against.

use serde_json::json;

use super::client::Page;
use crate::shell::{PLAN, Shell};

#[test]
fn nothing_from_the_page_lands_under_another_goal() {
    let shell = Shell::pending(PLAN);
    let page = Page::serve(&shell);
    let seen = shell.digest();
    let all_is_refused = || {
        let tip = shell.status()["tip"].clone();
        for action in ["comment", "edit"] {
            page.act(&json!({"action": action, "digest": seen, "text": PLAN}))
                .refused("stale_digest");
        }
        assert_eq!(shell.status()["tip"], tip);
    };

    shell.plan(&["cancel"]).ok();
    all_is_refused();
    shell.plan(&["enter", "Another goal"]).ok();
    all_is_refused();
    shell.submit("# Another plan\n\nText.").ok();
    all_is_refused();
}

#[test]
fn a_first_draft_is_refused_and_kept_if_the_session_moves_on_while_the_editor_is_open() {
    for meanwhile in [
        "echo '# Theirs' | git plan submit -",
        "git plan cancel; git plan enter 'Another goal'",
        "git plan start other; git plan enter Goal",
    ] {
        let shell = Shell::repo();
        let editor = format!("{meanwhile}; git plan status --json >~/before; echo '# Mine' >");
        shell
            .env("GIT_EDITOR", &editor)
            .plan(&["new", "Goal"])
            .exits(1)
            .says("Your text is kept in");

        assert_eq!(shell.sh("git plan status --json"), shell.sh("cat ~/before"));
        assert_eq!(
            shell.sh("find .git -path '*/edits/*.md' -exec cat {} +"),
            "# Mine"
        );
    }
}

#[test]
fn text_that_was_kept_for_one_goal_does_not_open_under_the_next() {
    let shell = Shell::repo();
    let editor = "git plan cancel; git plan enter 'Another goal'; echo '# Mine' >";
    shell
        .env("GIT_EDITOR", editor)
        .plan(&["new", "Goal"])
        .exits(1);

    shell.env("GIT_EDITOR", "cat >~/opened <").plan(&["edit"]);
    assert!(shell.sh("cat ~/opened").contains("Another goal"));
}

#[test]
fn the_changes_view_holds_every_line_that_it_offers_to_sign() {
    let shell = Shell::pending(PLAN);
    shell.submit(&PLAN.replace("a second", "a minute")).ok();

    let html = Page::serve(&shell).html("changes?session=work");
    let lines = shell.sh("git plan show --raw").lines().count();
    assert_eq!(html.matches("<div class=\"line\"").count(), lines);
}
