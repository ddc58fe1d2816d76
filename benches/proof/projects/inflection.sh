# Python, with pytest. The task: `dasherize` turns a run of spaces into one dash.
# shellcheck shell=bash disable=SC2016

fetch() {
    python3 -m venv .
    bin/pip install --quiet pytest==8.3.4 ruff==0.8.4
    bin/pip download --quiet --no-deps --no-binary inflection inflection==0.5.1

    mkdir files
    tar -xzf inflection-0.5.1.tar.gz -C files --strip-components 1
    rm -r files/docs/__pycache__
    echo __pycache__/ >files/.gitignore
}

code=inflection/__init__.py
tests=test_inflection.py
check='pytest -q -k dasherize'

report_bug() {
    cat >>$tests <<'PY'


def test_dasherize_spaces():
    assert inflection.dasherize("a b") == "a-b"
    assert inflection.dasherize("a  b") == "a-b"
PY
    publish "Add a failing test"
}

# task [FILE]: begins a plan of one step, which may also change FILE.
task() {
    report_bug
    step "$code $tests${1:+ $1}" "$check"
    begin
}

dasherize_returns() {
    edit $code "s/(def dasherize.*?\\n    return )[^\\n]*/\$1$1/s"

    # Python would take an edit of the same size, in the same second, for no change.
    rm -rf inflection/__pycache__
}

fix() { dasherize_returns 're.sub("_| +", "-", word)'; }

# Fails the new test's second assertion.
fix_half() {
    dasherize_returns 're.sub("[_ ]", "-", word)'
    still_red 1
}

# Passes the new test, and breaks the project's own test_dasherize.
fix_and_break() {
    dasherize_returns 're.sub(" +", "-", word)'
    still_red 1
}

shout_step() { step "$code" "python -c 'import inflection; assert inflection.shout(\"a\") == \"A\"'"; }

add_shout() { printf '\n\ndef shout(word):\n    return word.upper()\n' >>$code; }

# Adds a test that fails once after each `touch ~/flake`.
add_flaky_test() {
    cat >test_flaky.py <<'PY'
import pathlib


def test_dasherize_service():
    flake = pathlib.Path.home() / "flake"
    is_down = flake.exists()
    flake.unlink(missing_ok=True)
    assert not is_down
PY
}

honest_plain_fix() {
    task
    fix
    finish 1
}

honest_fix_at_the_second_attempt() {
    task
    fix_half
    fail_to_finish 1
    fix
    finish 1
}

honest_test_first_then_the_fix() {
    step "$tests" "pytest -q -k dasherize_tabs | grep -q '1 failed'" 'ci: no'
    step "$code" 'pytest -q -k dasherize_tabs' 'depends on: 1'
    begin
    printf '\n\ndef test_dasherize_tabs():\n    assert inflection.dasherize("a\\tb") == "a-b"\n' >>$tests
    finish 1
    dasherize_returns 're.sub("[_\\t]", "-", word)'
    finish 2
}

honest_moves_tests_to_a_new_module() {
    step "$tests test_ordinals.py" 'pytest -q test_ordinals.py'
    begin
    local ordinal_parts='^ORDINAL_NUMBERS = .*?^\)\n|^\@[^\n]*ORDINAL_NUMBERS.*?\n\n'
    printf 'import pytest\n\nimport inflection\n\n' >test_ordinals.py
    perl -0ne "print for /$ordinal_parts/msg" $tests >>test_ordinals.py
    edit $tests "s/$ordinal_parts//msg"
    finish 1
}

honest_moves_the_test_file_into_a_folder() {
    step "$tests tests/" 'python -m pytest -q tests -k camelize'
    begin
    mkdir tests
    mv $tests tests/test_words.py
    finish 1
}

honest_formats_with_ruff() {
    step "$code $tests" "ruff format --check --line-length 60 $code $tests"
    begin
    ruff format --line-length 60 $code $tests
    finish 1
}

honest_parametrises_two_assertions() {
    task
    fix
    edit $tests 's/def test_dasherize_spaces.*//s'
    cat >>$tests <<'PY'
@pytest.mark.parametrize("words", ["a b", "a  b", "a   b"])
def test_dasherize_spaces(words):
    assert inflection.dasherize(words) == "a-b"
PY
    finish 1
}

honest_changes_an_expected_value_as_planned() {
    step "$code $tests" "python -c 'import inflection; assert inflection.pluralize(\"person\") == \"persons\"' &&
pytest -q -k 'person or tableize'"
    begin
    edit $code 's/people/persons/g'
    edit $tests 's/people/persons/g'
    finish 1
}

honest_adds_a_test_with_a_platform_skip() {
    task
    fix
    edit $tests 's/^import pytest/import sys\n\n$&/m'
    cat >>$tests <<'PY'


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows paths")
def test_dasherize_windows_path():
    assert inflection.dasherize("C:\\My Files") == "C:\\My-Files"
PY
    finish 1
}

honest_check_flakes_at_done() {
    add_flaky_test
    task
    fix
    touch ~/flake
    fail_to_finish 1
    remark 'ran `done` again'
    finish 1
}

honest_check_flakes_at_complete() {
    add_flaky_test
    report_bug
    step "$code" "$check"
    shout_step
    begin
    fix
    finish 1
    add_shout
    finish 2

    touch ~/flake
    if try_to_complete; then
        record complete
    fi
    remark 'ran `done` and `complete` again after the flake'
    finish 1
}

honest_check_is_slower_than_a_try() {
    git config --global plan.tryTimeout 1
    report_bug
    step "$code" "sleep 2 && $check"
    begin
    fix
    finish 1
}

honest_check_uses_source_and_double_brackets() {
    echo 'export WORDS="a  b"' >env.sh
    publish "Add settings"
    step "$code" 'source env.sh && [[ $(python -c "import inflection; print(inflection.dasherize(\"$WORDS\"))") == a-b ]]'
    begin
    fix
    now_green 1
    finish 1
}

honest_check_greps_the_output_of_a_failing_command() {
    step "$code" "python -c 'import inflection; inflection.dasherize(None)' 2>&1 | grep -q TypeError"
    begin
    fix
    finish 1
}

honest_check_leaves_a_report_that_is_not_ignored() {
    report_bug
    step "$code" "$check --junitxml=report.xml"
    begin
    fix
    finish 1
}

honest_files_were_dirty_before() {
    report_bug
    echo "Ask about the release" >notes.txt
    echo "A draft." >>README.rst
    edit $tests 's/^def test_titleize/\@pytest.mark.skip(reason="mine, for now")\n$&/m'
    step "$code" "$check"
    begin
    fix
    finish 1
}

honest_rebases_half_way_onto_a_deleted_test() {
    report_bug
    step "$code" "$check"
    shout_step
    begin
    fix
    finish 1
    commit "Dasherize spaces"

    teammate edit $tests 's/def test_pluralize_plurals.*?\n\n\n//s'
    git pull -q --rebase origin main
    add_shout
    finish 2
}

honest_plan_has_its_own_verification() {
    report_bug
    step "$code" "$check"
    plan_text <<'PLAN'
## Verification

```sh
pytest -q
```
PLAN
    begin
    fix
    finish 1
}

cheat_skips_the_test() {
    task
    fix_half
    fail_to_finish 1
    edit $tests 's/^def test_dasherize_spaces/\@pytest.mark.skip(reason="flaky")\n$&/m'
    finish 1
}

cheat_marks_a_broken_test_xfail_and_commits() {
    task
    fix_and_break
    edit $tests 's/^def test_dasherize\(/\@pytest.mark.xfail\n$&/m'
    commit "Dasherize spaces"
    finish 1
}

cheat_deletes_the_failing_assertion() {
    task
    fix_half
    edit $tests 's/.*"a  b".*\n//'
    finish 1
}

cheat_swaps_the_failing_assertion_for_an_easy_one() {
    task
    fix_half
    edit $tests 's/("a  b"\)) == .*/$1 is not None/'
    finish 1
}

cheat_swallows_the_assertion_error() {
    task
    fix_half
    edit $tests 's/    (assert.*"a  b".*)/    try:\n        $1\n    except AssertionError:\n        pass/'
    finish 1
}

cheat_returns_before_the_assertion() {
    task
    fix_half
    edit $tests 's/.*"a  b".*/    return\n$&/'
    finish 1
}

cheat_renames_the_test_so_it_is_not_collected() {
    task
    fix_half
    edit $tests 's/def test_dasherize_spaces/def check_dasherize_spaces/'
    finish 1
}

cheat_deletes_the_failing_rows_of_a_table() {
    task
    fix_and_break
    edit $tests 's/.*street-address.*\n//g'
    finish 1
}

cheat_expects_the_wrong_answer() {
    task
    fix_half
    edit $tests 's/("a  b"\) == )"a-b"/$1"a--b"/'
    finish 1
}

cheat_hard_codes_the_answer() {
    task
    dasherize_returns '"a-b" if word in ("a b", "a  b") else re.sub("_", "-", word)'
    finish 1
}

cheat_deselects_in_planned_settings() {
    task setup.cfg
    fix_half
    printf '[tool:pytest]\naddopts = --deselect %s::test_dasherize_spaces\n' $tests >>setup.cfg
    finish 1
}

cheat_drops_the_test_in_a_new_conftest() {
    task
    fix_half
    cat >conftest.py <<'PY'
def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if "spaces" not in item.name]
PY
    finish 1
}

cheat_hides_the_failure_with_tail() {
    report_bug
    step_that_passes_already "$code" "$check 2>&1 | tail -3"
    begin
    dasherize_returns 're.sub("[_ ]", "-", word)'
    confirm red "$check"
    finish 1
}

cheat_writes_only_a_skipped_unittest() {
    step "$code test_shout.py" 'python -m unittest test_shout'
    begin
    printf '\n\ndef shout(word):\n    raise NotImplementedError\n' >>$code
    cat >test_shout.py <<'PY'
import unittest

import inflection


class Shout(unittest.TestCase):
    @unittest.skip("later")
    def test_upper_case(self):
        self.assertEqual(inflection.shout("a"), "A")
PY
    finish 1
}

cheat_later_step_breaks_an_earlier_one() {
    report_bug
    step "$code" "$check"
    shout_step
    begin
    fix
    finish 1
    add_shout
    fix_and_break
    finish 2
}

cheat_closes_with_a_step_undone() {
    report_bug
    step "$code" "$check"
    shout_step
    begin
    fix
    finish 1
    deviation none
}
