//! Moving many objects in and out at once.

use git2::{ObjectType, Tree, TreeEntry};

use super::objects::{id, oid};
use super::{Repo, commits};
use crate::base::error::Result;
use crate::model::session::{Commit, ObjectId};
use crate::model::transcript::Rebuild;

/// An object, and its path if it is a file.
pub type NewObject = (ObjectId, Option<String>);

pub fn object_bytes(repo: &Repo, object: ObjectId) -> Result<Vec<u8>> {
    repo.read_object(object, |_, bytes| bytes.to_vec())
}

/// The trees and files of `commit` that none of its parents has in the same place.
pub fn new_objects(repo: &Repo, commit: &Commit) -> Result<Vec<NewObject>> {
    let mut parent_trees = Vec::new();
    for &parent in &commit.parents {
        parent_trees.push(repo.commit(parent)?.tree);
    }

    let mut found = Vec::new();
    let mut pending = vec![(String::new(), commit.tree, parent_trees)];
    while let Some((folder, tree, old_trees)) = pending.pop() {
        if old_trees.contains(&tree) {
            continue;
        }
        found.push((tree, None));

        let old_trees: Vec<_> = old_trees
            .into_iter()
            .map(|tree| repo.tree(tree))
            .collect::<Result<_>>()?;
        for entry in &repo.tree(tree)? {
            let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
            let object = id(entry.id());
            let old_objects = in_same_place(&old_trees, &entry);

            match entry.kind() {
                Some(ObjectType::Tree) => pending.push((path + "/", object, old_objects)),
                Some(ObjectType::Blob) if !old_objects.contains(&object) => {
                    found.push((object, Some(path)));
                }
                _ => {}
            }
        }
    }
    Ok(found)
}

/// The objects that `trees` have under the name of `entry`, and of its kind.
fn in_same_place(trees: &[Tree<'_>], entry: &TreeEntry<'_>) -> Vec<ObjectId> {
    trees
        .iter()
        .filter_map(|tree| tree.get_name_bytes(entry.name_bytes()))
        .filter(|other| other.kind() == entry.kind())
        .map(|other| id(other.id()))
        .collect()
}

/// This repository again, but what is written through it stays in memory until [`keep_commits`].
/// Where the `git` program has to write the commits it could not see that, so they go to disk.
pub fn staging_repo(repo: &Repo) -> Result<Repo> {
    let staging = repo.reopen()?;
    if !commits::signs_everything(repo)? && !commits::needs_git_to_commit(repo)? {
        staging.raw().odb()?.add_new_mempack_backend(1000)?;
    }
    Ok(staging)
}

/// Stores `commits` and what is new in them as one pack, which git checks as it would a fetch.
pub fn keep_commits(repo: &Repo, commits: &[ObjectId]) -> Result<()> {
    let mut builder = repo.raw().packbuilder()?;
    for &commit in commits {
        for (object, _) in new_objects(repo, &repo.commit(commit)?)? {
            builder.insert_object(oid(object)?, None)?;
        }
        builder.insert_object(oid(commit)?, None)?;
    }

    let mut pack = git2::Buf::new();
    builder.write_buf(&mut pack)?;
    Ok(repo.git().index_pack(&pack)?)
}

/// The commit that `bytes` are in this repository's object format. It is not stored.
pub fn commit_from_bytes(repo: &Repo, bytes: &[u8]) -> Result<Option<Commit>> {
    let format = repo.raw().object_format();
    let hashed = git2::Oid::hash_object_ext(ObjectType::Commit, bytes, format)?;
    Ok(Commit::parse(id(hashed), bytes))
}

/// Stores an exported commit with the trees and files that are new in it.
pub fn write_exported(repo: &Repo, exported: &Rebuild) -> Result<()> {
    let odb = repo.raw().odb()?;
    for object in &exported.objects {
        let kind = match object.path {
            Some(_) => ObjectType::Blob,
            None => ObjectType::Tree,
        };
        repo.write_object(|| odb.write(kind, object.bytes()))?;
    }

    repo.write_object(|| odb.write(ObjectType::Commit, exported.commit.bytes()))?;
    Ok(())
}
