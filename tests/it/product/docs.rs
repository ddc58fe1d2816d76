//! The docs are true: their examples run, their commands exist, their links lead somewhere.

use std::fs;

use clap::Parser;
use clap::error::ErrorKind;
use pulldown_cmark::{Event, Tag};

use super::{fenced_blocks, files, page, project, reference};
use crate::shell::{PLAN, Shell};

fn pages() -> Vec<(std::path::PathBuf, String)> {
    let others = [
        "README.md",
        "CONTRIBUTING.md",
        "CHANGELOG.md",
        "benches/proof/README.md",
        "benches/week/README.md",
    ]
    .map(|name| (project().join(name), page(name)));
    files(&project().join("docs"), "md")
        .into_iter()
        .chain(others)
        .collect()
}

/// The page's fenced blocks in `language`.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let mut blocks = fenced_blocks(page);
    blocks.retain(|(own, _)| own == language);
    blocks.into_iter().map(|(_, code)| code).collect()
}

/// The `sh` blocks of a reference page.
fn examples(name: &str) -> Vec<String> {
    blocks(&reference(name), "sh")
}

#[test]
fn the_examples_of_sessions_and_todos_run_as_written() {
    for (name, ending) in [
        ("sessions", "Brought back caching"),
        ("tools", "Write the new parser"),
    ] {
        let printed = Shell::repo().sh(&examples(name).concat());
        assert!(printed.contains(ending), "{printed}");
    }
}

#[test]
fn git_checks_an_approval_as_documented() {
    let script = examples("policy").remove(0);
    Shell::executing(PLAN).try_sh(&script).ok().says("Good");
}

#[test]
fn the_examples_of_ci_and_claims_run_as_written() {
    let shell = Shell::repo();
    let ci = examples("ci");
    shell.sh("git init -q --bare ../remote; git remote add origin ../remote");
    shell.sh(&ci[..2].concat().replace("COMMIT", &"0".repeat(40)));
    shell.sh("git add .; git commit -qm 'Set up'; git push -q origin main; git switch -qc feature");

    shell.propose(
        "work",
        &crate::lifecycle::plan_of(&["test -e README.md", "test -d .plans"]),
    );
    shell.approve().ok();
    shell.sh(&examples("verify")[0]);
    assert!(shell.sh(&ci[2]).contains("2 verified"));

    shell.plan(&["next", "--claim"]).ok();
    shell.sh(&examples("sync")[0]);
    assert_eq!(shell.step_states(), ["claimed", "claimed"]);
}

#[test]
fn removing_it_all_leaves_only_what_is_the_users() {
    let shell = Shell::executing(PLAN);
    shell.sh("git plan fork old; git plan archive; git plan todo add x; git branch plan/ordinary");

    shell.sh(&blocks(&page("docs/install.md"), "sh").concat());
    assert_eq!(
        shell.git(&["for-each-ref", "--format=%(refname:short)"]),
        "main\nplan/ordinary"
    );
    assert!(!shell.cwd.join(".git/plan").exists());
}

#[test]
fn the_documented_plans_are_valid_and_the_same_in_both_forms() {
    let shell = Shell::pending(PLAN);
    let page = reference("writing");
    shell.write("../plan.json", &blocks(&page, "json")[0]);
    shell.write("../plan.md", &blocks(&page, "markdown")[0]);

    for file in ["../plan.json", "../plan.md"] {
        assert_eq!(
            shell.json(&["submit", file])["steps"][0]["verification"],
            "cargo test limit"
        );
    }
}

#[test]
fn the_reference_and_the_man_page_are_the_programs_own_help() {
    for (file, args) in [
        ("docs/reference/commands.md", &["manual"][..]),
        (
            "packaging/wheel/data/share/man/man1/git-plan.1",
            &["manual", "--roff"],
        ),
    ] {
        let written = Shell::empty().plan(args).ok().stdout;
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(project().join(file), &written).unwrap();
        }
        assert!(
            page(file) == written,
            "{file} is out of date: run `UPDATE_DOCS=1 cargo test docs`"
        );
    }
}

#[test]
fn every_command_and_option_in_the_docs_exists() {
    for (path, page) in pages()
        .iter()
        .filter(|(path, _)| !path.ends_with("commands.md"))
    {
        let inline = pulldown_cmark::Parser::new(page).filter_map(|event| {
            if let Event::Code(code) = event {
                Some(code.to_string())
            } else {
                None
            }
        });
        for text in inline
            .chain(blocks(page, "sh"))
            .chain(blocks(page, "console"))
        {
            for line in text
                .lines()
                .filter_map(|line| line.trim_start_matches("$ ").strip_prefix("git plan "))
                .filter(|line| !line.contains("/ plan "))
            // a check's name on Gitea
            {
                let words = shlex::split(line.trim_end_matches('\\'))
                    .unwrap_or_default()
                    .into_iter();
                let words = words.take_while(|word| !word.starts_with(['|', '<', '>', '&', '[']));
                let error = git_plan::internals::Cli::try_parse_from(
                    ["git-plan".to_owned()].into_iter().chain(words),
                )
                .err();

                let is_unknown = error.is_some_and(|error| {
                    matches!(
                        error.kind(),
                        ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand
                    )
                });
                assert!(!is_unknown, "{path:?}: git plan {line}");
            }
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (path, page) in pages() {
        for event in pulldown_cmark::Parser::new_ext(&page, pulldown_cmark::Options::ENABLE_TABLES)
        {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, wanted) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.with_file_name(file)
            };

            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            assert!(
                file.starts_with("https:")
                    || (target.exists() && (wanted.is_empty() || has_heading())),
                "{path:?}: {dest_url}"
            );
        }
    }
}
