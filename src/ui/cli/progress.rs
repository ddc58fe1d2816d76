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

pub enum CheckDisplay {
    Silent,
    Spinners(MultiProgress),
    Output,
}

impl CheckDisplay {
    pub fn new(verbose: bool) -> Self {
        if verbose {
            Self::Output
        } else if io::stderr().is_terminal() {
            Self::Spinners(MultiProgress::with_draw_target(ProgressDrawTarget::stderr()))
        } else {
            Self::Silent
        }
    }
}

impl Observer for CheckDisplay {
    fn watch(&self, step: Option<StepId>, on_base: bool) -> Box<dyn Watcher + '_> {
        let place = if on_base { " on the base" } else { "" };
        let label = match step {
            Some(step) => format!("step {step}{place}"),
            None => format!("the plan{place}"),
        };

        match self {
            Self::Silent => Box::new(()),
            Self::Spinners(all) => Box::new(Spinner {
                label,
                bar: all.add(ProgressBar::new_spinner()),
            }),
            Self::Output => Box::new(LabelledOutput {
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
        let command = text::one_line(command);
        let message = format!("{}: {}", self.label, text::shorten(&command, 60));

        self.bar.set_message(message);
        self.bar.enable_steady_tick(Duration::from_millis(100));
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Whole lines, each under its step's label, since several commands may print at once.
struct LabelledOutput {
    label: String,
    partial: Vec<u8>,
}

impl LabelledOutput {
    fn show(&self, bytes: &[u8]) {
        let mut text = String::new();
        for line in output_lines(&String::from_utf8_lossy(bytes)) {
            text += &format!("{} │ {line}\n", self.label);
        }
        let _ = io::stderr().write_all(inert(&text).as_bytes());
    }
}

impl Watcher for LabelledOutput {
    fn started(&mut self, command: &str) {
        self.show(format!("$ {command}").as_bytes());
    }

    fn output(&mut self, bytes: &[u8]) {
        self.partial.extend(bytes);
        let end = match self.partial.iter().rposition(|&byte| byte == b'\n') {
            Some(newline) => newline + 1,
            None if self.partial.len() > MAX_LINE => self.partial.len(),
            None => return,
        };

        self.show(&self.partial[..end]);
        self.partial.drain(..end);
    }
}

impl Drop for LabelledOutput {
    fn drop(&mut self) {
        self.show(&self.partial);
    }
}
