//! The tools as a client lists them, and a call to one as typed arguments.

use std::sync::Arc;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::{Value, json};

use super::arguments::*;
use crate::base::text::Problem;

/// What a tool does, for the hints that a host bases its permission prompts on.
enum ToolEffect {
    Reads,
    /// Adds to a history in the repository; nothing is ever lost.
    Records,
    /// Runs a command outside the host's sandbox.
    Runs,
}

/// Makes `McpCall` and `list` from one table: variant(arguments) = name, title, effect, description.
macro_rules! tools {
    ($($variant:ident($arguments:ty) = $name:literal, $title:literal, $effect:ident, $description:literal;)*) => {
        pub(super) enum McpCall {
            $($variant($arguments),)*
        }

        impl McpCall {
            /// `None` if there is no such tool.
            pub fn parse(name: &str, arguments: JsonObject) -> Option<Result<Self, Problem>> {
                let parsed = match name {
                    $($name => serde_json::from_value(Value::Object(arguments)).map(Self::$variant),)*
                    _ => return None,
                };
                Some(parsed.map_err(|error| bad_arguments(name, &error)))
            }
        }

        pub(super) fn list() -> Vec<Tool> {
            vec![$(describe::<$arguments>($name, $title, ToolEffect::$effect, $description),)*]
        }
    };
}

tools! {
    Enter(EnterArguments) = "plan_enter", "Enter plan mode", Records,
        "Enter plan mode before a feature, a refactor or a change to several files; not for a typo or a rename. \
         You may then read and search, but not write, until a person approves your plan. Submit it with plan_exit.";

    Exit(ExitArguments) = "plan_exit", "Submit a plan", Records,
        "Submit your plan for approval. It starts nothing: you stay in plan mode until a person approves, so call \
         plan_approve next. Give each step a verification command that fails before the step and passes after it. \
         Calling it again submits a revision; for an approved plan, an amendment.";

    Submit(SubmitArguments) = "submit_plan", "Submit a plan as Markdown", Records,
        "Like plan_exit, for a plan written as free-form Markdown. Returns the plan as it was stored.";

    Status(NoArguments) = "plan_status", "Show the plan's status", Reads,
        "The mode, goal, plan, progress, drift and open comments, and what to do next. Call it when you are unsure where things stand.";

    Approve(DecideArguments) = "plan_approve", "Ask for approval", Records,
        "Ask the person to approve the submitted plan or amendment, and wait for their answer. This call grants nothing \
         by itself. If the plan is signed, it returns the continuation: follow it. Otherwise it returns their \
         comments, or the command that they should run.";

    Reject(DecideArguments) = "plan_reject", "Ask for rejection", Records,
        "Ask the person to reject the submitted plan or amendment. Only their answer rejects it. A rejected plan must not be implemented.";

    Next(NextArguments) = "plan_next", "Get the next steps", Runs,
        "The steps of the approved plan that are ready to work on. With claim, takes one for you (through the remote, if shared) and tries its command.";

    StepComplete(StepCompleteArguments) = "plan_step_complete", "Prove a step", Runs,
        "Finish a step by running its approved verification command, outside your sandbox. It is done only if that \
         exits 0; if not, you get the output. A step with no command is recorded as asserted, on your word.";

    Modify(ModifyArguments) = "plan_modify", "Propose an amendment", Records,
        "Propose a change to one step of the approved plan, instead of departing from it. The step waits until a \
         person approves (plan_approve); other steps can go on.";

    Complete(CompleteArguments) = "plan_complete", "Complete the plan", Runs,
        "Run the plan's commands on the final files, outside your sandbox, and close it if they pass. \
         With steps unfinished, it closes as partial.";

    Comment(CommentArguments) = "plan_comment", "Comment or reply", Records,
        "Comment on the plan. A comment that asks for a change needs your reply before plan_complete.";

    TodoRead(NoArguments) = "todo_read", "Read the todo list", Reads,
        "Your todo list, which survives restarts and compaction.";

    TodoWrite(TodoWriteArguments) = "todo_write", "Write the todo list", Records,
        "Replace your whole todo list; use one for work of three or more steps. Keep one item in_progress, and mark \
         each completed as soon as it is. Items that you leave out are kept as completed. A list that is all \
         completed drops the rest, and an empty one clears it.";
}

fn describe<Arguments: JsonSchema>(
    name: &'static str,
    title: &str,
    effect: ToolEffect,
    description: &'static str,
) -> Tool {
    let annotations = ToolAnnotations::with_title(title)
        .read_only(matches!(effect, ToolEffect::Reads))
        .destructive(matches!(effect, ToolEffect::Runs))
        .open_world(matches!(effect, ToolEffect::Runs));

    Tool::new(name, description, Arc::new(input_schema::<Arguments>()))
        .with_title(title)
        .with_annotations(annotations)
}

/// In the plain part of JSON Schema that every model's API takes: no references, formats or nulls.
fn input_schema<Arguments: JsonSchema>() -> JsonObject {
    let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(simplify));
    settings.inline_subschemas = true;
    settings.meta_schema = None;

    let generator = settings.into_generator();
    let mut schema = generator.into_root_schema_for::<Arguments>().to_value();
    schema["properties"]["worktree"] = json!({
        "type": "string",
        "description": "The folder that you work in, if it is another worktree than the one you started in.",
    });

    let mut schema: JsonObject = serde_json::from_value(schema).unwrap_or_default();
    schema.remove("title");
    schema
}

fn simplify(schema: &mut Schema) {
    schema.remove("format");
    schema.remove("default");

    // An optional value has the types `[T, "null"]`, and `null` among its choices.
    if let Some(kind) = schema.get("type").and_then(|kinds| kinds.get(0)).cloned() {
        schema.insert("type".to_owned(), kind);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
}

fn bad_arguments(tool: &str, error: &serde_json::Error) -> Problem {
    let hint = format!("call `{tool}` again with arguments that fit its schema");
    Problem::new(error.to_string(), hint)
}
