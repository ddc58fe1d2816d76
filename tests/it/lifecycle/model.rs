//! Random commands through the binary, against a small model of the state machine.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, contextualize_config};

use crate::shell::Shell;

#[derive(Clone, Copy, Debug)]
enum Command {
    Enter,
    /// A version for each of two steps; the second depends on the first.
    Submit([u8; 2]),
    Approve,
    Reject,
    RequestChanges,
    Cancel,
    Done(usize),
    Complete,
    Note,
    Compact,
}

#[derive(Clone, Copy, Debug, Default)]
enum Model {
    #[default]
    Idle,
    Drafting,
    Pending([u8; 2]),
    Executing {
        plan: [u8; 2],
        amendment: Option<[u8; 2]>,
        done: [bool; 2],
        continuation: bool,
    },
}

impl Model {
    /// `None` if the command is refused.
    fn after(mut self, command: Command) -> Option<Self> {
        use Command::*;
        use Model::*;
        let Executing {
            plan,
            amendment,
            done,
            continuation,
        } = &mut self
        else {
            return match (self, command) {
                (_, Note | Compact) => Some(self),
                (Idle, Enter) | (Pending(_), RequestChanges) => Some(Drafting),
                (Drafting | Pending(_), Submit(plan)) => Some(Pending(plan)),
                (Drafting | Pending(_), Cancel) | (Pending(_), Reject) => Some(Idle),
                (Pending(plan), Approve) => Some(Executing {
                    plan,
                    amendment: None,
                    done: [false; 2],
                    continuation: true,
                }),
                _ => None,
            };
        };
        match (command, *amendment) {
            (Cancel, _) => return Some(Idle),
            (Complete, _) if *done == [true; 2] => return Some(Idle),
            (Submit(new), _) if new != *plan => *amendment = Some(new),
            (Approve, Some(new)) => {
                *done = [done[0] && new[0] == plan[0], done[1] && new == *plan];
                (*plan, *amendment, *continuation) = (new, None, true);
            }
            (Reject, Some(_)) => *amendment = None,
            (Done(step), new)
                if !done[step]
                    && (step == 0 || done[0])
                    && new.is_none_or(|new| new[step] == plan[step]) =>
            {
                (done[step], *continuation) = (true, false);
            }
            (Note, _) => *continuation = false,
            (Submit(_) | Compact, _) | (RequestChanges, Some(_)) => {}
            _ => return None,
        }
        Some(self)
    }

    /// The phase, whether an amendment is open, whether a continuation waits, and the steps done.
    fn view(self) -> (&'static str, bool, bool, usize) {
        match self {
            Self::Idle => ("idle", false, false, 0),
            Self::Drafting => ("drafting", false, false, 0),
            Self::Pending(_) => ("pending", false, false, 0),
            Self::Executing {
                amendment,
                done,
                continuation,
                ..
            } => (
                "executing",
                amendment.is_some(),
                continuation,
                done.iter().filter(|&&done| done).count(),
            ),
        }
    }
}

fn run(shell: &Shell, command: Command) -> bool {
    let line = match command {
        // A named session is never left for a new one, so every event is on one branch.
        Command::Enter => "git plan --session work enter Goal".to_owned(),
        Command::Submit([a, b]) => format!("printf '## Steps\n### 1. v{a}\n- verify: `true`\n### 2. v{b}\n- depends on: 1\n' | git plan submit -"),
        Command::Approve => "git plan approve --digest $( (git plan show --amendment --json || git plan show --json || echo sha256:$(printf %064d 0)) | grep -om1 'sha256:[0-9a-f]*')".to_owned(),
        Command::Reject => "git plan reject".to_owned(),
        Command::RequestChanges => "git plan request-changes -m No".to_owned(),
        Command::Cancel => "git plan cancel".to_owned(),
        Command::Done(step) => format!("git plan done {} --result Seen", step + 1),
        Command::Complete => "git plan complete -m Done".to_owned(),
        Command::Note => "git plan note Hello".to_owned(),
        Command::Compact => "git plan compact -m Short".to_owned(),
    };
    let run = shell.try_sh(&line);
    assert!(matches!(run.code, Some(0 | 1)), "{command:?}: {run:?}");
    run.code == Some(0)
}

fn command() -> impl Strategy<Value = Command> {
    use Command::*;
    prop_oneof![
        3 => Just(Enter),
        4 => [0..2u8, 0..2u8].prop_map(Submit),
        4 => Just(Approve),
        5 => (0..2usize).prop_map(Done),
        5 => prop::sample::select(&[Reject, RequestChanges, Cancel, Complete, Note, Compact][..]),
    ]
}

proptest! {
    #![proptest_config(contextualize_config(ProptestConfig {
        cases: 8, max_shrink_iters: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    }))]

    #[test]
    fn commands_follow_the_model_and_every_past_status_can_be_had_again(commands in prop::collection::vec(command(), 30..50)) {
        let shell = Shell::repo();
        let mut model = Model::default();
        let mut past = vec![shell.json(&["start", "work"])];
        for command in commands {
            let expected = model.after(command);
            prop_assert_eq!(run(&shell, command), expected.is_some(), "{:?} in {:?}", command, model);
            model = expected.unwrap_or(model);
            let status = shell.status();
            let seen = (status["phase"].as_str().unwrap(), !status["amendment"].is_null(), !status["continuation"].is_null(), status["progress"]["done"].as_u64().unwrap() as usize);
            prop_assert_eq!(seen, model.view(), "after {:?}", command);
            prop_assert!(expected.is_some() || past.last() == Some(&status), "a refusal changed the state");
            past.push(status);
        }
        past.dedup();
        for status in &past {
            let tip = status["tip"].as_str().unwrap();
            prop_assert_eq!(&shell.json(&["status", "--at", tip]), status);
            shell.sh(&format!("git branch -f plan/work {tip}; rm -rf .git/plan/cache"));
            prop_assert_eq!(&shell.json(&["status", "--at", tip]), status);
            prop_assert_eq!(&shell.status(), status);
        }
    }
}
