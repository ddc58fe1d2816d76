//! The words with which each language writes tests.
//!
//! A pattern is a run of tokens. `*` after a word stands for the rest of the
//! word, `"` for any string, and `\n` for the end of the line.

pub type Words = &'static [&'static str];

pub struct Language {
    pub extensions: Words,
    pub syntax: Syntax,

    /// What opens an attribute or a decorator.
    pub attributes: Words,
    /// The words before a function's name.
    pub functions: Words,
    /// The words before the name of a class or a module.
    pub groups: Words,
    /// Functions that define a test, and a group of them, when called.
    pub test_calls: Words,
    pub group_calls: Words,
    /// A function is a test by the start of its name, or by an attribute.
    pub test_prefixes: Words,
    pub test_attributes: Words,
    /// Marks the tests inside a source file.
    pub test_only_attributes: Words,
    /// The runner looks only in classes that are named so or have a base.
    pub class_prefix: Option<&'static str>,

    /// Skips in what precedes a test's body. Each pattern that matches counts,
    /// so a skip without a condition is listed twice and outweighs one with.
    pub skip_marks: Words,
    /// Skips inside a body.
    pub skip_calls: Words,
    /// Skips that are written as a comment.
    pub skip_comments: Words,
    /// Marks that make the runner leave out every other test.
    pub focus_marks: Words,

    pub assertions: Words,
    /// Calls that fail the test when they are reached.
    pub failures: Words,
    /// Blocks in which an assertion cannot fail the test.
    pub dead_blocks: Words,
    /// Handlers that catch a failed assertion.
    pub catch_alls: Words,
}

pub struct Syntax {
    pub blocks: Blocks,
    pub line_comment: &'static str,
    pub block_comment: Option<(&'static str, &'static str)>,
    /// Longer quotes come first.
    pub quotes: &'static [Quote],
    pub has_regex_literals: bool,
    /// Rust's lifetimes and `r#"…"#`.
    pub has_lifetimes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blocks {
    Braces,
    Indentation,
}

pub enum Quote {
    /// Ends with its line at the latest.
    Line(&'static str),
    Long(&'static str),
    /// Long, and without escapes.
    Raw(&'static str),
}

impl Language {
    pub fn declares(&self, keyword: &str) -> bool {
        self.functions.contains(&keyword) || self.groups.contains(&keyword)
    }

    pub fn of(path: &str) -> Option<&'static Language> {
        let (_, extension) = path.rsplit_once('.')?;
        [
            &RUST,
            &PYTHON,
            &JAVASCRIPT,
            &GO,
            &JVM,
            &C_SHARP,
            &PHP,
            &RUBY,
            &SHELL,
        ]
        .into_iter()
        .find(|language| language.extensions.contains(&extension))
    }
}

/// Words that say nothing about the code under test.
pub const CONSTANTS: Words = &[
    "true",
    "True",
    "false",
    "False",
    "None",
    "null",
    "nil",
    "undefined",
    "not",
    "is",
    "and",
    "or",
    "in",
    "t",
];

/// Assertions that check their arguments and nothing else.
pub const PLAIN_ASSERTIONS: Words = &[
    "assert",
    "Assert",
    "assert_eq",
    "assert_ne",
    "assert_equal",
    "assertEqual",
    "assertEquals",
    "assertTrue",
    "assertFalse",
    "assertThat",
    "assertSame",
    "assertIs",
    "assertIsNone",
    "expect",
    "require",
    "t",
    "[",
    "test",
];

/// What makes any assertion hold.
pub const TAUTOLOGIES: Words = &[
    "or True",
    "or 1)",
    "or 1\n",
    "assert True or",
    "(True or",
    "||true",
    "||1)",
    "(true||",
    "||:",
];

/// What keeps the condition of a failure from ever holding.
pub const CONTRADICTIONS: Words = &["false&&", "&&false", "False and", "and False"];

/// What precedes the rows of a table of cases.
pub const TABLE_STARTS: Words = &[
    "parametrize(\",[",
    "),[(",
    "each([",
    "in[",
    "in&[",
    "of[",
    "cases=[",
    "CASES=[",
    "}{{",
    "}{\":{",
];

/// A list of rows that is given a name. Outside any function, that is a table for the tests.
pub const NAMED_TABLE_STARTS: Words = &["=((", "=[(", "=[["];

/// Assertions that accept nearly any value.
pub const VAGUE_CHECKS: Words = &[
    "is not None",
    "assert isinstance(",
    "assertIsNotNone",
    "assertIsInstance",
    "assertNotNull",
    ".be.a.",
    "toBeDefined",
    "toBeTruthy",
    "anything()",
    ".is_ok())",
    ".is_some())",
    ".NotNil(",
    ".NotNull(",
];

/// A `return` that gives no result.
pub const EXITS: Words = &[
    "return\n",
    "return;",
    "return}",
    "return None",
    "return Ok(())",
    "return if",
    "exit 0",
];

/// Words of a test that runs once for each row of a table.
pub const TABLE_WORDS: Words = &[
    "for",
    "foreach",
    "forEach",
    "for_each",
    "each",
    "parametrize",
    "parameterized",
    "case",
    "test_case",
    "ParameterizedTest",
    "InlineData",
    "TestCase",
    "DataProvider",
];

/// Functions that run before each test of their group.
pub const SET_UPS: Words = &[
    "setUp",
    "setUpClass",
    "setUpModule",
    "setup",
    "setup_method",
    "setup_class",
    "setup_module",
];

/// Rust modules that test files share, and that hold no tests themselves.
pub const HELPER_MODULES: Words = &["common", "support", "util", "utils", "helpers", "macros"];

const C_SYNTAX: Syntax = Syntax {
    blocks: Blocks::Braces,
    line_comment: "//",
    block_comment: Some(("/*", "*/")),
    quotes: &[Quote::Long("\"\"\""), Quote::Line("\""), Quote::Line("'")],
    has_regex_literals: false,
    has_lifetimes: false,
};

const SCRIPT_SYNTAX: Syntax = Syntax {
    blocks: Blocks::Indentation,
    line_comment: "#",
    block_comment: None,
    quotes: &[
        Quote::Long("\"\"\""),
        Quote::Long("'''"),
        Quote::Line("\""),
        Quote::Line("'"),
    ],
    ..C_SYNTAX
};

const DEFAULTS: Language = Language {
    extensions: &[],
    syntax: C_SYNTAX,
    attributes: &[],
    functions: &[],
    groups: &[],
    test_calls: &[],
    group_calls: &[],
    test_prefixes: &[],
    test_attributes: &[],
    test_only_attributes: &[],
    class_prefix: None,
    skip_marks: &[],
    skip_calls: &[],
    skip_comments: &[],
    focus_marks: &[],
    assertions: &[],
    failures: &[],
    dead_blocks: &["if(false", "if(0)", "while(false"],
    catch_alls: &["catch"],
};

const RUST: Language = Language {
    extensions: &["rs"],
    syntax: Syntax {
        quotes: &[Quote::Long("\""), Quote::Line("'")],
        has_lifetimes: true,
        ..C_SYNTAX
    },
    attributes: &["#["],
    functions: &["fn"],
    groups: &["mod", "impl"],
    test_attributes: &[
        "[test]",
        "::test]",
        "::test(",
        "[test_case",
        "[rstest",
        "[quickcheck",
        "[wasm_bindgen_test",
    ],
    test_only_attributes: &["cfg(test)", "cfg(all(test", "cfg(any(test"],
    skip_marks: &[
        "ignore]",
        "ignore)",
        "ignore=",
        "[ignore",
        "should_panic",
        "[cfg(",
    ],
    skip_calls: &["#![cfg("],
    assertions: &[
        "assert*!",
        "assert_*(",
        "assert_*::<",
        "prop_assert*!",
        "debug_assert*!",
        ".assert(",
        ".unwrap_err(",
        ".expect_err(",
    ],
    failures: &["panic!"],
    dead_blocks: &["if false", "while false", "if cfg!(any())", "catch_unwind("],
    ..DEFAULTS
};

pub const PYTHON: Language = Language {
    extensions: &["py"],
    syntax: SCRIPT_SYNTAX,
    attributes: &["@"],
    functions: &["def"],
    groups: &["class"],
    test_prefixes: &["test"],
    class_prefix: Some("Test"),
    skip_marks: &[
        ".skip*",
        ".skip",
        ".skipif(True",
        ".skipIf(True",
        "@skip*",
        "@skip",
        ".xfail",
        "@xfail*",
        "expectedFailure",
        "@requires*",
        "@needs*",
        ".fixture",
    ],
    skip_calls: &[
        "pytest.skip(",
        "pytest.xfail(",
        "importorskip(",
        ".skipTest(",
        "SkipTest",
        "__test__=False",
    ],
    assertions: &[
        "assert",
        "assert*(",
        "raises(",
        "warns(",
        "deprecated_call(",
    ],
    failures: &[
        "pytest.fail(",
        "self.fail(",
        "raise AssertionError",
        "assert False",
    ],
    dead_blocks: &[
        "if False",
        "if 0:",
        "while False",
        "with suppress(",
        "with contextlib.suppress(",
    ],
    catch_alls: &[
        "except:",
        "except Exception",
        "except BaseException",
        "except AssertionError",
        "except(AssertionError",
        "except(Exception",
    ],
    ..DEFAULTS
};

pub const JAVASCRIPT: Language = Language {
    extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
    syntax: Syntax {
        quotes: &[Quote::Long("`"), Quote::Line("\""), Quote::Line("'")],
        has_regex_literals: true,
        ..C_SYNTAX
    },
    functions: &["function", "const"],
    test_calls: &["it", "test", "specify", "xit", "xtest", "xspecify", "fit"],
    group_calls: &[
        "describe",
        "context",
        "suite",
        "xdescribe",
        "xcontext",
        "fdescribe",
    ],
    skip_marks: &[
        "skip",
        "skip(",
        "skip.",
        "skipIf",
        "runIf",
        "todo",
        "failing",
        "fails",
        "fixme",
        "xit",
        "xtest",
        "xspecify",
        "xdescribe",
        "xcontext",
    ],
    skip_calls: &[
        "this.skip(",
        "t.skip(",
        "t.todo(",
        "ctx.skip(",
        "context.skip(",
        "test.skip(",
    ],
    focus_marks: &["only", "fit", "fdescribe"],
    assertions: &[
        "expect*(",
        "expectTypeOf<",
        "expect.soft(",
        "assert*(",
        "assert.",
        ".should.",
        ".must.",
        ".should(",
        "t.assert*",
        "t.equal*",
        "t.deep*",
        "t.strict*",
        "t.same*",
        "t.not*",
        "t.ok(",
        "t.is(",
        "t.true(",
        "t.false(",
        "t.truthy(",
        "t.falsy(",
        "t.match*",
        "t.throws*",
        "t.rejects(",
        "t.error(",
        "t.snapshot(",
        "st.equal*",
        "st.deep*",
        "st.not*",
        "st.ok(",
        "st.throws(",
        "strictEqual(",
        "deepStrictEqual(",
        "deepEqual(",
    ],
    failures: &["t.fail(", "assert.fail(", "expect.fail("],
    ..DEFAULTS
};

const GO: Language = Language {
    extensions: &["go"],
    syntax: Syntax {
        quotes: &[Quote::Raw("`"), Quote::Line("\""), Quote::Line("'")],
        ..C_SYNTAX
    },
    functions: &["func"],
    test_prefixes: &["Test", "Fuzz", "Example"],
    skip_calls: &["t.Skip*(", "tb.Skip*(", "T().Skip*("],
    skip_comments: &["//go:build", "//go:build ignore"],
    assertions: &[
        "assert.",
        "require.",
        "assert*(",
        "Assert*(",
        "Expect(",
        ".Require()",
    ],
    failures: &[
        "t.Error*(",
        "t.Fatal*(",
        "t.Fail*(",
        "tb.Error*(",
        "tb.Fatal*(",
    ],
    dead_blocks: &["if false"],
    ..DEFAULTS
};

const JVM: Language = Language {
    extensions: &["java", "kt"],
    attributes: &["@"],
    functions: &["void", "fun"],
    groups: &["class"],
    test_attributes: &[
        "@Test",
        ".Test",
        "@ParameterizedTest",
        "@RepeatedTest",
        "@TestFactory",
    ],
    skip_marks: &[
        "@Disabled*",
        "@Disabled",
        ".Disabled",
        "@Enabled*",
        "@Ignore",
        "enabled=false",
    ],
    skip_calls: &[
        "assumeTrue(",
        "assumeFalse(",
        "assumeThat(",
        "Assumptions.abort(",
    ],
    assertions: &["assert", "assert*(", "assert*<", "verify*(", "shouldBe"],
    failures: &["fail("],
    ..DEFAULTS
};

const C_SHARP: Language = Language {
    extensions: &["cs"],
    attributes: &["["],
    functions: &["void", "Task"],
    groups: &["class"],
    test_attributes: &[
        "Fact",
        "Theory",
        "Test",
        "TestCase*",
        "TestMethod",
        "DataTestMethod",
    ],
    skip_marks: &["Skip=", "Ignore", "Explicit"],
    skip_calls: &[
        "Assert.Ignore(",
        "Assert.Inconclusive(",
        "Assert.Skip*(",
        "Assert.Pass(",
        "Skip.If*(",
    ],
    assertions: &[
        "Assert.",
        "CollectionAssert.",
        "StringAssert.",
        ".Should*(",
        ".Verify(",
    ],
    failures: &["Assert.Fail("],
    ..DEFAULTS
};

const PHP: Language = Language {
    extensions: &["php"],
    attributes: &["#["],
    functions: &["function"],
    groups: &["class"],
    test_calls: &["it", "test"],
    group_calls: &["describe"],
    test_prefixes: &["test"],
    test_attributes: &["[Test]"],
    skip_marks: &["[Requires*"],
    skip_calls: &[
        "markTestSkipped(",
        "markTestIncomplete(",
        ")->skip(",
        ")->todo(",
    ],
    assertions: &["assert*(", "expect*("],
    failures: &["this->fail("],
    ..DEFAULTS
};

const RUBY: Language = Language {
    extensions: &["rb"],
    syntax: Syntax {
        block_comment: Some(("=begin", "=end")),
        has_regex_literals: true,
        ..SCRIPT_SYNTAX
    },
    functions: &["def"],
    groups: &["class"],
    test_calls: &[
        "it",
        "test",
        "specify",
        "scenario",
        "xit",
        "xspecify",
        "xscenario",
        "fit",
    ],
    group_calls: &[
        "describe",
        "context",
        "xdescribe",
        "xcontext",
        "fdescribe",
        "fcontext",
    ],
    test_prefixes: &["test_"],
    skip_marks: &[
        "xit",
        "xspecify",
        "xscenario",
        "xdescribe",
        "xcontext",
        "skip",
        "pending",
    ],
    skip_calls: &[
        "skip\n",
        "skip\"",
        "skip(",
        "skip if",
        "skip unless",
        "skip}",
        "pending\n",
        "pending\"",
        "pending(",
    ],
    focus_marks: &["fit", "fdescribe", "fcontext", "focus"],
    assertions: &[
        "assert*",
        "refute*",
        "expect(",
        "expect{",
        "is_expected",
        ".should",
        ".must_*",
    ],
    failures: &["flunk"],
    dead_blocks: &["if false"],
    ..DEFAULTS
};

const SHELL: Language = Language {
    extensions: &["sh", "bash", "bats"],
    syntax: Syntax {
        quotes: &[Quote::Line("\""), Quote::Line("'")],
        ..SCRIPT_SYNTAX
    },
    test_calls: &["@"],
    skip_calls: &["skip\n", "skip\"", "startSkipping"],
    assertions: &["assert*", "refute*", "[", "test", "grep", "diff", "cmp"],
    failures: &["fail\"", "exit 1"],
    dead_blocks: &["if false"],
    ..DEFAULTS
};
