//! Deciding where one session should be, given where it is here and on the remote. No ref moves.

use std::collections::HashSet;

use super::deleted::DeletedOnRemote;
use super::line::{SessionLine, TakenCommits};
use super::merges::Strands;
use super::published::Published;
use super::remote::{Remote, was_shared_with};
use super::{Exchange, Kept, SessionPlace, SyncError, SyncOptions};
use crate::base::error::{Error, Result};
use crate::git;
use crate::git::{Repo, StoreError};
use crate::model::session::{Commit, Fault, ObjectId, SessionName};
use crate::ops::verify::Receipt;

#[derive(Clone, Copy)]
pub(super) struct Sides {
    pub ours: Option<SessionPlace>,
    pub theirs: Option<SessionPlace>,
    /// Where it was when both last agreed.
    pub agreed: Option<SessionPlace>,
}

pub(super) struct SettledSession {
    pub place: SessionPlace,
    /// What it comes to, once `place` has been reached on both sides.
    pub exchange: Exchange,
    /// Why it can be reached only here.
    pub obstacle: Option<Error>,
}

pub(super) struct Settler<'a> {
    repo: &'a Repo,
    remote: &'a Remote,
    options: &'a SyncOptions<'a>,
    published: Published<'a>,
    deleted: DeletedOnRemote<'a>,
}

impl<'a> Settler<'a> {
    pub fn new(repo: &'a Repo, remote: &'a Remote, options: &'a SyncOptions<'a>) -> Self {
        Self {
            repo,
            remote,
            options,
            published: Published::new(repo, remote),
            deleted: DeletedOnRemote::new(repo, remote),
        }
    }

    /// `None` for an ordinary branch.
    pub fn settle(
        &self,
        name: &SessionName,
        Sides {
            ours,
            theirs,
            agreed,
        }: Sides,
    ) -> Result<Option<SettledSession>> {
        let read =
            |place: Option<SessionPlace>| place.map(|place| self.read(name, place)).transpose();
        Ok(Some(match (read(ours)?, read(theirs)?) {
            (None, Some(Some(theirs))) => {
                let exchange = Exchange {
                    received: theirs.line?.commits.len(),
                    ..Exchange::new(name)
                };
                SettledSession {
                    place: theirs.place,
                    exchange,
                    obstacle: None,
                }
            }
            (Some(Some(ours)), None) => self.only_ours(name, ours, agreed)?,
            (Some(Some(ours)), Some(Some(theirs))) => self.both(name, ours, theirs, agreed)?,
            (Some(Some(_)), Some(None)) | (Some(None), Some(Some(_))) => {
                return Err(SyncError::OrdinaryBranch {
                    session: name.clone(),
                    archived: ours.is_some_and(|ours| ours.archived),
                }
                .into());
            }
            _ => return Ok(None),
        }))
    }

    /// `None` for an ordinary branch.
    fn read<'b>(&'b self, name: &'b SessionName, place: SessionPlace) -> Result<Option<Side<'b>>> {
        let line = SessionLine::at(self.repo, name, place.tip);
        let is_session = place.archived
            || line
                .as_ref()
                .is_ok_and(|line| line.state.history.started_as.as_ref() == Some(name))
            || git::is_session(
                self.repo,
                name,
                &git::session_chain(self.repo, place.tip, None)?,
            )?;
        Ok(is_session.then_some(Side { place, line }))
    }

    fn only_ours<'b>(
        &'b self,
        name: &'b SessionName,
        ours: Side<'b>,
        agreed: Option<SessionPlace>,
    ) -> Result<SettledSession> {
        let place = ours.place;
        let mut exchange = Exchange::new(name);
        let mut line = self.join(name, None, ours, &mut exchange)?;

        let mut obstacle = self.recover(name, place, agreed, &mut line, &mut exchange)?;
        if obstacle.is_none() {
            obstacle = self.start_on_published_code(name, &mut line, &mut exchange)?;
        }
        if obstacle.is_none() {
            obstacle = self.unpublished_merge(&line, &line.commits)?;
        }

        exchange.sent = line.commits.len();
        Ok(SettledSession {
            place: SessionPlace {
                tip: line.tip(),
                archived: place.archived && exchange.received == 0,
            },
            exchange,
            obstacle: obstacle.map(Error::from),
        })
    }

    /// If the remote once had the session, gives `line` the events that it last had there. Returns why it
    /// may not be pushed again unasked.
    fn recover<'b>(
        &'b self,
        name: &'b SessionName,
        place: SessionPlace,
        agreed: Option<SessionPlace>,
        line: &mut SessionLine<'b>,
        exchange: &mut Exchange,
    ) -> Result<Option<SyncError>> {
        let seen = match agreed {
            Some(agreed) if git::have_one_start(self.repo, line.tip(), agreed.tip)? => Some(agreed),
            _ => None,
        };
        let arrival = self.arrival(line)?;
        let is_fork = line.state.history.started_as.as_ref() != Some(name);
        if seen.is_none() && (is_fork || arrival.is_none()) {
            return Ok(None);
        }

        let ending = self.deleted.ending(name, line, seen.map(|seen| seen.tip))?;
        let may_push = match (&ending, seen) {
            _ if self.options.restore => true,
            (_, Some(seen)) if seen.archived => false,
            // Forges delete the branch of a request that they merge, and the session is still needed.
            (Some(_), _) => arrival.is_some(),
            (None, None) => arrival == Some(Arrival::WithItsCode),
            (None, Some(_)) => false,
        };

        let last = match (ending, seen) {
            (Some(ending), _) => match ending.only_in {
                Some(request) if !self.options.restore => {
                    return Ok(Some(SyncError::OnlyInRequest {
                        remote: self.remote.name.clone(),
                        session: name.clone(),
                        request,
                        ours: place.ref_name(name),
                        tip: ending.line.tip(),
                    }));
                }
                _ => Some(ending.line),
            },
            (None, Some(seen)) if !line.has(seen.tip) => {
                Some(SessionLine::at(self.repo, name, seen.tip)?)
            }
            (None, _) => None,
        };
        if let Some(last) = last {
            let known: HashSet<_> = line.commits.iter().map(|commit| commit.id).collect();
            exchange.received = last
                .commits
                .iter()
                .filter(|commit| !known.contains(&commit.id))
                .count();

            let ours = std::mem::replace(line, last);
            self.add(name, line, ours, exchange)?;
        }

        Ok((!may_push).then(|| SyncError::Lost {
            remote: self.remote.name.clone(),
            session: name.clone(),
            archived: place.archived && exchange.received == 0,
        }))
    }

    /// Moves a session that starts on code which the remote lacks. Returns why that cannot be done.
    fn start_on_published_code<'b>(
        &'b self,
        name: &SessionName,
        line: &mut SessionLine<'b>,
        exchange: &mut Exchange,
    ) -> Result<Option<SyncError>> {
        let Some(base) = line.commits.first().and_then(Commit::parent) else {
            return Ok(None);
        };
        if self.published.has(base)? || self.is_fork_of_a_shared_session(line)? {
            return Ok(None);
        }

        if !self.is_shared_elsewhere(name)?
            && let Some(published) = self.published.nearest(base)?
            && let Some(moved) = line.moved_to(published, self.options.approver)?
        {
            *line = moved;
            exchange.moved_to = Some(published);
            return Ok(None);
        }
        Ok(Some(SyncError::UnpublishedBase {
            remote: self.remote.name.clone(),
            base,
        }))
    }

    fn is_fork_of_a_shared_session(&self, line: &SessionLine<'_>) -> Result<bool> {
        for place in self.remote.places(self.repo)?.values() {
            if git::session_chain(self.repo, place.tip, Some(line.state.history.start))?.resumed {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_shared_elsewhere(&self, name: &SessionName) -> Result<bool> {
        for remote in self.repo.config()?.remotes() {
            if remote != self.remote.name && was_shared_with(self.repo, remote, name)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The first of `line`'s `outgoing` commits that merges code which the remote lacks.
    fn unpublished_merge(
        &self,
        line: &SessionLine<'_>,
        outgoing: &[Commit],
    ) -> Result<Option<SyncError>> {
        for commit in outgoing {
            let [before, others @ ..] = commit.parents.as_slice() else {
                continue;
            };
            for &merged in others {
                if !git::have_one_start(self.repo, line.tip(), merged)?
                    && !self.published.has(merged)?
                {
                    return Ok(Some(SyncError::UnpublishedMerge {
                        remote: self.remote.name.clone(),
                        merged,
                        before: *before,
                    }));
                }
            }
        }
        Ok(None)
    }

    fn both<'b>(
        &'b self,
        name: &'b SessionName,
        ours: Side<'b>,
        theirs: Side<'b>,
        agreed: Option<SessionPlace>,
    ) -> Result<SettledSession> {
        let (here, there, mut exchange) = (ours.place, theirs.place, Exchange::new(name));
        let remote = self.remote.name.clone();
        let base = match theirs.line {
            Err(error) if hides_events(&error) => {
                let place = SessionPlace {
                    tip: self.join(name, None, ours, &mut exchange)?.tip(),
                    ..here
                };
                return Ok(SettledSession {
                    place,
                    exchange,
                    obstacle: Some(
                        SyncError::MergePushed {
                            remote,
                            name: there.ref_name(name),
                            tip: there.tip,
                        }
                        .into(),
                    ),
                });
            }
            line => line?,
        };
        let known: HashSet<_> = ours
            .line
            .iter()
            .flat_map(|line| &line.commits)
            .map(|commit| commit.id)
            .collect();
        let dropped =
            |had: &ObjectId| !self.options.restore && known.contains(had) && !base.has(*had);
        if let Some(had) = agreed.map(|agreed| agreed.tip).filter(dropped) {
            return Err(SyncError::Rewound {
                remote,
                session: name.clone(),
                had,
                ours: here.ref_name(name),
                tip: there.tip,
            }
            .into());
        }
        if ours.line.is_ok() {
            exchange.received = base
                .commits
                .iter()
                .filter(|commit| !known.contains(&commit.id))
                .count();
        }
        let length = base.commits.len();
        let line = self.join(name, Some(base), ours, &mut exchange)?;
        exchange.sent = line.commits.len() - length;
        let is_clash = exchange.kept.iter().any(|kept| kept.clash);
        let archived = if is_clash {
            there.archived
        } else {
            stays_archived(here, there, agreed, line.tip())
        };
        exchange.archived = (here.archived != there.archived).then_some(archived);
        Ok(SettledSession {
            place: SessionPlace {
                tip: line.tip(),
                archived,
            },
            exchange,
            obstacle: self
                .unpublished_merge(&line, &line.commits[length..])?
                .map(Error::from),
        })
    }

    /// One line of `base` and then all of `ours` that fits. `exchange` is told of the rest.
    fn join<'b>(
        &'b self,
        name: &'b SessionName,
        base: Option<SessionLine<'b>>,
        ours: Side<'b>,
        exchange: &mut Exchange,
    ) -> Result<SessionLine<'b>> {
        let (tip, mut lines) = (ours.place.tip, Vec::from_iter(base));
        match ours.line {
            Err(error) if hides_events(&error) => {
                let Strands { tips, incomplete } = Strands::of(self.repo, tip)?;
                exchange.repaired = true;
                exchange.merge_kept_on = incomplete.then(|| format!("plan-merge-{}", tip.short()));
                for tip in tips {
                    lines.push(SessionLine::at(self.repo, name, tip)?);
                }
            }
            line => lines.push(line?),
        }
        let mut lines = lines.into_iter();
        let mut joined = lines.next().ok_or(StoreError::NotInSession(tip))?;
        for line in lines {
            self.add(name, &mut joined, line, exchange)?;
        }
        Ok(joined)
    }

    /// Puts all of `other` that fits on `line`. `exchange` is told of the rest.
    fn add<'b>(
        &self,
        name: &SessionName,
        line: &mut SessionLine<'b>,
        other: SessionLine<'b>,
        exchange: &mut Exchange,
    ) -> Result<()> {
        let tip = other.tip();
        let taken = line.take(other, self.options.approver)?;
        if taken.as_ref().is_some_and(|taken| taken.misfits.is_empty()) {
            return Ok(());
        }
        if self.options.whole_or_nothing {
            return Err(SyncError::Diverged(name.clone()).into());
        }

        // An interrupted sync may have made the fork already.
        let mut kept = kept(name, tip, taken)?;
        if let Some(fork) = git::locate_session(self.repo, &kept.fork)?
            && git::session_chain(self.repo, fork.tip, Some(tip))?.resumed
        {
            kept.tip = fork.tip;
        }
        exchange.kept.push(kept);
        Ok(())
    }

    /// How the session's plan came to be on the trusted branch, if it is there.
    fn arrival(&self, line: &SessionLine<'_>) -> Result<Option<Arrival>> {
        let plan = line.state.plan_or_last();
        let (Some(plan), Some((_, trusted))) = (plan, &git::trusted(self.repo)?.branch) else {
            return Ok(None);
        };

        let tree = self.repo.commit(*trusted)?.tree;
        if self.repo.entry(tree, &plan.target.id.path())?.is_none() {
            return Ok(None);
        }
        Ok(Some(
            match self.repo.entry(tree, &Receipt::path(&plan.target.id))? {
                Some(_) => Arrival::WithItsCode,
                None => Arrival::ByItsOwnRequest,
            },
        ))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrival {
    ByItsOwnRequest,
    WithItsCode,
}

struct Side<'a> {
    place: SessionPlace,
    line: Result<SessionLine<'a>>,
}

fn hides_events(error: &Error) -> bool {
    matches!(
        error.as_a(),
        Some(StoreError::Invalid {
            fault: Fault::HiddenEvents(_),
            ..
        })
    )
}

/// The side that moved the session wins, but events that its archiver has not seen bring it back.
fn stays_archived(
    ours: SessionPlace,
    theirs: SessionPlace,
    agreed: Option<SessionPlace>,
    tip: ObjectId,
) -> bool {
    match (ours.archived, theirs.archived) {
        (true, true) => true,
        (false, false) => false,
        _ if agreed.is_some_and(|agreed| agreed.archived) => false,
        (true, false) => tip == ours.tip,
        (false, true) => tip == theirs.tip,
    }
}

fn kept(session: &SessionName, tip: ObjectId, taken: Option<TakenCommits>) -> Result<Kept> {
    let fork = format!("{session}-kept-{}", tip.short())
        .parse()
        .or_else(|_| format!("kept-{}", tip.short()).parse())?;
    let (clash, followed) = (
        taken.is_none(),
        taken.as_ref().is_none_or(|taken| taken.work_is_elsewhere),
    );
    Ok(Kept {
        fork,
        tip: taken
            .as_ref()
            .and_then(|taken| taken.overruled_at)
            .unwrap_or(tip),
        clash,
        followed,
        events: taken.unwrap_or_default().misfits,
    })
}
