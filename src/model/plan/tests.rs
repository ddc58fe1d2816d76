use proptest::prelude::*;

use super::file::MAX_BODY;
use super::*;
use crate::testing::{awkward_text, seeded};

const SAMPLE: &str = include_str!("../../../tests/fixtures/rate-limit.md");

fn seal(draft: &Draft) -> Plan {
    draft
        .seal(&"p".parse().unwrap(), &"Goal".parse().unwrap())
        .unwrap()
}

fn refusal(source: &str) -> String {
    Draft::parse(source).unwrap_err().to_string()
}

fn one_step(fields: &str) -> Step {
    Draft::parse(&format!("## Steps\n### 1. A\n{fields}\n### 2. B\n### 3. C"))
        .unwrap()
        .outline()
        .steps[0]
        .clone()
}

#[test]
fn no_break_spaces_after_markers_are_spaces() {
    let pasted =
        "## Steps\n### 1. A\n### 2. B\n- depends on: 1\n- verify: `make`".replace(' ', "\u{A0}");
    let draft = Draft::parse(&pasted).unwrap();
    let step = &draft.outline().steps[1];
    assert_eq!(
        (step.title(), &step.depends_on[..], step.verify.as_deref()),
        ("B", &[1][..], Some("make"))
    );
}

#[test]
fn the_documented_file_reads_and_is_stored_as_written() {
    let plan = Plan::read(SAMPLE.as_bytes()).unwrap();
    let [first, second] = plan.steps() else {
        panic!()
    };
    assert_eq!(
        first.description,
        "Add a token bucket\n\nRefill it once a second."
    );
    assert_eq!(first.files, ["src/limit.rs", "tests/limit/**"]);
    assert_eq!(first.verify.as_deref(), Some("test -f src/limit.rs"));
    assert_eq!(
        (
            second.verification().to_string().as_str(),
            &second.depends_on[..]
        ),
        ("manual: the table renders on a phone", &[1][..])
    );
    assert_eq!(plan.draft().complexity, Some(Complexity::Medium));
    assert_eq!(
        plan.draft().seal(plan.id(), plan.title()).unwrap().source(),
        SAMPLE
    );
    assert_eq!(plan.outline().doubts, []);
}

#[test]
fn files_as_people_save_them_read_like_clean_ones() {
    let clean = PlanObject::from(&Draft::parse(SAMPLE).unwrap());
    for saved in [
        SAMPLE.replace('\n', "\r\n"),
        format!("\u{FEFF}{SAMPLE}"),
        format!("\n\n{SAMPLE}\n\n"),
        SAMPLE
            .replace("## Steps", "## STEPS:")
            .replace("- verify", "- Verify")
            .replace("title:", "Title:"),
        SAMPLE
            .replace("\n- ", "\n* ")
            .replace("files:", "**Files:**"),
        SAMPLE
            .replace("### 1.", "### Step 1:")
            .replace("depends on: 1", "Depends_On: step 1"),
    ] {
        assert_eq!(
            PlanObject::from(&Draft::parse(&saved).unwrap()),
            clean,
            "{saved}"
        );
    }
    for above in ["<!-- draft -->", "Here is the plan:"] {
        let draft = Draft::parse(&format!("{above}\n\n{SAMPLE}")).unwrap();
        assert_eq!(
            (
                draft.title.as_ref().unwrap().as_str(),
                draft.outline().steps.len()
            ),
            ("Add rate limiting", 2)
        );
        assert!(draft.body().starts_with(above));
    }
}

#[test]
fn title_comes_from_frontmatter_then_heading_then_goal() {
    let title = |source| seal(&Draft::parse(source).unwrap()).title().to_string();
    assert_eq!(title("---\ntitle: >\n  a\n  b\n---\n# H"), "a b");
    assert_eq!(title("---\ntitle: 1.10\n---\n# H"), "1.10");
    assert_eq!(title("text\n\n# Use `x`: *now*"), "Use x: now");
    assert_eq!(title("text\n\n## Risks"), "Goal");
}

#[test]
fn unknown_keys_are_kept_as_written() {
    let plan =
        seal(&Draft::parse("---\n# mine\nversion: 1.10\ntitle: T\ntags:\n- a\n---\nbody").unwrap());
    assert_eq!(
        plan.source(),
        "---\nid: p\ntitle: T\n# mine\nversion: 1.10\ntags:\n- a\n---\n\nbody\n"
    );
}

#[test]
fn fields_take_the_forms_that_people_write() {
    assert_eq!(
        one_step("- files: a.rs, src/{x,y}.rs (new), __init__.py").files,
        ["a.rs", "src/{x,y}.rs", "__init__.py"]
    );
    assert_eq!(
        one_step("- files:\n  - `a` (new)\n  - b/c").files,
        ["a", "b/c"]
    );
    assert_eq!(one_step("- depends on: 2-3").depends_on, [2, 3]);
    assert_eq!(one_step("- depends on: none").depends_on, [0; 0]);
    assert_eq!(
        one_step("- verify:\n  ```sh\n  a\n  b\n  ```")
            .verify
            .unwrap(),
        "a\nb"
    );
    assert_eq!(one_step("- verify:\n\n```\na\n```").verify.unwrap(), "a");
    assert_eq!(one_step("- check: ...").check.unwrap(), "...");
    assert!(one_step("- ci: No").local_only && one_step("- done: before import").imported);
    assert_eq!(one_step("```\n- verify: `x`\n### 9. no\n```").verify, None);
    let lists =
        Draft::parse("## Files to modify\n- `a.rs`, `b.rs`: use `c.d`\n- e/f.rs - why\n- None")
            .unwrap();
    assert_eq!(lists.outline().files_to_modify, ["a.rs", "b.rs", "e/f.rs"]);
}

#[test]
fn each_refusal_names_its_cause_and_place() {
    let steps = |text: &str| format!("## Steps\n{text}");
    for (source, expected) in [
        ("---\ntitle: T\n---\n \n".into(), "the plan is empty"),
        (
            "---\ntitle: T\nbody".into(),
            "line 1, column 1: the frontmatter is never closed",
        ),
        (
            "---\nid: Bad_Id\n---\nx".into(),
            "line 2, column 1: \"Bad_Id\" is not a valid plan id",
        ),
        ("---\ntitle: \" \"\n---\nx".into(), "the title is empty"),
        ("---\ntitle: \"\\u202E\"\n---\nx".into(), "U+202E"),
        (
            format!("---\ntitle: {}\n---\nx", "é".repeat(257)),
            "257 characters",
        ),
        (
            "---\na: 1\nb:\n  c: 1\n---\nx".into(),
            "line 3, column 1: the frontmatter key `b`",
        ),
        ("---\ntitle: a: b\n---\nx".into(), "line 2, column 9"),
        (
            "---\nid:\n# a comment\n a\n---\nx".into(),
            "lean on `id` or `title`",
        ),
        (
            "---\ntitle: &t T\nalso: *t\n---\nx".into(),
            "lean on `id` or `title`",
        ),
        ("---\nid: a\nID: b\n---\nx".into(), "`id` is given twice"),
        ("x".repeat(MAX_BODY + 1), "1 MiB"),
        (
            steps(
                &(0..1001)
                    .map(|n| format!("### {n}. s\n"))
                    .collect::<String>(),
            ),
            "at most 1000 steps",
        ),
        (
            steps("### 1. a\n### 1. b"),
            "line 3, column 1: two steps are numbered 1",
        ),
        (
            steps("### 1. a\n- depends on: 7"),
            "step 7, which does not exist",
        ),
        (
            steps(
                "### 1. a\n- depends on: 2\n### 2. b\n- depends on: 3\n### 3. c\n- depends on: 1",
            ),
            "1 → 2 → 3 → 1",
        ),
        (
            steps("### 1. a\n- files: `../x`"),
            "line 3, column 1: the path `../x` leaves",
        ),
        (steps("### 1. a\n- verfy: `x`"), "did you mean `verify`?"),
        (steps("### 1. a\n- verify: it works"), "takes one command"),
        (
            steps("### 1. a\n- verify: `a` should fail"),
            "takes one command",
        ),
        (
            "## Files to create\n- `/etc/x`".into(),
            "leaves the repository",
        ),
    ] {
        assert!(
            refusal(&source).contains(expected),
            "{expected}: {}",
            refusal(&source)
        );
    }
    assert!(Draft::parse(&"x".repeat(MAX_BODY)).is_ok());
}

#[test]
fn near_misses_that_are_valid_prose_are_named() {
    for (source, line) in [
        ("## Tasks\n### 1. a", 2),
        ("## Work\n### a\n- verify: `x`", 3),
        ("## Steps\n1. a\n2. b", 1),
        ("## Steps\n### First\n", 2),
        ("## Steps\n### 1. a\nverify: `x`", 3),
        ("## Steps\n### 1. a\n- notes\n  - verify: `x`", 4),
    ] {
        let draft = Draft::parse(source).unwrap();
        let lines: Vec<_> = draft
            .outline()
            .doubts
            .iter()
            .map(|doubt| doubt.problem.place.unwrap().line)
            .collect();
        assert_eq!(lines, [line], "{source}");
    }
}

#[test]
fn replacing_a_step_leaves_the_rest_alone() {
    let plan = Plan::read(SAMPLE.as_bytes()).unwrap();
    let edit = StepEdit {
        description: Some("Add a leaky bucket".into()),
        ..StepEdit::default()
    };
    let expected = SAMPLE.replace(
        "Add a token bucket\n\nRefill it once a second.",
        "Add a leaky bucket",
    );
    assert_eq!(
        edit.change(&plan, &plan.steps()[0]).unwrap().source(),
        expected
    );
}

#[test]
fn a_description_does_not_repeat_its_steps_number() {
    for (given, stored) in [
        ("2. Add it", "Add it"),
        ("Step 2: Add it", "Add it"),
        ("2) 2. Add it", "Add it"),
        ("3. Add it", "3. Add it"),
        ("2.0 is out", "2.0 is out"),
        ("Step 2 of the wizard", "Step 2 of the wizard"),
    ] {
        assert_eq!(object::checked_description(2, given).unwrap(), stored);
    }
}

#[test]
fn a_command_that_complete_would_not_run_is_refused() {
    let mut object = PlanObject::from(&Draft::parse(SAMPLE).unwrap());
    object.title = None;
    object.verification = vec!["cargo test".to_owned()];
    assert_eq!(object.to_draft().unwrap().title, None);

    for command in ["npm install", "cargo build\ncargo test"] {
        object.verification = vec![command.to_owned()];
        let problem = object.to_draft().unwrap_err().to_string();
        assert!(problem.contains("plan's `verification`"), "{problem}");
    }
}

fn object() -> impl Strategy<Value = PlanObject> {
    let list = || prop::collection::vec(awkward_text(), 0..3);
    let paths = || prop::collection::vec("[a-z`*\\[{]([a-z`*, /_(]{0,6}[a-z`*])?", 0..3);
    let verification = prop_oneof![
        Just(String::new()),
        awkward_text(),
        awkward_text().prop_map(|text| format!("manual: {text}"))
    ];
    let steps = prop::collection::vec((awkward_text(), paths(), verification, any::<bool>()), 1..4)
        .prop_map(|steps| {
            let step = |(id, (description, files, verification, chained)): (
                StepId,
                (String, _, String, bool),
            )| {
                let is_command = !verification.is_empty() && !verification.starts_with("manual:");
                let depends_on = if chained && id > 1 {
                    vec![id - 1]
                } else {
                    vec![]
                };
                StepObject {
                    id,
                    description: object::checked_description(id, &description).unwrap(),
                    files,
                    depends_on,
                    check: (chained && is_command).then(|| "Look".to_owned()),
                    verification,
                    ci: chained.then_some(false),
                    done_before_import: (id == 2).then_some(true),
                }
            };
            (1..).zip(steps).map(step).collect()
        });
    (
        awkward_text(),
        awkward_text(),
        awkward_text(),
        steps,
        list(),
        list(),
        paths(),
    )
        .prop_map(
            |(title, summary, approach, steps, risks, tests_to_write, files_to_create)| {
                PlanObject {
                    id: Some("p".to_owned()),
                    verification: vec!["./check --all".to_owned(), "cargo test".to_owned()],
                    title: Some(crate::base::text::one_line(&title)),
                    estimated_complexity: Some(Complexity::Large),
                    summary,
                    approach,
                    steps,
                    risks,
                    tests_to_write,
                    files_to_create,
                    ..PlanObject::default()
                }
            },
        )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn plan_objects_round_trip_through_the_file(object in object()) {
        let plan = seal(&object.to_draft().unwrap());
        prop_assert_eq!(PlanObject::from(plan.draft()), object, "{}", plan.source());
    }

    #[test]
    fn whatever_is_accepted_is_stored_stably(head in awkward_text(), tail in awkward_text()) {
        for source in [format!("{head}\n{tail}"), format!("## Steps\n### 1. {head}\n- files: {tail}"), format!("---\n{head}\n---\n{tail}")] {
            if let Ok(draft) = Draft::parse(&source) {
                let plan = seal(&draft);
                prop_assert_eq!(plan.body(), draft.body());
                prop_assert_eq!(seal(plan.draft()), plan);
            }
        }
    }
}
