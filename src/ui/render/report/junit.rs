//! The verdict as JUnit XML: a suite for the checks, and one for each plan's steps.
//!
//! JUnit knows only passed, failed and skipped. An asserted step is skipped, so that a pass always means
//! that a command ran.

use super::{line, output_lines, remark, statement, tally};
use crate::ops::verify::{PlanReport, StepOutcome, StepReport, VerifyReport};

struct Case {
    name: String,
    seconds: f64,
    /// `failure` or `skipped`, with its message and its text.
    verdict: Option<(&'static str, String, String)>,
    said: Option<String>,
}

pub fn junit(report: &VerifyReport) -> String {
    let plans = report
        .plans
        .iter()
        .map(|plan: &PlanReport| (plan.id.as_str(), plan.steps.iter().map(step).collect()));
    let suites: Vec<(_, Vec<_>)> = [("git plan verify", checks(report))]
        .into_iter()
        .chain(plans)
        .collect();
    let all: Vec<_> = suites.iter().flat_map(|(_, cases)| cases).collect();
    let mut out = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"git plan\" {}>\n",
        counts(&all)
    );
    for (name, cases) in suites.iter().filter(|(_, cases)| !cases.is_empty()) {
        out += &format!(
            "  <testsuite name=\"{}\" {}>\n",
            escaped(name),
            counts(&Vec::from_iter(cases))
        );
        out.extend(cases.iter().map(|one| case(name, one)));
        out += "  </testsuite>\n";
    }
    out + "</testsuites>\n"
}

fn checks(report: &VerifyReport) -> Vec<Case> {
    let (errors, warnings): (Vec<_>, Vec<_>) = report
        .findings
        .iter()
        .partition(|finding| finding.is_error());
    let mut cases = Vec::from_iter(errors.iter().map(|finding| {
        Case {
            name: [Some(finding.code), finding.path.as_deref()]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(": "),
            seconds: 0.0,
            verdict: Some(("failure", statement(finding), line(&finding.hint))),
            said: None,
        }
    }));
    let said = warnings
        .iter()
        .map(|finding| format!("warning: {}\n", statement(finding)))
        .collect::<String>();
    let verdict = (!errors.is_empty()).then(|| ("failure", tally(report), String::new()));
    cases.insert(
        0,
        Case {
            name: "authority and drift".to_owned(),
            seconds: 0.0,
            verdict,
            said: Some(said).filter(|said| !said.is_empty()),
        },
    );
    cases
}

fn step(step: &StepReport) -> Case {
    let output = || output_lines(step.output.as_deref().unwrap_or_default()).join("\n");
    Case {
        name: format!("{}. {}", step.id, step.title),
        seconds: step.duration_ms.unwrap_or(0) as f64 / 1000.0,
        verdict: match step.outcome {
            StepOutcome::Verified => None,
            StepOutcome::Asserted | StepOutcome::Skipped => {
                Some(("skipped", remark(step), String::new()))
            }
            StepOutcome::Failed => Some(("failure", remark(step), output())),
        },
        said: None,
    }
}

fn counts(cases: &[&Case]) -> String {
    let count = |kind| {
        cases
            .iter()
            .filter(|case| case.verdict.as_ref().is_some_and(|(own, ..)| *own == kind))
            .count()
    };
    let seconds = cases.iter().fold(0.0, |sum, case| sum + case.seconds);
    let (tests, failures, skipped) = (cases.len(), count("failure"), count("skipped"));
    format!(
        "tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\" time=\"{seconds:.3}\""
    )
}

fn case(suite: &str, case: &Case) -> String {
    let (suite, name, seconds) = (escaped(suite), escaped(&line(&case.name)), case.seconds);
    let verdict = case.verdict.iter().map(|(kind, message, text)| {
        format!(
            "<{kind} message=\"{}\">{}</{kind}>",
            escaped(message),
            escaped(text)
        )
    });
    let said = case
        .said
        .iter()
        .map(|said| format!("<system-out>{}</system-out>", escaped(said)));
    let inner: String = verdict.chain(said).collect();
    format!(
        "    <testcase classname=\"{suite}\" name=\"{name}\" time=\"{seconds:.3}\">{inner}</testcase>\n"
    )
}

/// For printable text. XML has no way at all to write the last two code points of the basic plane.
fn escaped(text: &str) -> String {
    quick_xml::escape::escape(text.replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")).into_owned()
}
