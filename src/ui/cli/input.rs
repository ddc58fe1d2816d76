//! Files and stdin as a command's input. Each is read up to a limit, so an endless one is refused.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::time::Duration;

use crate::base::text::{self, Problem};
use crate::model::plan::{Draft, MAX_FILE, MAX_STEPS, PlanObject, StepId};

/// `path`, or stdin for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read>, Problem> {
    if path != "-" {
        return Ok(Box::new(
            File::open(path).map_err(|error| unreadable(path, &error))?,
        ));
    }
    if io::stdin().is_terminal() {
        let _ = io::Write::write_all(
            &mut io::stderr(),
            b"Reading from the terminal; end with Ctrl-D.\n",
        );
    }
    Ok(Box::new(io::stdin()))
}

/// The text of `path`, or of stdin for `-`, which has at most `limit` bytes.
pub fn read(path: &Path, limit: usize) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(path, &error))?;
    let fitting = if bytes.len() > limit {
        Err(Problem::new(
            format!("it is over the limit of {} MiB", limit >> 20),
            "shorten or split it",
        ))
    } else {
        Ok(&bytes)
    };
    fitting
        .and_then(|bytes| text::decode(bytes))
        .map(std::borrow::Cow::into_owned)
        .map_err(|problem| problem.within(name(path)))
}

/// A plan: Markdown, or a plan object if the file's name ends in `.json`.
pub fn draft(path: &Path) -> Result<Draft, Problem> {
    let source = read(path, MAX_FILE)?;
    let draft = if has_extension(path, "json") {
        PlanObject::parse(&source).and_then(|object| object.to_draft())
    } else {
        Draft::parse(&source)
    };
    draft.map_err(|problem| problem.within(name(path)))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// What a message calls `path`.
pub fn name(path: &Path) -> String {
    if path == "-" {
        "stdin".to_owned()
    } else {
        path.display().to_string()
    }
}

/// Parses an option that is a number of seconds.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}

/// Parses a list such as `1,3-5`.
pub fn step_list(list: &str) -> Result<BTreeSet<StepId>, &'static str> {
    let range = |item: &str| {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let (first, last): (StepId, StepId) =
            (first.trim().parse().ok()?, last.trim().parse().ok()?);
        ((last.checked_sub(first)? as usize) < MAX_STEPS).then_some(first..=last)
    };
    let ranges: Option<Vec<_>> = list.split(',').map(range).collect();
    Ok(ranges
        .ok_or("expected step numbers, such as 1,3-5")?
        .into_iter()
        .flatten()
        .collect())
}

fn unreadable(path: &Path, error: &io::Error) -> Problem {
    Problem::new(
        format!("cannot read {}: {error}", name(path)),
        "give the path of a file, or `-` for stdin",
    )
}
