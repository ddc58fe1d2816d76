//! The structure of a command line: its lists, their pipelines, and the commands in those.

use std::ops::Range;

use brush_parser::ast::{
    self, AndOr, CommandPrefixOrSuffixItem as Item, CompoundCommand,
    IoFileRedirectKind as RedirectKind, IoFileRedirectTarget as Target, IoRedirect,
    SeparatorOperator, SourceLocation,
};
use brush_parser::{SourceSpan, Token};

use super::parse::{self, SyntaxError};

/// Few enough for the parser to recurse on any thread's stack.
const MAX_OPENINGS: usize = 64;

/// Lists that are separated by `;`, `&` or line breaks.
#[derive(Debug)]
pub struct Script {
    pub(super) lists: Vec<AndOrList>,
}

/// Pipelines that are joined by `&&` and `||`. There is at least one.
#[derive(Debug)]
pub(super) struct AndOrList {
    pub pipelines: Vec<Pipeline>,
    /// Whether it ends in `&`.
    pub in_background: bool,
}

/// Commands that are joined by `|`. There is at least one.
#[derive(Debug)]
pub(super) struct Pipeline {
    pub runs_if: RunsIf,
    /// Whether it starts with `!`.
    pub negated: bool,
    pub stages: Vec<Stage>,
}

/// How a pipeline depends on the status of its list so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum RunsIf {
    /// It is the first of its list.
    Always,
    /// It follows `&&`.
    Succeeded,
    /// It follows `||`.
    Failed,
}

/// One command of a pipeline.
#[derive(Debug)]
pub(super) struct Stage {
    /// Its bytes in the line, with its redirections but without the text of here-documents.
    pub span: Range<usize>,
    pub kind: StageKind,
    pub output_files: Vec<OutputFile>,
}

/// A file that a stage sends its stdout or stderr to.
#[derive(Debug)]
pub(super) struct OutputFile {
    /// As written.
    pub name: String,
    /// Where the name ends in the line.
    pub end: usize,
    /// 1, 2 or both.
    pub descriptors: Vec<i32>,
    pub appends: bool,
}

#[derive(Debug)]
pub(super) enum StageKind {
    Simple(SimpleCommand),
    /// `[[ … ]]` or `(( … ))`, as written.
    Test(String),
    Subshell(Script),
    Block(Block),
    /// The definition of a function, with its body.
    Function(Box<StageKind>),
}

/// A brace group, an `if`, a `case` or a loop.
#[derive(Debug, Default)]
pub(super) struct Block {
    /// The word that a `case` looks at.
    pub subject: Option<String>,
    pub conditions: Vec<Script>,
    pub bodies: Vec<Script>,
}

#[derive(Debug, Default)]
pub struct SimpleCommand {
    /// The assignments before the program, as written.
    pub(super) assignments: Vec<String>,
    /// The program and its arguments, as written.
    pub(super) words: Vec<String>,
    /// Whether a redirection names a file.
    pub(super) opens_file: bool,
}

impl Script {
    pub fn parse(line: &str) -> Result<Self, SyntaxError> {
        let tokens = parse::tokens(line, 0, MAX_OPENINGS)?;
        let program = parse::program_of(&tokens)?;
        let script = Reader::new(line, &tokens).script(&program.complete_commands);
        script.ok_or(SyntaxError::Unsupported)
    }

    /// Its commands in the order written, unless it has a block, a function or a `[[` test.
    pub fn simple_commands(&self) -> Option<Vec<&SimpleCommand>> {
        let mut commands = Vec::new();
        for stage in self.stages() {
            match &stage.kind {
                StageKind::Simple(command) => commands.push(command),
                StageKind::Subshell(script) => commands.extend(script.simple_commands()?),
                StageKind::Test(_) | StageKind::Block(_) | StageKind::Function(_) => return None,
            }
        }
        Some(commands)
    }

    /// The stages of its own pipelines, without those that are nested in them.
    pub(super) fn stages(&self) -> impl Iterator<Item = &Stage> {
        let pipelines = self.lists.iter().flat_map(|list| &list.pipelines);
        pipelines.flat_map(|pipeline| &pipeline.stages)
    }
}

impl AndOrList {
    pub fn last(&self) -> &Pipeline {
        &self.pipelines[self.pipelines.len() - 1]
    }
}

impl Pipeline {
    /// Its bytes in the line, after any `!` or `time`.
    pub fn span(&self) -> Range<usize> {
        self.stages[0].span.start..self.stages[self.stages.len() - 1].span.end
    }

    /// Its command, if it has just one.
    pub fn only_stage(&self) -> Option<&Stage> {
        match &self.stages[..] {
            [stage] => Some(stage),
            _ => None,
        }
    }
}

impl Stage {
    pub fn simple(&self) -> Option<&SimpleCommand> {
        match &self.kind {
            StageKind::Simple(command) => Some(command),
            _ => None,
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

    /// Whether the program is one of `names`.
    pub(super) fn runs(&self, names: &[&str]) -> bool {
        self.program()
            .is_some_and(|name| names.contains(&name.as_str()))
    }
}

/// Turns the parser's tree into a [`Script`]. Each method gives `None` where the parser has
/// misread the line, or does not say where a command is.
struct Reader<'a> {
    line: &'a str,
    tokens: &'a [Token],
    /// The byte offset of each character and of the end, since the parser counts characters.
    offsets: Vec<usize>,
}

impl<'a> Reader<'a> {
    fn new(line: &'a str, tokens: &'a [Token]) -> Self {
        let starts = line.char_indices().map(|(offset, _)| offset);
        Self {
            line,
            tokens,
            offsets: starts.chain([line.len()]).collect(),
        }
    }

    fn script(&self, lines: &[ast::CompoundList]) -> Option<Script> {
        let mut lists = Vec::new();
        for ast::CompoundListItem(list, separator) in lines.iter().flat_map(|line| &line.0) {
            let mut pipelines = vec![self.pipeline(&list.first, RunsIf::Always)?];
            for next in &list.additional {
                pipelines.push(match next {
                    AndOr::And(pipeline) => self.pipeline(pipeline, RunsIf::Succeeded)?,
                    AndOr::Or(pipeline) => self.pipeline(pipeline, RunsIf::Failed)?,
                });
            }

            lists.push(AndOrList {
                pipelines,
                in_background: matches!(separator, SeparatorOperator::Async),
            });
        }
        Some(Script { lists })
    }

    fn nested(&self, list: &ast::CompoundList) -> Option<Script> {
        self.script(std::slice::from_ref(list))
    }

    fn pipeline(&self, pipeline: &ast::Pipeline, runs_if: RunsIf) -> Option<Pipeline> {
        if pipeline.seq.is_empty() {
            return None;
        }

        let stages = pipeline.seq.iter().map(|command| self.stage(command));
        Some(Pipeline {
            runs_if,
            negated: pipeline.bang,
            stages: stages.collect::<Option<_>>()?,
        })
    }

    fn stage(&self, command: &ast::Command) -> Option<Stage> {
        let mut span;
        let kind;
        let redirects = match command {
            ast::Command::Simple(simple) => return self.simple(simple),
            ast::Command::Compound(compound, redirects) => {
                kind = self.compound(compound)?;
                span = self.compound_span(compound, &kind)?;
                redirects
            }
            ast::Command::ExtendedTest(test, redirects) => {
                span = self.bytes(&test.loc)?;
                kind = StageKind::Test(self.line[span.clone()].to_owned());
                redirects
            }
            ast::Command::Function(function) => {
                let ast::FunctionBody(body, redirects) = &function.body;
                let body_kind = self.compound(body)?;
                span = self.word(&function.fname)?.start..self.compound_span(body, &body_kind)?.end;
                kind = StageKind::Function(Box::new(body_kind));
                redirects
            }
        };

        let mut written = redirects.iter().flat_map(|list| &list.0);
        let files = written.clone().filter_map(|one| self.output_file(one));
        let output_files = files.collect();

        if let Some(last) = written.rfind(|redirect| !is_implied(redirect)) {
            span.end = self.redirect_target(last)?.end;
        }
        Some(Stage {
            span,
            kind,
            output_files,
        })
    }

    fn compound(&self, compound: &CompoundCommand) -> Option<StageKind> {
        let mut block = Block::default();
        match compound {
            CompoundCommand::Subshell(shell) => {
                return Some(StageKind::Subshell(self.nested(&shell.list)?));
            }
            CompoundCommand::Arithmetic(arithmetic) => {
                // The parser also takes `( (a) )` for arithmetic.
                let text = &self.line[self.bytes(&arithmetic.loc)?];
                let is_arithmetic = text.starts_with("((") && text.ends_with("))");
                return is_arithmetic.then(|| StageKind::Test(text.to_owned()));
            }
            CompoundCommand::Coprocess(_) => return None,
            CompoundCommand::BraceGroup(group) => block.bodies.push(self.nested(&group.list)?),
            CompoundCommand::ForClause(each) => block.bodies.push(self.nested(&each.body.list)?),
            CompoundCommand::ArithmeticForClause(each) => {
                block.bodies.push(self.nested(&each.body.list)?);
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                let ast::WhileOrUntilClauseCommand(condition, body, _) = clause;
                block.conditions.push(self.nested(condition)?);
                block.bodies.push(self.nested(&body.list)?);
            }
            CompoundCommand::IfClause(clause) => {
                block.conditions.push(self.nested(&clause.condition)?);
                block.bodies.push(self.nested(&clause.then)?);
                for other in clause.elses.iter().flatten() {
                    if let Some(condition) = &other.condition {
                        block.conditions.push(self.nested(condition)?);
                    }
                    block.bodies.push(self.nested(&other.body)?);
                }
            }
            CompoundCommand::CaseClause(clause) => {
                block.subject = Some(clause.value.value.clone());
                for body in clause.cases.iter().filter_map(|case| case.cmd.as_ref()) {
                    block.bodies.push(self.nested(body)?);
                }
            }
        }
        Some(StageKind::Block(block))
    }

    fn compound_span(&self, compound: &CompoundCommand, kind: &StageKind) -> Option<Range<usize>> {
        let span = self.bytes(&compound.location()?)?;
        let (CompoundCommand::IfClause(_), StageKind::Block(block)) = (compound, kind) else {
            return Some(span);
        };

        // For an `if`, the parser gives the place of the first word only.
        let body_end = block.bodies.last()?.lists.last()?.last().span().end;
        let closers = self.tokens.iter().filter(|token| token.to_str() == "fi");
        let closer = closers
            .filter_map(|token| self.bytes(token.location()))
            .find(|closer| closer.start >= body_end && !closer.is_empty())?;
        Some(span.start..closer.end)
    }

    fn simple(&self, simple: &ast::SimpleCommand) -> Option<Stage> {
        let prefix = simple.prefix.as_ref().map_or(&[][..], |prefix| &prefix.0);
        let suffix = simple.suffix.as_ref().map_or(&[][..], |suffix| &suffix.0);
        let name = simple.word_or_name.clone().map(Item::Word);

        let mut command = SimpleCommand::default();
        let mut output_files = Vec::new();
        let mut written = Vec::new();
        for item in prefix.iter().chain(&name).chain(suffix) {
            match item {
                Item::IoRedirect(redirect) if is_implied(redirect) => continue,
                Item::IoRedirect(redirect) => {
                    command.opens_file |= opens_file(redirect);
                    output_files.extend(self.output_file(redirect));
                }
                Item::AssignmentWord(_, word) if command.words.is_empty() => {
                    command.assignments.push(word.value.clone());
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    command.words.push(word.value.clone());
                }
                Item::ProcessSubstitution(..) => {}
            }
            written.push(item);
        }

        let start = match written.first()? {
            Item::IoRedirect(redirect) => self.redirect_start(redirect)?,
            item => self.item(item)?.start,
        };
        Some(Stage {
            span: start..self.item(written.last()?)?.end,
            kind: StageKind::Simple(command),
            output_files,
        })
    }

    fn output_file(&self, redirect: &IoRedirect) -> Option<OutputFile> {
        let (descriptors, word, appends) = match redirect {
            IoRedirect::OutputAndError(word, appends) => (vec![1, 2], word, *appends),
            IoRedirect::File(
                descriptor @ (None | Some(1 | 2)),
                kind @ (RedirectKind::Write | RedirectKind::Clobber | RedirectKind::Append),
                Target::Filename(word),
            ) => {
                let appends = matches!(kind, RedirectKind::Append);
                (vec![descriptor.unwrap_or(1)], word, appends)
            }
            _ => return None,
        };

        Some(OutputFile {
            name: word.value.clone(),
            end: self.word(word)?.end,
            descriptors,
            appends,
        })
    }

    /// Where an item is. For a redirection, that is its target.
    fn item(&self, item: &Item) -> Option<Range<usize>> {
        match item {
            Item::Word(word) => self.word(word),
            Item::AssignmentWord(assignment, _) => self.bytes(&assignment.loc),
            Item::ProcessSubstitution(_, shell) => self.bytes(&shell.loc),
            Item::IoRedirect(redirect) => self.redirect_target(redirect),
        }
    }

    fn redirect_target(&self, redirect: &IoRedirect) -> Option<Range<usize>> {
        match redirect {
            IoRedirect::File(_, _, Target::Filename(word) | Target::Duplicate(word))
            | IoRedirect::HereString(_, word)
            | IoRedirect::OutputAndError(word, _) => self.word(word),
            IoRedirect::HereDocument(_, document) => self.word(&document.here_end),
            IoRedirect::File(_, _, Target::ProcessSubstitution(_, shell)) => self.bytes(&shell.loc),
            IoRedirect::File(_, _, Target::Fd(_)) => None,
        }
    }

    /// The parser does not say where a redirection starts, so this steps back from its target.
    fn redirect_start(&self, redirect: &IoRedirect) -> Option<usize> {
        let (descriptor, operator) = match redirect {
            IoRedirect::File(descriptor, kind, _) => (*descriptor, kind.to_string()),
            IoRedirect::HereString(descriptor, _) => (*descriptor, "<<<".to_owned()),
            IoRedirect::HereDocument(descriptor, _) => (*descriptor, "<<".to_owned()),
            IoRedirect::OutputAndError(..) => (None, "&>".to_owned()),
        };

        let target = self.redirect_target(redirect)?;
        let mut before = self.line[..target.start]
            .trim_end()
            .strip_suffix(&operator)?;
        if let Some(descriptor) = descriptor {
            before = before.strip_suffix(&descriptor.to_string())?;
        }
        Some(before.len())
    }

    fn word(&self, word: &ast::Word) -> Option<Range<usize>> {
        self.bytes(word.loc.as_ref()?)
    }

    fn bytes(&self, span: &SourceSpan) -> Option<Range<usize>> {
        let start = *self.offsets.get(span.start.index)?;
        let end = *self.offsets.get(span.end.index)?;

        // After a continued line or a here-document, the parser's start is in the space before.
        let mut text = self.line.get(start..end)?;
        while let Some(rest) = text
            .strip_prefix([' ', '\t', '\n'])
            .or(text.strip_prefix("\\\n"))
        {
            text = rest;
        }
        Some(end - text.len()..end)
    }
}

/// Whether this is the `2>&1` that the parser adds for `|&`.
fn is_implied(redirect: &IoRedirect) -> bool {
    matches!(redirect, IoRedirect::File(_, _, Target::Fd(_)))
}

fn opens_file(redirect: &IoRedirect) -> bool {
    matches!(
        redirect,
        IoRedirect::File(_, _, Target::Filename(_)) | IoRedirect::OutputAndError(..)
    )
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

        assert!(matches!(make.stages[1].kind, StageKind::Subshell(_)));
        let first = make.stages[0].simple().unwrap();
        assert_eq!(first.words, ["'make'", "x"]);
        assert_eq!(first.program().unwrap(), "make");
    }

    #[test]
    fn a_stage_spans_its_words_and_redirections() {
        for stage in [
            "é 'ü x' 2>&1",
            "2> log A=1 make",
            "<in sort",
            "> out",
            "A=(1 2)",
            "diff <(a) <(b)",
            "cat < <(a)",
            "a \\\n  b",
            "{ a; } >log",
            "[[ a =~ (b|c) ]] 2>log",
            "(( 1 ))",
            "if a; then if b; then echo fi; fi # fi\nfi",
            "while a; do b; done",
            "f() { a; } >log",
            "case a in a) b;; esac",
        ] {
            let line = format!("é # ü\n  ! \\\n  {stage}  && b");
            let script = Script::parse(&line).unwrap();
            let span = script.lists[1].pipelines[0].stages[0].span.clone();
            assert_eq!(&line[span], stage);
        }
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
