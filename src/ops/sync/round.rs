//! The rounds of a sync: fetch, settle, move, push.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::error::SyncError;
use super::ledger::Ledger;
use super::options::SyncOptions;
use super::place::{Places, SessionPlace, Sides, local_places};
use super::push::{self, Outgoing};
use super::remote::Remote;
use super::report::{Exchange, Synced, Trouble};
use super::selection::PushSelection;
use super::settle::{SettledSession, Settler};
use super::{local, todos};
use crate::base::error::{Error, Result};
use crate::git::program::PushOutcome;
use crate::git::{self, Repo, StoreError, Swap};
use crate::model::session::{AgentName, ObjectId, SessionName};

/// Retries after another clone pushed first.
pub(super) const ROUNDS: usize = 20;

/// Exchanges sessions with `remote`, or else the default one. A session in trouble holds up no other.
pub fn sync_sessions(
    repo: &Repo,
    remote: Option<&str>,
    options: &SyncOptions<'_>,
) -> Result<Synced> {
    let remote = Remote::open(repo, remote, options.time_limit)?;
    sync_with(repo, &remote, options)
}

/// Brings the default remote's tracking refs up to date. No session here moves, and none is pushed.
pub fn fetch_sessions(repo: &Repo, options: &SyncOptions<'_>) -> Result<()> {
    let remote = Remote::open(repo, None, options.time_limit)?;
    Syncing::new(repo, &remote, options)?.fetch(repo)
}

/// [`sync_sessions`], for a caller that already has its turn.
pub(super) fn sync_with(repo: &Repo, remote: &Remote, options: &SyncOptions<'_>) -> Result<Synced> {
    let mut syncing = Syncing::new(repo, remote, options)?;

    if !options.already_fetched {
        syncing.fetch(repo)?;
    }
    if let Err(error) = syncing.run_rounds(repo) {
        syncing.report_trouble(&remote.name, error);
    }

    syncing.ledger.save(repo)?;
    Ok(syncing.report)
}

struct Syncing<'a> {
    remote: &'a Remote,
    options: &'a SyncOptions<'a>,
    ledger: Ledger,
    report: Synced,
    /// The names that lost a race in this round.
    unsettled: BTreeSet<String>,
    /// For each ref whose push failed: where the remote's was, and what git said. Only the next fetch
    /// tells a refusal from a race, or from a push that arrived although its answer did not.
    failed: HashMap<String, (Option<ObjectId>, String)>,
    /// The archived sessions whose branches the remote would not delete.
    undeletable: HashSet<String>,
}

/// A ref to push, and what to record once it has arrived.
struct PendingPush {
    outgoing: Outgoing,
    theirs: Option<ObjectId>,
    content: PushContent,
}

impl PendingPush {
    /// Whether it moves one of the remote's branches into the archive.
    fn archives(&self) -> bool {
        matches!(&self.content, PushContent::Session(_, there) if there.archived == Some(true))
    }
}

enum PushContent {
    Session(SessionPlace, Exchange),
    Todos(AgentName),
}

impl PushContent {
    /// What the report calls it.
    fn name(&self) -> String {
        match self {
            Self::Session(_, exchange) => exchange.session.to_string(),
            Self::Todos(agent) => agent.todo_ref(),
        }
    }
}

impl<'a> Syncing<'a> {
    fn new(repo: &Repo, remote: &'a Remote, options: &'a SyncOptions<'a>) -> Result<Self> {
        Ok(Self {
            remote,
            options,
            ledger: Ledger::read(repo, &remote.name, options.name_prefix())?,
            report: Synced {
                remote: remote.name.clone(),
                ..Synced::default()
            },
            unsettled: BTreeSet::new(),
            failed: HashMap::new(),
            undeletable: HashSet::new(),
        })
    }

    fn fetch(&mut self, repo: &Repo) -> Result<()> {
        let prefix = self.options.name_prefix();
        let before = self.remote.places(repo, prefix)?;
        self.remote.fetch(repo, self.options)?;

        let repo = &repo.reopen()?;
        let after = self.remote.places(repo, prefix)?;
        self.ledger.note_deleted(repo, &before, &after)?;
        self.ledger.save(repo)
    }

    fn run_rounds(&mut self, repo: &Repo) -> Result<()> {
        for _ in 0..ROUNDS {
            self.unsettled.clear();
            self.run_round(&repo.reopen()?)?;
            if self.unsettled.is_empty() {
                return Ok(());
            }

            self.fetch(repo)?;
        }

        for name in std::mem::take(&mut self.unsettled) {
            self.report_trouble(name, SyncError::Contended);
        }
        Ok(())
    }

    fn run_round(&mut self, repo: &Repo) -> Result<()> {
        let settled = self.settle_sessions(repo)?;

        let mut pushes = self.move_local_refs(repo, settled)?;
        if self.options.todos {
            pushes.extend(self.settle_todos(repo)?);
        }

        self.push(repo, pushes)
    }

    /// Decides where each session should be. The only refs that it writes keep what is set aside.
    fn settle_sessions(&mut self, repo: &Repo) -> Result<Vec<(Sides, SettledSession)>> {
        let prefix = self.options.name_prefix();
        let mut ours = local_places(repo, prefix)?;
        let theirs = self.remote.places(repo, prefix)?;
        self.ledger
            .retain(|name| ours.contains_key(name) || theirs.contains_key(name));

        let settler = Settler::new(repo, self.remote, self.options);
        let mut selection = PushSelection::new(repo, self.options);
        let mut waiting = self.names_to_settle(&ours, &theirs)?;
        let mut all = Vec::new();

        while let Some(name) = waiting.pop_first() {
            let sides = Sides {
                ours: ours.get(&name).copied(),
                theirs: theirs.get(&name).copied(),
                agreed: self.ledger.get(&name),
            };
            let is_up_to_date = sides.ours == sides.theirs && sides.ours == sides.agreed;
            if is_up_to_date || self.is_in_trouble(name.as_str()) {
                continue;
            }

            let outcome = match selection.is_private(repo, &name, sides, &theirs) {
                Ok(true) => self.report_private(repo, &name, sides).map(|()| None),
                Ok(false) => settle_and_keep(repo, &settler, &name, sides),
                Err(error) => Err(error),
            };
            let settled = match outcome {
                Ok(Some(settled)) => settled,
                Ok(None) => continue,
                Err(error) => {
                    self.report_trouble(name, error);
                    continue;
                }
            };

            // Each fork that this made is a session to settle too.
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
        Ok(all)
    }

    /// Every name, or else the one that was asked for and the forks that earlier rounds made of it.
    fn names_to_settle(&self, ours: &Places, theirs: &Places) -> Result<BTreeSet<SessionName>> {
        let Some(only) = &self.options.only else {
            return Ok(ours.keys().chain(theirs.keys()).cloned().collect());
        };
        if !ours.contains_key(only) && !theirs.contains_key(only) {
            return Err(StoreError::UnknownSession(only.clone()).into());
        }

        let mut names = BTreeSet::from([only.clone()]);
        names.extend(self.report.kept().map(|kept| kept.fork.clone()));
        Ok(names)
    }

    /// Names `name` among the sessions that stay here, unless it is an ordinary branch.
    fn report_private(&mut self, repo: &Repo, name: &SessionName, sides: Sides) -> Result<()> {
        if let Some(ours) = sides.ours
            && (ours.archived
                || git::is_session(repo, name, &git::session_chain(repo, ours.tip, None)?)?)
        {
            self.report.local.insert(name.clone());
        }
        Ok(())
    }

    /// Moves the local refs, and returns what the remote then lacks.
    fn move_local_refs(
        &mut self,
        repo: &Repo,
        all: Vec<(Sides, SettledSession)>,
    ) -> Result<Vec<PendingPush>> {
        let groups: Vec<_> = all
            .iter()
            .map(|(sides, one)| local::updates(&one.exchange.session, sides.ours, one.place))
            .collect();
        let outcomes = local::apply(repo, &groups)?;

        let mut pushes = Vec::new();
        for ((sides, settled), outcome) in all.into_iter().zip(outcomes) {
            let name = settled.exchange.session.to_string();
            match outcome {
                Ok(Swap::Done) => {
                    if let Some(push) = self.record_move(settled, sides.theirs) {
                        pushes.push(push);
                    }
                }
                Ok(Swap::Lost) => {
                    self.unsettled.insert(name);
                }
                Err(error) => self.report_trouble(name, error),
            }
        }
        Ok(pushes)
    }

    /// Reports what a session's move changed here. Returns the push that does the rest, if any is due.
    fn record_move(
        &mut self,
        settled: SettledSession,
        theirs: Option<SessionPlace>,
    ) -> Option<PendingPush> {
        let place = settled.place;
        let name = settled.exchange.session.clone();
        let replaced = theirs.filter(|theirs| theirs.archived != place.archived);

        let mut here = settled.exchange;
        let mut there = Exchange::new(&name);
        there.sent = std::mem::take(&mut here.sent);
        if replaced.is_some() {
            here.archived = None;
            there.archived = Some(place.archived);
        }
        self.report.add(here);

        if let Some(obstacle) = settled.obstacle {
            self.report_trouble(name, obstacle);
            return None;
        }
        if let Some(theirs) = theirs {
            self.ledger.set(&name, theirs);
        }
        if theirs == Some(place) {
            return None;
        }

        Some(PendingPush {
            outgoing: Outgoing {
                name: place.ref_name(&name),
                tip: place.tip,
                replaces: replaced.map(|old| (old.ref_name(&name), old.tip)),
                keeps_replaced: false,
            },
            theirs: theirs.map(|theirs| theirs.tip),
            content: PushContent::Session(place, there),
        })
    }

    /// Moves the local todo lists, and returns what the remote then lacks.
    fn settle_todos(&mut self, repo: &Repo) -> Result<Vec<PendingPush>> {
        let mut pushes = Vec::new();

        for (agent, theirs) in todos::lists(repo, self.remote)? {
            let name = agent.todo_ref();
            if self.is_in_trouble(&name) {
                continue;
            }

            let list = match todos::settle(repo, &agent, theirs) {
                Ok(list) => list,
                Err(error) => {
                    self.report_trouble(name, error);
                    continue;
                }
            };
            if list.has_moved {
                self.report.todo(&agent).received = true;
            }

            if let Some(tip) = list.tip
                && list.tip != theirs
            {
                pushes.push(PendingPush {
                    outgoing: Outgoing {
                        name,
                        tip,
                        replaces: None,
                        keeps_replaced: false,
                    },
                    theirs,
                    content: PushContent::Todos(agent),
                });
            }
        }
        Ok(pushes)
    }

    fn push(&mut self, repo: &Repo, pushes: Vec<PendingPush>) -> Result<()> {
        let pushes = self.without_refused(pushes);
        let outgoing: Vec<_> = pushes.iter().map(|pending| &pending.outgoing).collect();
        let outcomes = push::send(repo, &self.remote.transport(repo), &outgoing)?;

        for (pending, outcome) in pushes.into_iter().zip(outcomes) {
            if let PushOutcome::Failed(said) = outcome {
                self.unsettled.insert(pending.content.name());
                self.failed
                    .insert(pending.outgoing.name, (pending.theirs, said));
                continue;
            }

            match pending.content {
                PushContent::Session(place, exchange) => {
                    self.ledger.set(&exchange.session, place);
                    self.report.add(exchange);
                }
                PushContent::Todos(agent) => self.report.todo(&agent).sent = true,
            }
        }
        Ok(())
    }

    /// Reports and leaves out the pushes that failed before although the remote's ref has not moved.
    /// A move into the archive gets one more try, which leaves the branch where it is.
    fn without_refused(&mut self, pushes: Vec<PendingPush>) -> Vec<PendingPush> {
        let mut due = Vec::new();

        for mut pending in pushes {
            let name = pending.content.name();
            if let Some((theirs, said)) = self.failed.remove(&pending.outgoing.name)
                && theirs == pending.theirs
            {
                let may_try_again = pending.archives() && self.undeletable.insert(name.clone());
                if !may_try_again {
                    let remote = self.remote.name.clone();
                    self.report_trouble(name, SyncError::NotTaken { remote, said });
                    continue;
                }
            }

            pending.outgoing.keeps_replaced =
                pending.archives() && self.undeletable.contains(&name);
            due.push(pending);
        }
        due
    }

    fn report_trouble(&mut self, name: impl ToString, error: impl Into<Error>) {
        self.report.problems.push(Trouble {
            name: name.to_string(),
            error: error.into(),
        });
    }

    fn is_in_trouble(&self, name: &str) -> bool {
        let problems = &self.report.problems;
        problems.iter().any(|trouble| trouble.name == name)
    }
}

/// Settles one session, and gives a name to all that it is about to leave behind.
fn settle_and_keep(
    repo: &Repo,
    settler: &Settler<'_>,
    name: &SessionName,
    sides: Sides,
) -> Result<Option<SettledSession>> {
    let settled = settler.settle(name, sides)?;

    if let (Some(settled), Some(ours)) = (&settled, sides.ours) {
        local::keep(repo, &settled.exchange, ours.tip)?;
    }
    Ok(settled)
}
