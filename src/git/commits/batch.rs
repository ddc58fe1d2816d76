//! Storing a few objects at once, so that their waits for the disk overlap.

use std::io::Write;
use std::panic::resume_unwind;
use std::thread;

use git2::{ObjectType, Odb, Oid};

use crate::base::error::{Result, Trying};
use crate::git::hasher::Hasher;
use crate::git::objects::despite_gc;
use crate::git::{Repo, sharing_of};
use crate::model::session::ObjectId;

/// Objects that have their ids, and are not stored yet.
#[derive(Default)]
pub struct Batch(Vec<Unstored>);

struct Unstored {
    id: ObjectId,
    kind: ObjectType,
    bytes: Vec<u8>,
}

impl Batch {
    pub fn add(&mut self, repo: &Repo, kind: ObjectType, bytes: Vec<u8>) -> ObjectId {
        let format = repo.raw().object_format();
        let id = Hasher::id_of(format, kind.str(), &bytes);
        self.0.push(Unstored { id, kind, bytes });
        id
    }

    /// Adds a tree whose only entry is the plain file `name`, and that file.
    pub fn add_lone_file(&mut self, repo: &Repo, name: &str, bytes: Vec<u8>) -> ObjectId {
        let blob = self.add(repo, ObjectType::Blob, bytes);
        let entry = [format!("100644 {name}\0").as_bytes(), blob.as_bytes()].concat();
        self.add(repo, ObjectType::Tree, entry)
    }

    pub fn has(&self, id: ObjectId) -> bool {
        self.0.iter().any(|object| object.id == id)
    }

    /// Returns once every object and its folder are on the disk. They get there in any order, which
    /// is safe for as long as no ref leads to them.
    pub fn store(self, repo: &Repo) -> Result<()> {
        let Some((first, others)) = self.0.split_first() else {
            return Ok(());
        };
        let sharing = sharing_of(repo)?;
        let odb = &repo.raw().odb()?;

        thread::scope(|scope| -> Result<()> {
            let mut writers = Vec::new();
            for object in others {
                let writer = thread::Builder::new().spawn_scoped(scope, || object.store(odb));
                writers.push(writer.trying(|| "start a thread")?);
            }

            first.store(odb)?;
            for writer in writers {
                writer.join().unwrap_or_else(|panic| resume_unwind(panic))?;
            }
            Ok(())
        })?;

        for object in &self.0 {
            sharing.apply_to_object(repo.common_dir(), object.id)?;
        }
        Ok(())
    }
}

impl Unstored {
    /// It goes through a stream, since the library's plain write holds a lock while it waits.
    fn store(&self, odb: &Odb<'_>) -> Result<Oid, git2::Error> {
        despite_gc(|| {
            let mut stream = odb.writer(self.bytes.len(), self.kind)?;
            let written = stream.write_all(&self.bytes);
            written.map_err(|_| git2::Error::last_error(-1))?;
            stream.finalize()
        })
    }
}
