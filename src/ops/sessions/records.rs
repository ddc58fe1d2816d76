//! Every plan that a session has had, with the reasons for it and the traces of its work.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::error::Result;
use crate::base::text::{Digest, Digester};
use crate::git::{self, ListedSession, Repo, SessionRef, StoreError};
use crate::model::plan::{Plan, StepId};
use crate::model::session::{
    Approval, Commit, Event, ObjectId, PlanRef, SessionName, State, StepStatus,
};

/// A plan as its session last saw it.
#[derive(Serialize, JsonSchema)]
pub struct PlanRecord {
    pub session: SessionName,
    /// The remote that has the session, if this clone does not.
    pub remote: Option<String>,
    pub plan: PlanRef,
    pub goal: String,
    /// Its phase if it is live, else its outcome.
    pub state: &'static str,
    /// The people whose approvals count.
    pub approvers: Vec<String>,
    /// Whether their approvals count only under an earlier policy or key.
    pub earlier_policy: bool,
    pub steps: Vec<StepStatus>,
    /// The reasons for the amendments that were approved.
    pub amendments: Vec<Remark>,
    /// What was said when it was closed: the summary or the reason, then each deviation.
    pub closing: Vec<Remark>,
    /// Its lists of files to create and to modify.
    #[serde(skip)]
    pub(super) files: Vec<String>,
    #[serde(skip)]
    pub(super) body: String,
    #[serde(skip)]
    pub(super) work: Work,
}

/// What somebody said. It is only a claim.
#[derive(Serialize, JsonSchema)]
pub struct Remark {
    /// Such as `asha` or `asha's agent`.
    pub by: String,
    pub text: String,
    pub step: Option<StepId>,
}

/// When a plan was carried out, and on which files. Times are in seconds since 1970.
#[derive(Default)]
pub(super) struct Work {
    pub entered_at: i64,
    approved_at: Option<i64>,
    pub closed_at: Option<i64>,
    /// The event that closed it.
    pub closed_by: Option<ObjectId>,
    /// The working files at `enter`.
    pub start: Option<ObjectId>,
    /// The working files as each step, and the plan, was finished.
    pub results: Vec<ObjectId>,
    /// The files outside the plan that it was completed with.
    pub drift: Vec<String>,
}

impl Work {
    /// Whether the plan was in force at `time`.
    pub fn spans(&self, time: i64) -> bool {
        self.approved_at.is_some_and(|approved| approved < time)
            && self.closed_at.is_none_or(|closed| time < closed)
    }
}

/// What the events since `enter` say, and the state does not keep.
#[derive(Default)]
struct Story {
    goal: String,
    amendments: Vec<Remark>,
    /// The reasons for the amendment that is open.
    proposed: Vec<Remark>,
    work: Work,
}

impl Story {
    /// `state` is the one after `commit`.
    fn follow(&mut self, commit: &Commit, event: &Event, state: &State) {
        if let Event::Enter { goal, tree, .. } = event {
            *self = Self::default();
            self.goal.clone_from(goal);
            self.work.entered_at = commit.time;
            self.work.start = *tree;
        }
        if let Event::Step { evidence, .. } = event {
            self.work.results.extend(evidence.tree);
        }
        if let Event::Complete {
            proof: Some(proof), ..
        } = event
        {
            self.work.results.push(proof.tree);
            self.work.drift.clone_from(&proof.drift);
        }

        if matches!(event, Event::Amend { .. }) && !event.text().is_empty() {
            self.proposed.push(Remark {
                by: commit.speaker(),
                text: event.text().to_owned(),
                step: event.step(),
            });
        }
        if state.amendment().is_none() {
            if matches!(event, Event::Approve { .. }) {
                self.amendments.append(&mut self.proposed);
            }
            self.proposed.clear();
        }

        if state.in_force().is_some() {
            self.work.approved_at.get_or_insert(commit.time);
        }
    }
}

impl PlanRecord {
    /// The live plan of `state`. `None` if there is none, or if its file is broken.
    fn live(session: &SessionName, state: &State, story: Story) -> Option<Self> {
        let revision = state.plan()?;
        let plan = revision.plan.as_ref().ok()?;
        Some(Self {
            session: session.clone(),
            remote: None,
            plan: revision.into(),
            goal: story.goal,
            state: state.phase().name(),
            approvers: counted_names(state.approvals()),
            earlier_policy: false,
            steps: state.steps(),
            amendments: story.amendments,
            closing: Vec::new(),
            files: listed_files(plan),
            body: plan.body().to_owned(),
            work: story.work,
        })
    }

    /// The plan that `state` closed last.
    fn closed(session: &SessionName, state: &State, story: Story) -> Option<Self> {
        let (closed, revision) = state.last()?;
        let plan = revision.plan.as_ref().ok()?;
        let said = std::iter::once(&closed.message).chain(&closed.deviations);
        let closing = said.filter(|text| !text.is_empty()).map(|text| Remark {
            by: closed.by.clone(),
            text: text.clone(),
            step: None,
        });

        Some(Self {
            session: session.clone(),
            remote: None,
            plan: revision.into(),
            goal: story.goal,
            state: closed.outcome.name(),
            approvers: counted_names(&closed.approvals),
            earlier_policy: closed.earlier_policy,
            steps: closed.steps.clone(),
            amendments: story.amendments,
            closing: closing.collect(),
            files: listed_files(plan),
            body: plan.body().to_owned(),
            work: story.work,
        })
    }

    /// The same for two records only if one repeats the other, as forks repeat what happened before
    /// they parted.
    pub(super) fn identity(&self) -> Digest {
        let mut identity = Digester::default();
        identity.update(self.plan.digest.as_bytes());
        identity.update(format!("{} {:?}", self.state, self.approvers).as_bytes());

        for step in &self.steps {
            let finished_by = step.evidence.as_ref().and_then(|evidence| evidence.commit);
            identity.update(&[u8::from(finished_by.is_some())]);
            if let Some(commit) = finished_by {
                identity.update(commit.as_bytes());
            }
        }
        identity.finish()
    }
}

fn listed_files(plan: &Plan) -> Vec<String> {
    let outline = plan.outline();
    [&outline.files_to_create[..], &outline.files_to_modify].concat()
}

fn counted_names(approvals: &[Approval]) -> Vec<String> {
    let counted = approvals.iter().filter(|approval| approval.counted);
    counted.map(|approval| approval.by.clone()).collect()
}

/// What `keep` makes of each session's plans, which `summarise` has made small enough to cache.
/// `subject` names the summary, and where the sessions are.
pub(super) fn survey_plans<'a, T: Serialize + DeserializeOwned, R>(
    repo: &Repo,
    subject: &str,
    sessions: &'a [ListedSession],
    summarise: impl Fn(&ListedSession, PlanRecord) -> T,
    mut keep: impl FnMut(&'a ListedSession, Vec<T>) -> R,
) -> Result<Vec<R>> {
    let summaries = |listed, records: Vec<PlanRecord>| {
        Vec::from_iter(records.into_iter().map(|record| summarise(listed, record)))
    };

    let work_out = |position: usize| {
        let listed = &sessions[position];
        // Nothing is cached of a session that cannot be read.
        if listed.brief.is_err() {
            return Err(StoreError::NoSession.into());
        }

        let mut records = Vec::new();
        replay_plans(repo, &listed.session, &mut records)?;
        Ok(summaries(listed, records))
    };
    let keep = |position: usize, plans: Result<Vec<T>>| {
        let listed = &sessions[position];
        let as_far_as_it_replays = |_| summaries(listed, plan_records(repo, listed));
        keep(listed, plans.unwrap_or_else(as_far_as_it_replays))
    };

    let refs = sessions.iter().map(|listed| &listed.session);
    git::survey_sessions(repo, subject, refs, work_out, keep)
}

/// Each of the session's plans, as far as its history replays.
pub(super) fn plan_records(repo: &Repo, listed: &ListedSession) -> Vec<PlanRecord> {
    // In a partial clone, replaying it would fetch its files over the network.
    if !listed.is_fetched() {
        return Vec::new();
    }
    fetched_plan_records(repo, &listed.session)
}

/// [`plan_records`] of a session whose files are here.
pub(super) fn fetched_plan_records(repo: &Repo, session: &SessionRef) -> Vec<PlanRecord> {
    let mut records = Vec::new();
    let _ = replay_plans(repo, session, &mut records);
    records
}

fn replay_plans(repo: &Repo, session: &SessionRef, records: &mut Vec<PlanRecord>) -> Result<()> {
    let trusted = git::trusted(repo)?;
    let mut story = Story::default();
    let mut was_live = false;
    let state = git::replay(repo, session.tip, trusted, &mut |commit, event, state| {
        if let Some(event) = event {
            story.follow(commit, event, state);
        }

        let is_live = state.head().is_some();
        if was_live && !is_live {
            story.work.closed_at = Some(commit.time);
            story.work.closed_by = Some(commit.id);
            let story = std::mem::take(&mut story);
            records.extend(PlanRecord::closed(&session.name, state, story));
        }
        was_live = is_live;
    })?;

    records.extend(PlanRecord::live(&session.name, &state, story));
    Ok(())
}
