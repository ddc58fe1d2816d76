//! Moving many objects in and out at once.

use git2::{ObjectType, Tree};

use super::{Repo, id, oid};
use crate::base::error::Result;
use crate::model::session::{Commit, ObjectId};

/// An object, and its path if it is a file.
pub type Found = (ObjectId, Option<String>);

impl Repo {
    pub fn object_bytes(&self, object: ObjectId) -> Result<Vec<u8>> {
        let odb = self.raw().odb()?;
        Ok(self
            .with_object(object, |oid| odb.read(oid))?
            .data()
            .to_vec())
    }

    /// The trees and files of `commit` that none of its parents has in the same place.
    pub fn new_objects(&self, commit: &Commit) -> Result<Vec<Found>> {
        let parents = commit
            .parents
            .iter()
            .map(|&parent| Ok(self.commit(parent)?.tree))
            .collect::<Result<Vec<_>>>()?;
        let (mut found, mut folders) = (Vec::new(), vec![(String::new(), commit.tree, parents)]);
        while let Some((folder, tree, before)) = folders.pop() {
            if before.contains(&tree) {
                continue;
            }
            found.push((tree, None));
            let before = before
                .into_iter()
                .map(|tree| self.tree(tree))
                .collect::<Result<Vec<Tree<'_>>>>()?;
            for entry in &self.tree(tree)? {
                let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
                let same_place = before
                    .iter()
                    .filter_map(|tree| tree.get_name_bytes(entry.name_bytes()));
                let were: Vec<_> = same_place
                    .filter(|was| was.kind() == entry.kind())
                    .map(|was| id(was.id()))
                    .collect();
                match entry.kind() {
                    Some(ObjectType::Tree) => folders.push((path + "/", id(entry.id()), were)),
                    Some(ObjectType::Blob) if !were.contains(&id(entry.id())) => {
                        found.push((id(entry.id()), Some(path)))
                    }
                    _ => {}
                }
            }
        }
        Ok(found)
    }

    /// This repository again, but what is written through it stays in memory until [`Repo::keep`].
    /// Where the `git` program has to write the commits it could not see that, so they go to disk.
    pub fn staging(&self) -> Result<Self> {
        let staging = self.reopen()?;
        if !self.signs_everything()? && !self.needs_git_to_commit()? {
            staging.raw().odb()?.add_new_mempack_backend(1000)?;
        }
        Ok(staging)
    }

    /// Stores `commits` and what is new in them as one pack, which git checks as it would a fetch.
    pub fn keep(&self, commits: &[ObjectId]) -> Result<()> {
        let mut builder = self.raw().packbuilder()?;
        for &commit in commits {
            for object in self
                .new_objects(&self.commit(commit)?)?
                .into_iter()
                .map(|(object, _)| object)
                .chain([commit])
            {
                builder.insert_object(oid(object)?, None)?;
            }
        }
        let mut pack = git2::Buf::new();
        builder.write_buf(&mut pack)?;
        Ok(self.git().index_pack(&pack)?)
    }
}
