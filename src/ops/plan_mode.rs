//! Entering plan mode, and leaving it without a decision.

use std::path::Path;

use super::{Workspace, touched};
use crate::base::error::Result;
use crate::git::{Change, StoreError};
use crate::model::plan::{Draft, paths};
use crate::model::session::{
    Event, Mode, Phase, Refusal, SessionName, State, Status, Touched, message,
};

impl Workspace {
    /// Enters plan mode: in this session if it is idle, else in a new one named after the goal.
    pub fn enter(&self, goal: &str, scope: &[String]) -> Result<Status> {
        self.enter_with(goal, scope, None)
    }

    /// Enters plan mode and submits `draft`, both or neither.
    pub fn enter_and_submit(&self, goal: &str, scope: &[String], draft: &Draft) -> Result<Status> {
        self.enter_with(goal, scope, Some(draft))
    }

    fn enter_with(&self, goal: &str, scope: &[String], draft: Option<&Draft>) -> Result<Status> {
        let (goal, scope) = (message::required("the goal", goal)?, self.scope(scope)?);
        let tree = touched::record(&self.repo)?;
        let enter = Change::from(Event::Enter {
            goal: goal.clone(),
            scope,
            tree,
        });
        let _lock = self.repo.lock()?;
        loop {
            let (name, existing) = self.session_for(&goal)?;
            let old = existing.as_ref().map(|state| state.history.tip);
            let mut state = existing.map_or_else(|| self.repo.begin(&name), Ok)?;
            self.repo.extend(&mut state, &enter)?;
            if let Some(draft) = draft {
                let plan = self.seal(draft, &state)?;
                let event = Event::Submit {
                    plan: plan.as_ref().into(),
                    touched: Touched::default(),
                };
                self.repo.extend(
                    &mut state,
                    &Change {
                        event,
                        plan: Some(plan),
                        signing: None,
                    },
                )?;
            }
            let Some(status) = self.repo.publish(&name, old, &state)? else {
                continue;
            };
            if self.chosen.is_none() || matches!(self.repo.current(), Ok(None)) {
                self.repo.set_current(Some(&name))?;
            }
            return Ok(status);
        }
    }

    /// The session that takes a new goal, and its state if it exists.
    fn session_for(&self, goal: &str) -> Result<(SessionName, Option<State>)> {
        let found = self
            .chosen
            .as_ref()
            .map_or_else(|| self.repo.current(), |name| self.repo.locate(name))?;
        let generated = || Ok((SessionName::generate(goal, fastrand::u32(..)), None));
        let Some(session) = found else {
            return self
                .chosen
                .clone()
                .map_or_else(generated, |name| Ok((name, None)));
        };
        if session.archived {
            return Err(StoreError::Archived(session.name).into());
        }
        let state = self.repo.state(&session)?;
        match (state.can_enter()?, &self.chosen) {
            (true, _) => Ok((session.name, Some(state))),
            (false, None) => generated(),
            // Every later request would still go to the session that was named, and miss a new one.
            (false, Some(_)) => Err(Refusal::WrongPhase {
                action: "enter plan mode",
                phase: Phase::Executing,
            }
            .into()),
        }
    }

    /// Paths from the repository's root. Words that are no path are kept, and only advise.
    fn scope(&self, entries: &[String]) -> Result<Vec<String>> {
        let mut scope = Vec::new();
        for entry in entries {
            let entry = message::text("the scope", entry)?;
            let inside = self
                .repo
                .root()
                .ok()
                .and_then(|root| Path::new(&entry).strip_prefix(root).ok()?.to_str());
            let path = paths::normalize(inside.unwrap_or(&entry))
                .map_err(|problem| problem.within("the scope"))?;
            let entry = if inside.is_none() {
                entry
            } else if path.is_empty() {
                ".".to_owned()
            } else {
                path
            };
            scope.extend((!entry.is_empty()).then_some(entry));
        }
        Ok(scope)
    }

    /// Whether any of `scope` names something that exists. If not, it only advises.
    pub fn scope_binds(&self, scope: &[String]) -> bool {
        let exists = |entry: &String| {
            let path = paths::normalize(entry).unwrap_or_default();
            let fixed: Vec<_> = path
                .split('/')
                .take_while(|part| !paths::is_glob(part))
                .collect();
            self.repo.root().is_ok_and(|root| {
                root.join(&path).exists()
                    || (paths::is_glob(&path) && root.join(fixed.join("/")).exists())
            })
        };
        scope.iter().any(exists)
    }

    /// Closes whatever is under way. In plan mode that is for a person to do.
    pub fn cancel(&self, reason: &str) -> Result<Status> {
        let reason = message::text("the message", reason)?;
        self.record(|state| {
            if state.phase().mode() == Mode::Plan {
                self.caller.person("leave plan mode")?;
            }
            Ok(state.cancel(&reason)?)
        })
    }
}
