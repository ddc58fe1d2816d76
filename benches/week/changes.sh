# The week's changes to minimist, in the words that `play` defines.
# shellcheck shell=bash disable=SC2016,SC2154

week() {
    typo
    two_step_fix
    feature_with_hotfix
    refactor
    parallel_features
}

# add_test NAME ARGUMENTS OPTIONS EXPECTED: writes test/NAME.js.
add_test() {
    append "test/$1.js" <<JS
var test = require('tape');
var parse = require('../');

test('$1', function (t) {
	t.deepEqual(parse($2, $3), $4);
	t.end();
});
JS
}

# document SENTENCE
document() { append README.md <<<$'\n'"$1"; }

typo() {
    change "A typo"
    new_conversation
    prompt "The README's first sentence lacks its capital"
    edit README.md 's/parse argument options/Parse argument options/'
    commit "Fix a typo"
    git push -q origin main
}

two_step_fix() {
    change "A two-step fix"
    git switch -qc binary
    expect_plan ""
    new_conversation
    prompt "0b101 should be a number, as 0x5 is"

    propose "Read binary numbers" '{
        summary: "An argument such as 0b101 stays a string, though 0x5 becomes a number.",
        approach: "Add a pattern to isNumber, beside the one for hexadecimal.",
        steps: [
            {id: 1, description: "Recognise binary numbers", files: ["index.js", "test/binary.js"],
             verification: "node test/binary.js"},
            {id: 2, description: "Say so in the README", files: ["README.md"], depends_on: [1],
             verification: "grep -q 0b101 README.md"}
        ]}'
    get_approval
    step 1 read_binary
    step 2 document 'A binary argument such as `0b101` is a number.'
    complete_plan

    commit "Read binary numbers"
    merge binary
}

read_binary() {
    add_test binary "['-x', '0b101']" '{}' '{ _: [], x: 5 }'
    edit index.js 's#function isNumber.*#$&\n\tif (/^0b[01]+\$/.test(x)) { return true; }#'
}

feature_with_hotfix() {
    local feature="A five-step feature" title="Shape the parsed options"
    change "$feature"
    git switch -qc shaping
    expect_plan ""
    new_conversation
    local first=$conversation
    prompt "Add options for lists, required flags and renaming"

    propose "$title" '{
        summary: "Callers tidy the result by hand: they wrap single values, check for missing flags and rename keys.",
        approach: "Each is an option, applied by a small module after parsing, so the parser itself stays as it is.",
        alternatives_considered: ["Doing it while parsing, which would touch every branch of the loop"],
        risks: ["An alias keeps the value that it had before shaping"],
        steps: [
            {id: 1, description: "Add opts.array, which makes a single value a list",
             files: ["index.js", "lib/array.js", "test/array.js"], verification: "node test/array.js"},
            {id: 2, description: "Add opts.required, which lists the missing flags", depends_on: [1],
             files: ["index.js", "lib/required.js", "test/required.js"], verification: "node test/required.js"},
            {id: 3, description: "Add opts.rename, which moves a value to another key", depends_on: [2],
             files: ["index.js", "lib/rename.js", "test/rename.js"], verification: "node test/rename.js"},
            {id: 4, description: "Add an example that uses them", depends_on: [3],
             files: ["example/shape.js"], verification: "node example/shape.js -t a | grep -q tags"},
            {id: 5, description: "Document the three options", depends_on: [4],
             files: ["README.md"], verification: "grep -q opts.rename README.md"}
        ]}'
    get_approval
    feature_step 1 add_option array "['-t', 'a']" "['t']" "{ _: [], t: ['a'] }" \
        'option.forEach(function (key) { argv[key] = [].concat(argv[key] || []); });'
    feature_step 2 add_option required '[]' "['t']" "{ _: [], missing: ['t'] }" \
        'argv.missing = option.filter(function (key) { return !(key in argv); });'
    commit "Start on shaping"

    hotfix

    change "$feature"
    git switch -q shaping
    conversation=$first
    expect_plan "$title"
    prompt "Go on with the options"
    tool plan_status
    feature_step 3 add_option rename "['-t', 'a']" "{ t: 'tags' }" "{ _: [], tags: 'a' }" \
        'Object.keys(option).forEach(function (key) { argv[option[key]] = argv[key]; delete argv[key]; });'
    feature_step 4 add_example
    feature_step 5 document '`opts.array`, `opts.required` and `opts.rename` shape the result.'
    complete_plan

    commit "Shape the parsed options"
    merge shaping
}

# The instructions ask for todos in work of three or more steps.
feature_step() {
    tool todo_write "{todos: [range(1; 6) | {content: \"Do step \\(.) of the plan\",
        status: (if . < $1 then \"completed\" elif . == $1 then \"in_progress\" else \"pending\" end)}]}"
    step "$@"
    if (($1 == 5)); then
        tool todo_write '{todos: []}'
    fi
}

# add_option NAME ARGUMENTS VALUE EXPECTED STATEMENT
add_option() {
    add_test "$1" "$2" "{ $1: $3 }" "$4"
    append "lib/$1.js" <<JS
module.exports = function (argv, option) {
	$5
};
JS
    edit index.js "s#\\treturn argv;#\\tif (opts.$1) { require('./lib/$1')(argv, opts.$1); }\\n\$&#"
}

add_example() {
    append example/shape.js <<'JS'
console.log(require('../')(process.argv.slice(2), { array: ['t'], rename: { t: 'tags' } }));
JS
}

hotfix() {
    change "A hotfix in the middle of it"
    git switch -qc octal main
    expect_plan ""
    new_conversation
    prompt "Urgent: 0o17 should be a number too"

    propose "Read octal numbers" '{
        summary: "An argument such as 0o17 stays a string.",
        approach: "Add a pattern to isNumber.",
        steps: [{id: 1, description: "Recognise octal numbers", files: ["index.js", "test/octal.js"],
                 verification: "node test/octal.js"}]}'
    get_approval
    step 1 read_octal
    complete_plan

    commit "Read octal numbers"
    merge octal
}

read_octal() {
    add_test octal "['-x', '0o17']" '{}' '{ _: [], x: 15 }'
    edit index.js 's#function isNumber.*#$&\n\tif (/^0o[0-7]+\$/.test(x)) { return true; }#'
}

refactor() {
    change "A refactor that needs two more files"
    expect_plan ""
    new_conversation
    prompt "Move the helpers out of index.js"

    propose "Move the helpers to modules" '{
        summary: "index.js mixes the parser with helpers that know nothing of it.",
        approach: "Move each helper, unchanged, to a module in lib.",
        steps: [
            {id: 1, description: "Move isNumber", files: ["index.js", "lib/isNumber.js"],
             verification: "test -f lib/isNumber.js && tape test/*.js"},
            {id: 2, description: "Move the helpers for keys", files: ["index.js"], depends_on: [1],
             verification: "! grep -q \"^function\" index.js && tape test/*.js"}
        ]}'
    get_approval

    # People plan on main, and then branch.
    git switch -qc helpers
    expect_plan "Move the helpers to modules"
    step 1 move_helper isNumber

    tool plan_modify '{step_id: 2, reason: "Each helper needs a module of its own",
        add_files: ["lib/hasKey.js", "lib/isConstructorOrProto.js"]}'
    get_approval
    move_helper hasKey
    step 2 move_helper isConstructorOrProto
    complete_plan

    commit "Move the helpers to modules"
    merge helpers
}

move_helper() {
    append "lib/$1.js" <<<"module.exports = $(sed -n "/^function $1(/,/^}/p" index.js);"
    edit index.js "s#^function $1\\(.*?^}#var $1 = require('./lib/$1');#ms"
}

parallel_features() {
    local -A conversation_in
    local name

    for name in freeze seal; do
        change "Parallel feature: $name"
        git -C ~/project worktree add -q -b $name ~/$name main
        cd ~/$name || exit
        cp -P ~/project/node_modules .
        expect_plan ""
        new_conversation
        conversation_in[$name]=$conversation
        prompt "Add an entry point whose result is passed to Object.$name"
        propose_entry_point $name
    done

    for name in freeze seal; do
        turn_to $name
        get_approval
        step 1 add_entry_point $name
    done

    for name in freeze seal; do
        turn_to $name
        step 2 append example/$name.js <<<"console.log(require('../$name')(process.argv.slice(2)));"
        complete_plan
        commit "Add the $name entry point"
    done

    cd ~/project || exit
    merge freeze
    merge seal
}

turn_to() {
    change "Parallel feature: $1"
    cd ~/"$1" || exit
    conversation=${conversation_in[$1]}
    expect_plan "Add the $1 entry point"
}

propose_entry_point() {
    propose "Add the $1 entry point" "{
        summary: \"Callers want a result that cannot grow by accident.\",
        approach: \"A second entry point passes the result to Object.$1.\",
        steps: [
            {id: 1, description: \"Add the entry point\", files: [\"$1.js\", \"test/$1.js\"],
             verification: \"node test/$1.js\"},
            {id: 2, description: \"Add an example\", files: [\"example/$1.js\"], depends_on: [1],
             verification: \"node example/$1.js -x 1\"}
        ]}"
}

add_entry_point() {
    append "$1.js" <<JS
module.exports = function (args, opts) {
	return Object.$1(require('./')(args, opts));
};
JS
    append "test/$1.js" <<JS
require('tape')('$1', function (t) {
	t.notOk(Object.isExtensible(require('../$1')(['-x'])));
	t.end();
});
JS
}
