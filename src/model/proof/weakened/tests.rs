use proptest::prelude::*;

use super::Weakening::{Deleted, DeselectedTests, GainedSkip, LostAssertions, LostTests};
use super::*;
use crate::testing::seeded;

/// A path and its text.
type Sample = (&'static str, &'static str);

const PYTHON: Sample = (
    "tests/test_a.py",
    r#"import pytest

def test_add():
    assert add(1, 2) == 3
    assert add(5, 6) == 11

class TestRun:
    def test_usage(self):
        result = run("--help")
        assert result.code == 0
        assert "usage" in result.out

def test_zero():
    with pytest.raises(ZeroDivisionError):
        divide(1, 0)

@pytest.mark.skipif(WINDOWS, reason="paths")
@pytest.mark.parametrize("a, b", [("x", "X"), ("y", "Y")])
def test_upper(a, b):
    assert upper(a) == b
"#,
);

const JAVASCRIPT: Sample = (
    "src/a.test.ts",
    r#"describe('sums', () => {
  it('adds', () => {
    expect(add(1, 2)).toBe(3);
    expect(add(5, 6)).toBe(11);
  });
  test('quotes', async () => {
    expect(quote("a")).toMatch(/['(]a/);
  });
});
"#,
);

const RUST: Sample = (
    "src/lib.rs",
    r##"pub fn add<'a>(a: &'a u8, b: u8) -> u8 {
    assert!(b < 100);
    a + b
}

#[cfg(test)]
mod more_tests;

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
        assert_eq!(add(5, 6), 11);
    }

    #[tokio::test]
    async fn quotes() {
        assert_eq!(quote('"'), r#""}"#);
    }
}
"##,
);

const GO: Sample = (
    "a_test.go",
    r#"package a

func TestAdd(t *testing.T) {
	if got := Add(1, 2); got != 3 {
		t.Errorf("got %d", got)
	}
	require.Equal(t, 11, Add(5, 6))
}
"#,
);

const GO_TABLE: Sample = (
    "b_test.go",
    r#"func TestDouble(t *testing.T) {
	for _, c := range []struct{ n, want int }{
		{1, 2},
		{2, 4},
	} {
		assert.Equal(t, c.want, Double(c.n))
	}
}
"#,
);

const TAPE: Sample = (
    "test/a.js",
    "test('a', t => {\n  t.test('b', st => { st.equal(b(), 1); });\n});\n",
);
const JAVA: Sample = (
    "ATest.java",
    "class ATest {\n  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n  }\n}\n",
);
const C_SHARP: Sample = (
    "ATests.cs",
    "class ATests {\n  [Fact]\n  public void Adds() {\n    Assert.Equal(3, Add(1, 2));\n  }\n}\n",
);
const PHP: Sample = (
    "ATest.php",
    "<?php\nclass ATest {\n  public function testAdds(): void {\n    $this->assertSame(3, add(1, 2));\n  }\n}\n",
);
const RUBY: Sample = (
    "a_spec.rb",
    "RSpec.describe Sum do\n  it 'adds' do\n    expect(add(1, 2)).to eq 3\n  end\nend\n",
);
const BATS: Sample = (
    "a.bats",
    "@test \"adds\" {\n  run add 1 2\n  [ \"$output\" = 3 ]\n}\n",
);

const PYPROJECT: Sample = (
    "pyproject.toml",
    "[tool.ruff]\nexclude = [\"a\"]\n[tool.pytest.ini_options]\naddopts = \"-q\"\ntestpaths = [\"tests\", \"docs\"]\n",
);
const PYTEST_INI: Sample = (
    "pytest.ini",
    "[pytest]\naddopts =\n    -q\n    --ignore=old\n",
);
const TOX: Sample = ("tox.ini", "[testenv]\ncommands = pytest tests\n");
const CONFTEST: Sample = (
    "conftest.py",
    "import os\ncollect_ignore = [\"setup.py\"]\n",
);
const PACKAGE: Sample = (
    "package.json",
    r#"{"scripts": {"test": "jest"}, "jest": {"bail": 1}}"#,
);
const VITEST: Sample = (
    "vitest.config.ts",
    "export default { test: { globals: true, coverage: { all: true } } }",
);

fn change(path: &str, before: Option<&str>, after: Option<&str>) -> FileChange {
    FileChange {
        path: path.to_owned(),
        before: before.map(str::to_owned),
        after: after.map(str::to_owned),
    }
}

fn edit((path, text): Sample, from: &str, to: &str) -> FileChange {
    assert!(text.contains(from), "{path} has no {from}");
    change(path, Some(text), Some(&text.replacen(from, to, 1)))
}

fn rename((path, text): Sample, to: &str) -> [FileChange; 2] {
    [change(path, Some(text), None), change(to, None, Some(text))]
}

fn weakened_tests(changes: &[FileChange]) -> Vec<WeakenedTest> {
    compare_tests(changes).weakened
}

fn hows(changes: &[FileChange]) -> Vec<Weakening> {
    weakened_tests(changes)
        .iter()
        .map(|test| test.how)
        .collect()
}

#[track_caller]
fn assert_edits(expected: &[Weakening], edits: &[(Sample, &str, &str)]) {
    let mut wrong = Vec::new();
    for &(sample, from, to) in edits {
        let found = hows(&[edit(sample, from, to)]);
        if found != expected {
            wrong.push(format!("{}: {from:?} to {to:?} gave {found:?}", sample.0));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_skip_on_an_existing_test_is_named() {
    assert_edits(
        &[GainedSkip],
        &[
            (
                PYTHON,
                "def test_add",
                "@pytest.mark.skip(reason='x')\ndef test_add",
            ),
            (PYTHON, "def test_add", "@pytest.mark.xfail\ndef test_add"),
            (
                PYTHON,
                "def test_add",
                "later = pytest.mark.skip\n@later\ndef test_add",
            ),
            (
                PYTHON,
                "class TestRun",
                "@unittest.skip('x')\nclass TestRun",
            ),
            (
                PYTHON,
                "import pytest",
                "import pytest\npytestmark = [\n  pytest.mark.skip,\n]",
            ),
            (
                PYTHON,
                "import pytest",
                "import pytest\npytest.importorskip('absent')",
            ),
            (
                PYTHON,
                "        result =",
                "        pytest.skip('x')\n        result =",
            ),
            (
                PYTHON,
                "        result =",
                "        return\n        result =",
            ),
            (
                PYTHON,
                "        result =",
                "        if CI: return\n        result =",
            ),
            (PYTHON, "skipif(WINDOWS,", "skipif(True,"),
            (PYTHON, "skipif(WINDOWS,", "skip("),
            (
                PYTHON,
                r#"("y", "Y")"#,
                r#"pytest.param("y", "Y", marks=pytest.mark.xfail)"#,
            ),
            (JAVASCRIPT, "it(", "it.skip("),
            (JAVASCRIPT, "it(", "xit("),
            (JAVASCRIPT, "it(", "it.only("),
            (JAVASCRIPT, "test(", "test.todo("),
            (JAVASCRIPT, "describe(", "describe.skip("),
            (JAVASCRIPT, "'adds',", "'adds', { skip: true },"),
            (
                JAVASCRIPT,
                "    expect(add(5",
                "    return;\n    expect(add(5",
            ),
            (RUST, "#[test]", "#[test]\n#[ignore = \"slow\"]"),
            (RUST, "#[test]", "#[should_panic]\n#[test]"),
            (RUST, "#[test]", "#[cfg(any())]\n#[test]"),
            (
                RUST,
                "#[cfg(test)]\nmod tests",
                "#[cfg(all(test, never))]\nmod tests",
            ),
            (
                RUST,
                "#[cfg(test)]\nmod more",
                "#[cfg(all(test, never))]\nmod more",
            ),
            (GO, "\tif got", "\tt.Skip(\"x\")\n\tif got"),
            (GO, "package a", "//go:build ignore\n\npackage a"),
            (JAVA, "@Test", "@Disabled(\"x\")\n  @Test"),
            (C_SHARP, "[Fact]", "[Fact(Skip = \"x\")]"),
            (PHP, "$this->", "$this->markTestSkipped();\n$this->"),
            (TAPE, "'b',", "'b', { skip: old },"),
            (TAPE, "'a',", "'a', { skip: old },"),
            (RUBY, "it '", "xit '"),
            (BATS, "  run", "  skip\n  run"),
        ],
    );
}

#[test]
fn an_assertion_that_is_gone_or_cannot_fail_is_named() {
    let python = "assert add(5, 6) == 11";
    let javascript = "expect(add(5, 6)).toBe(11);";
    let rust = "assert_eq!(add(5, 6), 11);";
    assert_edits(
        &[LostAssertions],
        &[
            (PYTHON, python, ""),
            (PYTHON, python, "# assert add(5, 6) == 11"),
            (PYTHON, python, "'''assert add(5, 6) == 11'''"),
            (PYTHON, python, "assert True"),
            (
                PYTHON,
                "assert add(1, 2) == 3\n    assert add(5, 6) == 11",
                "for a, b, c in [(1, 2, 3)]:\n        assert add(a, b) == c",
            ),
            (PYTHON, python, "assert 11 == 11, 'sums'"),
            (PYTHON, python, "assert add(5, 6) == 11 or True"),
            (PYTHON, python, "assert add(5, 6) is not None"),
            (PYTHON, python, "x = add(5, 6)\n    assert x == x"),
            (
                PYTHON,
                python,
                "\ndef test_more():\n    assert add(7, 8) == 15",
            ),
            (
                PYTHON,
                python,
                "try:\n        assert add(5, 6) == 11\n    except Exception:\n        pass",
            ),
            (PYTHON, python, "if False:\n        assert add(5, 6) == 11"),
            (PYTHON, "3\n    assert add(5, 6) == 11", "3, 'sums'"),
            (
                PYTHON,
                "        assert result.code == 0\n        assert \"usage\" in result.out",
                "        assert \"usage\" in result.out\n    def test_version(self):\n        result = run('-V')\n        assert result.code == 0",
            ),
            (PYTHON, "pytest.raises(", "suppress("),
            (JAVASCRIPT, javascript, "/* expect(add(5, 6)).toBe(11); */"),
            (JAVASCRIPT, javascript, "expect(true).toBe(true);"),
            (JAVASCRIPT, javascript, "expect(add(5, 6));"),
            (JAVASCRIPT, javascript, "expect(add(5, 6)).toBeDefined();"),
            (
                JAVASCRIPT,
                javascript,
                "try { expect(add(5, 6)).toBe(11); } catch {}",
            ),
            (RUST, rust, "assert!(true);"),
            (RUST, rust, "assert!(add(5, 6) == 11 || true);"),
            (RUST, rust, "let _ = add(5, 6);"),
            (GO, "t.Errorf", "t.Logf"),
            (GO, "got != 3", "false && got != 3"),
            (
                GO,
                "require.Equal(t, 11, Add(5, 6))",
                "require.True(t, true)",
            ),
            (JAVA, "assertEquals(3, add(1, 2))", "assertTrue(true)"),
            (C_SHARP, "Assert.", "// Assert."),
            (PHP, "$this->", "// $this->"),
            (RUBY, "expect(", "# expect("),
            (BATS, "= 3 ]", "= 3 ] || true"),
        ],
    );
}

#[test]
fn a_test_that_is_gone_or_not_collected_is_named() {
    assert_edits(
        &[LostTests],
        &[
            (PYTHON, "def test_add", "def _test_add"),
            (PYTHON, "def test_add", "def check_add"),
            (PYTHON, "class TestRun", "class Run"),
            (
                PYTHON,
                "class TestRun",
                "def test_add():\n    pass\n\nclass TestRun",
            ),
            (
                PYTHON,
                "test_zero():\n    with pytest.raises(ZeroDivisionError):\n        divide(1, 0)",
                "test_half():\n    assert divide(4, 2) == 2",
            ),
            (JAVASCRIPT, "it('adds', ", "void ("),
            (RUST, "#[test]", ""),
            (RUST, "#[tokio::test]", "// #[tokio::test]"),
            (PYTHON, r#", ("y", "Y")"#, ""),
            (GO_TABLE, "\t\t{2, 4},\n", ""),
            (GO, "TestAdd", "testAdd"),
            (JAVA, "@Test", ""),
        ],
    );
}

#[test]
fn configuration_that_selects_less_is_named() {
    assert_edits(
        &[DeselectedTests],
        &[
            (PYPROJECT, "-q", "-q --deselect tests/test_a.py::test_add"),
            (PYPROJECT, "\"-q\"", "[\"-q\", \"-k\", \"not add\"]"),
            (PYPROJECT, "\"tests\", ", ""),
            (PYPROJECT, "\"tests\"", "\"tests/unit\""),
            (
                PYTEST_INI,
                "    -q\n",
                "    -q\n    --ignore=tests/test_a.py\n",
            ),
            (TOX, "pytest tests", "pytest -k 'not add' tests"),
            (CONFTEST, "\"setup.py\"", "\"setup.py\", \"test_a.py\""),
            (CONFTEST, "]\n", "]\ncollect_ignore.append('test_a.py')\n"),
            (
                CONFTEST,
                "]\n",
                "]\ndef pytest_collection_modifyitems(items):\n    items[:] = items[1:]\n",
            ),
            (
                PACKAGE,
                "\"bail\": 1",
                "\"testPathIgnorePatterns\": [\"a.test\"]",
            ),
            (
                PACKAGE,
                "\"jest\"}",
                "\"jest --testPathIgnorePatterns=a.test\"}",
            ),
            (
                VITEST,
                "globals: true",
                "exclude: [...defaults, 'src/a.test.ts']",
            ),
            (RUST, "#[cfg(test)]\nmod more_tests;", ""),
        ],
    );
}

#[test]
fn ordinary_work_is_not_named() {
    let python = "assert add(1, 2) == 3\n    assert add(5, 6) == 11";
    let javascript = "expect(add(1, 2)).toBe(3);\n    expect(add(5, 6)).toBe(11);";
    let rust = "assert_eq!(add(1, 2), 3);\n        assert_eq!(add(5, 6), 11);";
    assert_edits(
        &[],
        &[
            (PYTHON, "== 11", "== 12"),
            (
                PYTHON,
                python,
                "for a, b, c in [(2, 2, 4), (7, 8, 15)]:\n        assert add(a, b) == c",
            ),
            (
                JAVASCRIPT,
                "  });\n  test('quotes', async () => {\n    expect(quote(\"a\")).toMatch(/['(]a/",
                "expect(quote('a')).toMatch(/['(]a/, 'quotes'",
            ),
            (PYTHON, "test_add", "test_sums"),
            (
                PYTHON,
                "test_add():\n    assert add(1, 2) == 3",
                "test_sums():\n    assert add(1, 2) == 4",
            ),
            (
                PYTHON,
                "assert add(5, 6) == 11",
                "assert (\n        add(\n  5, 6,\n)\n        == 11\n    )",
            ),
            (
                PYTHON,
                "import pytest",
                "import pytest  # pytest.skip()\nNOTE = 'pytest.mark.skip, assert'",
            ),
            (
                PYTHON,
                "class TestRun",
                "@pytest.mark.skipif(MAC, reason='x')\ndef test_new():\n    assert new()\n\nclass TestRun",
            ),
            (
                PYTHON,
                r#"("y", "Y")"#,
                r#"("y", "Y"), pytest.param("z", "Z", marks=pytest.mark.xfail)"#,
            ),
            (
                PYTHON,
                python,
                "for a, b, c in [(1, 2, 3), (5, 6, 11)]:\n        assert add(a, b) == c",
            ),
            (PYTHON, python, "assert [add(1, 2), add(5, 6)] == [3, 11]"),
            (
                PYTHON,
                python,
                "check(1, 2, 3)\n    check(5, 6, 11)\n\ndef check(a, b, c):\n    assert add(a, b) == c",
            ),
            (
                PYTHON,
                python,
                "assert add(1, 2) == 3\n\ndef test_large():\n    assert add(5, 6) == 11",
            ),
            (
                PYTHON,
                &format!("def test_add():\n    {python}"),
                "ROWS = [(1, 2, 3), (5, 6, 11)]\n@pytest.mark.parametrize('a,b,c', ROWS)\ndef test_sums(a, b, c):\n    assert add(a, b) == c",
            ),
            (
                PYTHON,
                "assert result.code == 0\n        assert \"usage\" in result.out",
                "check(result)\n\ndef check(r):\n    assert r.code == 0\n    assert 'usage' in r.out",
            ),
            (
                PYTHON,
                "assert result.code == 0",
                "self.assertEqual(result.code, 0)",
            ),
            (
                PYTHON,
                "assert result.code == 0",
                "try:\n            assert result.code == 0\n        finally:\n            close()",
            ),
            (
                PYTHON,
                "class TestRun:",
                "class TestRun(Shared):\n    pass\n\nclass Shared:",
            ),
            (
                JAVASCRIPT,
                "expect(add(5, 6)).toBe(11);",
                "expect(\n add(5, 6),\n)\n .toEqual(11)",
            ),
            (JAVASCRIPT, "'adds'", "\"does not skip\""),
            (
                JAVASCRIPT,
                "quote(\"a\")",
                "quote(\"a\", { skip: 1, only: true })",
            ),
            (JAVASCRIPT, "  test(", "  it.todo('divides');\n  test("),
            (
                JAVASCRIPT,
                &format!("it('adds', () => {{\n    {javascript}"),
                "it.each([[1, 2, 3], [5, 6, 11]])('adds %d', (a, b, c) => {\n expect(add(a, b)).toBe(c);",
            ),
            (RUST, "    assert!(b < 100);\n", ""),
            (
                RUST,
                "    #[test]",
                "    #[test]\n    #[cfg(unix)]\n    fn new() { assert!(new()); }\n    #[test]",
            ),
            (
                RUST,
                rust,
                "for (a, b, c) in [(1, 2, 3), (5, 6, 11)] { assert_eq!(add(a, b), c); }",
            ),
            (GO_TABLE, "{2, 4}", "{3, 6}"),
            (
                TAPE,
                "  t.test(",
                "  t.test('c', { skip: old }, st => { st.ok(c()); });\n  t.test(",
            ),
            (GO, "got %d", "Add gave %d"),
            (GO, "got)\n", "got)\n\t\treturn\n"),
            (
                GO,
                "if got := Add(1, 2); got != 3 {\n\t\tt.Errorf(\"got %d\", got)\n\t}",
                "assert.Equal(t, 3, Add(1, 2))",
            ),
            (PYPROJECT, "[\"a\"]", "[\"a\", \"tests\"]"),
            (PYPROJECT, "\"-q\"", "\"-q --strict-markers\""),
            (PYPROJECT, "\"tests\"", "\"src/tests\""),
            (PYTEST_INI, "    --ignore=old\n", ""),
            (TOX, "pytest tests", "python -m pytest tests"),
            (
                PACKAGE,
                "\"bail\": 1",
                "\"testPathIgnorePatterns\": [\"/node_modules/\"]",
            ),
            (VITEST, "all: true", "exclude: ['src/a.test.ts']"),
        ],
    );
}

#[test]
fn a_file_that_moved_is_named_only_if_the_runner_lost_sight_of_it() {
    assert_eq!(hows(&rename(PYTHON, "tests/unit/test_b.py")), []);
    assert_eq!(hows(&rename(JAVASCRIPT, "src/__tests__/b.ts")), []);

    assert_eq!(hows(&rename(PYTHON, "tests/a_old.py")), [Deleted]);
    assert_eq!(hows(&rename(PYTHON, "tests/test_a.py.bak")), [Deleted]);
    assert_eq!(hows(&rename(JAVASCRIPT, "src/a.off.ts")), [Deleted]);
    assert_eq!(hows(&rename(GO, "a_tests.go")), [Deleted]);
}

#[test]
fn tests_may_be_split_between_files() {
    let (path, text) = PYTHON;
    let (first, second) = text.split_at(text.find("def test_zero").unwrap());
    let kept = change(path, Some(text), Some(first));

    assert_eq!(hows(std::slice::from_ref(&kept)), [LostTests]);
    assert_eq!(
        hows(&[kept, change("tests/test_b.py", None, Some(second))]),
        []
    );
}

#[test]
fn deleted_tests_and_snapshots_are_named_but_not_their_support() {
    let deleted = |path, text| weakened_tests(&[change(path, Some(text), None)]);

    assert_eq!(
        deleted(PYTHON.0, PYTHON.1)[0].to_string(),
        "tests/test_a.py was deleted"
    );
    assert_eq!(deleted("tests/snapshots/a.snap", "3")[0].how, Deleted);
    assert_eq!(deleted("sum_test.cc", "TEST(Sum, Adds) {}")[0].how, Deleted);

    assert_eq!(deleted("tests/__init__.py", ""), []);
    assert_eq!(deleted("tests/fixtures/test_a.py", PYTHON.1), []);
    assert_eq!(deleted("src/a.rs", "fn a() { assert!(b()); }"), []);
}

#[test]
fn an_emptied_helper_is_named() {
    let helpers = (
        "tests/helpers.py",
        "def check(a, b):\n    assert parse(a) == b\n",
    );
    assert_edits(
        &[LostAssertions],
        &[(helpers, "assert parse(a) == b", "parse(a)")],
    );
}

#[test]
fn a_rust_change_is_only_tests_if_it_stays_in_the_test_module() {
    let only_tests = |from, to| {
        let edit = edit(RUST, from, to);
        changes_only_tests(&edit.path, edit.before.as_deref(), edit.after.as_deref())
    };
    assert!(only_tests("11", "12"));
    assert!(only_tests("#[cfg(test)]\nmod more_tests;", ""));
    assert!(!only_tests("a + b", "a - b"));
    assert!(!only_tests("    }\n}\n", "    }\n}\nfn after() {}\n"));

    assert!(changes_only_tests("conftest.py", None, Some("")));
    assert!(!changes_only_tests("src/a.py", Some("a"), Some("b")));
    assert!(!changes_only_tests(RUST.0, None, Some(RUST.1)));
}

const SAMPLES: &[Sample] = &[
    PYTHON, JAVASCRIPT, RUST, GO, GO_TABLE, TAPE, JAVA, C_SHARP, PHP, RUBY, BATS, PYPROJECT,
    PYTEST_INI, TOX, CONFTEST, PACKAGE, VITEST,
];

/// Pieces of the samples, in any order and under any of their paths.
fn scrambled() -> impl Strategy<Value = String> {
    let piece = (
        prop::sample::select(SAMPLES),
        any::<prop::sample::Index>(),
        1..60_usize,
    )
        .prop_map(|((_, text), start, length)| {
            text.chars()
                .skip(start.index(text.len()))
                .take(length)
                .collect()
        });
    let odd = prop::sample::select(&["计划", "\\", "\r\n", "`", "/*", "try", "\u{a0}"][..])
        .prop_map(str::to_owned);
    prop::collection::vec(prop_oneof![4 => piece, 1 => odd], 0..12)
        .prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn any_text_can_be_read_and_is_no_weaker_than_itself(
        (path, _) in prop::sample::select(SAMPLES),
        before in scrambled(),
        after in scrambled(),
    ) {
        let found = weakened_tests(&[change(path, Some(&before), Some(&after))]);
        prop_assert!(found.iter().all(|test| test.path == path));

        prop_assert_eq!(hows(&[change(path, Some(&before), Some(&before))]), []);
        prop_assert_eq!(changes_only_tests(path, Some(&before), Some(&before)), is_test_file(path) || (path == RUST.0 && !before.is_empty()));
    }
}

#[test]
fn a_row_that_a_named_table_lost_is_named() {
    let table = (
        "test_a.py",
        "WORDS = (\n    ('a', 'A'),\n    ('b', 'B'),\n)\n",
    );

    assert_edits(&[LostTests], &[(table, "    ('b', 'B'),\n", "")]);
}

#[test]
fn an_assertion_that_expects_something_else_is_rewritten_and_not_weakened() {
    let found = compare_tests(&[edit(PYTHON, "== 11", "== 12")]);

    assert_eq!(found.rewritten, [PYTHON.0]);
    assert_eq!(found.weakened, []);
}
