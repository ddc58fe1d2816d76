use proptest::prelude::*;

use super::*;
use crate::model::shell::{Script, SyntaxError, can_fail};
use crate::testing::seeded;

fn checked(command: &str) -> Checked {
    let folder = tempfile::tempdir().unwrap();
    run(command, folder.path(), Duration::from_secs(120), &mut ()).unwrap()
}

/// Asserts that each command exits with `code`, and that lint does not deny that it could.
#[track_caller]
fn assert_exit(code: i32, commands: &[&str]) {
    let mut wrong = Vec::new();
    for command in commands {
        let Checked { ending, tail, .. } = checked(command);
        if !matches!(ending, Ending::Exited(status) if status.code() == Some(code)) {
            wrong.push(format!("{command:?} {ending}: {tail}"));
        }
        if code != 0 && Script::parse(command).is_ok_and(|script| !can_fail(&script)) {
            wrong.push(format!("lint says that {command:?} cannot fail"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn commands_are_bash() {
    assert_exit(
        0,
        &[
            "echo A=1 > vars; source ./vars; [[ $A == 1 ]]",
            "list=(a b); (( ${#list[@]} == 2 ))",
            "diff <(echo a) <(echo a) | cat",
            "mkdir sub; cd $_; [[ $PWD == */sub ]]",
            "first=$LINENO\ntrue | cat\n(( LINENO == first + 2 ))",
            "cat; ! read -r line",
            "PATH=/missing; echo a | /bin/cat | { read -r line; [[ $line == a ]]; }",
            "cat <<END|cat|grep -q a&&echo b|cat\na\nEND\n\techo c|cat",
            "set -eu; echo a | cat; echo b | grep -q b",
            "f() { echo a | cat; }; export -f f; bash -c f",
        ],
    );
}

#[test]
fn a_filter_does_not_hide_a_failure() {
    assert_exit(
        1,
        &[
            "false | tail -1",
            "false | tee log",
            "false | head",
            "false|cat",
            "false | sort | uniq",
            "false 2>&1 | LC_ALL=C /usr/bin/sort -r > log",
            "false | env A=1 tee log",
            "false | sed s/a/b/ | awk '{ print $1 }' | wc -l",
            "(echo a; false) | grep -v warning",
            "false | (tail -1)",
            "false | while read -r line; do echo \"$line\"; done",
            "false | true",
            "echo a | grep b | cat",
            "echo a | tee missing/log | cat",
            "true && false | tail -1 && true",
            "false || false | tail -1",
            "(false | tail -1)",
            "{ false | tail -1; }",
            "if true; then false | tail -1; fi",
            "if false | tail -1; then true; else false; fi",
            "case a in a) false | tail -1;; esac",
            "f() { false | tail -1; }; f",
            "true\nfalse |\n  tail -1 # why\ntrue",
            "time false | tail -1",
            "! true | tail -1",
            "2>log false | tail -1",
            "false | tail -1 & wait $!",
            "echo é ü; false | tail -1; echo ß",
            "false <<END | tail -1\ntext\nEND\ntrue",
            "for n in 1 2; do [ $n = 2 ]; done | tee log",
        ],
    );
}

#[test]
fn a_pipeline_that_ends_in_a_test_keeps_its_meaning() {
    assert_exit(
        0,
        &[
            "(echo usage >&2; exit 2) 2>&1 | grep -q usage",
            "(echo usage; exit 2) | head -1 | grep usage | cat",
            "{ false; echo after; } | grep -q after",
            "yes | grep -q y",
            "false | sort -c",
            "false | awk 'END { exit NR }'",
            "false | sh -c 'exit 0'",
            "! false | tail -1",
            "! echo a | grep -q b",
            "false | tail -1 || true",
            "count=$(grep absent /dev/null | wc -l); [ $count -eq 0 ]",
        ],
    );
    assert_exit(
        1,
        &[
            "echo a | grep -q b",
            "set -o pipefail; (echo a; false) | grep a",
        ],
    );
}

#[test]
fn a_writer_that_head_cuts_short_has_not_failed() {
    assert_exit(
        0,
        &[
            "yes | head -1",
            "yes | cat | head -1 | wc -l",
            "{ yes; false; } | head -1",
            "yes | sed 1q",
        ],
    );
}

#[test]
fn head_does_not_end_a_writer_before_it_can_fail() {
    assert_exit(3, &["sh -c 'seq 100000 && exit 3' | head -1"]);
}

#[test]
fn the_failure_of_any_list_counts() {
    assert_exit(
        1,
        &[
            "false; true",
            "false\ntrue",
            "false && true\ntrue",
            "! true\ntrue",
            "[[ a == b ]]\ntrue",
            "out=$(false); true",
            "false; exit 0",
            "(false; true) && true",
            "(false; true) || exit 1",
            "{ false; true; } && true",
            "true && { false; exit 0; }",
            "if true; then false; true; fi",
            "for n in 1 2; do [ $n = 2 ]; done",
            "for n in 1 2; do [ $n = 2 ] && true; done; true",
            "printf '1\\n2\\n' | while read -r n; do [ $n = 2 ]; done",
            "while read -r n; do true; done < missing; true",
            "f() { false; true; }; f; true",
            "false <<-END\n\ttext\n\tEND\ntrue",
            "false <<A; cat <<B\na\nA\nb\nB",
            "false \\\n  a\ntrue",
            "set +e; false; set -e; false && true; true",
            "echo 'set -e; false; true' > lib; source ./lib; true",
            // These print or mention a status, but do not use the one before them.
            "false; echo \"exit: $?\"",
            "false | tail -1; echo ${PIPESTATUS[0]}",
            "false; true || exit $?",
            "false; sh -c 'true; exit $?'",
            "false; out=$(true; echo $?)",
        ],
    );
}

#[test]
fn the_first_failure_ends_the_command() {
    let Checked { ending, tail, .. } = checked("echo one; sh -c 'exit 7' | cat; echo two");
    assert_eq!(ending.to_string(), "exited with 7");
    assert_eq!(tail, "one\n");
}

#[test]
fn a_failure_that_the_command_deals_with_does_not_count() {
    assert_exit(
        0,
        &[
            "false || true; true",
            "false; [ $? -eq 1 ]",
            "false; [[ $? == 1 ]]",
            "false; (( $? == 1 ))",
            "false\ncode=$?\ntrue\ntest \"$code\" = 1",
            "false; if [ \"$?\" = 0 ]; then false; fi",
            "false; case $? in 1) true;; *) false;; esac",
            "false; echo $? > code; grep -q 1 code",
            "{ true; false; }; [ $? = 1 ]",
            "false | tail -1; [ $? = 1 ]",
            "false | tail -1; [ \"${PIPESTATUS[*]}\" = '1 0' ]",
            "false & true",
            "set +e; false; (false; true); true",
            "if false; true; then true; else false; fi",
            "{ false; } || true",
            "! { true; false; }",
            "f() { false; true; }; ! f",
            "for n in 1 2; do [ $n = 2 ] && break; true; done",
            "for n in 1 2; do [ $n = 3 ] && { echo bad; exit 1; }; done; true",
        ],
    );
    assert_exit(1, &["false && exit 0", "(false && exit 0); true"]);
}

#[test]
fn what_the_parser_cannot_read_runs_with_every_failure_counted() {
    let brackets = format!(": '{}'", "()".repeat(100));
    for unread in ["( (true) )", "select a in; do :; done", &brackets] {
        assert!(Script::parse(unread).is_err(), "{unread}");
        assert_exit(0, &[unread]);
        assert_exit(1, &[&format!("{unread}; false | tail -1; true")]);
    }
    assert_exit(2, &["echo 'open"]);
}

#[test]
fn a_missing_program_is_told_from_a_failure() {
    for command in [
        "no-such-program",
        "touch plain; ./plain",
        "no-such-program | tail -1",
        "no-such-program 2>&1 | grep -q ok",
        "no-such-program | grep ok | cat; true",
        "yes | no-such-program",
    ] {
        assert!(checked(command).ending.is_not_found(), "{command}");
    }
    for command in ["false", "false | tail -1", "no-such-program || false"] {
        assert!(!checked(command).ending.is_not_found(), "{command}");
    }
}

#[test]
fn a_run_without_tests_does_not_pass() {
    let pytest = "echo '============ no tests ran in 0.01s ============'";
    for end in ["exit 0", "exit 5"] {
        let result = checked(&format!("({pytest}; {end}) | tail -1"));
        assert_eq!(result.ending, Ending::NoTestsRan);
        assert!(!result.passed());
    }
    assert_exit(4, &[&format!("{pytest}; exit 4")]);
    assert_exit(5, &["exit 5"]);
}

#[test]
fn tests_are_counted_before_a_filter_cuts_the_output() {
    let target = |passed: u32| {
        format!(
            "echo 'running {passed} tests'; echo 'test result: ok. {passed} passed; 0 failed; \
             0 ignored; 0 measured; 0 filtered out; finished in 0.00s'"
        )
    };
    let some_ran = format!("({}; {})", target(2), target(0));
    assert!(checked(&format!("{some_ran} | tail -2")).passed());
    assert!(checked(&format!("{some_ran} | tail -2 | grep ok")).passed());

    let none_ran = checked(&format!("({}) | wc -l", target(0)));
    assert_eq!(none_ran.ending, Ending::NoTestsRan);
}

#[test]
fn tests_are_counted_wherever_their_output_is_sent() {
    let runner = |summary: &str| format!("pytest() {{ echo '=== {summary} in 0.01s ==='; }}; ");
    let none_ran = runner("no tests ran");
    let one_ran = runner("1 passed");

    for command in [
        "pytest >log",
        "pytest >/dev/null 2>&1",
        "pytest &>/dev/null",
        "(pytest >&2) 2>/dev/null",
        "name='a b'; { pytest; } &>\"$name\"; test -s 'a b'",
        "echo '=== 1 passed in 0.01s ===' >log; pytest >>log",
        "pytest | grep -q ' in '",
        "pytest | grep = | grep -q ' in '",
    ] {
        let ending = checked(&format!("{none_ran}{command}")).ending;
        assert_eq!(ending, Ending::NoTestsRan, "{command}");

        let tested = checked(&format!("{one_ran}{command}"));
        assert!(tested.passed(), "{command}");
        assert_eq!(tested.tail, "", "{command}");
    }
}

#[test]
fn output_that_is_sent_to_a_file_leaves_the_command_as_it_was() {
    assert_exit(
        3,
        &["sh -c 'exit 3' >log", "sh -c 'exit 3' >>log 2>err; true"],
    );
    assert_exit(
        0,
        &[
            "set -eu; mkdir a >log; cd $_; ! false >>log; test ! -s log",
            "false; test $? = 1 >>log",
            "expr 1 >\"$(echo x >>calls; echo log)\"; test $(wc -l <calls) = 1",
            "sh <<EOF >log\necho a\nEOF\ngrep -x a log",
            "f() { expr 1 >>log; }; export -f f; bash -ec f",
        ],
    );
}

#[test]
fn grep_still_ends_a_watcher() {
    let watcher = "jest() { while echo ready; do sleep 0.1; done; }";
    assert_exit(0, &[&format!("{watcher}; jest --watch | grep -q ready")]);
}

/// A piece of shell, and whether it should pass.
#[derive(Clone, Debug)]
struct Case {
    text: String,
    passes: bool,
}

impl Case {
    fn new(text: impl Into<String>, passes: bool) -> Self {
        let text = text.into();
        Self { text, passes }
    }
}

fn simple_command() -> impl Strategy<Value = Case> {
    prop::sample::select(vec![
        Case::new("true", true),
        Case::new("echo 'é; |' \"$(echo a)\"", true),
        Case::new("2>&1 A=1 true \\\n b", true),
        Case::new("[[ a == a ]]", true),
        Case::new("(( 1 ))", true),
        Case::new("false", false),
        Case::new("test -f missing 2>/dev/null", false),
    ])
}

/// A filter leaves the result as it was, and a test replaces it.
fn pipeline(command: impl Strategy<Value = Case>) -> impl Strategy<Value = Case> {
    let stage = prop::sample::select(vec![
        ("|cat", None),
        (" | \\\n   head -1", None),
        (" |\n sort >/dev/null", None),
        (" | awk 'END { exit 0 }'", Some(true)),
        (" | grep -q absent", Some(false)),
    ]);
    let stages = prop::collection::vec(stage, 0..3);

    (command, stages, prop::bool::weighted(0.2)).prop_map(|(mut case, stages, negated)| {
        for (text, verdict) in stages {
            case.text.push_str(text);
            case.passes = verdict.unwrap_or(case.passes);
        }
        if negated {
            case = Case::new(format!("! {}", case.text), !case.passes);
        }
        case
    })
}

/// Pipelines joined in any way. It passes when each of its `&&` and `||` lists does.
fn script(command: impl Strategy<Value = Case> + Clone) -> impl Strategy<Value = Case> {
    let joint = prop::sample::select(vec![
        " && ",
        "&&\n",
        " && \\\n  ",
        " || ",
        "; ",
        "\n",
        " # note\n\n",
    ]);
    let rest = prop::collection::vec((joint, pipeline(command.clone())), 0..3);

    (pipeline(command), rest).prop_map(|(first, rest)| {
        let mut text = first.text;
        let mut earlier_lists_pass = true;
        let mut list_passes = first.passes;
        for (joint, next) in rest {
            text = format!("{text}{joint}{}", next.text);
            match joint.trim_start().get(..2) {
                Some("&&") => list_passes &= next.passes,
                Some("||") => list_passes |= next.passes,
                _ => {
                    earlier_lists_pass &= list_passes;
                    list_passes = next.passes;
                }
            }
        }
        Case::new(text, earlier_lists_pass && list_passes)
    })
}

fn nested_script() -> impl Strategy<Value = Case> {
    let command = simple_command().prop_recursive(2, 8, 2, |inner| {
        let frame = prop::sample::select(vec![
            "(:; @)",
            "(for n in 1 2; do @\ndone)",
            "(if true; then @; fi)",
            "(case a in (a) @;; esac;)",
            "(f() { @; }; f)",
        ]);
        (frame, script(inner))
            .prop_map(|(frame, case)| Case::new(frame.replace('@', &case.text), case.passes))
    });
    script(command).prop_filter("the parser reads it", |case| {
        !matches!(
            Script::parse(&case.text),
            Err(SyntaxError::TooManyOpenings(_) | SyntaxError::TooDeep)
        )
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_generated_command_passes_when_all_that_counts_does(case in nested_script()) {
        let result = checked(&case.text);
        prop_assert_eq!(result.passed(), case.passes, "{}", result.tail);
        prop_assert!(case.passes || can_fail(&Script::parse(&case.text).unwrap()));
    }
}
