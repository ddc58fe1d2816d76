//! Accounts for each test and assertion that a change took away.
//!
//! An assertion that left its test is not lost if it moved to a related test
//! or a helper, if its values became a row of a table, or if another took its
//! place in the same test.

use std::collections::{HashMap, HashSet};

use super::assertion::Assertion;
use super::finding::Weakening;
use super::outline::{Function, Role};
use super::pairing::{CANDIDATES, Pairing, WordIndex, percent_found};

/// The old functions that no longer check what they did.
#[derive(Default)]
pub struct Fates<'f, 'a> {
    pub weakened: Vec<(&'f Function<'a>, Weakening)>,
    /// Those in which an assertion gave way to a different one.
    pub rewritten: Vec<&'f Function<'a>>,
}

/// What became of the assertions that a function no longer has.
#[derive(PartialEq, Eq)]
enum Replacement {
    /// New ones check the same values.
    Equivalent,
    /// As many new ones check something else.
    Different,
    TooFew,
}

pub fn fates<'f, 'a>(old: &'f [Function<'a>], new: &'f [Function<'a>]) -> Fates<'f, 'a> {
    let mut comparison = Comparison::new(old, new);
    let missing: Vec<_> = (0..old.len())
        .map(|index| comparison.missing_assertions(index))
        .collect();

    let mut found = Fates::default();
    for (index, function) in old.iter().enumerate() {
        let successor = comparison.successor(index);
        if successor.is_some_and(|successor| gained_skip(function, &new[successor])) {
            found.weakened.push((function, Weakening::GainedSkip));
        } else if let Some(loss) = comparison.loss(index, &missing[index]) {
            found.weakened.push((function, loss));
        } else if successor.is_some_and(|successor| {
            comparison.replacement(function, &missing[index], successor) == Replacement::Different
        }) {
            found.rewritten.push(function);
        }
    }
    found
}

fn gained_skip(old: &Function, new: &Function) -> bool {
    let was_a_row = |row: &&Vec<&str>| row.iter().all(|value| old.values.contains(value));
    new.skips > old.skips
        || (new.is_focused && !old.is_focused)
        || (new.exits_early && !old.exits_early && old.role == Role::Test)
        || new.skipped_rows.iter().filter(was_a_row).count() > old.skipped_rows.len()
}

struct Comparison<'f, 'a> {
    old: &'f [Function<'a>],
    new: &'f [Function<'a>],
    pairing: Pairing,
    /// For each new function, whether anything runs it.
    runs: Vec<bool>,
    /// For each new function, the assertions that it gained from nowhere else.
    gained: Vec<HashSet<usize>>,
    /// The same assertions by their terms, as function and position.
    gained_by_terms: HashMap<&'f [&'a str], Vec<(usize, usize)>>,
    /// The new functions that may have taken in others' values.
    tables: WordIndex<'a>,
}

impl<'f, 'a> Comparison<'f, 'a> {
    fn new(old: &'f [Function<'a>], new: &'f [Function<'a>]) -> Self {
        let pairing = Pairing::new(old, new);
        let runs = which_run(old, new, &pairing);

        let mut gained = vec![HashSet::new(); new.len()];
        let mut gained_by_terms: HashMap<_, Vec<_>> = HashMap::new();
        for (index, function) in new.iter().enumerate().filter(|(index, _)| runs[*index]) {
            let predecessor = pairing.predecessors[index].map(|index| &old[index]);
            for position in assertions_not_in(function, predecessor) {
                let Assertion { terms, values, .. } = &function.assertions[position];
                gained[index].insert(position);

                // It may be an old assertion with a message at its end.
                if let [without_message @ .., last] = &terms[..]
                    && values.last() == Some(last)
                {
                    gained_by_terms
                        .entry(without_message)
                        .or_default()
                        .push((index, position));
                }
                gained_by_terms
                    .entry(&terms[..])
                    .or_default()
                    .push((index, position));
            }
        }

        let is_table =
            |&index: &usize| runs[index] && (new[index].has_table() || calls_helper(&new[index]));
        let tables = WordIndex::new(new, (0..new.len()).filter(is_table));
        Self {
            old,
            new,
            pairing,
            runs,
            gained,
            gained_by_terms,
            tables,
        }
    }

    fn successor(&self, index: usize) -> Option<usize> {
        self.pairing.successors[index].filter(|&successor| self.runs[successor])
    }

    /// The old function's assertions that neither stayed nor moved.
    fn missing_assertions(&mut self, index: usize) -> Vec<&'f Assertion<'a>> {
        let function = &self.old[index];
        let successor = self.successor(index).map(|index| &self.new[index]);

        assertions_not_in(function, successor)
            .into_iter()
            .map(|position| &function.assertions[position])
            .filter(|assertion| !self.take_moved(function, assertion))
            .collect()
    }

    fn take_moved(&mut self, from: &Function, assertion: &'f Assertion<'a>) -> bool {
        let Some(places) = self.gained_by_terms.get_mut(&assertion.terms[..]) else {
            return false;
        };
        let is_destination =
            |&(index, _): &(usize, usize)| may_move(from, assertion, &self.new[index]);
        let Some(found) = places.iter().take(CANDIDATES).position(is_destination) else {
            return false;
        };

        // One assertion in a helper or a loop can serve many tests.
        let (index, position) = places[found];
        if self.new[index].role == Role::Test && !self.new[index].has_table() {
            places.swap_remove(found);
        }
        self.gained[index].remove(&position);
        true
    }

    fn loss(&self, index: usize, missing: &[&Assertion]) -> Option<Weakening> {
        let function = &self.old[index];
        if let Some(successor) = self.successor(index) {
            if self.replacement(function, missing, successor) == Replacement::TooFew {
                return Some(Weakening::LostAssertions);
            }
            return self
                .lost_rows(function, &self.new[successor])
                .then_some(Weakening::LostTests);
        }

        // The loss of a helper shows in the tests that called it.
        let is_test = function.role == Role::Test;
        if !is_test && function.role != Role::TopLevel {
            return None;
        }

        let values: Vec<_> = function.values.iter().copied().collect();
        let is_accounted_for = if is_test && function.assertions.is_empty() {
            function.has_subtests
        } else {
            missing
                .iter()
                .all(|assertion| self.is_in_table(function, &assertion.values, &assertion.calls))
        };
        if is_accounted_for || self.is_in_table(function, &values, &[]) {
            return None;
        }
        Some(if is_test {
            Weakening::LostTests
        } else {
            Weakening::LostAssertions
        })
    }

    /// Whether its tables are shorter, by a row that is nowhere else.
    fn lost_rows(&self, old: &Function, new: &Function) -> bool {
        let is_kept = |row: &Vec<&str>| {
            row.iter().all(|value| new.values.contains(value)) || self.is_in_table(old, row, &[])
        };
        (1..old.rows.len()).contains(&new.rows.len()) && !old.rows.iter().all(is_kept)
    }

    /// How the successor's new assertions make up for the missing ones.
    fn replacement(
        &self,
        function: &Function,
        missing: &[&Assertion],
        successor: usize,
    ) -> Replacement {
        if missing.is_empty() {
            return Replacement::Equivalent;
        }

        let new = &self.new[successor];
        let (vague, exact): (Vec<&Assertion>, Vec<&Assertion>) = self.gained[successor]
            .iter()
            .map(|&position| &new.assertions[position])
            .partition(|assertion| assertion.is_vague);

        let mut terms: HashSet<&str> = exact
            .iter()
            .flat_map(|assertion| &assertion.terms)
            .copied()
            .collect();
        if !exact.is_empty() && new.has_table() {
            terms.extend(&new.words);
        }
        let gained_helper = exact.iter().any(|assertion| assertion.calls_helper);
        let is_folded = |assertion: &Assertion| {
            let are_kept = |words: &[&str]| words.iter().all(|word| terms.contains(word));
            if assertion.values.is_empty() {
                return !terms.is_empty() && are_kept(&assertion.subjects);
            }
            are_kept(&assertion.values) && (gained_helper || are_kept(&assertion.calls))
        };

        let mut exact_credit: usize = exact.iter().map(|assertion| assertion.weight).sum();
        if exact_credit > 0 && function.rows.is_empty() {
            exact_credit *= new.rows.len().max(1);
        }
        let mut vague_credit = vague.len();
        let mut owed = 0;
        for assertion in missing {
            if is_folded(assertion) {
                exact_credit = exact_credit.saturating_sub(1);
            } else if vague_credit > 0 && (assertion.is_vague || assertion.values.is_empty()) {
                vague_credit -= 1;
            } else if !self.is_in_table(function, &assertion.values, &assertion.calls) {
                owed += assertion.weight;
            }
        }

        match owed {
            0 => Replacement::Equivalent,
            _ if owed <= exact_credit => Replacement::Different,
            _ => Replacement::TooFew,
        }
    }

    /// Whether a table gained a row with these values, for the same calls.
    fn is_in_table(&self, from: &Function, values: &[&str], calls: &[&str]) -> bool {
        self.tables
            .candidates(values.iter().copied())
            .into_iter()
            .any(|index| {
                let table = &self.new[index];
                let before = self.pairing.predecessors[index].map(|index| &self.old[index]);
                let is_new =
                    |value: &&str| before.is_none_or(|before| !before.values.contains(value));
                let makes_the_calls = if table.role == Role::TopLevel {
                    self.gained[index].is_empty()
                } else {
                    calls_helper(table) || calls.iter().all(|call| table.words.contains(call))
                };

                makes_the_calls
                    && table.skips <= from.skips
                    && values.iter().all(|value| table.values.contains(value))
                    && values.iter().any(is_new)
            })
    }
}

fn calls_helper(function: &Function) -> bool {
    function
        .assertions
        .iter()
        .take(CANDIDATES)
        .any(|assertion| assertion.calls_helper)
}

/// `assert status == 0` in an unrelated test is not the same assertion, but
/// one that holds its own call and input is the same anywhere.
fn may_move(from: &Function, assertion: &Assertion, to: &Function) -> bool {
    let stands_alone = !assertion.calls.is_empty() && assertion.values.len() > 1;
    let is_related = percent_found(&to.values, &from.values) >= 75
        || percent_found(&from.values, &to.values) >= 75;
    let fits = match (from.role, to.role) {
        (Role::Test, Role::Test) => stands_alone || is_related,
        (Role::Test, Role::TopLevel) => false,
        _ => true,
    };
    fits && to.skips <= from.skips
}

/// The positions of the function's assertions that the other does not have.
fn assertions_not_in(function: &Function, other: Option<&Function>) -> Vec<usize> {
    let mut available: HashMap<&[&str], usize> = HashMap::new();
    for assertion in other.iter().flat_map(|other| &other.assertions) {
        *available.entry(&assertion.terms).or_default() += 1;
    }

    let mut positions = Vec::new();
    for (position, assertion) in function.assertions.iter().enumerate() {
        match available.get_mut(&assertion.terms[..]) {
            Some(count @ 1..) => *count -= 1,
            _ => positions.push(position),
        }
    }
    positions
}

/// A function that the runner does not collect runs if it is as it was, or if
/// something has begun to use it.
fn which_run(old: &[Function], new: &[Function], pairing: &Pairing) -> Vec<bool> {
    let mut uses: HashMap<&str, isize> = HashMap::new();
    for (functions, change) in [(old, -1), (new, 1)] {
        for word in functions.iter().flat_map(|function| &function.words) {
            *uses.entry(word).or_default() += change;
        }
    }
    let is_newly_used = |name: &str| uses.get(name).is_some_and(|&change| change > 0);

    let runs = |(function, predecessor): (&Function, &Option<usize>)| {
        function.is_collected
            || function.role == Role::TopLevel
            || predecessor.is_some_and(|index| !old[index].is_collected)
            || is_newly_used(function.name)
            || (function.is_in_mixin && is_newly_used(function.group))
    };
    new.iter().zip(&pairing.predecessors).map(runs).collect()
}
