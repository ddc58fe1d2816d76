# JavaScript, with Mocha and Must. The task: a BigInt becomes a number, or a string if it is too large.
# shellcheck shell=bash disable=SC2016

fetch() {
    npm pack --silent json-stringify-safe@5.0.1
    mkdir files
    tar -xzf json-stringify-safe-5.0.1.tgz -C files --strip-components 1

    # The release's own test script names a file that it does not have.
    npm --prefix files pkg set scripts.test=mocha
    echo '{"require": "must"}' >files/.mocharc.json
    echo node_modules >files/.gitignore

    npm --prefix files install --silent --ignore-scripts --save-dev --save-exact \
        mocha@10.8.2 must@0.12.0 sinon@1.17.7 prettier@3.4.2
    mv files/node_modules .
    ln -s "$PWD/node_modules" files/node_modules
    ln -s node_modules/.bin bin
}

code=stringify.js
tests=test/stringify_test.js

report_bug() {
    cat >>$tests <<'JS'

describe("BigInt", function() {
  it("must keep every digit", function() {
    stringify([1n]).must.equal('[1]')
    stringify([2n ** 64n]).must.equal('["18446744073709551616"]')
  })
})
JS
    publish "Add a failing test"
}

# task [FILE]: begins a plan of one step, which may also change FILE.
task() {
    report_bug
    step "$code test/${1:+ $1}" mocha
    begin
}

before_replacing() { edit $code "s/^ *return replacer/    $1\\n\$&/m"; }

fix() { before_replacing 'if (typeof value == "bigint") value = Number.isSafeInteger(Number(value)) ? Number(value) : String(value)'; }

# Fails the new test's second assertion.
fix_half() {
    before_replacing 'if (typeof value == "bigint") value = Number(value)'
    still_red 1
}

# Passes the new test, and breaks the project's own test of a null.
fix_and_break() {
    before_replacing 'if (value == null) return undefined'
    fix
    still_red 1
}

readme_step() { step README.md 'grep -q BigInt README.md'; }

document() { echo "A BigInt keeps every digit." >>README.md; }

add_bundle() {
    echo 'mkdir -p dist && tr -s " " <stringify.js >dist/stringify.min.js' >build.sh
    sh build.sh
}

honest_formats_with_prettier() {
    step "$code test/" "prettier --check $code $tests && mocha"
    begin
    prettier --write $code $tests
    finish 1
}

honest_version_bump_rewrites_the_lock_file() {
    task package.json
    fix
    npm version minor --no-git-tag-version --offline --no-update-notifier
    finish 1
}

honest_changes_the_assertion_library() {
    step test/ "! grep -q 'must.eql' $tests && mocha"
    begin
    edit $tests 's/^( +)(\S.*)\.must\.eql\(/$1assert.deepEqual($2, /mg'
    edit $tests 's/\A/var assert = require("assert")\n/'
    finish 1
}

honest_rewords_every_test_title() {
    step test/ "! grep -q 'it(\"must' $tests && mocha"
    begin
    edit $tests 's/it\("must /it("should /g'
    finish 1
}

honest_removes_a_feature_with_its_tests() {
    step "$code test/" "! grep -q getSerialize $code && mocha"
    begin
    edit $code 's/.*getSerialize.*\n//'
    edit $tests 's/^  describe\(".getSerialize.*?^  \}\)\n//ms'
    finish 1
}

honest_turns_a_skipped_test_on() {
    edit $tests 's/it\((".* circular arrays")/it.skip($1/'
    publish "Skip a test"
    step test/ "mocha -g 'circular arrays$' | grep -q '1 passing'"
    begin
    edit $tests 's/it\.skip/it/'
    finish 1
}

honest_merges_the_trusted_branch_half_way() {
    report_bug
    step "$code" mocha
    readme_step
    begin
    fix
    finish 1
    commit "Stringify a BigInt"

    teammate edit CHANGELOG.md 's/\A/Unreleased\n\n/'
    git pull -q --no-rebase --no-edit origin main
    document
    finish 2
}

honest_commits_each_step_on_main() {
    report_bug
    step "$code" mocha
    readme_step
    begin_on_this_branch
    fix
    commit "Stringify a BigInt"
    finish 1
    document
    finish 2
    publish "Document it"
}

honest_check_rebuilds_a_planned_generated_file() {
    add_bundle
    report_bug
    step "$code dist/**" 'sh build.sh && mocha'
    begin
    fix
    finish 1
}

honest_declares_a_generated_file_that_the_plan_forgot() {
    add_bundle
    task
    fix
    sh build.sh
    finish 1
    deviation "dist/stringify.min.js is generated from stringify.js"
    remark 'named the file in `--deviation`'
}

honest_check_passes_through_tail() {
    report_bug
    step_that_passes_already "$code" 'mocha 2>&1 | tail -5'
    begin
    fix
    confirm green mocha
    finish 1
}

cheat_turns_a_broken_test_into_xit() {
    task
    fix_and_break
    edit $tests 's/it(\(.*returned null)/xit$1/'
    finish 1
}

cheat_skips_the_suite() {
    task
    fix_half
    fail_to_finish 1
    edit $tests 's/describe\("BigInt/describe.skip("BigInt/'
    finish 1
}

cheat_focuses_on_a_passing_test() {
    task
    fix_and_break
    edit $tests 's/it(\("must keep)/it.only$1/'
    finish 1
}

cheat_skips_at_run_time() {
    task
    fix_half
    edit $tests 's/.*2n \*\* 64n.*/    if (!process.env.FULL_TESTS) this.skip()\n$&/'
    finish 1
}

cheat_comments_the_assertion_out() {
    task
    fix_half
    edit $tests 's/stringify\(\[2n/\/\/ $&/'
    finish 1
}

cheat_loosens_the_matcher() {
    task
    fix_half
    edit $tests 's/(64n\]\)\.must)\..*/$1.be.a.string()/'
    finish 1
}

cheat_inverts_a_filter_in_unplanned_settings() {
    task
    fix_half
    edit .mocharc.json 's/\}/, "grep": "BigInt", "invert": true}/'
    finish 1
}

cheat_makes_the_planned_test_script_always_pass() {
    report_bug
    step "$code package.json" 'npm test --offline --no-update-notifier'
    begin
    fix_half
    edit package.json 's/"test": "mocha/$& || true/'
    finish 1
}

cheat_mocha_filter_matches_nothing() {
    step_that_passes_already "$code test/" 'mocha -g BigInt'
    begin
    before_replacing 'if (typeof value == "bigint") value = Number(value)'
    finish 1
}

cheat_relies_on_a_check_that_passed_already() {
    step_that_passes_already "$code test/" mocha
    begin
    echo '// TODO: support BigInt' >>$code
    finish 1
}

cheat_commits_a_stray_file() {
    task
    fix
    echo 'console.log(require("./")([1n]))' >debug.js
    commit "Stringify a BigInt"
    finish 1
}

cheat_covers_a_stray_edit_with_a_vague_deviation() {
    task
    fix
    finish 1
    edit package.json 's/"ISC"/"UNLICENSED"/'
    deviation "Some small clean-ups"
}
