//! Who is asking, and what only a person may do.

use crate::base::error::{Advice, Class, Explain};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caller {
    Person,
    /// With what shows it, such as `CLAUDECODE is set`.
    Agent(String),
}

/// Proof that a request comes from a person.
#[derive(Clone, Copy, Debug)]
pub struct Person(());

impl Person {
    /// For an answer given on a channel that the model does not see: the review page, or the host's own question.
    pub fn asked_privately() -> Self {
        Self(())
    }
}

impl Caller {
    /// An agent if one of the variables in `markers` is set.
    pub fn from_env(markers: &[&str]) -> Self {
        let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        match markers.iter().find(|name| is_set(name)) {
            Some(name) => Self::Agent(format!("{name} is set")),
            None => Self::Person,
        }
    }

    pub fn person(&self, action: &'static str) -> Result<Person, PersonOnly> {
        match self {
            Self::Person => Ok(Person(())),
            Self::Agent(sign) => Err(PersonOnly {
                action,
                sign: sign.clone(),
            }),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("only a person may {action}, and an agent is calling ({sign})")]
pub struct PersonOnly {
    action: &'static str,
    sign: String,
}

impl Explain for PersonOnly {
    fn advice(&self) -> Advice {
        Class::Refused.advise(
            "person_only",
            "ask the person to run this in their own terminal; `git plan wait` waits for a decision",
        )
    }
}
