//! Shows on stderr which commands are running, or all that they print.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget};

use crate::base::text;
use crate::model::plan::StepId;
use crate::ops::verify::Observer;
use crate::system::process::check::Watcher;
use crate::ui::render::report::{inert, output_lines};

/// A longer line is shown in pieces, so that a command cannot fill our memory.
const MAX_LINE: usize = 64 * 1024;

pub enum Progress {
    Silent,
    Spinners(MultiProgress),
    Output,
}

impl Progress {
    pub fn new(verbose: bool) -> Self {
        match (verbose, io::stderr().is_terminal()) {
            (true, _) => Self::Output,
            (false, true) => {
                Self::Spinners(MultiProgress::with_draw_target(ProgressDrawTarget::stderr()))
            }
            (false, false) => Self::Silent,
        }
    }
}

impl Observer for Progress {
    fn watch(&self, step: StepId, on_base: bool) -> Box<dyn Watcher + '_> {
        let label = format!("step {step}{}", if on_base { " on the base" } else { "" });
        match self {
            Self::Silent => Box::new(()),
            Self::Spinners(all) => Box::new(Spinner {
                label,
                bar: all.add(ProgressBar::new_spinner()),
            }),
            Self::Output => Box::new(Lines {
                label,
                partial: Vec::new(),
            }),
        }
    }
}

struct Spinner {
    label: String,
    bar: ProgressBar,
}

impl Watcher for Spinner {
    fn started(&mut self, command: &str) {
        self.bar.set_message(format!(
            "{}: {}",
            self.label,
            text::shorten(&text::one_line(command), 60)
        ));
        self.bar.enable_steady_tick(Duration::from_millis(100));
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Whole lines, each under its step's label, since several commands may print at once.
struct Lines {
    label: String,
    partial: Vec<u8>,
}

impl Lines {
    fn show(&self, bytes: &[u8]) {
        let lines = output_lines(&String::from_utf8_lossy(bytes));
        let text: String = lines
            .iter()
            .map(|line| format!("{} │ {line}\n", self.label))
            .collect();
        let _ = io::stderr().write_all(inert(&text).as_bytes());
    }
}

impl Watcher for Lines {
    fn started(&mut self, command: &str) {
        self.show(format!("$ {command}").as_bytes());
    }

    fn output(&mut self, bytes: &[u8]) {
        self.partial.extend(bytes);
        let whole = self
            .partial
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map(|at| at + 1);
        if let Some(end) = whole.or((self.partial.len() > MAX_LINE).then_some(self.partial.len())) {
            self.show(&self.partial[..end]);
            self.partial.drain(..end);
        }
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.show(&self.partial);
    }
}
