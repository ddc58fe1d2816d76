//! Which failures count in a step's command. The runner and lint both go by these rules.
//!
//! A list that fails ends the command, whether a `;` or a line break follows it, unless the command
//! deals with that failure itself. A pipeline fails with its last stage, and also with whatever
//! feeds the filters that it ends in.

use brush_parser::word::{WordPiece, WordPieceWithSource};

use super::filters::{always_succeeds, is_filter};
use super::parse;
use super::script::{AndOrList, Pipeline, RunsIf, Script, SimpleCommand, Stage, StageKind};

const JUMPS: [&str; 4] = ["break", "continue", "exit", "return"];

/// What the failure of a list means for the script around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// The script ends there, and fails.
    Check,
    /// The list is a condition for a jump, as in `ready && break`. The script goes on.
    Condition,
    /// The list runs in the background, or the next one reads `$?`. The script goes on.
    Handled,
    /// `set +e` is in force. The script goes on, and so does any script inside the list.
    Tolerated,
}

/// The role of each list in `script`. `tolerant` says whether it starts under `set +e`.
pub(super) fn roles(script: &Script, mut tolerant: bool) -> Vec<Role> {
    let mut roles = Vec::new();
    for (index, list) in script.lists.iter().enumerate() {
        let next = script.lists.get(index + 1);
        let is_read = next.is_some_and(|next| status_use(&next.pipelines[0]) != StatusUse::None);
        tolerant = sets_tolerance(list).unwrap_or(tolerant);

        roles.push(if tolerant {
            Role::Tolerated
        } else if list.in_background || is_read {
            Role::Handled
        } else if is_condition(list) {
            Role::Condition
        } else {
            Role::Check
        });
    }
    roles
}

/// The position of the first stage whose failure fails `pipeline`. All later ones count too.
pub(super) fn first_counted_stage(pipeline: &Pipeline) -> usize {
    let last_test = pipeline.stages.iter().rposition(|stage| !is_filter(stage));
    last_test.unwrap_or(0)
}

/// Whether `script` could fail as a step's command. When in doubt, it can.
pub fn can_fail(script: &Script) -> bool {
    script_can_fail(script, false)
}

fn script_can_fail(script: &Script, tolerant: bool) -> bool {
    if script.stages().any(may_fail_the_shell) {
        return true;
    }

    let mut lists = script.lists.iter().zip(roles(script, tolerant)).peekable();
    while let Some((list, role)) = lists.next() {
        let gives_status = lists.peek().is_none() && !list.in_background;
        if (role == Role::Check || gives_status) && list_can_fail(list, role) {
            return true;
        }
    }
    false
}

/// Whether `stage` may end the script with a failure wherever it stands, or make others do so.
fn may_fail_the_shell(stage: &Stage) -> bool {
    match &stage.kind {
        StageKind::Simple(command) if command.runs(&["exit"]) => command.words != ["exit", "0"],
        StageKind::Simple(command) if command.runs(&["set"]) => command.words != ["set", "+e"],
        StageKind::Simple(command) => command.runs(&[".", "source", "eval", "exec", "trap"]),
        StageKind::Block(_) | StageKind::Function(_) => true,
        StageKind::Subshell(_) | StageKind::Test(_) => false,
    }
}

fn list_can_fail(list: &AndOrList, role: Role) -> bool {
    let mut can_fail = false;
    for pipeline in &list.pipelines {
        match pipeline.runs_if {
            RunsIf::Always | RunsIf::Succeeded => can_fail |= pipeline_can_fail(pipeline, role),
            RunsIf::Failed => can_fail &= pipeline_can_fail(pipeline, role),
        }
    }
    can_fail
}

fn pipeline_can_fail(pipeline: &Pipeline, role: Role) -> bool {
    let counted = &pipeline.stages[first_counted_stage(pipeline)..];
    pipeline.negated
        || counted.iter().any(|stage| match &stage.kind {
            StageKind::Simple(command) => {
                command.words != ["exit", "0"] && !always_succeeds(command)
            }
            StageKind::Subshell(script) => script_can_fail(script, role == Role::Tolerated),
            StageKind::Test(_) | StageKind::Block(_) | StageKind::Function(_) => true,
        })
}

/// `true` for `set +e`, and `false` for `set -e`.
fn sets_tolerance(list: &AndOrList) -> Option<bool> {
    let command = list.pipelines[0].only_stage()?.simple()?;
    if !command.runs(&["set"]) {
        return None;
    }

    let mut tolerant = None;
    for pair in command.words.windows(2) {
        let option = match pair[1].as_str() {
            "--" => break,
            "errexit" => &pair[0],
            word if word.starts_with(['+', '-']) && word.contains('e') => word,
            _ => continue,
        };
        tolerant = Some(option.starts_with('+'));
    }
    tolerant
}

/// Whether `list` is `… && JUMP`, or a block that would only pass on the status of such a list.
fn is_condition(list: &AndOrList) -> bool {
    let last = list.last();
    let Some(stage) = last.only_stage().filter(|_| !last.negated) else {
        return false;
    };

    match (last.runs_if, &stage.kind) {
        (RunsIf::Succeeded, _) => is_jump(stage),
        (RunsIf::Always, StageKind::Block(block)) => {
            let mut ends = block.bodies.iter().filter_map(|body| body.lists.last());
            ends.any(is_condition)
        }
        _ => false,
    }
}

/// Whether `stage` is a jump, or a block that ends in one.
fn is_jump(stage: &Stage) -> bool {
    let ends_in_jump = |body: &Script| match body.lists.last().map(|list| &list.pipelines[..]) {
        Some([pipeline]) => pipeline.only_stage().is_some_and(is_jump),
        _ => false,
    };
    match &stage.kind {
        StageKind::Simple(command) => command.runs(&JUMPS),
        StageKind::Block(block) => {
            block.conditions.is_empty() && block.bodies.iter().all(ends_in_jump)
        }
        StageKind::Test(_) | StageKind::Subshell(_) | StageKind::Function(_) => false,
    }
}

/// How a pipeline uses the status of the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum StatusUse {
    #[default]
    None,
    /// `$?`
    Whole,
    /// `PIPESTATUS`
    EachStage,
}

/// Only printing a status, as in `make; echo $?`, is no use of it.
pub(super) fn status_use(pipeline: &Pipeline) -> StatusUse {
    let only_prints =
        |command: &SimpleCommand| command.runs(&["echo", "printf"]) && !command.opens_file;
    let only_command = pipeline.only_stage().and_then(Stage::simple);
    if only_command.is_some_and(only_prints) {
        return StatusUse::None;
    }

    let uses = pipeline.stages.iter().map(use_in_stage);
    uses.max().unwrap_or_default()
}

fn use_in_stage(stage: &Stage) -> StatusUse {
    let at_start = |script: &Script| Some(status_use(&script.lists.first()?.pipelines[0]));
    let found = match &stage.kind {
        StageKind::Simple(command) => {
            let words = command.assignments.iter().chain(&command.words);
            words.map(|word| use_in_word(word)).max()
        }
        StageKind::Test(text) => Some(use_in_text(text)),
        StageKind::Subshell(script) => at_start(script),
        StageKind::Block(block) => match &block.subject {
            Some(word) => Some(use_in_word(word)),
            None => block
                .conditions
                .iter()
                .chain(&block.bodies)
                .next()
                .and_then(at_start),
        },
        StageKind::Function(_) => None,
    };
    found.unwrap_or_default()
}

fn use_in_word(word: &str) -> StatusUse {
    if use_in_text(word) == StatusUse::None {
        return StatusUse::None;
    }
    use_in_pieces(word, &parse::word(word).unwrap_or_default())
}

/// A `$?` in single quotes or in a command substitution is about some other command.
fn use_in_pieces(word: &str, pieces: &[WordPieceWithSource]) -> StatusUse {
    let uses = pieces.iter().map(|piece| match &piece.piece {
        WordPiece::DoubleQuotedSequence(inner) => use_in_pieces(word, inner),
        WordPiece::ParameterExpansion(_) | WordPiece::ArithmeticExpression(_) => use_in_text(
            word.get(piece.start_index..piece.end_index)
                .unwrap_or_default(),
        ),
        _ => StatusUse::None,
    });
    uses.max().unwrap_or_default()
}

fn use_in_text(text: &str) -> StatusUse {
    if text.contains("PIPESTATUS") {
        StatusUse::EachStage
    } else if text.contains("$?") || text.contains("${?}") {
        StatusUse::Whole
    } else {
        StatusUse::None
    }
}
