//! The reports, and text in them that tries to be something else.

use pulldown_cmark::{Event, Options, Parser, Tag};
use quick_xml::events::Event as Xml;

use super::team::{approved, delivered, plan};
use crate::shell::{Run, Shell};

const FILES: [&str; 5] = [
    "--junit",
    "../out/junit.xml",
    "--markdown",
    "../out/summary.md",
    "--github",
];
const HOSTILE: &str =
    "<img src=x> [a](http://b) www.c.de @d | ]]> \"q\" %0A ##[error]x ::stop-commands::y";

/// A failed run in which a title, a result, a file's name and a command's output are all hostile.
fn hostile() -> (Shell, Run) {
    let steps = plan(&[
        "- files: `said`\n- verify: `cat said; false`",
        "- check: by eye",
    ]);
    let asha = approved(
        &steps
            .replace("Part 1", HOSTILE)
            .replace("title: Parts", &format!("title: ':: {HOSTILE}'")),
    );
    asha.plan(&[
        "done",
        "2",
        "--result",
        &format!("fine\n::error::{HOSTILE}"),
    ])
    .ok();
    asha.write(
        "said",
        format!(
            "\u{1B}[31mred\u{1B}[0m\u{1B}]0;x\u{7}\0\n```\n  ::error::a\nb\r::error::c\n\u{FFFF}{HOSTILE}"
        ),
    );
    asha.write("x,y\n::error::<b>", "");
    asha.deliver("", "--steps 1,2");
    let run = asha.ci(&[&FILES[..], &["--verbose"]].concat()).exits(1);
    (asha, run)
}

/// The name and attributes of each element, which also shows that the document is well formed.
fn elements(xml: &str) -> Vec<String> {
    assert!(!xml.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{FFFF}'));
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut elements = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Xml::Start(element) => {
                element
                    .attributes()
                    .for_each(|attribute| drop(attribute.unwrap()));
                elements.push(format!("{:?}", element.name()).to_lowercase());
            }
            Xml::Eof => return elements,
            _ => {}
        }
    }
}

#[test]
fn a_log_holds_no_commands_but_our_annotations() {
    let (asha, run) = hostile();

    let log = [
        run.stdout,
        run.stderr,
        asha.ci(&["--json"]).stdout,
        asha.env("COLUMNS", "20").ci(&[]).stdout,
    ]
    .concat();
    assert!(!log.contains("##["), "{log}");
    assert!(
        !log.contains(|c: char| c.is_control() && c != '\n'),
        "{log}"
    );

    let commands: Vec<_> = log
        .lines()
        .filter(|line| line.trim_start().starts_with("::"))
        .collect();
    assert_eq!(commands.len(), 2, "{log}");
    assert!(
        commands[0].starts_with("::error file=.plans/parts.md,line=8,title=Step 1%3A <img"),
        "{log}"
    );
    assert!(commands[0].contains("%250A"));
    assert!(commands[0].contains("%0Ared"));
    assert!(commands[1].starts_with("::error file=x%2Cy%0A"), "{log}");
}

#[test]
fn markdown_holds_no_markup_but_ours() {
    let summary = hostile().0.read("../out/summary.md");
    let mut cells = 0;

    for event in Parser::new_ext(&summary, Options::all()) {
        match event {
            Event::InlineHtml(html) | Event::Html(html) => {
                assert!(["<code>", "</code>"].contains(&&*html), "{html}")
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => panic!("{summary}"),
            Event::Start(Tag::TableCell) => cells += 1,
            _ => {}
        }
    }

    assert_eq!(cells, 12);
    assert!(summary.contains("| failed: its command exited with 1 |"));
    assert!(summary.contains("| asserted: asha: fine"));
}

#[test]
fn junit_holds_no_elements_but_ours() {
    let xml = hostile().0.read("../out/junit.xml");
    let count = |name: &str| {
        elements(&xml)
            .iter()
            .filter(|element| element.contains(name))
            .count()
    };
    assert_eq!(
        [
            count("testcase"),
            count("failure"),
            count("skipped"),
            count("img")
        ],
        [4, 3, 1, 0]
    );
    assert!(
        xml.contains("tests=\"4\" failures=\"3\" errors=\"0\" skipped=\"1\""),
        "{xml}"
    );
}

#[test]
fn reports_never_keep_an_earlier_pass() {
    let asha = delivered();

    asha.ci(&FILES).ok();
    assert!(
        asha.read("../out/junit.xml")
            .contains("tests=\"4\" failures=\"0\"")
    );

    asha.sh("git branch -D plan/work");
    asha.ci(&FILES)
        .exits(3)
        .says("::error title=git plan%3A missing_session::");
    assert!(asha.read("../out/junit.xml").contains("<failure"));
    assert!(
        asha.read("../out/summary.md")
            .starts_with("## ❌ Cannot tell")
    );
}

#[test]
fn the_terminal_report_reads_well() {
    let asha = approved(&plan(&[
        "- files: `a`\n- verify: `echo no a; false`",
        "- check: by eye",
        "- depends on: 1\n- verify: `true`",
        "",
    ]));
    asha.deliver("touch b; git plan done 2 --result Fine", "--steps 1-3");

    let report = asha.ci(&[]).exits(1).stdout;
    insta::assert_snapshot!(report.split_once("\n\n").unwrap().1, @r"
    Parts
      approved by asha in session work
      ✗ 1. Part 1  failed: its command exited with 1
          $ echo no a; false
          │ no a
      ~ 2. Part 2  asserted: asha: Fine
      ○ 3. Part 3  skipped: step 1 failed
      step 4 still to come

    error: b: changed, but not in the plan
    hint: undo the change, attach the step that lists the file, or add it with `git plan amend N --add-file PATH`

    warning: a: planned in step 1, but not changed
    hint: check that the step is whole

    Failed: 1 failing command, 1 error (1 asserted, 1 skipped, 1 warning)
    ");
}

#[test]
fn an_error_that_quotes_a_session_is_as_safe_in_a_log() {
    let asha = delivered();
    asha.sh("git branch -f plan/work $(git commit-tree -m Odd -m 'Plan-Event: ##[error]x' -p plan/work plan/work:)");
    for options in [["--github"], ["--json"]] {
        let run = asha.ci(&options).exits(3).says("error]x");
        assert!(!(run.stdout + &run.stderr).contains("##["));
    }
}
