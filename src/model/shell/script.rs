//! The structure of a command line: its lists, their pipelines, and the commands in those.

use brush_parser::ast::{self, AndOr, CommandPrefixOrSuffixItem as Item, CompoundCommand};

use super::parse::{self, SyntaxError};

/// Few enough for the parser to recurse on any thread's stack.
const MAX_OPENINGS: usize = 64;

/// Lists that are separated by `;`, `&` or line breaks. The last one gives the exit status.
#[derive(Debug)]
pub struct Script {
    pub lists: Vec<AndOrList>,
}

/// Pipelines that are joined by `&&` and `||`.
#[derive(Debug)]
pub struct AndOrList {
    pub pipelines: Vec<Pipeline>,
}

/// Commands that are joined by `|`.
#[derive(Debug)]
pub struct Pipeline {
    pub runs_if: RunsIf,
    /// Whether it starts with `!`.
    pub negated: bool,
    pub stages: Vec<Stage>,
}

/// How a pipeline depends on the status of its list so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunsIf {
    /// It is the first of its list.
    Always,
    /// It follows `&&`.
    Succeeded,
    /// It follows `||`.
    Failed,
}

/// One command of a pipeline.
#[derive(Debug)]
pub enum Stage {
    Simple(SimpleCommand),
    Subshell(Script),
    /// A loop, a condition, a brace group, a function or a `[[` test. It is not looked into.
    Compound,
}

#[derive(Debug)]
pub struct SimpleCommand {
    /// The program and its arguments as written, without leading assignments and redirections.
    pub words: Vec<String>,
}

impl Script {
    pub fn parse(line: &str) -> Result<Self, SyntaxError> {
        let program = parse::program(line, 0, MAX_OPENINGS)?;
        Ok(Self::of(&program.complete_commands))
    }

    /// Every stage in the order written. A subshell is followed by the stages in it.
    pub fn stages(&self) -> Vec<&Stage> {
        let pipelines = self.lists.iter().flat_map(|list| &list.pipelines);
        let mut stages = Vec::new();
        for stage in pipelines.flat_map(|pipeline| &pipeline.stages) {
            stages.push(stage);
            if let Stage::Subshell(script) = stage {
                stages.extend(script.stages());
            }
        }
        stages
    }

    fn of(lines: &[ast::CompoundList]) -> Self {
        let items = lines.iter().flat_map(|line| &line.0);
        Self {
            lists: items.map(|item| AndOrList::of(&item.0)).collect(),
        }
    }
}

impl AndOrList {
    fn of(list: &ast::AndOrList) -> Self {
        let mut pipelines = vec![Pipeline::of(&list.first, RunsIf::Always)];
        pipelines.extend(list.additional.iter().map(|next| match next {
            AndOr::And(pipeline) => Pipeline::of(pipeline, RunsIf::Succeeded),
            AndOr::Or(pipeline) => Pipeline::of(pipeline, RunsIf::Failed),
        }));
        Self { pipelines }
    }
}

impl Pipeline {
    fn of(pipeline: &ast::Pipeline, runs_if: RunsIf) -> Self {
        Self {
            runs_if,
            negated: pipeline.bang,
            stages: pipeline.seq.iter().map(Stage::of).collect(),
        }
    }
}

impl Stage {
    fn of(command: &ast::Command) -> Self {
        match command {
            ast::Command::Simple(simple) => Self::Simple(SimpleCommand::of(simple)),
            ast::Command::Compound(CompoundCommand::Subshell(shell), _) => {
                Self::Subshell(Script::of(std::slice::from_ref(&shell.list)))
            }
            _ => Self::Compound,
        }
    }
}

impl SimpleCommand {
    /// The program's name without quotes, unless it takes an expansion to know it.
    pub fn program(&self) -> Option<String> {
        let name = self.words.first()?;
        if name.contains(['$', '`', '*', '~']) {
            return None;
        }
        Some(brush_parser::unquote_str(name))
    }

    fn of(command: &ast::SimpleCommand) -> Self {
        let suffix = command.suffix.iter().flat_map(|suffix| &suffix.0);
        let arguments = suffix.filter_map(|item| match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => Some(word),
            Item::IoRedirect(_) | Item::ProcessSubstitution(..) => None,
        });

        let words = command.word_or_name.iter().chain(arguments);
        Self {
            words: words.map(|word| word.value.clone()).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_keeps_its_lists_pipelines_and_words() {
        let script = Script::parse("cd a; ! A=1 'make' x 2>&1 | (tail) || true").unwrap();
        assert_eq!(script.lists.len(), 2);

        let [make, fallback] = &script.lists[1].pipelines[..] else {
            panic!("{script:?}");
        };
        assert!(make.negated);
        assert_eq!(fallback.runs_if, RunsIf::Failed);

        let [Stage::Simple(first), Stage::Subshell(_)] = &make.stages[..] else {
            panic!("{make:?}");
        };
        assert_eq!(first.words, ["'make'", "x"]);
        assert_eq!(first.program().unwrap(), "make");
    }

    #[test]
    fn what_is_left_open_is_told_from_other_errors() {
        for (line, error) in [
            ("grep 'a", SyntaxError::Unclosed),
            ("(make", SyntaxError::Unclosed),
            ("make &&", SyntaxError::Invalid),
            ("make 99999999999>x", SyntaxError::Invalid),
        ] {
            assert_eq!(Script::parse(line).unwrap_err(), error, "{line}");
        }
    }

    #[test]
    fn the_deepest_script_that_is_allowed_fits_an_ordinary_stack() {
        let nested = |depth| format!("{}ls{}", "{ ".repeat(depth), "; }".repeat(depth));
        assert!(Script::parse(&nested(MAX_OPENINGS)).is_ok());
        assert!(Script::parse(&nested(MAX_OPENINGS + 1)).is_err());
    }
}
