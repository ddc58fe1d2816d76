//! Walks Bash's grammar. A method that returns `bool` tells whether what it walked prints only names.

use brush_parser::ast::{
    self, AndOr, AssignmentName, AssignmentValue, BinaryPredicate, Command,
    CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, ExtendedTestExpr,
    IoFileRedirectKind, IoFileRedirectTarget, IoRedirect,
};

use super::{Action, Input, Walker, Word};
use crate::model::guard::shell::known;

/// Builtins whose `name=value` arguments are assignments.
const DECLARES: [&str; 5] = ["export", "local", "declare", "readonly", "typeset"];

impl Walker<'_> {
    pub(super) fn list(&mut self, list: &CompoundList, input: Input) -> bool {
        let mut names = true;
        for ast::CompoundListItem(chain, _) in &list.0 {
            names &= self.pipeline(&chain.first, input);
            for AndOr::And(pipeline) | AndOr::Or(pipeline) in &chain.additional {
                names &= self.pipeline(pipeline, input);
            }
        }
        names
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, mut input: Input) -> bool {
        if let [command] = pipeline.seq.as_slice() {
            return self.command(command, input);
        }
        for command in &pipeline.seq {
            let names = self.subshell(|walker| walker.command(command, input));
            input = if names { Input::Names } else { Input::Other };
        }
        input == Input::Names
    }

    fn command(&mut self, command: &Command, mut input: Input) -> bool {
        match command {
            Command::Simple(simple) => return self.simple(simple, input),
            Command::Compound(compound, redirects) => {
                self.redirects(redirects, &mut input);
                self.compound(compound, input);
            }
            Command::Function(ast::FunctionDefinition {
                body: ast::FunctionBody(body, redirects),
                ..
            }) => {
                self.redirects(redirects, &mut input);
                self.compound(body, Input::Other);
            }
            Command::ExtendedTest(test, redirects) => {
                self.redirects(redirects, &mut input);
                self.test(&test.expr);
            }
        }
        false
    }

    fn compound(&mut self, compound: &CompoundCommand, input: Input) {
        let mut bodies = Vec::new();
        match compound {
            CompoundCommand::Subshell(shell) => {
                _ = self.subshell(|walker| walker.list(&shell.list, input))
            }
            CompoundCommand::BraceGroup(group) => bodies.push(&group.list),
            // The parser also takes `( (command) )` for arithmetic.
            CompoundCommand::Arithmetic(_) => self.opaque("it holds double parentheses"),
            CompoundCommand::ArithmeticForClause(clause) => {
                for part in [&clause.initializer, &clause.condition, &clause.updater]
                    .into_iter()
                    .flatten()
                {
                    self.text(&part.value);
                }
                bodies.push(&clause.body.list);
            }
            CompoundCommand::ForClause(clause) => {
                let value = self.one_of(clause.values.iter().flatten());
                self.set(&clause.variable_name, value, false);
                bodies.push(&clause.body.list);
            }
            CompoundCommand::CaseClause(clause) => {
                self.one_of(
                    clause
                        .cases
                        .iter()
                        .flat_map(|case| &case.patterns)
                        .chain([&clause.value]),
                );
                bodies.extend(clause.cases.iter().flat_map(|case| &case.cmd));
            }
            CompoundCommand::IfClause(clause) => {
                bodies.extend([&clause.condition, &clause.then]);
                for branch in clause.elses.iter().flatten() {
                    bodies.extend(branch.condition.iter().chain([&branch.body]));
                }
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                bodies.extend([&clause.0, &clause.1.list]);
            }
            CompoundCommand::Coprocess(_) => self.opaque("it starts a coprocess"),
        }
        for body in bodies {
            self.list(body, input);
        }
    }

    /// Walks `words`, and returns a value that stands for any of them.
    fn one_of<'w>(&mut self, words: impl Iterator<Item = &'w ast::Word>) -> Word {
        let words: Vec<Word> = words.map(|word| self.word(&word.value)).collect();
        Word::supplied(!words.is_empty() && words.iter().all(Word::is_names))
    }

    fn test(&mut self, test: &ExtendedTestExpr) {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left);
                self.test(right);
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                self.test(inner)
            }
            ExtendedTestExpr::UnaryTest(_, word) => _ = self.word(&word.value),
            ExtendedTestExpr::BinaryTest(BinaryPredicate::StringMatchesRegex, word, regex) => {
                self.word(&word.value);
                self.text(&regex.value);
            }
            ExtendedTestExpr::BinaryTest(_, left, right) => {
                _ = self.one_of([left, right].into_iter())
            }
        }
    }

    fn simple(&mut self, command: &ast::SimpleCommand, mut input: Input) -> bool {
        let mut words: Vec<Word> = command
            .word_or_name
            .iter()
            .map(|name| self.word(&name.value))
            .collect();
        let name = words
            .first()
            .map(|word| word.text.clone())
            .unwrap_or_default();
        let prefix = command
            .prefix
            .iter()
            .flat_map(|prefix| &prefix.0)
            .map(|item| (item, true));
        let suffix = command
            .suffix
            .iter()
            .flat_map(|suffix| &suffix.0)
            .map(|item| (item, false));
        for (item, in_prefix) in prefix.chain(suffix) {
            match item {
                Item::IoRedirect(redirect) => self.redirect(redirect, &mut input),
                // `IFS= read` keeps a line whole, and reaches no other command.
                Item::AssignmentWord(_, word) if name == "read" && word.value == "IFS=" => {}
                Item::AssignmentWord(assignment, _)
                    if in_prefix || DECLARES.contains(&name.as_str()) =>
                {
                    self.assignment(assignment, !name.is_empty() && name != "local");
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    words.push(self.word(&word.value))
                }
                Item::ProcessSubstitution(_, shell) => {
                    self.subshell(|walker| walker.list(&shell.list, Input::Other));
                    words.push(Word::literal("/dev/fd/63"));
                }
            }
        }
        if name == "read" {
            self.read(&words[1..], input);
        }
        let names = known::prints_names(&words, input);
        self.actions.push(Action::Run { words, input });
        names
    }

    fn read(&mut self, arguments: &[Word], input: Input) {
        let variables: Vec<&Word> = arguments
            .iter()
            .filter(|word| !word.text.is_empty() && !word.text.starts_with('-'))
            .collect();
        for variable in &variables {
            self.set(
                &variable.text,
                Word::supplied(input == Input::Names && variables.len() == 1),
                false,
            );
        }
    }

    fn assignment(&mut self, assignment: &ast::Assignment, exported: bool) {
        let name = match &assignment.name {
            AssignmentName::VariableName(name) => name,
            AssignmentName::ArrayElementName(name, index) => {
                self.text(index);
                name
            }
        };
        let value = match &assignment.value {
            AssignmentValue::Scalar(word) => self.word(&word.value),
            AssignmentValue::Array(items) => self.one_of(
                items
                    .iter()
                    .flat_map(|(key, value)| key.iter().chain([value])),
            ),
        };
        self.set(name, value, exported);
    }

    fn redirects(&mut self, redirects: &Option<ast::RedirectList>, input: &mut Input) {
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, input);
        }
    }

    fn redirect(&mut self, redirect: &IoRedirect, input: &mut Input) {
        match redirect {
            IoRedirect::OutputAndError(file, _) => {
                let file = self.word(&file.value);
                self.actions.push(Action::WriteTo(file));
            }
            IoRedirect::HereString(_, word) => {
                self.word(&word.value);
                *input = Input::Other;
            }
            IoRedirect::HereDocument(_, document) => {
                if document.requires_expansion {
                    if document.doc.value.contains("\\\n") {
                        self.opaque("a continued line may move the end of a here-document");
                    }
                    self.text(&document.doc.value);
                }
                *input = Input::Other;
            }
            // `/dev/stdout` would then name that file.
            IoRedirect::File(Some(1 | 2), IoFileRedirectKind::Read, _) => {
                self.opaque("it reads on an output")
            }
            IoRedirect::File(_, kind, target) => {
                let reads = matches!(
                    kind,
                    IoFileRedirectKind::Read | IoFileRedirectKind::DuplicateInput
                );
                let names = self.target(target, reads);
                if reads {
                    *input = if names { Input::Names } else { Input::Other };
                }
            }
        }
    }

    fn target(&mut self, target: &IoFileRedirectTarget, reads: bool) -> bool {
        match target {
            IoFileRedirectTarget::Fd(_) => {}
            IoFileRedirectTarget::Duplicate(word)
                if ["1", "2", "-"].contains(&word.value.as_str()) => {}
            IoFileRedirectTarget::Filename(word) | IoFileRedirectTarget::Duplicate(word) => {
                let file = self.word(&word.value);
                self.actions.push(if reads {
                    Action::ReadFrom(file)
                } else {
                    Action::WriteTo(file)
                });
            }
            IoFileRedirectTarget::ProcessSubstitution(_, shell) => {
                return self.subshell(|walker| walker.list(&shell.list, Input::Other));
            }
        }
        false
    }
}
