//! Computes the id that git gives to an object.

use git2::ObjectFormat;
use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::model::session::ObjectId;

pub(super) enum Hasher {
    Sha1(Sha1),
    Sha256(Sha256),
}

impl Hasher {
    /// For an object of `size` bytes. `kind` is `blob`, `tree` or `commit`.
    pub fn new(format: ObjectFormat, kind: &str, size: u64) -> Self {
        let mut hasher = if format == ObjectFormat::Sha256 {
            Self::Sha256(Sha256::new())
        } else {
            Self::Sha1(Sha1::new())
        };
        hasher.update(format!("{kind} {size}\0").as_bytes());
        hasher
    }

    pub fn id_of(format: ObjectFormat, kind: &str, bytes: &[u8]) -> ObjectId {
        let mut hasher = Self::new(format, kind, bytes.len() as u64);
        hasher.update(bytes);
        hasher.finish()
    }

    pub fn update(&mut self, bytes: &[u8]) {
        match self {
            Self::Sha1(hasher) => hasher.update(bytes),
            Self::Sha256(hasher) => hasher.update(bytes),
        }
    }

    pub fn finish(self) -> ObjectId {
        match self {
            Self::Sha1(hasher) => ObjectId::from_bytes(&hasher.finalize()),
            Self::Sha256(hasher) => ObjectId::from_bytes(&hasher.finalize()),
        }
    }
}
