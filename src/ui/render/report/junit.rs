//! The verdict as JUnit XML: a suite for the checks, and one for each plan's steps.
//!
//! JUnit knows only passed, failed and skipped. An asserted step is skipped, so that a pass always means
//! that a command ran.

use super::phrases::{Row, rows, statement, tally};
use super::untrusted::{output_lines, printable_line};
use crate::ops::verify::{Finding, StepOutcome, VerifyReport};

struct TestSuite<'a> {
    name: &'a str,
    cases: Vec<TestCase>,
}

#[derive(Default)]
struct TestCase {
    name: String,
    seconds: f64,
    result: CaseResult,
    system_out: String,
}

#[derive(Default)]
enum CaseResult {
    #[default]
    Passed,
    Skipped {
        message: String,
    },
    Failed {
        message: String,
        text: String,
    },
}

pub fn junit(report: &VerifyReport) -> String {
    let mut suites = vec![TestSuite {
        name: "git plan verify",
        cases: check_cases(report),
    }];
    for plan in &report.plans {
        let cases: Vec<_> = rows(plan).map(|row| row_case(&row)).collect();
        if !cases.is_empty() {
            let name = plan.id.as_str();
            suites.push(TestSuite { name, cases });
        }
    }

    let totals = counts(suites.iter().flat_map(|suite| &suite.cases));
    let mut out = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned();
    out += &format!("<testsuites name=\"git plan\" {totals}>\n");
    out.extend(suites.iter().map(suite_element));
    out + "</testsuites>\n"
}

/// One case for all the findings together, which lists the warnings, and one for each error.
fn check_cases(report: &VerifyReport) -> Vec<TestCase> {
    let mut summary = TestCase {
        name: "authority and drift".to_owned(),
        ..TestCase::default()
    };

    let mut cases = Vec::new();
    for finding in &report.findings {
        if finding.is_error() {
            cases.push(error_case(finding));
        } else {
            summary.system_out += &format!("warning: {}\n", statement(finding));
        }
    }

    if !cases.is_empty() {
        summary.result = CaseResult::Failed {
            message: tally(report),
            text: String::new(),
        };
    }
    cases.insert(0, summary);
    cases
}

fn error_case(finding: &Finding) -> TestCase {
    TestCase {
        name: match &finding.path {
            Some(path) => format!("{}: {path}", finding.code),
            None => finding.code.to_owned(),
        },
        result: CaseResult::Failed {
            message: statement(finding),
            text: printable_line(&finding.hint),
        },
        ..TestCase::default()
    }
}

fn row_case(row: &Row<'_>) -> TestCase {
    let message = row.result();
    let result = match row.check.outcome {
        StepOutcome::Verified => CaseResult::Passed,
        StepOutcome::Asserted | StepOutcome::Skipped => CaseResult::Skipped { message },
        StepOutcome::Failed => CaseResult::Failed {
            message,
            text: output_lines(row.output()).join("\n"),
        },
    };

    TestCase {
        name: row.label(),
        seconds: row.check.duration_ms.unwrap_or(0) as f64 / 1000.0,
        result,
        ..TestCase::default()
    }
}

/// The attributes that sum `cases` up.
fn counts<'a>(cases: impl IntoIterator<Item = &'a TestCase>) -> String {
    let mut tests = 0;
    let mut failures = 0;
    let mut skipped = 0;
    let mut seconds = 0.0;
    for case in cases {
        tests += 1;
        seconds += case.seconds;
        match case.result {
            CaseResult::Passed => {}
            CaseResult::Skipped { .. } => skipped += 1,
            CaseResult::Failed { .. } => failures += 1,
        }
    }

    format!(
        r#"tests="{tests}" failures="{failures}" errors="0" skipped="{skipped}" time="{seconds:.3}""#
    )
}

fn suite_element(suite: &TestSuite<'_>) -> String {
    let name = escaped(suite.name);
    let mut out = format!("  <testsuite name=\"{name}\" {}>\n", counts(&suite.cases));
    for case in &suite.cases {
        out += &format!("    {}\n", case_element(suite, case));
    }
    out + "  </testsuite>\n"
}

fn case_element(suite: &TestSuite<'_>, case: &TestCase) -> String {
    let mut inner = match &case.result {
        CaseResult::Passed => String::new(),
        CaseResult::Skipped { message } => result_element("skipped", message, ""),
        CaseResult::Failed { message, text } => result_element("failure", message, text),
    };
    if !case.system_out.is_empty() {
        inner += &format!("<system-out>{}</system-out>", escaped(&case.system_out));
    }

    let class = escaped(suite.name);
    let name = escaped(&printable_line(&case.name));
    let seconds = case.seconds;
    format!(r#"<testcase classname="{class}" name="{name}" time="{seconds:.3}">{inner}</testcase>"#)
}

fn result_element(tag: &str, message: &str, text: &str) -> String {
    let message = escaped(message);
    format!(r#"<{tag} message="{message}">{}</{tag}>"#, escaped(text))
}

/// Escapes printable text. XML cannot hold U+FFFE or U+FFFF in any form.
fn escaped(text: &str) -> String {
    let text = text.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
    quick_xml::escape::escape(text).into_owned()
}
