//! Timing things side by side. They take turns, so that a busy machine slows all of them alike.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::shell::{BINARY, Shell};

const BUDGET: Duration = Duration::from_millis(800);

/// Something to time, and what has to be done before each run of it.
pub struct Job<'a> {
    pub prepare: Box<dyn FnMut() + 'a>,
    pub run: Box<dyn FnMut() + 'a>,
}

impl<'a> Job<'a> {
    pub fn new(run: impl FnMut() + 'a) -> Self {
        Self {
            prepare: Box::new(|| ()),
            run: Box::new(run),
        }
    }

    /// A command line that must exit 0. It may end in `< FILE`. No shell runs it.
    pub fn command(shell: &Shell, line: &str) -> Self {
        let (shell, line) = (shell.clone(), line.to_owned());
        let (words, input) = line
            .split_once(" < ")
            .map_or((line.as_str(), None), |(words, file)| {
                (words, Some(shell.cwd.join(file)))
            });
        let words = shlex::split(words).unwrap();
        // Found beforehand, or searching PATH would count against the others.
        let program = if words[0] == "git-plan" {
            BINARY.into()
        } else {
            which::which(&words[0]).unwrap_or_else(|_| panic!("install {}", words[0]))
        };
        let mut command: Command = shell.command(program);
        command
            .args(&words[1..])
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Self::new(move || {
            command.stdin(input.as_ref().map_or_else(Stdio::null, |file| {
                std::fs::File::open(file).unwrap().into()
            }));
            assert!(command.status().unwrap().success(), "{line}");
        })
    }

    /// Runs `script` before each run, untimed.
    pub fn after(self, shell: &Shell, script: &str) -> Self {
        let (shell, script) = (shell.clone(), script.to_owned());
        Self {
            prepare: Box::new(move || drop((!script.is_empty()).then(|| shell.sh(&script)))),
            ..self
        }
    }
}

/// Each job's median, in milliseconds. A first round warms up and does not count.
pub fn medians<const N: usize>(mut jobs: [Job<'_>; N]) -> [f64; N] {
    let (mut samples, started) = ([const { Vec::new() }; N], Instant::now());
    let wanted = || match started.elapsed() {
        spent if spent < BUDGET => 300,
        spent if spent < 25 * BUDGET => 5,
        _ => 1,
    };
    while samples[0].len() <= wanted() {
        for (job, samples) in jobs.iter_mut().zip(&mut samples) {
            (job.prepare)();
            let start = Instant::now();
            (job.run)();
            samples.push(start.elapsed().as_secs_f64() * 1000.0);
        }
    }
    samples.map(|mut samples| {
        samples[1..].sort_by(f64::total_cmp);
        samples[samples.len().div_ceil(2)]
    })
}

/// Two or three significant digits.
pub fn figure(value: f64) -> String {
    format!(
        "{value:.*}",
        if value < 1.0 {
            2
        } else {
            usize::from(value < 20.0)
        }
    )
}
