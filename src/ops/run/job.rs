//! One claimed step, from its try to its commit on the branch.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError};
use std::time::Duration;
use std::{fs, mem};

use super::branch::Landing;
use super::context::RunContext;
use super::error::RunError;
use super::events::{RunEvent, Stage};
use super::failure::{AttemptFailure, FailureCause, last_words};
use super::judge::{judge, outside_of_step};
use super::kept::Kept;
use super::prompt::{self, Briefing, MESSAGE_FILE, Tried};
use super::summary::{Landed, Wait, Waiting};
use super::worktree::{Assignment, Worktree};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::git;
use crate::git::snapshot::Snapshot;
use crate::model::plan::{Plan, Step};
use crate::model::session::{Commit, ObjectId, Refusal};
use crate::ops::Workspace;
use crate::ops::work::{self, CheckFailed, PassedStep, Recorder, Task};
use crate::system::process::ProcessError;
use crate::system::process::check::{self, Checked, Ending, Watcher};

const DEFAULT_AGENT_LIMIT: Duration = Duration::from_secs(60 * 60);
const COMMIT_HOOKS: [&str; 4] = [
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
];

/// What the coordinator gives a job.
pub(super) struct Order {
    pub plan: Arc<Plan>,
    pub step: Step,
    /// Which worktree is the job's.
    pub slot: usize,
    /// The attempts that this run has made at the step before.
    pub attempts: u32,
    /// Set once the step is no longer to be worked on.
    pub stop: Arc<AtomicBool>,
}

pub(super) enum JobEnding {
    Landed(Landed),
    Waits(Waiting),
    /// It was interrupted, or the step was amended, taken over or done by somebody else.
    Stopped,
    Failed(Error),
}

/// Returns how it ended, and the attempts made so far. Whatever did not land is kept.
pub(super) fn carry_out(run: &RunContext<'_>, order: &Order) -> (JobEnding, u32) {
    let mut job = match Job::new(run, order) {
        Ok(job) => job,
        Err(error) => return (JobEnding::Failed(error), order.attempts),
    };

    let ending = match job.run() {
        Ok(ending) => ending,
        Err(_) if job.is_stopped() => JobEnding::Stopped,
        Err(error) => JobEnding::Failed(error),
    };
    (ending, job.briefing.attempt)
}

struct Job<'a> {
    run: &'a RunContext<'a>,
    order: &'a Order,
    step: &'a Step,
    home: Workspace,
    worktree: Worktree,
    kept: Kept,
    /// The commit that the work is on top of.
    base: ObjectId,
    /// The work: what the worktree's index and files hold.
    tree: ObjectId,
    /// Whether a command may have left other files there since.
    has_by_products: bool,
    /// The commit's message, without its trailers.
    message: String,
    briefing: Briefing,
}

impl<'a> Job<'a> {
    fn new(run: &'a RunContext<'a>, order: &'a Order) -> Result<Self> {
        let home = run.home()?;
        let base = run.branch.tip(&home.repo)?;

        Ok(Self {
            run,
            order,
            step: &order.step,
            worktree: Worktree::open(&home, order.slot)?,
            kept: Kept::of(order.plan.id(), order.step.id),
            base,
            tree: home.repo.commit(base)?.tree,
            has_by_products: false,
            home,
            message: order.step.description.trim().to_owned(),
            briefing: Briefing {
                attempt: order.attempts,
                attempts: run.options.attempts,
                ..Briefing::default()
            },
        })
    }

    fn run(&mut self) -> Result<JobEnding> {
        self.enter(Stage::Preparing);
        let mut watcher = self.watcher();
        let left_out = self
            .worktree
            .prepare(&self.home.repo, self.base, &mut watcher)?;
        self.run.warn_of_copies(&left_out);

        let mut outcome = self.resume();
        loop {
            match outcome {
                Ok(Some(ending)) => return Ok(ending),
                Ok(None) => {}
                Err(error) => self.learn_from(error)?,
            }

            if self.is_stopped() {
                return Ok(JobEnding::Stopped);
            }
            if let Some(waiting) = self.reason_to_wait()? {
                return Ok(JobEnding::Waits(waiting));
            }
            outcome = self.attempt().map(Some);
        }
    }

    /// Tries the command, and takes up what an earlier run kept. `None` if an agent is needed.
    fn resume(&mut self) -> Result<Option<JobEnding>> {
        let repo = &self.home.repo;
        let Some(kept) = self.kept.commit(repo)? else {
            self.try_command()?;
            return Ok(None);
        };

        let is_finished = self.kept.is_finished(repo, kept, self.step);
        if is_finished && self.step.verify.is_none() {
            return Ok(Some(self.for_a_person()));
        }
        if is_finished && git::reaches(repo, self.base, kept)? {
            return self.record_landed(kept).map(Some);
        }

        self.try_command()?;
        self.take_in(kept)?;
        if is_finished {
            return self.deliver().map(Some);
        }
        Ok(None)
    }

    fn try_command(&mut self) -> Result<()> {
        self.enter(Stage::Trying);
        let workspace = &self.worktree.workspace;
        let files = Snapshot::of_tree(self.tree);
        let limit = self.run.options.timeout;
        let Some(tried) =
            work::try_for_output(workspace, self.step.id, &files, limit, &mut self.watcher())?
        else {
            return Ok(());
        };

        self.briefing.tried = tried.ending.is_verdict().then(|| Tried {
            passed: tried.passed(),
            output: text::without_escapes(tried.tail.trim_end()),
        });
        self.has_by_products = true;
        Ok(())
    }

    /// Removes what a command has left behind, so that it is not taken for the agent's work.
    fn sweep(&mut self) -> Result<()> {
        if mem::take(&mut self.has_by_products) {
            self.worktree.git.restore(self.tree)?;
        }
        Ok(())
    }

    /// Makes the work what `commit` changed, on top of the base.
    fn take_in(&mut self, commit: ObjectId) -> Result<()> {
        self.sweep()?;
        let conflicts = self.worktree.git.pick(commit)?;
        self.tree = self.worktree.git.stage_all()?;

        if !conflicts.is_empty() {
            return Err(AttemptFailure::conflict(conflicts).into());
        }
        Ok(())
    }

    /// Notes a failed attempt for the next one. Any other error is passed on.
    fn learn_from(&mut self, error: Error) -> Result<()> {
        let Some(failure) = error.as_a::<AttemptFailure>() else {
            return Err(error);
        };
        if self.is_stopped() {
            return Ok(());
        }

        self.run.observer.event(&RunEvent::Failed {
            step: self.step.id,
            attempt: self.briefing.attempt,
            failure: failure.clone(),
        });
        if failure.cause != FailureCause::CheckFailed {
            self.show_failure_on_the_page(failure)?;
        }
        self.briefing.failure = Some(failure.clone());
        Ok(())
    }

    fn show_failure_on_the_page(&self, failure: &AttemptFailure) -> Result<()> {
        let mut unheard = ();
        let mut recorder = self.recorder(&mut unheard)?;
        recorder.output(failure.tail.as_bytes());
        recorder.fail(&format!("was sent back: {failure}"));
        Ok(())
    }

    fn reason_to_wait(&self) -> Result<Option<Waiting>> {
        let id = self.step.id;
        let failure = self.briefing.failure.as_ref();

        if let Some(failure) = failure.filter(|failure| failure.cause == FailureCause::Drift)
            && let Some(Ok(proposed)) = self.home.state()?.amendment().map(|open| &open.plan)
        {
            let outside = BTreeSet::from_iter(failure.paths.clone());
            if outside_of_step(&self.home.repo, proposed, id, &outside)?.is_empty() {
                return Ok(Some(Waiting::for_amendment(id)));
            }
        }

        if self.briefing.attempt < self.briefing.attempts {
            return Ok(None);
        }
        let message = match failure {
            Some(failure) => format!("its attempts are used up: {failure}"),
            None => "its attempts are used up".to_owned(),
        };
        Ok(Some(Waiting::new(id, Wait::AttemptsUsedUp, message)))
    }

    fn attempt(&mut self) -> Result<JobEnding> {
        self.briefing.attempt += 1;
        let before = self.tree;
        let agent = self.run_agent()?;
        let is_idle = self.tree == before;

        let outcome = self.review(&agent, is_idle).and_then(|()| self.deliver());
        let has_failed = outcome
            .as_ref()
            .is_err_and(|error| error.as_a::<AttemptFailure>().is_some());

        let options = self.run.options;
        let agents = &self.run.agents;
        if !is_idle || matches!(outcome, Ok(JobEnding::Landed(_))) {
            agents.note_work();
        } else if has_failed && agents.note_idle(&options.agent, agent.ending, options.attempts) {
            return Err(RunError::AgentFailed {
                agent: options.agent.title.clone(),
                ending: agent.ending,
                said: last_words(&agent.tail),
                permission: options.agent.permission,
            }
            .into());
        }
        outcome
    }

    /// Starts a fresh agent, and keeps what it leaves.
    fn run_agent(&mut self) -> Result<Checked> {
        self.enter(Stage::Agent);
        self.sweep()?;
        self.rewind_head()?;
        let root = self.worktree.repo().root()?;

        let state = self.home.state()?;
        let plan = state.approved("work on a step")?;
        let step = state.workable(self.step.id)?.step;
        self.briefing.has_work = self.has_work()?;
        let prompt = prompt::write(&state, plan, step, &self.briefing);

        let mut program = self.run.options.agent.program.clone();
        program
            .variables
            .extend(self.worktree.workspace.variables.clone());
        program.variables.extend([
            ("GIT_PLAN_SESSION", self.run.session.as_str().into()),
            (work::STEP_VARIABLE, step.id.to_string().into()),
            ("GIT_PLAN_ATTEMPT", self.briefing.attempt.to_string().into()),
            // Marks any program as an agent, which may not decide on a plan.
            ("AI_AGENT", "git-plan-run".into()),
        ]);

        let assignment = self.assignment();
        self.worktree.assign(&assignment)?;
        let limit = self.run.options.timeout.unwrap_or(DEFAULT_AGENT_LIMIT);
        let mut watcher = self.watcher();
        let mut recorder = self.recorder(&mut watcher)?;
        let ran = work::with_log(&self.home, &mut recorder, |logged| {
            Ok(check::supervise(
                program.command(root),
                &prompt,
                limit,
                logged,
            )?)
        })?;
        recorder.pass();

        let message_file = root.join(MESSAGE_FILE);
        if let Ok(message) = fs::read_to_string(&message_file) {
            let _ = fs::remove_file(message_file);
            if !message.trim().is_empty() {
                self.message = message.trim().to_owned();
            }
        }
        self.tree = self.worktree.collect(&assignment)?;
        Ok(ran)
    }

    /// Holds against the agent what it did besides changing files. Its exit status counts only where
    /// no command can tell more.
    fn review(&mut self, agent: &Checked, is_idle: bool) -> Result<()> {
        if self.worktree.has_left(self.base)? {
            self.worktree.switch_to(self.base)?;
            self.worktree.git.restore(self.tree)?;

            let message = "the agent made a commit of its own, or moved HEAD";
            return Err(AttemptFailure::new(FailureCause::OwnCommit, message).into());
        }

        let cause = match agent.ending {
            _ if agent.passed() => return Ok(()),
            Ending::Exited(_) if !is_idle && self.step.verify.is_some() => return Ok(()),
            Ending::TimedOut(_) => FailureCause::TimedOut,
            Ending::Exited(_) | Ending::NoTestsRan | Ending::Cancelled => FailureCause::AgentFailed,
        };
        Err(self.failure_of(cause, "the agent", agent))
    }

    /// Judges, checks and commits the work, and lands it on the branch as that then is.
    fn deliver(&mut self) -> Result<JobEnding> {
        self.judge()?;
        if self.step.verify.is_none() {
            return self.leave_to_a_person();
        }

        let passed = self.check()?;
        if !self.has_work()? && !self.step.files.is_empty() {
            let message = "its command passes, but none of its files was changed";
            return Err(AttemptFailure::new(FailureCause::NoChange, message).into());
        }
        self.land_in_turn(passed)
    }

    fn leave_to_a_person(&mut self) -> Result<JobEnding> {
        if self.has_work()? {
            let commit = self.commit()?;
            self.judge()?;
            self.keep_finished(commit.id)?;
        }
        Ok(self.for_a_person())
    }

    /// Checks the work again whenever the branch or a hook has changed the files that it `passed` on.
    fn land_in_turn(&mut self, mut passed: PassedStep) -> Result<JobEnding> {
        let turn = self.run.landing.lock();
        let _turn = turn.unwrap_or_else(PoisonError::into_inner);

        loop {
            let tip = self.run.branch.tip(&self.home.repo)?;
            if tip != self.base {
                self.move_onto(tip)?;
                passed = self.check()?;
            }

            let commit = self.commit()?;
            if commit.tree != passed.files.id() {
                // A hook has changed the files, as a formatter does.
                self.judge()?;
                passed = self.check()?;
            }
            self.keep_finished(commit.id)?;

            match self.land(&commit, &passed)? {
                Landing::Landed => return Ok(self.landed(commit.id, &passed)),
                Landing::Overtaken => {}
                Landing::Blocked(obstacle) => {
                    let branch = &self.run.branch.name;
                    let message = format!("it passed, but {branch} cannot take it: {obstacle}");
                    let waiting = Waiting::new(self.step.id, Wait::Blocked, message);
                    return Ok(JobEnding::Waits(waiting));
                }
            }
        }
    }

    fn has_work(&self) -> Result<bool> {
        Ok(self.tree != self.home.repo.commit(self.base)?.tree)
    }

    /// By the plan in force, which may have gained files since the step was claimed.
    fn judge(&self) -> Result<()> {
        let repo = self.worktree.repo();
        let state = self.home.state()?;
        let plan = state.approved("work on a step")?;

        let before = Snapshot::of_commit(repo, self.base)?;
        let after = Snapshot::of_tree(self.tree);
        judge(repo, plan, self.step.id, &before, &after)
    }

    /// Runs the approved command on the work.
    fn check(&mut self) -> Result<PassedStep> {
        self.enter(Stage::Checking);
        self.sweep()?;
        let workspace = &self.worktree.workspace;
        let limit = work::time_limit(workspace, self.run.options.timeout)?;

        let checked = work::check_step(workspace, self.step.id, limit, &mut self.watcher());
        self.has_by_products = true;
        let passed = checked.map_err(|error| match error.as_a::<CheckFailed>() {
            Some(failed) => {
                let message = format!("its command {}", failed.ending);
                let failure = AttemptFailure::new(FailureCause::CheckFailed, &message);
                failure.with_output(failed.log.clone(), &failed.tail).into()
            }
            None => error,
        })?;

        let staged = Snapshot::of_tree(self.tree);
        let hidden = staged.changed_paths(&workspace.repo, &passed.files)?;
        if !hidden.is_empty() {
            let lead = "its command passed on changes that git would not commit, in";
            return Err(AttemptFailure::about(FailureCause::HiddenChange, lead, hidden).into());
        }
        Ok(passed)
    }

    fn move_onto(&mut self, tip: ObjectId) -> Result<()> {
        let git = &self.worktree.git;
        let work = git.unsigned_commit(self.tree, self.base, self.step.title())?;

        self.worktree.switch_to(tip)?;
        self.base = tip;
        self.has_by_products = false;
        self.take_in(work)
    }

    /// Commits the work as the user would, hooks and all. What they change becomes part of it.
    fn commit(&mut self) -> Result<Commit> {
        self.enter(Stage::Landing);
        let hooks = &self.run.hooks;
        let has_hooks = COMMIT_HOOKS.iter().any(|hook| hooks.join(hook).exists());
        // Git commits the index, so only a hook would see the by-products.
        if has_hooks {
            self.sweep()?;
        }
        self.rewind_head()?;

        let message = format!(
            "{}\n\nPlan-Id: {}\nPlan-Step: {}\n",
            self.message,
            self.order.plan.id(),
            self.step.id
        );
        let mut command = self.worktree.git.commit_command(&self.run.hooks);
        command.envs(self.worktree.workspace.variables.clone());
        let limit = work::time_limit(&self.home, self.run.options.timeout)?;
        let ran = work::with_log(&self.home, &mut self.watcher(), |logged| {
            Ok(check::supervise(command, &message, limit, logged)?)
        })?;

        // No agent can mend a signing key or a full disk.
        if !ran.passed() && !has_hooks {
            let what = "git commit".to_owned();
            let said = last_words(&ran.tail);
            return Err(ProcessError::Failed { what, said }.into());
        }

        let repo = self.worktree.repo();
        let commit = repo.commit(repo.resolve("HEAD")?)?;
        if !ran.passed() || commit.parents != [self.base] {
            return Err(self.failure_of(FailureCause::CommitRefused, "`git commit`", &ran));
        }

        if commit.tree != self.tree {
            self.tree = commit.tree;
            self.has_by_products = true;
        }
        Ok(commit)
    }

    /// Takes back a commit that did not land, and leaves its work.
    fn rewind_head(&self) -> Result<()> {
        if self.worktree.has_left(self.base)? {
            self.worktree.git.detach_at(self.base)?;
        }
        Ok(())
    }

    fn keep_finished(&self, commit: ObjectId) -> Result<()> {
        self.kept.save_finished(&self.home.repo, commit, self.step)
    }

    fn land(&self, commit: &Commit, passed: &PassedStep) -> Result<Landing> {
        self.run.branch.land(&self.home, commit, |state| {
            if !self.run.still_has(state, self.step) {
                return Err(Refusal::AmendedMeanwhile(self.step.id).into());
            }
            passed.event(state)
        })
    }

    /// Finishes a step whose commit reached the branch just before a kill.
    fn record_landed(&mut self, commit: ObjectId) -> Result<JobEnding> {
        let passed = self.check()?;
        work::record_within(&self.home, self.run.branch.reach, |state| {
            passed.event(state).map(Some)
        })?;
        Ok(self.landed(commit, &passed))
    }

    fn landed(&self, commit: ObjectId, passed: &PassedStep) -> JobEnding {
        // The step is done whatever happens here, and the run's end does both again.
        let _ = self.kept.remove(&self.home.repo);
        if self.run.branch.remote.is_some() {
            let _ = self.run.branch.follow(&self.home.repo, commit);
        }

        JobEnding::Landed(Landed {
            step: self.step.id,
            commit,
            attempts: self.briefing.attempt,
            failed_before: passed.evidence.failed_before,
        })
    }

    fn for_a_person(&self) -> JobEnding {
        let message = match &self.step.check {
            Some(check) => format!("a person has to check: {check}"),
            None => "it has no command, so a person has to check it".to_owned(),
        };
        JobEnding::Waits(Waiting::new(self.step.id, Wait::ManualCheck, message))
    }

    fn assignment(&self) -> Assignment {
        Assignment {
            kept: self.kept.clone(),
            base: self.base,
            message: format!("Unfinished: {}", self.step.title()),
        }
    }

    fn failure_of(&self, cause: FailureCause, subject: &str, ran: &Checked) -> Error {
        let failure = AttemptFailure::new(cause, &format!("{subject} {}", ran.ending));
        let log = work::log_path(&self.home, ran.output);
        failure.with_output(log, &ran.tail).into()
    }

    fn is_stopped(&self) -> bool {
        let has_lost_it = |state| !self.run.still_has(&state, self.step);
        self.order.stop.load(Ordering::Relaxed)
            || self.run.is_interrupted()
            || self.home.state().is_ok_and(has_lost_it)
    }

    fn enter(&self, stage: Stage) {
        self.run.observer.event(&RunEvent::Working {
            step: self.step.id,
            attempt: self.briefing.attempt,
            stage,
        });
    }

    fn watcher(&self) -> impl Watcher + use<'a> {
        self.run.watcher(Some(self.step.id), &self.order.stop)
    }

    /// Shows the current attempt on the page.
    fn recorder<'w>(&self, watcher: &'w mut dyn Watcher) -> Result<Recorder<'w>> {
        let task = Task::Agent {
            attempt: self.briefing.attempt,
        };
        let session = &self.run.session;
        let plan = &self.order.plan;
        Recorder::start(
            &self.home.repo,
            session,
            plan,
            &[self.step.id],
            task,
            watcher,
        )
    }
}
