//! Passes on what a plan's commands print, as it comes. With `--json`, stdout is kept for the answer.

use std::io::{self, Write};

use super::Context;
use crate::system::process::check::Watcher;
use crate::ui::render::Ink;

/// Shows the commands that `work` runs, and leaves the cursor at the start of a line.
pub fn watch<T>(context: &Context, work: impl FnOnce(&mut dyn Watcher) -> T) -> T {
    let mut live = LiveOutput {
        context,
        mid_line: false,
    };
    let result = work(&mut live);
    live.end_line();
    result
}

struct LiveOutput<'a> {
    context: &'a Context,
    mid_line: bool,
}

impl LiveOutput<'_> {
    fn end_line(&mut self) {
        if self.mid_line {
            self.output(b"\n");
        }
    }
}

impl Watcher for LiveOutput<'_> {
    fn started(&mut self, command: &str) {
        let look = if self.context.json() {
            self.context.aside_look()
        } else {
            self.context.look()
        };

        self.end_line();
        self.output(look.line(Ink::Faint, format!("$ {command}")).as_bytes());
    }

    fn output(&mut self, bytes: &[u8]) {
        let to: &mut dyn Write = if self.context.json() {
            &mut io::stderr()
        } else {
            &mut io::stdout()
        };

        // A closed pipe does not make the step fail.
        let _ = to.write_all(bytes).and_then(|()| to.flush());
        self.mid_line = !bytes.ends_with(b"\n");
    }
}
