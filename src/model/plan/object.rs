//! The plan as JSON, which converts to the file and back without loss.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Complexity, Draft, MAX_STEPS, Section, Step, StepId, dependency_order, paths, write};
use crate::base::text::{self, Problem};
use crate::model::import;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlanObject {
    /// Without it, one is made from the title.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// One line. Without it, the goal is the title.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What the change achieves.
    pub summary: String,
    /// How, and why this way.
    pub approach: String,
    #[serde(default)]
    pub alternatives_considered: Vec<String>,
    /// At least one.
    pub steps: Vec<StepObject>,
    /// Commands that check the whole, which `complete` runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verification: Vec<String>,
    #[serde(default)]
    pub risks: Vec<String>,
    #[serde(default)]
    pub files_to_create: Vec<String>,
    #[serde(default)]
    pub files_to_modify: Vec<String>,
    #[serde(default)]
    pub tests_to_write: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub estimated_complexity: Option<Complexity>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepObject {
    /// The step's number, unique in the plan.
    pub id: StepId,
    /// What to do. Its first line is the step's title.
    pub description: String,
    /// Paths or globs that the step changes, relative to the repository's root.
    #[serde(default)]
    pub files: Vec<String>,
    /// The steps that must be done first.
    #[serde(default)]
    pub depends_on: Vec<StepId>,
    /// A shell command that exits 0 only when the step is done, or `manual:` and what a person should check.
    #[serde(default)]
    pub verification: String,
    /// What a person should look at, beside the command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    /// `false` if the command holds only at its moment, as one that expects a test to fail does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ci: Option<bool>,
    /// Whether it was done before the plan was imported.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub done_before_import: Option<bool>,
}

impl PlanObject {
    pub fn parse(json: &str) -> Result<Self, Problem> {
        Ok(text::json::read(json.as_bytes())?)
    }

    pub fn to_draft(&self) -> Result<Draft, Problem> {
        let steps = self.checked_steps()?;
        let body = self.body(&steps)?;
        let title = match &self.title {
            Some(title) if !title.trim().is_empty() => Some(title.parse()?),
            _ => None,
        };

        let mut draft = Draft::from_markdown(None, &body)?;
        // No heading of the body is its title.
        draft.title = title;
        self.check_commands_are_run(&draft)?;

        draft.id = match self.id.as_deref() {
            None | Some("") => None,
            Some(id) => Some(id.parse()?),
        };
        draft.complexity = self.estimated_complexity;
        match self.estimated_complexity {
            Some(complexity) => draft.with_key("complexity", &complexity.to_string()),
            None => Ok(draft),
        }
    }

    fn checked_steps(&self) -> Result<Vec<Step>, Problem> {
        let count = self.steps.len();
        if !(1..=MAX_STEPS).contains(&count) {
            return Err(Problem::new(
                format!("`steps` has {count} steps; a plan object has 1 to {MAX_STEPS}"),
                "for a plan without steps, submit Markdown; split a longer one",
            ));
        }

        let steps = self
            .steps
            .iter()
            .map(StepObject::to_step)
            .collect::<Result<Vec<_>, _>>()?;
        dependency_order(&steps)?;
        Ok(steps)
    }

    fn body(&self, steps: &[Step]) -> Result<String, Problem> {
        let summary = required("summary", &self.summary)?;
        let approach = required("approach", &self.approach)?;
        let alternatives = texts("alternatives_considered", &self.alternatives_considered)?;
        let steps: Vec<_> = steps.iter().map(|step| write::step(step, 3)).collect();
        let commands = texts("verification", &self.verification)?;
        let risks = texts("risks", &self.risks)?;
        let to_create = checked_files("files_to_create", &self.files_to_create)?;
        let to_modify = checked_files("files_to_modify", &self.files_to_modify)?;
        let tests = texts("tests_to_write", &self.tests_to_write)?;

        let parts = [
            write::prose(&summary) + "\n\n",
            write::section(Section::Approach, &write::prose(&approach)),
            write::section(Section::Alternatives, &write::list(&alternatives)),
            write::section(Section::Steps, &steps.join("\n\n")),
            verification_section(&commands),
            write::section(Section::Risks, &write::list(&risks)),
            write::section(Section::FilesToCreate, &write::path_list(&to_create)),
            write::section(Section::FilesToModify, &write::path_list(&to_modify)),
            write::section(Section::TestsToWrite, &write::list(&tests)),
        ];
        Ok(parts.concat())
    }

    /// Refuses a `verification` that `complete` would not run as it is given.
    fn check_commands_are_run(&self, draft: &Draft) -> Result<(), Problem> {
        let run = import::own_commands_of(draft);
        let given = texts("verification", &self.verification)?;

        match given.iter().find(|command| !run.contains(command)) {
            None => Ok(()),
            Some(command) => Err(Problem::new(
                format!("`{command}` cannot be in the plan's `verification`"),
                "give one-line commands that end by themselves and change nothing; \
                 a step's `verification` may be any command",
            )),
        }
    }
}

/// Each command is a block of its own, which is read back as a command whatever it starts with.
fn verification_section(commands: &[String]) -> String {
    if commands.is_empty() {
        return String::new();
    }

    let fence = |command: &String| write::fence("sh", command) + "\n\n";
    let blocks: String = commands.iter().map(fence).collect();
    format!("## Verification\n\n{blocks}")
}

impl From<&Draft> for PlanObject {
    fn from(draft: &Draft) -> Self {
        let outline = draft.outline();
        Self {
            id: draft.id.as_ref().map(ToString::to_string),
            title: draft.title.as_ref().map(ToString::to_string),
            summary: outline.summary.clone(),
            approach: outline.approach.clone(),
            alternatives_considered: outline.alternatives.clone(),
            steps: outline.steps.iter().map(StepObject::from).collect(),
            verification: import::own_commands_of(draft),
            risks: outline.risks.clone(),
            files_to_create: outline.files_to_create.clone(),
            files_to_modify: outline.files_to_modify.clone(),
            tests_to_write: outline.tests_to_write.clone(),
            estimated_complexity: draft.complexity,
        }
    }
}

impl StepObject {
    pub fn to_step(&self) -> Result<Step, Problem> {
        let field = |name: &str| format!("step {}'s {name}", self.id);
        let mut step = Step {
            id: self.id,
            description: checked_description(self.id, &self.description)?,
            files: checked_files(&field("files"), &self.files)?,
            depends_on: self.depends_on.clone(),
            local_only: self.ci == Some(false),
            imported: self.done_before_import == Some(true),
            ..Step::default()
        };
        step.set_verification(&cleaned(&field("verification"), &self.verification)?);

        let check = cleaned(&field("check"), self.check.as_deref().unwrap_or_default())?;
        if !check.is_empty() {
            step.check = Some(match step.check {
                Some(manual) if manual != check => format!("{manual}\n{check}"),
                _ => check,
            });
        }
        Ok(step)
    }
}

impl From<&Step> for StepObject {
    fn from(step: &Step) -> Self {
        Self {
            id: step.id,
            description: step.description.clone(),
            files: step.files.clone(),
            depends_on: step.depends_on.clone(),
            verification: step.verification().to_string(),
            // Without a command, `verification` has the check.
            check: step.verify.as_ref().and(step.check.clone()),
            ci: step.local_only.then_some(false),
            done_before_import: step.imported.then_some(true),
        }
    }
}

/// The description of step `id`, less that number if it starts with it: the heading has the number.
pub(super) fn checked_description(id: StepId, description: &str) -> Result<String, Problem> {
    let description = required(&format!("step {id}'s description"), description)?;

    let mut rest = description.as_str();
    while let Some(after) = after_number(id, rest) {
        rest = after;
    }
    Ok(rest.to_owned())
}

/// What follows `2. `, `2) ` or `Step 2: ` at the start of `text`, if `id` is 2.
fn after_number(id: StepId, text: &str) -> Option<&str> {
    let numbered = match text.split_once(' ') {
        Some((word, rest)) if word.eq_ignore_ascii_case("step") => rest,
        _ => text,
    };

    let after = numbered.strip_prefix(&id.to_string())?;
    let after = after.strip_prefix(['.', ')', ':'])?.strip_prefix(' ')?;
    Some(after.trim_start())
}

pub(super) fn cleaned(field: &str, text: &str) -> Result<String, Problem> {
    let text = text::clean(text).map_err(|problem| problem.within(field))?;
    Ok(text.trim().to_owned())
}

fn required(field: &str, text: &str) -> Result<String, Problem> {
    let text = cleaned(field, text)?;
    if text.is_empty() {
        return Err(Problem::new(format!("{field} is empty"), "fill it in"));
    }
    Ok(text)
}

fn texts(field: &str, texts: &[String]) -> Result<Vec<String>, Problem> {
    texts
        .iter()
        .filter(|text| !text.trim().is_empty())
        .map(|text| cleaned(field, text))
        .collect()
}

pub(super) fn checked_files(field: &str, files: &[String]) -> Result<Vec<String>, Problem> {
    let files = texts(field, files)?;
    for path in &files {
        paths::normalize(path).map_err(|problem| problem.within(field))?;
    }
    Ok(files)
}
