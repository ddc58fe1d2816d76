//! Makes Bash act on the failures that count, by adding checks to a command.
//!
//! Bash's own options cannot do it. `set -e` passes over `a && b` and `! a`, and `pipefail` fails
//! `yes | grep -q y`. Text is only ever inserted, and never a line break, so the command's own words
//! and line numbers stay as they were. Insertions must keep to Bash 3.2, which macOS ships.

use super::failure::{Role, StatusUse, first_counted_stage, roles, status_use};
use super::filters::is_filter;
use super::hazard::is_check_that_ends;
use super::script::{AndOrList, OutputFile, Pipeline, RunsIf, Script, Stage, StageKind};

/// Gives a pipeline's status. It takes the number of stages that do not count, `$?`, and the
/// status of each stage.
///
/// A writer that SIGPIPE ended (141) has not failed. If the pipeline fails and one of its programs
/// could not be started (126, 127), that is the cause.
const PIPELINE_STATUS: &str = "__plan_pipeline() { \
    local skip=$1 whole=$2 failed= missing= each; shift 2; \
    for each; do \
        case $each in 126|127) missing=$each;; esac; \
        if (( skip-- <= 0 && each != 0 && each != 141 )); then failed=${failed:-$each}; fi; \
    done; \
    case ${failed:=$whole} in 0) ;; *) return ${missing:-$failed};; esac; \
}; ";

/// Follows a filter, and reads up to 4 MiB that it left. Without it, `make test | head` would end
/// the tests before they could fail. The limit is what ends `yes | head`.
const DRAIN: &str = "__plan_drain() { \
    local status=$?; PATH=$PATH:/usr/bin:/bin command head -c 4194304 >/dev/null; return $status; \
}; ";

/// Keeps the pipe that Bash was given as stdin. Output that would go unseen is copied there, since
/// only a runner's whole output shows whether any test ran.
const OPEN_COPY: &str = "exec 97>&0; ";

/// Goes before a filter, and copies its input.
const COPY: &str = "__plan_copy() { \
    PATH=$PATH:/usr/bin:/bin command tee /dev/fd/97 2>/dev/null || :; \
}; ";

/// `__plan_copy_file` follows a command whose output went to a file, and copies it. `__plan_size` goes
/// before one that appends, and notes how much to pass over. Each takes a variable and the file.
const COPY_FILE: &str = "__plan_size() { \
    if [ -f \"$2\" ]; then printf -v $1 %s $(PATH=$PATH:/usr/bin:/bin command wc -c 2>/dev/null <\"$2\"); fi; \
}; __plan_copy_file() { \
    local status=$? size=${!1:-0}; \
    [ -f \"$2\" ] && PATH=$PATH:/usr/bin:/bin command tail -c +$((size + 1)) 2>/dev/null >&97 <\"$2\" || :; \
    return $status; \
}; ";

/// The command itself has no input.
const CLOSE_STDIN: &str = "exec </dev/null; ";

/// The script that Bash is given for a step's `command`.
///
/// Bash's stdin must be the writing end of a pipe. What the command sends to a filter or a file is
/// copied there.
pub fn strict(command: &str) -> String {
    let Ok(script) = Script::parse(command) else {
        return format!("{CLOSE_STDIN}set -e -o pipefail; {command}");
    };

    let mut edits = Edits::default();
    edits.script(&script, Context::WHOLE_COMMAND);
    edits.apply(command)
}

/// Where a script stands in the command.
#[derive(Clone, Copy)]
struct Context {
    /// The builtin that leaves the script when a list fails. There is none where the script's status
    /// is tested, as in `if a; b; then`, since leaving would skip the test.
    leave: Option<&'static str>,
    /// Whether `set +e` is in force.
    tolerant: bool,
    /// Whether the script is the command itself, whose last list needs no check.
    is_outermost: bool,
}

impl Context {
    const WHOLE_COMMAND: Self = Self {
        leave: Some("exit"),
        tolerant: false,
        is_outermost: true,
    };

    fn leaving_by(self, leave: Option<&'static str>) -> Self {
        Self { leave, ..self }
    }
}

#[derive(Default)]
struct Edits {
    /// Byte offsets and what goes there. Those at one offset are in order.
    insertions: Vec<(usize, String)>,
    has_pipeline: bool,
    has_function: bool,
    has_output_file: bool,
}

impl Edits {
    fn script(&mut self, script: &Script, context: Context) {
        let roles = roles(script, context.tolerant);
        for (index, (list, role)) in script.lists.iter().zip(roles).enumerate() {
            let next = script.lists.get(index + 1);
            self.list(list, role, next, context);

            let is_end = context.is_outermost && next.is_none();
            if let Some(leave) = context.leave
                && role == Role::Check
                && !is_end
            {
                // Unlike a command, `case` leaves `$_` alone.
                let check = format!("; case $? in 0) ;; *) {leave} $?;; esac ");
                self.insert(list.last().span().end, check);
            }
        }
    }

    fn list(&mut self, list: &AndOrList, role: Role, next: Option<&AndOrList>, context: Context) {
        let last_fallback = list
            .pipelines
            .iter()
            .rposition(|pipeline| pipeline.runs_if == RunsIf::Failed);

        for (index, pipeline) in list.pipelines.iter().enumerate() {
            let following = list.pipelines.get(index + 1);
            let is_tested = pipeline.negated
                || last_fallback.is_some_and(|fallback| index < fallback)
                || role == Role::Handled
                || (role == Role::Condition && following.is_some());
            let inner = Context {
                leave: context.leave.filter(|_| !is_tested),
                tolerant: role == Role::Tolerated,
                is_outermost: false,
            };

            let following = following.or(next.map(|next| &next.pipelines[0]));
            if let Some(stage) = pipeline.only_stage() {
                let is_read = !list.in_background && may_run_tests(stage);
                let uses_status = status_use(pipeline) != StatusUse::None;
                let mut files: Vec<_> = stage.output_files.iter().collect();
                // Noting a file's size would change the status that the stage looks at.
                files.retain(|file| is_read && !(file.appends && uses_status));
                self.stage_with_files(stage, &files, inner);
            } else if following.is_none_or(|next| status_use(next) != StatusUse::EachStage) {
                self.pipeline(pipeline, inner);
            }
        }
    }

    /// Turns `a >log` into `{ a >log; __plan_copy_file … log; }`, and `a >/dev/null` into
    /// `a >/dev/null 1>&97`.
    fn stage_with_files(&mut self, stage: &Stage, files: &[&OutputFile], context: Context) {
        let mut before = String::new();
        let mut after = String::new();
        for file in files {
            self.has_output_file = true;
            if file.name == "/dev/null" {
                for descriptor in &file.descriptors {
                    self.insert(file.end, format!(" {descriptor}>&97 "));
                }
            } else if can_be_expanded_again(&file.name) {
                // The last argument leaves `$_` as it was.
                let arguments = format!(r#"__plan_size_{} {} "$_""#, file.end, file.name);
                if file.appends {
                    before += &format!("__plan_size {arguments}; ");
                }
                after += &format!("; __plan_copy_file {arguments}");
            }
        }

        if after.is_empty() {
            return self.stage(&stage.kind, context);
        }
        self.insert(stage.span.start, format!(" {{ {before}"));
        self.stage(&stage.kind, context);
        self.insert(stage.span.end, after + "; } ");
    }

    /// Turns `a | tail` into `{ a | __plan_copy | { tail; __plan_drain; }; __plan_pipeline …; }`.
    fn pipeline(&mut self, pipeline: &Pipeline, context: Context) {
        self.has_pipeline = true;
        self.insert(pipeline.span().start, " { ");

        let first_counted = first_counted_stage(pipeline);
        let mut uncounted = first_counted;
        // A test run comes to an end by itself, so it can be read whole even where `grep -q` follows.
        let is_test_run = pipeline.stages[0].simple().is_some_and(is_check_that_ends);
        let mut later_stages = pipeline.stages.iter().enumerate().skip(1);
        if let Some((position, reader)) =
            later_stages.find(|(_, stage)| is_test_run || is_filter(stage))
        {
            self.insert(reader.span.start, " __plan_copy | ");
            uncounted += usize::from(position < first_counted);
        }

        // A stage that does not count runs to its end, since its output is what is tested.
        let context = context.leaving_by(Some("exit"));
        for (position, stage) in pipeline.stages.iter().enumerate() {
            let is_drained = position > first_counted || (is_test_run && position > 0);
            if is_drained {
                self.insert(stage.span.start, " { ");
            }
            if position >= first_counted {
                self.stage(&stage.kind, context);
            }
            if is_drained {
                self.insert(stage.span.end, "; __plan_drain; } ");
            }
        }

        let status = format!(r#"; __plan_pipeline {uncounted} "$?" "${{PIPESTATUS[@]}}"; }} "#);
        self.insert(pipeline.span().end, status);
    }

    fn stage(&mut self, kind: &StageKind, context: Context) {
        match kind {
            StageKind::Simple(_) | StageKind::Test(_) => {}
            StageKind::Subshell(script) => self.script(script, context.leaving_by(Some("exit"))),
            StageKind::Function(body) => {
                self.has_function = true;
                self.stage(body, context.leaving_by(Some("return")));
            }
            StageKind::Block(block) => {
                for condition in &block.conditions {
                    self.script(condition, context.leaving_by(None));
                }
                for body in &block.bodies {
                    self.script(body, context);
                }
            }
        }
    }

    fn insert(&mut self, offset: usize, text: impl Into<String>) {
        self.insertions.push((offset, text.into()));
    }

    fn apply(mut self, command: &str) -> String {
        let mut script = String::new();
        if self.has_pipeline || self.has_output_file {
            script.push_str(OPEN_COPY);
        }
        if self.has_output_file {
            script.push_str(COPY_FILE);
        }
        if self.has_pipeline {
            script.push_str(PIPELINE_STATUS);
            script.push_str(DRAIN);
            script.push_str(COPY);
        }
        script.push_str(CLOSE_STDIN);
        // The command may export its function to another Bash, which then needs ours too.
        if self.has_pipeline && self.has_function {
            script.push_str("export -f __plan_pipeline __plan_drain __plan_copy; ");
        }
        if self.has_output_file && self.has_function {
            script.push_str("export -f __plan_size __plan_copy_file; ");
        }

        self.insertions.sort_by_key(|(offset, _)| *offset);
        let mut copied = 0;
        for (offset, text) in &self.insertions {
            script.push_str(&command[copied..*offset]);
            script.push_str(text);
            copied = *offset;
        }
        script.push_str(&command[copied..]);
        script
    }
}

/// A function runs none where it is defined, and `echo` or `cat` only writes a file.
fn may_run_tests(stage: &Stage) -> bool {
    !matches!(stage.kind, StageKind::Function(_)) && !is_filter(stage)
}

/// Whether `word` can be written a second time on its line, and runs nothing when it is expanded.
fn can_be_expanded_again(word: &str) -> bool {
    !word.contains(['(', '`', '\n'])
}
