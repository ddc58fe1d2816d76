//! Trees that are computed in memory and never written, and walks over them and git's own.

use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use std::sync::Arc;

use super::entry::{FOLDER, Overlay, TreeEntry};
use super::hash;
use crate::base::error::Result;
use crate::git::Repo;
use crate::git::folder::Folder;
use crate::model::session::ObjectId;

/// A path from some folder, and what is there now.
type Edit<'a> = (&'a [u8], Option<TreeEntry>);

#[derive(Default)]
pub struct Folders(HashMap<ObjectId, Arc<Folder>>);

impl Folders {
    /// The id of `base` with `overlay` applied. Only the folders along its paths are read.
    pub fn apply(
        &mut self,
        repo: &Repo,
        base: Option<ObjectId>,
        overlay: &Overlay,
    ) -> Result<ObjectId> {
        let edits: Vec<Edit<'_>> = overlay
            .iter()
            .map(|(path, entry)| (path.as_slice(), *entry))
            .collect();
        let root = self.edited(repo, base, &edits)?;
        Ok(self.add(repo, root))
    }

    fn edited(
        &mut self,
        repo: &Repo,
        tree: Option<ObjectId>,
        edits: &[Edit<'_>],
    ) -> Result<Folder> {
        let stored = self.read(repo, tree)?;
        let mut folder = BTreeMap::from_iter(stored.iter());

        for group in edits.chunk_by(|a, b| first_name(a.0) == first_name(b.0)) {
            let name = first_name(group[0].0);
            let entry = if name.ends_with(b"/") {
                let inner_edits: Vec<Edit<'_>> = group
                    .iter()
                    .map(|(path, entry)| (&path[name.len()..], *entry))
                    .collect();
                let before = folder.get(name).map(|entry| entry.id);
                let inner = self.edited(repo, before, &inner_edits)?;
                if inner.iter().len() == 0 {
                    None
                } else {
                    let id = self.add(repo, inner);
                    Some(TreeEntry { mode: FOLDER, id })
                }
            } else {
                group[0].1
            };

            match entry {
                Some(entry) => folder.insert(name, entry),
                None => folder.remove(name),
            };
        }
        Ok(Folder::of_map(&folder))
    }

    fn add(&mut self, repo: &Repo, folder: Folder) -> ObjectId {
        let mut bytes = Vec::new();
        for (name, entry) in folder.iter() {
            let _ = write!(bytes, "{:o} ", entry.mode);
            bytes.extend(name.strip_suffix(b"/").unwrap_or(name));
            bytes.push(0);
            bytes.extend(entry.id.as_bytes());
        }

        let id = hash::object(repo, "tree", &bytes);
        self.0.insert(id, Arc::new(folder));
        id
    }

    fn read(&self, repo: &Repo, tree: Option<ObjectId>) -> Result<Arc<Folder>> {
        let Some(tree) = tree else {
            return Ok(Arc::default());
        };
        match self.0.get(&tree) {
            Some(folder) => Ok(Arc::clone(folder)),
            None => repo.folder(tree),
        }
    }

    pub fn entry(&self, repo: &Repo, tree: ObjectId, path: &str) -> Result<Option<TreeEntry>> {
        let Some(folder) = self.0.get(&tree) else {
            return Ok(repo
                .entry(tree, path)?
                .map(|(id, mode)| TreeEntry { mode, id }));
        };

        let Some((name, rest)) = path.split_once('/') else {
            return Ok(folder.find(path));
        };
        match folder.get(format!("{name}/").as_bytes()) {
            Some(inner) => self.entry(repo, inner.id, rest),
            None => Ok(None),
        }
    }
}

/// The first name in `path`, with its `/` if it is a folder's.
fn first_name(path: &[u8]) -> &[u8] {
    path.split_inclusive(|&byte| byte == b'/')
        .next()
        .unwrap_or(path)
}

/// Compares two trees, each with its computed folders. It reads only the folders that differ.
pub fn changed_paths(
    repo: &Repo,
    old: (&Folders, ObjectId),
    new: (&Folders, ObjectId),
) -> Result<Vec<String>> {
    let (old_folders, old_root) = old;
    let (new_folders, new_root) = new;

    let mut paths = Vec::new();
    let mut pending = vec![(Vec::new(), Some(old_root), Some(new_root))];

    while let Some((prefix, old_tree, new_tree)) = pending.pop() {
        if old_tree == new_tree {
            continue;
        }
        let before = old_folders.read(repo, old_tree)?;
        let after = new_folders.read(repo, new_tree)?;

        for name in before.changed_names(&after) {
            let was = before.get(name);
            let is = after.get(name);

            let path = [prefix.as_slice(), name].concat();
            if name.ends_with(b"/") {
                pending.push((path, was.map(|entry| entry.id), is.map(|entry| entry.id)));
            } else {
                paths.push(String::from_utf8_lossy(&path).into_owned());
            }
        }
    }

    paths.sort();
    Ok(paths)
}
