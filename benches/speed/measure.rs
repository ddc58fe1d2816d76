//! Timing things side by side. They take turns, so that a busy machine slows all of them alike.

use std::fs::File;
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::shell::{BINARY, Shell};

/// Something to time, and what has to be done before each run of it.
pub struct Job {
    prepare: Box<dyn FnMut()>,
    run: Box<dyn FnMut()>,
}

impl Job {
    pub fn new(run: impl FnMut() + 'static) -> Self {
        Self {
            prepare: Box::new(|| ()),
            run: Box::new(run),
        }
    }

    /// A command line that must exit 0. It may end in `< FILE`. No shell runs it.
    pub fn command(shell: &Shell, line: &str) -> Self {
        Self::exiting(shell, line, 0)
    }

    /// Like [`Job::command`], for one that must exit with `status`.
    pub fn exiting(shell: &Shell, line: &str, status: i32) -> Self {
        let (words, input) = match line.split_once(" < ") {
            Some((words, file)) => (words, Some(file.to_owned())),
            None => (line, None),
        };
        let words = shlex::split(words).unwrap();

        // Found beforehand, or searching PATH would count against the others.
        let program = match words[0].as_str() {
            "git-plan" => BINARY.into(),
            name => which::which(name).unwrap_or_else(|_| panic!("install {name}")),
        };
        let mut command = shell.command(program);
        command.args(&words[1..]);
        command.stdout(Stdio::null()).stderr(Stdio::null());

        let shell = shell.clone();
        let line = line.to_owned();
        Self::new(move || {
            // The whole shell moves in, so that its scratch folder lasts as long as the job.
            let shell = &shell;
            if let Some(file) = &input {
                command.stdin(File::open(shell.cwd.join(file)).unwrap());
            }
            assert_eq!(command.status().unwrap().code(), Some(status), "{line}");
        })
    }

    /// Runs `script` before each run, untimed.
    pub fn after(mut self, shell: &Shell, script: &str) -> Self {
        if !script.is_empty() {
            let shell = shell.clone();
            let script = script.to_owned();
            self.prepare = Box::new(move || drop(shell.sh(&script)));
        }
        self
    }

    /// Times this and then `next` as one.
    pub fn then(mut self, mut next: Self) -> Self {
        Self {
            prepare: Box::new(move || {
                (self.prepare)();
                (next.prepare)();
            }),
            run: Box::new(move || {
                (self.run)();
                (next.run)();
            }),
        }
    }

    fn milliseconds(&mut self) -> f64 {
        (self.prepare)();

        let start = Instant::now();
        (self.run)();
        start.elapsed().as_secs_f64() * 1000.0
    }
}

/// Each job's median, in milliseconds. A first round warms up and does not count.
pub fn medians<const N: usize>(mut jobs: [Job; N]) -> [f64; N] {
    let started = Instant::now();
    for job in &mut jobs {
        job.milliseconds();
    }

    let mut samples = [const { Vec::new() }; N];
    while samples[0].len() < rounds_wanted(started.elapsed(), N > 1) {
        for (job, samples) in jobs.iter_mut().zip(&mut samples) {
            samples.push(job.milliseconds());
        }
    }

    samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    })
}

/// A ratio is held against a target, so it gets more time than a cell of the matrix.
fn rounds_wanted(spent: Duration, is_ratio: bool) -> usize {
    let budget = Duration::from_millis(if is_ratio { 1000 } else { 200 });
    if spent < budget {
        300
    } else if spent < 10 * budget {
        5
    } else {
        3
    }
}

/// Two or three significant digits.
pub fn figure(value: f64) -> String {
    let decimals = match value {
        ..1.0 => 2,
        ..20.0 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}")
}
