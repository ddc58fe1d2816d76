//! The wording of a denial: what was stopped, what the agent does next, and how a person gets out.

use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;

use super::shell::ShellDoubt;
use super::{Cause, Hold};
use crate::base::text::{printable, shorten};

/// The longest that the first line gets, however long the command or path in it.
const MAX_OBJECTION: usize = 400;

#[derive(Debug)]
pub struct Denial {
    pub objection: Objection,
    /// The hold that the call runs into. What is a person's to decide needs none.
    pub hold: Option<Rc<Hold>>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Objection {
    #[error("writing {} is blocked", .0.display())]
    Write(PathBuf),
    #[error("the tool {0} is blocked")]
    Tool(String),
    #[error("the tool {0} is not known to be read-only")]
    UnknownTool(String),
    #[error("{0}")]
    Shell(ShellDoubt),
    #[error("{} outside the scope", if .0.is_empty() { "the whole repository reaches".into() } else { format!("{} is", .0) })]
    OutOfScope(String),
    #[error("only a person may run `git plan {0}`")]
    Decision(&'static str),
    #[error("only the agent's host may run `git plan {0}`")]
    Serving(&'static str),
    #[error("only a person may leave plan mode with `git plan {0}`")]
    Leaving(&'static str),
    #[error("the host's event cannot be read ({0})")]
    UnreadableEvent(String),
    #[error("the guard could not judge this call")]
    Undecided,
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "git plan: {}.",
            printable(&shorten(&self.objection.to_string(), MAX_OBJECTION))
        )?;
        let Some(hold) = &self.hold else {
            return f.write_str(match self.objection {
                Objection::Decision("init" | "approver" | "setup --remove" | "pr --delegate") => "Ask the person to run it in their own terminal.",
                Objection::Decision(_) => {
                    "Call the plan_approve or plan_reject tool, which asks the person. Or ask them to run \
                     the command in their own terminal, and run `git plan wait`."
                }
                Objection::Serving(_) => {
                    "Use the git-plan tools that the host offers, or the other commands."
                }
                _ => "Try a simpler call. If this persists, ask the person to run `git plan doctor`.",
            });
        };
        writeln!(f, "{}", hold.state())?;
        if let Some(detour) = self.detour(hold) {
            writeln!(f, "{detour}")?;
        }
        write!(
            f,
            "Next: {}\nFor the person: {}",
            hold.next(),
            hold.way_out()
        )
    }
}

impl Denial {
    /// How to get what the call was after without lifting the hold.
    fn detour(&self, hold: &Hold) -> Option<String> {
        match self.objection {
            Objection::Shell(_) => Some(
                "If the command only reads, run it as `git plan exec -- COMMAND`, which blocks its writes."
                    .into(),
            ),
            Objection::OutOfScope(_) => Some(format!(
                "The scope is {}. Read and search there; files at the repository's root are readable too.",
                printable(&hold.scope.join(", "))
            )),
            Objection::UnknownTool(_) => Some(
                "If it only reads, the team can list it under `read_only_tools` in .plans/policy.yml.".into(),
            ),
            _ => None,
        }
    }
}

impl Hold {
    fn state(&self) -> String {
        let root = self.root.display();
        match &self.cause {
            Cause::Drafting => {
                format!("{root} is in plan mode: nothing changes until a person approves a plan.")
            }
            Cause::Pending => {
                format!("{root} is in plan mode: the plan is waiting for a person's approval.")
            }
            Cause::PlanRequired => {
                format!("The policy of {root} allows changes only under an approved plan.")
            }
            Cause::Unreadable { why, .. } => {
                format!("{root} is guarded, as its state cannot be read: {why}")
            }
        }
    }

    fn next(&self) -> String {
        let draft = self.draft.to_string_lossy();
        let quoted = shlex::try_quote(&draft).unwrap_or_else(|_| draft.clone());
        // The draft comes last, since most hosts ask before they write under `.git`.
        let submit = format!(
            "call the submit_plan tool, pipe the plan to `git plan submit -`, or write {draft} and run `git plan submit {quoted}`"
        );
        match self.cause {
            Cause::Drafting => format!("finish exploring, then {submit}."),
            Cause::Pending => {
                format!(
                    "call the plan_approve tool, or run `git plan wait`. To revise the plan, {submit}."
                )
            }
            Cause::PlanRequired => "call the plan_enter tool, or run `git plan enter GOAL`.".into(),
            Cause::Unreadable { .. } => "stop, and show this message to the person.".into(),
        }
    }

    fn way_out(&self) -> String {
        match &self.cause {
            Cause::Drafting | Cause::Pending => {
                "`git plan approve` approves a submitted plan, `git plan cancel` drops it, and \
                 `git plan switch --none` leaves the session."
                    .into()
            }
            Cause::PlanRequired => {
                "`git plan approve` approves a submitted plan; `require_plan` is set in .plans/policy.yml."
                    .into()
            }
            Cause::Unreadable { way_out, .. } => format!("{way_out}."),
        }
    }
}
