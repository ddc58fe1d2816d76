//! Which paths are tests, by the conventions of each language.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Files in which a runner looks for tests.
const COLLECTED: &[&str] = &[
    "**/{test_*,*_test,tests,test}.py",
    "**/*_test.go",
    "**/*{.,_,-}{test,spec,cy}.{js,jsx,mjs,cjs,ts,tsx,mts,cts}",
    "**/{test,test-*}.{js,mjs,cjs,ts}",
    "**/{test,__tests__}/**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}",
    "**/{tests,test,*_tests,*_test}.rs",
    "**/tests/**/*.rs",
    "**/*{Test,Tests,TestCase,IT}.{java,kt,cs,php}",
    "**/test/**/{Test*,*Spec}.{java,kt}",
    "**/{test_*,*_test,*_spec}.{rb,sh,bash}",
    "**/*.test.{sh,bash}",
    "**/*.bats",
    "**/{test_*,*_test,*_unittest}.{c,cc,cpp,exs,dart}",
];

/// Recorded output, which is the assertion of the test that made it.
const SNAPSHOTS: &[&str] = &["**/*.{snap,ambr,golden}"];

/// Helpers, fixtures and the runners' own configuration.
const SUPPORT: &[&str] = &[
    "**/{test,tests,Test,Tests,testing,e2e,cypress,testdata,test_data,test-data}/**",
    "**/{fixtures,snapshots,__tests__,__mocks__,__fixtures__,__snapshots__}/**",
    "**/{testFixtures,androidTest,integrationTest,commonTest,jvmTest}/**",
    "**/*.{Test,Tests,UnitTests,IntegrationTests}/**",
    "**/spec/**/*.{rb,js,ts,sh,php}",
    "**/test{_,-,}{util,utils,helper,helpers}{.*,/**}",
    "**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,tox.ini,nextest.toml,.rspec}",
    "**/{jest,vitest,playwright,cypress}.{config,setup,workspace}.*",
    "**/{.mocharc.*,karma.conf.*,setupTests.*,phpunit.xml,phpunit.xml.dist}",
];

/// Whether the file exists for the tests: a test, a helper, a fixture, a
/// snapshot or a runner's configuration.
pub fn is_test_file(path: &str) -> bool {
    static SET: LazyLock<GlobSet> = LazyLock::new(|| glob_set(SUPPORT));
    is_collected(path) || is_snapshot(path) || SET.is_match(path)
}

/// Whether a runner with its default settings looks for tests in the file.
pub(super) fn is_collected(path: &str) -> bool {
    static SET: LazyLock<GlobSet> = LazyLock::new(|| glob_set(COLLECTED));
    SET.is_match(path)
}

pub(super) fn is_snapshot(path: &str) -> bool {
    static SET: LazyLock<GlobSet> = LazyLock::new(|| glob_set(SNAPSHOTS));
    SET.is_match(path)
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn glob_set(patterns: &[&str]) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let glob = GlobBuilder::new(pattern)
            .literal_separator(true)
            .empty_alternates(true)
            .build();
        set.add(glob.expect("the patterns above are valid"));
    }
    set.build().expect("the patterns above are valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_and_what_supports_them_are_test_files() {
        let paths = "tests/it/main.rs src/a/tests.rs test_a.py pkg/a_test.py conftest.py \
            a/b_test.go a/testdata/x.json src/a.test.tsx src/a.spec.js src/__tests__/a.js \
            src/__snapshots__/a.js.snap jest.config.ts src/test/java/A.java ATest.kt \
            spec/a_spec.rb spec/spec_helper.rb App.Tests/A.cs ATest.php cli.bats test_cli.sh \
            src/test_utils.rs internal/testutil/a.go";
        for path in paths.split_whitespace() {
            assert!(is_test_file(path), "{path}");
        }
    }

    #[test]
    fn names_that_only_look_like_tests_are_not() {
        let paths = "src/latest.py contest/a.go src/attest.rs Latest.java spec/openapi.yaml \
            package.json pyproject.toml docs/testing.md src/test_files.rs src/inspect.js";
        for path in paths.split_whitespace() {
            assert!(!is_test_file(path), "{path}");
        }
    }
}
