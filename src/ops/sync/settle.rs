//! Deciding where one session should be, given where it is here and on the remote. No ref moves.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::line::{Line, Taken};
use super::merges::Strands;
use super::{Exchange, Kept, Options, Place, SyncError};
use crate::base::error::{Error, Result};
use crate::git::{Repo, StoreError};
use crate::model::session::{Fault, ObjectId, SessionName};

#[derive(Clone, Copy)]
pub(super) struct Sides {
    pub ours: Option<Place>,
    pub theirs: Option<Place>,
    /// Where it was when both last agreed.
    pub agreed: Option<Place>,
}

pub(super) struct Settled {
    pub place: Place,
    /// What it comes to, once `place` has been reached on both sides.
    pub exchange: Exchange,
    /// Why it can be reached only here.
    pub obstacle: Option<Error>,
}

pub(super) struct Settler<'a> {
    repo: &'a Repo,
    remote: &'a str,
    options: &'a Options<'a>,
    /// Whether sessions may be pushed that start from each commit. Most share a few.
    bases: RefCell<HashMap<ObjectId, bool>>,
}

impl<'a> Settler<'a> {
    pub fn new(repo: &'a Repo, remote: &'a str, options: &'a Options<'a>) -> Self {
        Self {
            repo,
            remote,
            options,
            bases: RefCell::default(),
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
    ) -> Result<Option<Settled>> {
        let read = |place: Option<Place>| place.map(|place| self.read(name, place)).transpose();
        Ok(Some(match (read(ours)?, read(theirs)?) {
            (None, Some(Some(theirs))) => {
                let exchange = Exchange {
                    received: theirs.line?.commits.len(),
                    ..Exchange::new(name)
                };
                Settled {
                    place: theirs.place,
                    exchange,
                    obstacle: None,
                }
            }
            (Some(Some(ours)), None) => self.only_ours(name, ours, agreed)?,
            (Some(Some(ours)), Some(Some(theirs))) => self.both(name, ours, theirs, agreed)?,
            (Some(Some(_)), Some(None)) | (Some(None), Some(Some(_))) => {
                return Err(SyncError::OrdinaryBranch(name.clone()).into());
            }
            _ => return Ok(None),
        }))
    }

    /// `None` for an ordinary branch.
    fn read<'b>(&'b self, name: &'b SessionName, place: Place) -> Result<Option<Side<'b>>> {
        let line = Line::at(self.repo, name, place.tip);
        let is_session = place.archived
            || line
                .as_ref()
                .is_ok_and(|line| line.state.history.started_as.as_ref() == Some(name))
            || self
                .repo
                .is_session(name, &self.repo.chain(place.tip, None)?)?;
        Ok(is_session.then_some(Side { place, line }))
    }

    fn only_ours<'b>(
        &'b self,
        name: &'b SessionName,
        ours: Side<'b>,
        agreed: Option<Place>,
    ) -> Result<Settled> {
        let (place, mut exchange) = (ours.place, Exchange::new(name));
        let line = self.join(name, None, ours, &mut exchange)?;
        let remote = self.remote.to_owned();
        let was_there = agreed.is_some_and(|agreed| line.has(agreed.tip));
        let obstacle = match line.commits.first().and_then(|start| start.parent()) {
            _ if was_there && !self.options.restore && !self.was_merged(&line)? => Some(
                SyncError::Lost {
                    remote,
                    session: name.clone(),
                }
                .into(),
            ),
            Some(base) if !self.may_publish(base)? => {
                Some(SyncError::UnpublishedBase { remote, base }.into())
            }
            _ => None,
        };
        exchange.sent = line.commits.len();
        Ok(Settled {
            place: Place {
                tip: line.tip(),
                ..place
            },
            exchange,
            obstacle,
        })
    }

    fn both<'b>(
        &'b self,
        name: &'b SessionName,
        ours: Side<'b>,
        theirs: Side<'b>,
        agreed: Option<Place>,
    ) -> Result<Settled> {
        let (here, there, mut exchange) = (ours.place, theirs.place, Exchange::new(name));
        let (remote, session) = (self.remote.to_owned(), name.clone());
        let base = match theirs.line {
            Err(error) if hides_events(&error) => {
                let place = Place {
                    tip: self.join(name, None, ours, &mut exchange)?.tip(),
                    ..here
                };
                return Ok(Settled {
                    place,
                    exchange,
                    obstacle: Some(SyncError::MergePushed { remote, session }.into()),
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
                session,
                had,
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
        Ok(Settled {
            place: Place {
                tip: line.tip(),
                archived,
            },
            exchange,
            obstacle: None,
        })
    }

    /// One line of `base` and then all of `ours` that fits. `exchange` is told of the rest.
    fn join<'b>(
        &'b self,
        name: &'b SessionName,
        base: Option<Line<'b>>,
        ours: Side<'b>,
        exchange: &mut Exchange,
    ) -> Result<Line<'b>> {
        let (tip, mut lines) = (ours.place.tip, Vec::from_iter(base));
        match ours.line {
            Err(error) if hides_events(&error) => {
                let Strands { tips, incomplete } = Strands::of(self.repo, tip)?;
                exchange.repaired = true;
                exchange.merge_kept_on = incomplete.then(|| format!("plan-merge-{}", tip.short()));
                for tip in tips {
                    lines.push(Line::at(self.repo, name, tip)?);
                }
            }
            line => lines.push(line?),
        }
        let mut lines = lines.into_iter();
        let mut joined = lines.next().ok_or(StoreError::NotInSession(tip))?;
        for line in lines {
            let tip = line.tip();
            match joined.take(line, self.options.approver)? {
                Some(taken) if taken.misfits.is_empty() => {}
                _ if self.options.whole_or_nothing => {
                    return Err(SyncError::Diverged(name.clone()).into());
                }
                taken => exchange.kept.push(kept(name, tip, taken)?),
            }
        }
        Ok(joined)
    }

    /// Forges delete a pull request's branch when it is merged, and the session is still needed after that.
    fn was_merged(&self, line: &Line<'_>) -> Result<bool> {
        let plan = line
            .state
            .plan()
            .or(line.state.last().map(|(_, revision)| revision));
        let (Some(plan), Some((_, trusted))) = (plan, &self.repo.trusted()?.branch) else {
            return Ok(false);
        };
        Ok(self
            .repo
            .entry(self.repo.commit(*trusted)?.tree, &plan.target.id.path())?
            .is_some())
    }

    /// A remote of which no branch is known has been named on purpose, and gets the history.
    fn may_publish(&self, base: ObjectId) -> Result<bool> {
        if let Some(&known) = self.bases.borrow().get(&base) {
            return Ok(known);
        }
        let allowed = self.repo.git().is_published(self.remote, base)? || {
            let branches = self
                .repo
                .refs_under(&format!("refs/remotes/{}/", self.remote))?;
            branches.iter().all(|(name, _)| name.starts_with("plan/"))
        };
        self.bases.borrow_mut().insert(base, allowed);
        Ok(allowed)
    }
}

struct Side<'a> {
    place: Place,
    line: Result<Line<'a>>,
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
fn stays_archived(ours: Place, theirs: Place, agreed: Option<Place>, tip: ObjectId) -> bool {
    match (ours.archived, theirs.archived) {
        (true, true) => true,
        (false, false) => false,
        _ if agreed.is_some_and(|agreed| agreed.archived) => false,
        (true, false) => tip == ours.tip,
        (false, true) => tip == theirs.tip,
    }
}

fn kept(session: &SessionName, tip: ObjectId, taken: Option<Taken>) -> Result<Kept> {
    let fork = format!("{session}-kept-{}", tip.short())
        .parse()
        .or_else(|_| format!("kept-{}", tip.short()).parse())?;
    let (clash, followed) = (
        taken.is_none(),
        taken.as_ref().is_none_or(|taken| taken.work_is_elsewhere),
    );
    Ok(Kept {
        fork,
        tip,
        clash,
        followed,
        events: taken.unwrap_or_default().misfits,
    })
}
