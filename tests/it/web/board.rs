//! Finding a session or a plan: on the board, in the history and in an export.

use super::client::{Page, in_order};
use super::export::export;
use crate::shell::{PLAN, Shell};

const EARLIER: &str =
    "# Polish the lens\n\nUse a chamois.\n\n## Steps\n\n### 1. Polish\n\n- verify: `true`\n";

/// The session `work`, which has completed [`EARLIER`] and now has [`PLAN`] pending.
fn reused() -> Shell {
    let shell = Shell::executing(EARLIER);
    shell.sh("git plan done 1; git plan complete -m Polished; git plan enter Next");
    shell.submit(PLAN).ok();
    shell
}

/// The target of the last link before `text`.
fn link_to(html: &str, text: &str) -> String {
    let (before, _) = html
        .split_once(text)
        .unwrap_or_else(|| panic!("no {text} in {html}"));
    let (_, link) = before.rsplit_once("href=\"").unwrap();
    let link = link.split('"').next().unwrap();
    link.replace("&amp;", "&").replace("&#x2f;", "/")
}

#[test]
fn a_search_looks_for_each_word_in_names_states_and_plans() {
    let shell = Shell::pending(PLAN);
    shell.propose("lens", EARLIER);
    shell.approve().ok();
    let page = Page::serve(&shell);

    for (search, found) in [
        ("executing", [false, true]),
        ("PENDING+work", [true, false]),
        ("chamois+lens", [false, true]),
        ("chamois+pending", [false, false]),
        ("+", [true, true]),
    ] {
        let html = page.html(&format!("board?search={search}"));
        let has = |name| html.contains(&format!("<code>{name}</code>"));
        assert_eq!(["work", "lens"].map(has), found, "{search}");
    }
}

#[test]
fn the_board_shows_the_newest_of_each_group_and_pages_the_rest() {
    let shell = Shell::pending(PLAN);
    shell.sh("for n in $(seq 130); do echo create refs/heads/plan/s$n plan/work; done | git update-ref --stdin");
    let page = Page::serve(&shell);
    let rows = |html: &str| html.matches("data-stop").count();

    let board = page.html("board");
    let first = page.html(&link_to(&board, "See all 131"));
    let second = page.html(&link_to(&first, "Older"));

    assert_eq!(
        [&board, &first, &second].map(|html| rows(html)),
        [25, 100, 31]
    );
    assert!(!second.contains("Older"));
    assert_eq!(rows(&page.html("board?search=s130")), 1);
}

#[test]
fn an_earlier_plan_is_found_and_has_a_page() {
    let shell = reused();
    let page = Page::serve(&shell);

    let found = page.html("board?search=chamois");
    assert!(!found.contains("Add rate limiting"));
    let plan = page.html(&link_to(&found, "Polish the lens"));
    in_order(&plan, &["pill completed", "Polished", "Use a chamois."]);

    let history = page.html("history?session=work");
    in_order(&history, &["Earlier plans", "Polish the lens"]);
}

#[test]
fn an_earlier_plan_is_exported_however_long_ago_it_closed() {
    let shell = reused();
    shell.sh("for n in $(seq 22); do git plan note $n; done");

    let files = export(&shell, &["--session", "work"]);

    let page = link_to(&files["index.html"], "Polish the lens");
    assert!(files[&page].contains("Use a chamois."));
}

#[test]
fn a_fork_of_a_fork_is_under_it_whatever_their_lengths() {
    let shell = Shell::pending(PLAN);
    shell.sh("git plan fork b; for n in 1 2 3 4 5; do git plan note $n; done");
    shell.sh("git plan fork c --at '~3'");
    let page = Page::serve(&shell);
    let nested = ["<b>work</b>", "<ul>", ">b</a>", "<ul>", ">c</a>"];
    in_order(&page.html("history?session=work"), &nested);

    shell.sh("git plan note Other");
    in_order(&page.html("history?session=work"), &nested);
}

#[test]
fn a_past_event_leads_to_the_next_and_an_archived_session_says_so() {
    let shell = Shell::executing(PLAN);
    let entered = shell.git(&["rev-parse", "plan/work~2"]);
    shell.sh("git plan archive");
    let page = Page::serve(&shell);

    let drafting = page.html(&format!("plan?session=work&at={entered}"));
    let pending = page.html(&link_to(&drafting, "Next event"));
    let executing = page.html(&link_to(&pending, "Next event"));

    assert!(pending.contains("pill pending") && executing.contains("pill executing"));
    assert!(!executing.contains("Next event"));
    assert_eq!(
        link_to(&executing, "Previous event"),
        link_to(&drafting, "Next event")
    );
    assert!(
        page.html("plan?session=work")
            .contains("This session is archived")
    );
}

#[test]
fn a_fresh_clone_opens_on_the_plan_that_waits() {
    let shell = Shell::pending(PLAN);
    shell.sh("git clone -q . ../fresh");

    let page = Page::serve(&shell.cd("../fresh"));

    in_order(&page.html(&page.first), &["Add rate limiting", "Approve"]);
}

#[test]
fn a_fresh_clone_is_told_to_sync() {
    let shell = Shell::executing(PLAN);
    shell.sh("git clone -q . ../fresh");

    let html = Page::serve(&shell.cd("../fresh")).html("board");

    in_order(&html, &["origin has 1 session", "git plan sync"]);
    assert!(!html.contains("git plan enter"));
}

#[test]
fn todos_show_what_the_terminal_shows() {
    let shell = Shell::repo();
    let todo = |id: &str, content: &str, priority: &str| {
        format!(
            r#"{{"id":"{id}","content":"{content}","status":"pending","priority":"{priority}"}}"#
        )
    };
    let kept = [
        todo("b", "Urgent", "high"),
        todo("c", "One\\n<two>", "medium"),
    ]
    .join(",");
    let write = |todos: &str| {
        shell
            .plan_with(&["todo", "write", "-"], format!(r#"{{"todos":[{todos}]}}"#))
            .ok()
    };
    write(&format!("{},{kept}", todo("a", "Dropped", "medium")));
    write(&kept);

    let html = Page::serve(&shell).html("todos");

    in_order(&html, &["todo-omitted", "Dropped", "(omitted)"]);
    in_order(&html, &["Urgent", "(high)", "One<br>&lt;two&gt;"]);
}

#[test]
fn the_recipe_for_ci_exports_archives_and_says_that_signatures_cannot_be_checked() {
    let shell = Shell::executing(EARLIER);
    shell.sh("git plan done 1; git plan complete -m Polished; git plan archive");
    shell.propose("live", PLAN);
    shell.approve().ok();
    shell.sh("git clone -q --no-local . ../ci");

    let ci = shell.stranger("ci").cd("../ci");
    let docs = include_str!("../../../docs/reference/review.md");
    let recipe = docs
        .lines()
        .filter_map(|line| line.strip_prefix("- run: git fetch"));
    ci.sh(&format!("git fetch{}", recipe.collect::<String>()));
    let files = export(&ci, &[]);

    let board = &files["index.html"];
    in_order(
        board,
        &[
            "cannot be checked",
            "pill executing",
            "Archived",
            "pill completed",
        ],
    );
    let plan = &files[&link_to(board, "Polish the lens")];
    in_order(plan, &["cannot be checked", "Completed.", "Not checked"]);
    assert!(!plan.contains("without authority"));

    // What the export took on trust grants nothing.
    assert_eq!(
        ci.json(&["status", "--session", "live"])["phase"],
        "pending"
    );
}
