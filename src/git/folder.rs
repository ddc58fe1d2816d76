//! A tree's entries, kept in the tree's own bytes so that reading thousands of them takes one pass.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::objects::id;
use super::snapshot::entry::{EXECUTABLE, FILE, FOLDER, LINK, SUBMODULE, TreeEntry};
use crate::model::session::ObjectId;

/// Entries by name, each name once. A folder's name ends in `/`, which gives git's own order.
#[derive(Default)]
pub(super) struct Folder {
    bytes: Vec<u8>,
    places: Vec<Place>,
}

/// Where an entry is in the bytes: its name, then one byte that is `/` for a folder, then its id.
struct Place {
    start: usize,
    separator: usize,
    end: usize,
    mode: i32,
}

impl Folder {
    /// Reads a tree object. `None` unless git would write it so: with plain modes, in order, and with
    /// each name once.
    pub fn of_canonical(tree: &[u8], id_length: usize) -> Option<Self> {
        let mut folder = Self {
            bytes: tree.to_vec(),
            places: Vec::with_capacity(tree.len() / (id_length + 16)),
        };

        let mut end = 0;
        while end < tree.len() {
            let (mode, width) = mode_of(&tree[end..])?;
            let start = end + width;
            let length = memchr::memchr(0, &tree[start..])?;
            let separator = start + length;
            end = separator + 1 + id_length;
            if length == 0 || end > tree.len() {
                return None;
            }

            if mode == FOLDER {
                folder.bytes[separator] = b'/';
            }
            folder.places.push(Place {
                start,
                separator,
                end,
                mode,
            });
        }
        folder.has_each_name_once_in_order().then_some(folder)
    }

    fn has_each_name_once_in_order(&self) -> bool {
        let names = self.places.iter().map(|place| self.name(place));
        let mut folders = self.places.iter().filter(|place| place.mode == FOLDER);
        let is_also_a_file = |place: &Place| {
            let name = &self.bytes[place.start..place.separator];
            self.get(name).is_some()
        };
        names.is_sorted_by(|one, next| one < next) && !folders.any(is_also_a_file)
    }

    pub fn of_tree(tree: &git2::Tree<'_>) -> Self {
        let mut entries = BTreeMap::new();
        for stored in tree {
            let entry = TreeEntry {
                mode: stored.filemode(),
                id: id(stored.id()),
            };
            let mut name = stored.name_bytes().to_vec();
            if entry.mode == FOLDER {
                name.push(b'/');
            }
            entries.insert(name, entry);
        }
        Self::of_map(&entries)
    }

    pub fn of_map(entries: &BTreeMap<impl AsRef<[u8]>, TreeEntry>) -> Self {
        let mut folder = Self::default();
        for (name, entry) in entries {
            let start = folder.bytes.len();
            folder.bytes.extend_from_slice(name.as_ref());
            if entry.mode != FOLDER {
                folder.bytes.push(0);
            }
            let separator = folder.bytes.len() - 1;
            folder.bytes.extend_from_slice(entry.id.as_bytes());

            folder.places.push(Place {
                start,
                separator,
                end: folder.bytes.len(),
                mode: entry.mode,
            });
        }
        folder
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], TreeEntry)> {
        let places = self.places.iter();
        places.map(|place| (self.name(place), self.entry(place)))
    }

    pub fn get(&self, name: &[u8]) -> Option<TreeEntry> {
        let found = self
            .places
            .binary_search_by(|place| self.name(place).cmp(name));
        Some(self.entry(&self.places[found.ok()?]))
    }

    /// The file or the folder called `name`, which has no `/`.
    pub fn find(&self, name: &str) -> Option<TreeEntry> {
        let file = self.get(name.as_bytes());
        file.or_else(|| self.get(format!("{name}/").as_bytes()))
    }

    /// The names whose entries differ in `other`, found in one pass over both folders.
    pub fn changed_names<'a>(&'a self, other: &'a Self) -> Vec<&'a [u8]> {
        let mut ours = self.places.as_slice();
        let mut theirs = other.places.as_slice();
        let mut changed = Vec::new();

        while let ([our, our_rest @ ..], [their, their_rest @ ..]) = (ours, theirs) {
            if our.mode == their.mode && self.name_and_id(our) == other.name_and_id(their) {
                ours = our_rest;
                theirs = their_rest;
                continue;
            }

            match self.name(our).cmp(other.name(their)) {
                Ordering::Less => {
                    changed.push(self.name(our));
                    ours = our_rest;
                }
                Ordering::Greater => {
                    changed.push(other.name(their));
                    theirs = their_rest;
                }
                Ordering::Equal => {
                    changed.push(self.name(our));
                    ours = our_rest;
                    theirs = their_rest;
                }
            }
        }

        changed.extend(ours.iter().map(|place| self.name(place)));
        changed.extend(theirs.iter().map(|place| other.name(place)));
        changed
    }

    fn name(&self, place: &Place) -> &[u8] {
        &self.bytes[place.start..place.separator + usize::from(place.mode == FOLDER)]
    }

    fn entry(&self, place: &Place) -> TreeEntry {
        TreeEntry {
            mode: place.mode,
            id: ObjectId::from_bytes(&self.bytes[place.separator + 1..place.end]),
        }
    }

    fn name_and_id(&self, place: &Place) -> &[u8] {
        &self.bytes[place.start..place.end]
    }
}

/// The mode that `entry` begins with, if it is spelt as git spells it, and where the name starts.
fn mode_of(entry: &[u8]) -> Option<(i32, usize)> {
    match entry.first_chunk()? {
        b"100644 " => Some((FILE, 7)),
        b"100755 " => Some((EXECUTABLE, 7)),
        b"120000 " => Some((LINK, 7)),
        b"160000 " => Some((SUBMODULE, 7)),
        other => other.starts_with(b"40000 ").then_some((FOLDER, 6)),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    type Entries = BTreeMap<Vec<u8>, TreeEntry>;

    fn stored(mode: &str, name: &[u8], id: &[u8]) -> Vec<u8> {
        [mode.as_bytes(), b" ", name, b"\0", id].concat()
    }

    fn tree_of(entries: &Entries) -> Vec<u8> {
        let mut tree = Vec::new();
        for (name, entry) in entries {
            let name = name.strip_suffix(b"/").unwrap_or(name);
            let mode = format!("{:o}", entry.mode);
            tree.extend(stored(&mode, name, entry.id.as_bytes()));
        }
        tree
    }

    fn entries() -> impl Strategy<Value = Entries> {
        let entry = (
            prop::sample::select(&[FILE, EXECUTABLE, LINK, SUBMODULE, FOLDER][..]),
            0..2u8,
        );
        prop::collection::btree_map("[a .0]{1,2}", entry, 0..12).prop_map(|drawn| {
            let mut entries = Entries::new();
            for (mut name, (mode, byte)) in drawn {
                if mode == FOLDER {
                    name.push('/');
                }
                let id = ObjectId::from_bytes(&[byte; 20]);
                entries.insert(name.into_bytes(), TreeEntry { mode, id });
            }
            entries
        })
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn a_tree_reads_back_and_differs_where_its_entries_do(old in entries(), new in entries()) {
            let before = Folder::of_canonical(&tree_of(&old), 20).unwrap();
            let read = before.iter().map(|(name, entry)| (name.to_vec(), entry));
            prop_assert_eq!(&Entries::from_iter(read), &old);

            let mut differing = BTreeSet::from_iter(old.keys().chain(new.keys()));
            differing.retain(|name| old.get(*name) != new.get(*name));
            let after = Folder::of_map(&new);
            prop_assert_eq!(before.changed_names(&after), Vec::from_iter(differing));
        }

        #[test]
        fn a_tree_that_is_cut_short_is_not_read(entries in entries(), cut in 1..26usize) {
            let tree = tree_of(&entries);
            if let Some(length) = tree.len().checked_sub(cut) {
                prop_assert!(Folder::of_canonical(&tree[..length], 20).is_none());
            }
        }
    }

    #[test]
    fn a_tree_that_git_would_not_write_is_not_canonical() {
        for entries in [
            &[("100644", "b"), ("100644", "a")][..],
            &[("100644", "a"), ("100644", "a")],
            &[("100644", "a"), ("100644", "a.b"), ("40000", "a")],
            &[("100664", "a")],
            &[("040000", "a")],
            &[("100644", "")],
        ] {
            let mut tree = Vec::new();
            for (mode, name) in entries {
                tree.extend(stored(mode, name.as_bytes(), &[1; 20]));
            }
            assert!(Folder::of_canonical(&tree, 20).is_none(), "{entries:?}");
        }
    }
}
