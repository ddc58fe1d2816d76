//! Reads what git says of the working files and the index.

use serde::{Deserialize, Serialize};

use super::SnapshotError;
use super::entry::{FOLDER, Overlay, TreeEntry};
use crate::model::session::ObjectId;

/// A path that has to be looked at on disk.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    pub path: Vec<u8>,
    /// What the index has there.
    pub staged: Option<TreeEntry>,
}

#[derive(Default)]
pub struct GitStatus {
    pub head: Option<ObjectId>,
    /// Paths that are gone, or are as the index has them.
    pub known: Overlay,
    pub suspects: Vec<Suspect>,
}

/// A path that the index tells `git status` to pass over.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Unwatched {
    pub file: Suspect,
    /// It is marked skip-worktree, so that its absence is no deletion.
    pub may_be_absent: bool,
}

impl GitStatus {
    pub fn parse(output: &[u8]) -> Result<Self, SnapshotError> {
        let mut status = Self::default();
        for line in lines(output) {
            status.add(line).ok_or_else(|| unreadable("status", line))?;
        }
        Ok(status)
    }

    fn add(&mut self, line: &[u8]) -> Option<()> {
        let fields = |count| Vec::from_iter(line.splitn(count, |&byte| byte == b' '));
        match line.first()? {
            b'#' => match fields(3)[..] {
                [_, b"branch.oid", b"(initial)"] => {}
                [_, b"branch.oid", head] => self.head = Some(object_id(head)?),
                _ => {}
            },
            b'?' => {
                let path = line.get(2..)?;
                self.suspect(path.strip_suffix(b"/").unwrap_or(path), None);
            }
            b'1' => {
                let [_, changes, _, _, mode, _, _, id, path] = fields(9)[..] else {
                    return None;
                };
                let staged = Some(entry(mode, id)?).filter(|entry| entry.mode != 0);
                match changes.last()? {
                    b'.' => self.know(path, staged),
                    b'D' => self.know(path, None),
                    _ => self.suspect(path, staged),
                }
            }
            b'u' => match fields(11)[..] {
                [_, _, _, _, _, _, b"000000", _, _, _, path] => self.know(path, None),
                [_, _, _, _, mode, _, _, _, id, _, path] => {
                    let ours = Some(entry(mode, id)?).filter(|entry| entry.mode != 0);
                    self.suspect(path, ours);
                }
                _ => return None,
            },
            _ => return None,
        }
        Some(())
    }

    fn know(&mut self, path: &[u8], entry: Option<TreeEntry>) {
        self.known.insert(path.to_owned(), entry);
    }

    fn suspect(&mut self, path: &[u8], staged: Option<TreeEntry>) {
        self.suspects.push(Suspect {
            path: path.to_owned(),
            staged,
        });
    }
}

/// The entries of the index that are marked assume-unchanged or skip-worktree.
pub fn unwatched(index: &[u8]) -> Result<Vec<Unwatched>, SnapshotError> {
    let parse = |line: &[u8]| {
        let (details, path) = line.split_at(line.iter().position(|&byte| byte == b'\t')?);
        let [tag, mode, id, _] = Vec::from_iter(details.split(|&byte| byte == b' '))[..] else {
            return None;
        };
        Some(Unwatched {
            file: Suspect {
                path: path[1..].to_owned(),
                staged: Some(entry(mode, id)?),
            },
            may_be_absent: tag != b"h",
        })
    };

    let mut found = Vec::new();
    for line in lines(index).filter(|line| b"hsS".contains(&line[0])) {
        let unwatched = parse(line).ok_or_else(|| unreadable("ls-files", line))?;
        // A sparse index has whole folders, which git itself opens once they are on disk.
        if unwatched
            .file
            .staged
            .is_some_and(|entry| entry.mode != FOLDER)
        {
            found.push(unwatched);
        }
    }
    Ok(found)
}

fn lines(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|line| !line.is_empty())
}

fn entry(mode: &[u8], id: &[u8]) -> Option<TreeEntry> {
    Some(TreeEntry {
        mode: i32::from_str_radix(str::from_utf8(mode).ok()?, 8).ok()?,
        id: object_id(id)?,
    })
}

fn object_id(digits: &[u8]) -> Option<ObjectId> {
    str::from_utf8(digits).ok()?.parse().ok()
}

fn unreadable(command: &'static str, line: &[u8]) -> SnapshotError {
    SnapshotError::Unreadable {
        command,
        line: String::from_utf8_lossy(line).into_owned(),
    }
}
