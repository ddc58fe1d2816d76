//! Moving many objects in and out at once.

use git2::{ObjectType, Tree};

use super::{Repo, commits, id, oid, sharing};
use crate::base::error::Result;
use crate::model::session::{Commit, ObjectId};
use crate::model::transcript::Rebuild;

/// An object, and its path if it is a file.
pub type Found = (ObjectId, Option<String>);

pub fn object_bytes(repo: &Repo, object: ObjectId) -> Result<Vec<u8>> {
    let odb = repo.raw().odb()?;
    Ok(repo
        .with_object(object, |oid| odb.read(oid))?
        .data()
        .to_vec())
}

/// The trees and files of `commit` that none of its parents has in the same place.
pub fn new_objects(repo: &Repo, commit: &Commit) -> Result<Vec<Found>> {
    let parents = commit
        .parents
        .iter()
        .map(|&parent| Ok(repo.commit(parent)?.tree))
        .collect::<Result<Vec<_>>>()?;
    let (mut found, mut folders) = (Vec::new(), vec![(String::new(), commit.tree, parents)]);
    while let Some((folder, tree, before)) = folders.pop() {
        if before.contains(&tree) {
            continue;
        }
        found.push((tree, None));
        let before = before
            .into_iter()
            .map(|tree| repo.tree(tree))
            .collect::<Result<Vec<Tree<'_>>>>()?;
        for entry in &repo.tree(tree)? {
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
        for object in new_objects(repo, &repo.commit(commit)?)?
            .into_iter()
            .map(|(object, _)| object)
            .chain([commit])
        {
            builder.insert_object(oid(object)?, None)?;
        }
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
        sharing::write_object(repo, || odb.write(kind, object.bytes()))?;
    }

    sharing::write_object(repo, || {
        odb.write(ObjectType::Commit, exported.commit.bytes())
    })?;
    Ok(())
}
