//! Putting local commits after the remote's, in one line. Commits are written here, but no ref moves.

use super::Misfit;
use super::copies::Copies;
use super::fit::{Move, is_in_force};
use crate::base::error::Result;
use crate::git;
use crate::git::{NewEvent, Repo, StoreError};
use crate::model::policy::Trust;
use crate::model::session::{
    Commit, Event, ObjectId, PlanRef, SessionName, State, Target, Verdict, message, rules,
};
use crate::ops::Person;
use crate::system::signing;

/// The person who runs the sync, and the way to ask them whether an approval of theirs still stands.
#[derive(Clone, Copy)]
pub struct Resigner<'a> {
    pub person: Person,
    pub agrees: &'a dyn Fn(&Overtaken<'_>) -> Result<bool>,
}

/// An approval that other events got ahead of. Its signature covers its parent, so it cannot be moved.
pub struct Overtaken<'a> {
    pub session: &'a SessionName,
    pub plan: PlanRef,
    /// What the approver had not seen. Empty if the session is being moved to another base.
    pub between: &'a [Commit],
}

/// A valid history that more commits can be put on.
pub(super) struct SessionLine<'a> {
    repo: &'a Repo,
    session: &'a SessionName,
    pub state: State,
    pub commits: Vec<Commit>,
}

/// What became of the commits that were offered.
#[derive(Default)]
pub(super) struct TakenCommits {
    pub misfits: Vec<Misfit>,
    /// Whether they end in the middle of work that began with a misfit.
    pub work_is_elsewhere: bool,
    /// Their tip with the line's objections on top, if those turn down an approval among them.
    pub overruled_at: Option<ObjectId>,
}

enum Fate {
    Taken,
    Unfit(String),
    NeedsSignature,
}

impl<'a> SessionLine<'a> {
    pub fn at(repo: &'a Repo, session: &'a SessionName, tip: ObjectId) -> Result<Self> {
        let mut commits = Vec::new();
        let state = git::replay(repo, tip, git::trusted(repo)?, &mut |commit, _, _| {
            commits.push(commit.clone())
        })?;
        Ok(Self {
            repo,
            session,
            state,
            commits,
        })
    }

    pub fn tip(&self) -> ObjectId {
        self.state.history.tip
    }

    pub fn has(&self, commit: ObjectId) -> bool {
        self.commits.iter().any(|own| own.id == commit)
    }

    /// Adds what `other` has and this line lacks. `None` if they are different sessions.
    pub fn take(
        &mut self,
        mut other: Self,
        approver: Option<Resigner<'_>>,
    ) -> Result<Option<TakenCommits>> {
        let shared = self
            .commits
            .iter()
            .zip(&other.commits)
            .take_while(|(one, two)| one.id == two.id)
            .count();
        let Some(parting) = self.commits[..shared].last() else {
            return Ok(None);
        };
        if shared == self.commits.len() {
            *self = other;
            return Ok(Some(TakenCommits::default()));
        }
        if shared == other.commits.len() {
            return Ok(Some(TakenCommits::default()));
        }

        let parting = Self::at(self.repo, self.session, parting.id)?.state;
        let between = self.commits[shared..].to_vec();
        let mut taken = self.carry_all(
            &other.commits[shared..],
            parting.clone(),
            &between,
            approver,
        )?;

        if taken.misfits.iter().any(|misfit| misfit.event == "approve") {
            let tip = other.tip();
            other.carry_objections(&between, parting)?;
            taken.overruled_at = Some(other.tip()).filter(|&new| new != tip);
        }
        Ok(Some(taken))
    }

    /// The same session, started on `base`. `None` unless all of it can be moved there.
    pub fn moved_to(&self, base: ObjectId, approver: Option<Resigner<'_>>) -> Result<Option<Self>> {
        let Some((start, rest)) = self.commits.split_first() else {
            return Ok(None);
        };

        let tree = self.repo.commit(base)?.tree;
        let new_start = git::rewrite_commit(self.repo, start.id, tree, base, &start.message)?;
        let mut moved = Self::at(self.repo, self.session, new_start.id)?;

        let taken = moved.carry_all(rest, git::state_at_start(self.repo, start)?, &[], approver)?;
        Ok(taken.misfits.is_empty().then_some(moved))
    }

    /// Adds those of `commits` that fit. They followed `before`, and did not see `between`.
    fn carry_all(
        &mut self,
        commits: &[Commit],
        mut before: State,
        between: &[Commit],
        approver: Option<Resigner<'_>>,
    ) -> Result<TakenCommits> {
        let mut taken = TakenCommits::default();
        let mut copies = Copies::among(between);

        for commit in commits {
            let mut after = before.clone();
            let event =
                git::replay_commit(self.repo, &mut after, commit, git::trusted(self.repo)?)?;

            let fate = match copies.take(commit, event.as_ref()) {
                true => Fate::Taken,
                false => self.carry(
                    commit,
                    event.as_ref(),
                    (&before, &after),
                    approver.map(|who| (who, between)),
                )?,
            };
            taken.note(commit, event.as_ref(), fate);
            taken.work_is_elsewhere &= after.history.cycle.is_some();
            before = after;
        }
        Ok(taken)
    }

    /// Adds the objections among `commits` that fit, so that an approval which lost to one does not live on.
    fn carry_objections(&mut self, commits: &[Commit], mut before: State) -> Result<()> {
        for commit in commits {
            let mut after = before.clone();
            let event =
                git::replay_commit(self.repo, &mut after, commit, git::trusted(self.repo)?)?;

            if event.as_ref().and_then(Event::objects_to).is_some() {
                self.carry(commit, event.as_ref(), (&before, &after), None)?;
            }
            before = after;
        }
        Ok(())
    }

    /// An objection must name the latest revision, so an amendment of what it turns down goes first.
    fn drop_amendment_of(&mut self, objected_to: &Target) -> Result<()> {
        if !is_in_force(&self.state, objected_to) || self.state.amendment().is_none() {
            return Ok(());
        }

        let rejection = rules::reject(
            &self.state,
            None,
            "The revision that it amends was turned down.",
        )?;
        git::extend_session(self.repo, &mut self.state, &rejection.into())?;
        self.commits.push(self.repo.commit(self.tip())?);
        Ok(())
    }

    fn carry(
        &mut self,
        commit: &Commit,
        event: Option<&Event>,
        (before, after): (&State, &State),
        approver: Option<(Resigner<'_>, &[Commit])>,
    ) -> Result<Fate> {
        if commit.parents.len() > 1 {
            return Ok(Fate::Unfit("a merge cannot be moved".to_owned()));
        }
        if let Some(target) = event.and_then(Event::objects_to) {
            self.drop_amendment_of(target)?;
        }

        let moved = Move {
            before,
            after,
            onto: &self.state,
        };
        let fitted = match event.map(|event| moved.fit(event)).transpose() {
            Ok(fitted) => fitted,
            Err(unfit) => return Ok(Fate::Unfit(unfit.reason())),
        };
        if let Some(approval @ Event::Approve { .. }) = &fitted {
            return match approver {
                Some((approver, between)) if self.is_own(commit, approval)? => {
                    self.sign(approval, approver, between)
                }
                _ => Ok(Fate::NeedsSignature),
            };
        }
        let tree = match fitted {
            // It may stand in for a rejection, whose commit restored an earlier text.
            Some(Event::RequestChanges { .. }) => Some(self.state.history.tree),
            _ => self.tree_for(commit, &moved)?,
        };
        let Some(tree) = tree else {
            return Ok(Fate::Unfit(
                "its files have been changed in the meantime".to_owned(),
            ));
        };
        let title = after.head().map_or("", |head| head.title.as_str());
        let reworded = fitted
            .filter(|fitted| Some(fitted) != event)
            .map(|fitted| message::write(&fitted, title));
        self.push(git::rewrite_commit(
            self.repo,
            commit.id,
            tree,
            self.tip(),
            reworded.as_deref().unwrap_or(&commit.message),
        )?)
    }

    /// The line's files with `commit`'s change to them, if that needs no merging.
    fn tree_for(&self, commit: &Commit, moved: &Move<'_>) -> Result<Option<ObjectId>> {
        let (old, ours) = (moved.before.history.tree, self.state.history.tree);
        let written = moved
            .after
            .head()
            .filter(|_| message::is_event(&commit.message) && moved.same_revision().is_ok());
        Ok(match written.and_then(|head| head.plan.as_ref().ok()) {
            _ if commit.tree == old => Some(ours),
            _ if ours == old => Some(commit.tree),
            Some(plan) => Some(self.repo.tree_with(
                Some(ours),
                &plan.id().path(),
                plan.source().as_bytes(),
            )?),
            None => None,
        })
    }

    fn push(&mut self, commit: Commit) -> Result<Fate> {
        let mut state = self.state.clone();
        if let Err(error) =
            git::replay_commit(self.repo, &mut state, &commit, git::trusted(self.repo)?)
        {
            let Some(StoreError::Invalid { fault, .. }) = error.as_a() else {
                return Err(error);
            };
            return Ok(Fate::Unfit(fault.to_string()));
        }
        self.state = state;
        self.commits.push(commit);
        Ok(Fate::Taken)
    }

    /// Whether our own key signed `approval`. A commit that only looks like the person's approval must
    /// not get them to sign.
    fn is_own(&self, commit: &Commit, approval: &Event) -> Result<bool> {
        let (Event::Approve { login, .. }, Ok(key)) = (approval, git::approver_key(self.repo))
        else {
            return Ok(false);
        };
        let signature = self.repo.signature(commit.id)?;
        let verdict = signing::judge(
            &Trust::Solo(key.public),
            signature.as_ref(),
            &commit.author,
            login.as_deref(),
        )?;
        Ok(matches!(verdict, Verdict::Trusted(_)))
    }

    fn sign(
        &mut self,
        approval: &Event,
        approver: Resigner<'_>,
        between: &[Commit],
    ) -> Result<Fate> {
        let plan = self.state.undecided("approve", None)?.into();
        if !(approver.agrees)(&Overtaken {
            session: self.session,
            plan,
            between,
        })? {
            return Ok(Fate::NeedsSignature);
        }
        let signing = Some(git::signing_with(
            self.repo,
            &git::approver_key(self.repo)?,
        )?);
        git::extend_session(
            self.repo,
            &mut self.state,
            &NewEvent {
                event: approval.clone(),
                plan: None,
                signing,
            },
        )?;
        self.commits.push(self.repo.commit(self.tip())?);
        Ok(Fate::Taken)
    }
}

impl TakenCommits {
    fn note(&mut self, commit: &Commit, event: Option<&Event>, fate: Fate) {
        if matches!(event, Some(Event::Enter { .. })) {
            self.work_is_elsewhere = !matches!(fate, Fate::Taken);
        }
        let (reason, approve_again) = match fate {
            Fate::Taken => return,
            Fate::Unfit(reason) => (reason, false),
            Fate::NeedsSignature => (
                "it was signed without seeing the events that now come first".to_owned(),
                true,
            ),
        };
        let event = event.map_or("edit", Event::kind);
        self.misfits.push(Misfit {
            commit: commit.id,
            event,
            subject: commit.subject(),
            reason,
            approve_again,
        });
    }
}
