//! The rounds of a sync: fetch, settle, move, push.

use std::collections::{BTreeSet, HashMap};

use super::ledger::Ledger;
use super::push::{self, Outgoing};
use super::remote::{Places, Remote, places};
use super::selection::Selection;
use super::settle::{SettledSession, Settler, Sides};
use super::{Exchange, SessionPlace, SyncError, SyncOptions, Synced, Trouble, local, todos};
use crate::base::error::{Error, Result};
use crate::git;
use crate::git::program::PushOutcome;
use crate::git::{Repo, StoreError, Swap};
use crate::model::session::{AgentName, ObjectId, SessionName};

/// Retries after another clone pushed first.
pub(super) const ROUNDS: usize = 20;

pub(super) struct Syncing<'a> {
    remote: &'a Remote,
    options: &'a SyncOptions<'a>,
    ledger: Ledger,
    report: Synced,
    /// The names that lost a race in this round.
    unsettled: BTreeSet<String>,
    /// For each ref whose push failed: where the remote's was, and what git said. Only the next fetch
    /// tells a refusal from a race, or from a push that arrived although its answer did not.
    failed: HashMap<String, (Option<ObjectId>, String)>,
}

/// A ref to push, and what to record once it has arrived.
struct PendingPush {
    outgoing: Outgoing,
    theirs: Option<ObjectId>,
    content: PushContent,
}

enum PushContent {
    Session(SessionPlace, Exchange),
    Todos(AgentName),
}

impl PushContent {
    fn name(&self) -> String {
        match self {
            Self::Session(_, exchange) => exchange.session.to_string(),
            Self::Todos(agent) => agent.todo_ref(),
        }
    }
}

impl<'a> Syncing<'a> {
    pub fn run(repo: &Repo, remote: &'a Remote, options: &'a SyncOptions<'a>) -> Result<Synced> {
        let (ledger, report) = (
            Ledger::read(repo, &remote.name)?,
            Synced {
                remote: remote.name.clone(),
                ..Synced::default()
            },
        );
        let mut syncing = Self {
            remote,
            options,
            ledger,
            report,
            unsettled: BTreeSet::new(),
            failed: HashMap::new(),
        };
        syncing.fetch(repo)?;
        if let Err(error) = syncing.rounds(repo) {
            syncing.trouble(&remote.name, error);
        }
        syncing.ledger.save(repo)?;
        Ok(syncing.report)
    }

    fn fetch(&mut self, repo: &Repo) -> Result<()> {
        let before = self.remote.places(repo)?;
        self.remote.fetch(repo, self.options.todos)?;

        let repo = &repo.reopen()?;
        self.ledger
            .note_deleted(repo, &before, &self.remote.places(repo)?)?;
        self.ledger.save(repo)
    }

    fn rounds(&mut self, repo: &Repo) -> Result<()> {
        for _ in 0..ROUNDS {
            self.unsettled.clear();
            self.round(&repo.reopen()?)?;
            if self.unsettled.is_empty() {
                return Ok(());
            }
            self.fetch(repo)?;
        }
        for name in std::mem::take(&mut self.unsettled) {
            self.trouble(name, SyncError::Contended);
        }
        Ok(())
    }

    fn round(&mut self, repo: &Repo) -> Result<()> {
        let settled = self.settle_sessions(repo)?;
        let mut pushes = self.move_here(repo, settled)?;
        if self.options.todos {
            pushes.extend(self.settle_todos(repo)?);
        }
        self.send(repo, pushes)
    }

    fn settle_sessions(&mut self, repo: &Repo) -> Result<Vec<(Sides, SettledSession)>> {
        let (mut ours, theirs) = (
            places(repo, SessionName::BRANCHES, SessionName::ARCHIVE)?,
            self.remote.places(repo)?,
        );
        let exists = |name: &SessionName| ours.contains_key(name) || theirs.contains_key(name);
        self.ledger.retain(exists);
        let mut waiting: BTreeSet<_> = match &self.options.only {
            Some(name) if !exists(name) => {
                return Err(StoreError::UnknownSession(name.clone()).into());
            }
            Some(name) => self
                .report
                .sessions
                .values()
                .flat_map(|one| &one.kept)
                .map(|kept| &kept.fork)
                .chain([name])
                .cloned()
                .collect(),
            None => ours.keys().chain(theirs.keys()).cloned().collect(),
        };
        let (settler, mut all) = (Settler::new(repo, self.remote, self.options), Vec::new());
        let mut selection = Selection::new(repo, self.options);
        while let Some(name) = waiting.pop_first() {
            let sides = Sides {
                ours: ours.get(&name).copied(),
                theirs: theirs.get(&name).copied(),
                agreed: self.ledger.get(&name),
            };
            if (sides.ours == sides.theirs && sides.ours == sides.agreed)
                || self.is_in_trouble(name.as_str())
            {
                continue;
            }
            match self.stays_local(repo, &selection, &name, sides, &theirs) {
                Ok(false) => {}
                Ok(true) => continue,
                Err(error) => {
                    self.trouble(name, error);
                    continue;
                }
            }
            let keep = |settled: SettledSession| {
                sides
                    .ours
                    .map_or(Ok(()), |ours| {
                        local::keep(repo, &settled.exchange, ours.tip)
                    })
                    .map(|()| settled)
            };
            match settler
                .settle(&name, sides)
                .and_then(|settled| settled.map(keep).transpose())
            {
                Ok(None) => {}
                Ok(Some(settled)) => {
                    for kept in &settled.exchange.kept {
                        ours.entry(kept.fork.clone()).or_insert(SessionPlace {
                            tip: kept.tip,
                            archived: false,
                        });
                        waiting.insert(kept.fork.clone());
                        if !kept.clash || selection.has(&name) {
                            selection.add(&kept.fork);
                        }
                    }
                    all.push((sides, settled));
                }
                Err(error) => self.trouble(name, error),
            }
        }
        Ok(all)
    }

    /// Whether `name` is left out of this sync. If it is a session, the report then names it.
    fn stays_local(
        &mut self,
        repo: &Repo,
        selection: &Selection,
        name: &SessionName,
        sides: Sides,
        theirs: &Places,
    ) -> Result<bool> {
        if !selection.is_private(repo, name, sides, theirs)? {
            return Ok(false);
        }

        if let Some(ours) = sides.ours
            && (ours.archived
                || git::is_session(repo, name, &git::session_chain(repo, ours.tip, None)?)?)
        {
            self.report.local.insert(name.clone());
        }
        Ok(true)
    }

    /// Moves the local refs, and returns what the remote then lacks.
    fn move_here(
        &mut self,
        repo: &Repo,
        all: Vec<(Sides, SettledSession)>,
    ) -> Result<Vec<PendingPush>> {
        let groups: Vec<_> = all
            .iter()
            .map(|(sides, one)| local::updates(&one.exchange.session, sides.ours, one.place))
            .collect();
        let mut pushes = Vec::new();
        for ((sides, settled), moved) in all.into_iter().zip(local::apply(repo, &groups)?) {
            let name = settled.exchange.session.to_string();
            match moved {
                Ok(Swap::Done) => pushes.extend(self.arrived(sides.theirs, settled)),
                Ok(Swap::Lost) => drop(self.unsettled.insert(name)),
                Err(error) => self.trouble(name, error),
            }
        }
        Ok(pushes)
    }

    fn arrived(
        &mut self,
        theirs: Option<SessionPlace>,
        SettledSession {
            place,
            exchange,
            obstacle,
        }: SettledSession,
    ) -> Option<PendingPush> {
        let name = exchange.session.clone();
        let moves = theirs.filter(|theirs| theirs.archived != place.archived);
        let there = Exchange {
            sent: exchange.sent,
            archived: moves.map(|_| place.archived),
            ..Exchange::new(&name)
        };
        self.report.add(Exchange {
            sent: 0,
            archived: exchange.archived.filter(|_| moves.is_none()),
            ..exchange
        });
        if let Some(obstacle) = obstacle {
            self.trouble(name, obstacle);
            return None;
        }
        if let Some(theirs) = theirs {
            self.ledger.set(&name, theirs);
        }
        let replaces = moves.map(|old| (old.ref_name(&name), old.tip));
        let outgoing = Outgoing {
            name: place.ref_name(&name),
            tip: place.tip,
            replaces,
        };
        let pending = PendingPush {
            outgoing,
            theirs: theirs.map(|theirs| theirs.tip),
            content: PushContent::Session(place, there),
        };
        (theirs != Some(place)).then_some(pending)
    }

    fn settle_todos(&mut self, repo: &Repo) -> Result<Vec<PendingPush>> {
        let mut pushes = Vec::new();
        for (agent, theirs) in todos::lists(repo, self.remote)? {
            let name = agent.todo_ref();
            if self.is_in_trouble(&name) {
                continue;
            }
            match todos::settle(repo, &agent, theirs) {
                Ok((tip, received)) => {
                    if received {
                        self.report.todo(&agent).received = true;
                    }
                    let outgoing = tip.filter(|_| tip != theirs).map(|tip| Outgoing {
                        name,
                        tip,
                        replaces: None,
                    });
                    pushes.extend(outgoing.map(|outgoing| PendingPush {
                        outgoing,
                        theirs,
                        content: PushContent::Todos(agent),
                    }));
                }
                Err(error) => self.trouble(name, error),
            }
        }
        Ok(pushes)
    }

    fn send(&mut self, repo: &Repo, mut pushes: Vec<PendingPush>) -> Result<()> {
        pushes.retain(|pending| match self.failed.remove(&pending.outgoing.name) {
            Some((theirs, said)) if theirs == pending.theirs => {
                self.trouble(
                    pending.content.name(),
                    SyncError::NotTaken {
                        remote: self.remote.name.clone(),
                        said,
                    },
                );
                false
            }
            _ => true,
        });
        let outgoing: Vec<_> = pushes.iter().map(|pending| &pending.outgoing).collect();
        let outcomes = push::send(repo, &self.remote.transport(repo), &outgoing)?;
        for (
            PendingPush {
                outgoing,
                theirs,
                content,
            },
            outcome,
        ) in pushes.into_iter().zip(outcomes)
        {
            match (outcome, content) {
                (PushOutcome::Failed(said), content) => {
                    self.failed.insert(outgoing.name, (theirs, said));
                    self.unsettled.insert(content.name());
                }
                (_, PushContent::Session(place, exchange)) => {
                    self.ledger.set(&exchange.session, place);
                    self.report.add(exchange);
                }
                (_, PushContent::Todos(agent)) => self.report.todo(&agent).sent = true,
            }
        }
        Ok(())
    }

    fn trouble(&mut self, name: impl ToString, error: impl Into<Error>) {
        self.report.problems.push(Trouble {
            name: name.to_string(),
            error: error.into(),
        });
    }

    fn is_in_trouble(&self, name: &str) -> bool {
        self.report
            .problems
            .iter()
            .any(|trouble| trouble.name == name)
    }
}
