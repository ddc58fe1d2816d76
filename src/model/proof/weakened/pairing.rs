//! Finds what each function became, wherever it moved and whatever it is
//! called now.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use super::outline::{Function, Role};

/// Resemblance is judged on this many words, and among this many candidates
/// for each, which keeps the time linear.
pub const SAMPLE: usize = 64;
pub const CANDIDATES: usize = 16;

pub struct Pairing {
    /// For each old function, the new one that it became.
    pub successors: Vec<Option<usize>>,
    /// For each new function, the old one that it was.
    pub predecessors: Vec<Option<usize>>,
}

impl Pairing {
    pub fn new<'a>(old: &[Function<'a>], new: &[Function<'a>]) -> Self {
        let mut pairing = Self {
            successors: vec![None; old.len()],
            predecessors: vec![None; new.len()],
        };
        pairing.pair_by(old, new, |f| (f.path, f.group, f.name, f.role, f.body_hash));
        pairing.pair_by(old, new, |f| (f.name, f.role, f.body_hash));
        pairing.pair_by(old, new, |f| (f.path, f.group, f.name, f.role));
        pairing.pair_by(old, new, |f| (f.role, f.body_hash));
        pairing.pair_by(old, new, |f| (f.path, f.name, f.role));
        pairing.pair_by(old, new, |f| (f.group, f.name, f.role));
        pairing.pair_by(old, new, |f| (f.name, f.role));
        pairing.pair_similar_tests(old, new);
        pairing
    }

    fn pair(&mut self, old: usize, new: usize) {
        self.successors[old] = Some(new);
        self.predecessors[new] = Some(old);
    }

    fn pair_by<'a, K: Hash + Eq>(
        &mut self,
        old: &[Function<'a>],
        new: &[Function<'a>],
        key: impl Fn(&Function<'a>) -> K,
    ) {
        let mut unpaired: HashMap<K, Vec<usize>> = HashMap::new();
        for (index, function) in new.iter().enumerate().rev() {
            if self.predecessors[index].is_none() {
                unpaired.entry(key(function)).or_default().push(index);
            }
        }

        for (index, function) in old.iter().enumerate() {
            if self.successors[index].is_none()
                && let Some(successor) = unpaired.get_mut(&key(function)).and_then(Vec::pop)
            {
                self.pair(index, successor);
            }
        }
    }

    /// Pairs tests that were renamed and edited at once.
    fn pair_similar_tests(&mut self, old: &[Function], new: &[Function]) {
        let is_unpaired_test =
            |&index: &usize| new[index].role == Role::Test && self.predecessors[index].is_none();
        let by_word = WordIndex::new(new, (0..new.len()).filter(is_unpaired_test));

        for (index, test) in old.iter().enumerate() {
            if test.role != Role::Test || self.successors[index].is_some() {
                continue;
            }

            let best = by_word
                .candidates(test.words.iter().copied())
                .into_iter()
                .filter(|&other| self.predecessors[other].is_none())
                .filter(|&other| percent_found(&test.calls, &new[other].calls) > 50)
                .map(|other| (similarity(test, &new[other]), other))
                .max();
            if let Some((70.., successor)) = best {
                self.pair(index, successor);
            }
        }
    }
}

fn similarity(old: &Function, new: &Function) -> usize {
    let kept = percent_found(&old.words, &new.words);
    let inherited = percent_found(&new.words, &old.words);
    (2 * kept + inherited) / 3
}

/// How many of the words, in a hundred, are among the others.
pub fn percent_found(words: &BTreeSet<&str>, among: &BTreeSet<&str>) -> usize {
    let found = words
        .iter()
        .take(SAMPLE)
        .filter(|word| among.contains(**word))
        .count();
    (100 * found)
        .checked_div(words.len().min(SAMPLE))
        .unwrap_or(100)
}

/// Finds functions by the words in them.
pub struct WordIndex<'a>(HashMap<&'a str, Vec<usize>>);

impl<'a> WordIndex<'a> {
    pub fn new(functions: &[Function<'a>], chosen: impl Iterator<Item = usize>) -> Self {
        let mut by_word: HashMap<&str, Vec<usize>> = HashMap::new();
        for index in chosen {
            for word in &functions[index].words {
                by_word.entry(word).or_default().push(index);
            }
        }
        Self(by_word)
    }

    /// Some of the functions that share the rarest of these words.
    pub fn candidates<'w>(&self, words: impl Iterator<Item = &'w str>) -> BTreeSet<usize> {
        let mut lists: Vec<_> = words
            .take(SAMPLE)
            .filter_map(|word| self.0.get(word))
            .collect();
        lists.sort_by_key(|list| list.len());
        lists
            .into_iter()
            .flat_map(|list| list.iter().take(CANDIDATES))
            .take(SAMPLE)
            .copied()
            .collect()
    }
}
