//! Agent hosts' hooks: read an event, put it to the guard or mirror it, and answer in the host's protocol.

mod answer;
pub mod event;
mod hold;
mod host;
mod machine;
mod native_plan;
mod native_todos;
pub mod pulse;
mod resume;
mod tools;

use std::io::Read;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

pub use answer::{Answer, Reply};
use event::{Event, Moment};
pub use host::Host;
use machine::Machine;
pub use machine::resolve;

use crate::base::error::Result;
use crate::git::{Repo, StoreError};
use crate::model::guard::{self, Act, Call, Denial, Objection, Surroundings, shell};
use crate::ops::Workspace;

/// Most hosts run the tool if its hook times out, so the guard gives up well before they do.
const PATIENCE: Duration = Duration::from_secs(20);
const MAX_EVENT: u64 = 64 << 20;
/// The shell parser recurses.
const STACK: usize = 256 << 20;

/// Answers the event on `input`, from a host whose hook runs in `here`.
pub fn answer(named: Host, input: impl Read, here: &Path) -> Reply {
    let event = match read(input).and_then(|bytes| Event::parse(named, &bytes, here)) {
        Ok(event) => event,
        Err(why) => return unreadable(named, here, why).for_host(named),
    };
    let objection = match &event.moment {
        Moment::Before(tool) => match tool.act() {
            Ok(act) => in_time(
                event.host,
                event.can_ask,
                Call {
                    tool: tool.name.clone(),
                    dir: event.dir.clone(),
                    act,
                },
            ),
            Err(why) => unreadable(event.host, &event.dir, why),
        },
        _ => Answer::Pass,
    };
    let answer = if objection == Answer::Pass {
        carry_state(&event)
    } else {
        objection
    };
    match (answer, &event.moment) {
        (Answer::Nothing, Moment::Before(_)) => Answer::Pass,
        (answer, _) => answer,
    }
    .for_host(event.host)
}

fn read(input: impl Read) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let length = input
        .take(MAX_EVENT + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| error.to_string())?;
    if length as u64 > MAX_EVENT {
        Err(format!("it is over {} MiB", MAX_EVENT >> 20))
    } else {
        Ok(bytes)
    }
}

/// The guard's answer, or a denial if a command line takes too long to follow.
fn in_time(host: Host, can_ask: bool, call: Call) -> Answer {
    let needs_watching = matches!(&call.act, Act::Shell { line, .. } if shell::may_be_slow(line));
    let judge = move || match guard::decide(&call, &Machine::new(host, &call.dir)) {
        Ok(()) => Answer::Pass,
        Err(denial) if can_ask && matches!(denial.objection, Objection::UnknownTool(_)) => {
            Answer::Ask(denial.to_string())
        }
        Err(denial) => Answer::Deny(denial.to_string()),
    };
    // Handing over to a thread is a large share of an ordinary call's time.
    if !needs_watching {
        return judge();
    }
    let (send, receive) = mpsc::channel();
    let judging = std::thread::Builder::new()
        .stack_size(STACK)
        .spawn(move || send.send(judge()));
    judging
        .ok()
        .and_then(|_| receive.recv_timeout(PATIENCE).ok())
        .unwrap_or_else(undecided)
}

/// The answer when the guard has crashed or run out of time.
pub fn undecided() -> Answer {
    Answer::Deny(
        Denial {
            objection: Objection::Undecided,
            hold: None,
        }
        .to_string(),
    )
}

fn unreadable(host: Host, dir: &Path, why: String) -> Answer {
    match Machine::new(host, dir).hold(&resolve(dir)) {
        None => Answer::Pass,
        hold => Answer::Deny(
            Denial {
                objection: Objection::UnreadableEvent(why),
                hold,
            }
            .to_string(),
        ),
    }
}

/// Everything that a hook does besides guarding. A failure here is shown, and stops nothing.
fn carry_state(event: &Event) -> Answer {
    let outcome = match &event.moment {
        Moment::Before(tool) => native_plan::before(event, tool),
        Moment::After(tool) if native_plan::is_about(tool) => native_plan::after(event, tool),
        Moment::After(tool) => native_todos::after(event, tool),
        Moment::Reply(text) => native_plan::reply(event, text),
        Moment::Start => resume::start(event),
        Moment::Prompt => resume::prompt(event),
        Moment::Other => Ok(Answer::Nothing),
    };
    outcome.unwrap_or_else(|error| match error.as_a() {
        Some(StoreError::NoRepository | StoreError::NoWorktree) => Answer::Nothing,
        _ => Answer::Warn(format!("git plan: {error} ({})", error.advice().hint)),
    })
}

impl Event {
    fn workspace(&self) -> Result<Workspace> {
        Workspace::new(Repo::containing(&self.dir)?, hold::caller(), None)
    }
}
