//! Turns terminal output into plain lines, in bounded memory.

/// What a runner says about its tests is well within this many bytes.
const LONGEST_LINE: usize = 1024;

const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;

#[derive(Debug, Default)]
pub struct Lines {
    line: Vec<u8>,
    state: State,
}

#[derive(Clone, Copy, Debug, Default)]
enum State {
    #[default]
    Text,
    Escape,
    /// A colour or a cursor movement.
    Control,
    /// A link or a window title.
    Command,
}

impl Lines {
    /// Takes one byte, and gives the line that it ends.
    pub fn push(&mut self, byte: u8) -> Option<String> {
        if matches!(byte, b'\n' | b'\r') {
            let line = String::from_utf8_lossy(&self.line).into_owned();
            self.line.clear();
            self.state = State::Text;
            return Some(line);
        }

        self.state = match (self.state, byte) {
            (_, ESCAPE) => State::Escape,
            (State::Escape, b'[') => State::Control,
            (State::Escape, b']') => State::Command,
            (State::Escape, b' '..=b'/') => State::Escape,
            (State::Escape, _) | (State::Control, b'@'..=b'~') | (State::Command, BELL) => {
                State::Text
            }
            (State::Control | State::Command, _) => self.state,
            (State::Text, _) => {
                if self.line.len() < LONGEST_LINE {
                    self.line.push(byte);
                }
                State::Text
            }
        };
        None
    }
}
