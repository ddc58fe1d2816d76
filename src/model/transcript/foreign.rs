//! Turns the shared entry types into our events. Nothing in them is signed, so nothing is authority.

use std::sync::Arc;

use super::{Body, Resolution, SharedPlan};
use crate::base::text::{self, Problem};
use crate::model::plan::{self, Draft, Plan, PlanId, Title};
use crate::model::session::{Event, Mode, Role, State, Touched, message};

/// Where the other program stood, along one path of its transcript.
#[derive(Clone, Default)]
pub struct Foreign {
    in_plan_mode: bool,
    /// Its id for the plan that waits for a resolution.
    pending: Option<String>,
    /// Whether it resolved to implement our live plan. That plan stays pending unless the talk goes on.
    implemented: bool,
    continuation_waits: bool,
}

/// An event, with the file that it writes.
type Translated = (Event, Option<Arc<Plan>>);

impl Foreign {
    /// As it stands after an event of our own. A resolution may not count here, yet was one where it was `said`.
    pub fn after(said: &Body, state: &State) -> Self {
        let in_plan_mode =
            state.phase().mode() == Mode::Plan && !matches!(said, Body::PlanResolution { .. });
        let pending = state
            .head()
            .filter(|_| in_plan_mode)
            .map(|head| head.target.id.to_string());
        Self {
            in_plan_mode,
            pending,
            implemented: false,
            continuation_waits: state.continuation_waits(),
        }
    }

    /// The events for `body`, or `None` if it is not ours to keep. `is_free` tells an unused plan id.
    pub fn translate(
        &mut self,
        body: &Body,
        state: &State,
        is_free: impl Fn(&PlanId) -> bool,
    ) -> Result<Option<Vec<Translated>>, Problem> {
        let mut events = Vec::new();
        match body {
            Body::CollaborationModeChange { mode: Mode::Plan } => self.enter(state, &mut events)?,
            Body::CollaborationModeChange {
                mode: Mode::Default,
            } => {
                if self.pending.is_some() {
                    return Err(out_of_order("it leaves plan mode with a plan pending"));
                }
                if std::mem::take(&mut self.in_plan_mode)
                    && state.history.cycle.is_some()
                    && state.head().is_none()
                {
                    events.push((
                        Event::Cancel {
                            plan: None,
                            message: String::new(),
                        },
                        None,
                    ));
                }
            }
            Body::Plan { .. } if !self.in_plan_mode => {
                return Err(out_of_order("it has a plan outside plan mode"));
            }
            Body::Plan { plan: shared } => {
                self.enter(state, &mut events)?;
                let live = state
                    .head()
                    .filter(|_| self.pending.is_some())
                    .map(|head| head.target.id.clone());
                let plan = Arc::new(seal(shared, live, is_free)?);
                self.pending = Some(shared.id.clone());
                events.push((
                    Event::Submit {
                        plan: plan.as_ref().into(),
                        touched: Touched::default(),
                    },
                    Some(plan),
                ));
            }
            Body::PlanResolution {
                plan_id,
                resolution,
            } => {
                let (Some(_), Some(head)) = (
                    self.pending.take_if(|pending| pending == plan_id),
                    state.head(),
                ) else {
                    return Err(out_of_order(&format!(
                        "it resolves the plan {:?}, which is not the pending one",
                        text::shorten(plan_id, 80)
                    )));
                };
                match resolution {
                    Resolution::Implement => {
                        (self.implemented, self.continuation_waits) = (true, true)
                    }
                    Resolution::Discard => events.push((
                        Event::Reject {
                            plan: head.target.clone(),
                            message: String::new(),
                            restores: None,
                        },
                        None,
                    )),
                }
            }
            Body::Message { message: said } => {
                let Ok(role) = said.role.parse() else {
                    return Ok(None);
                };
                self.close_implemented(state, &mut events);
                self.continuation_waits &= role != Role::User;
                events.push((
                    Event::Note {
                        role,
                        text: message::text("the message", &said.text())?,
                    },
                    None,
                ));
            }
            Body::Compaction { summary } => events.push((
                Event::Compact {
                    summary: message::text("the summary", summary)?,
                },
                None,
            )),
            Body::GitPlan | Body::Unknown => return Ok(None),
        }
        Ok(Some(events))
    }

    fn enter(&mut self, state: &State, events: &mut Vec<Translated>) -> Result<(), Problem> {
        if self.continuation_waits {
            return Err(out_of_order(
                "it enters plan mode while a continuation waits",
            ));
        }
        if self.close_implemented(state, events) || state.history.cycle.is_none() {
            events.push((
                Event::Enter {
                    goal: "An imported plan".to_owned(),
                    scope: Vec::new(),
                    tree: None,
                },
                None,
            ));
        }
        self.in_plan_mode = true;
        Ok(())
    }

    /// Records that the other program went ahead, on nobody's signature. Returns whether it had.
    fn close_implemented(&mut self, state: &State, events: &mut Vec<Translated>) -> bool {
        let Some(head) = state
            .head()
            .filter(|_| std::mem::take(&mut self.implemented))
        else {
            return false;
        };
        let (plan, said) = (
            head.target.clone(),
            "The imported transcript went on to implement it, with no signature.".to_owned(),
        );
        events.push((
            Event::Approve {
                plan: plan.clone(),
                message: said.clone(),
                login: None,
            },
            None,
        ));
        events.push((
            Event::Complete {
                plan,
                summary: said,
                deviations: Vec::new(),
                skipped: Vec::new(),
            },
            None,
        ));
        true
    }
}

fn seal(
    shared: &SharedPlan,
    live: Option<PlanId>,
    is_free: impl Fn(&PlanId) -> bool,
) -> Result<Plan, Problem> {
    let invalid =
        |problem: Problem| Problem::new(format!("its plan is not valid: {problem}"), problem.hint);
    let title: Title = shared.title.parse().map_err(invalid)?;
    // The same foreign id maps to the same id of ours in every clone.
    let seed = crc32fast::hash(shared.id.as_bytes());
    let mapped = (0..).map(|attempt| plan::slug(&shared.id, seed.wrapping_add(attempt)));
    let mut free = std::iter::once(shared.id.clone())
        .chain(mapped)
        .filter_map(|id| id.parse().ok())
        .filter(|id| is_free(id));
    let id = live
        .or_else(|| free.next())
        .unwrap_or_else(|| PlanId::generate(&title, seed));
    Draft::from_markdown(Some(title.clone()), &shared.markdown)
        .and_then(|draft| draft.seal(&id, &title))
        .map_err(invalid)
}

fn out_of_order(message: &str) -> Problem {
    Problem::new(
        message,
        "a transcript enters plan mode, has a plan, resolves it, and only then leaves; nothing was imported",
    )
}
