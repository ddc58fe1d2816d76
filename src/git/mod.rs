//! Git as the store: objects, refs, and the few local files under the git directory.

mod append;
mod base;
mod bulk;
mod cache;
mod commits;
mod config;
mod error;
mod listing;
mod local;
mod objects;
pub mod program;
mod refs;
mod replay;
mod repo;
mod sessions;
mod sharing;
mod signing;
pub mod snapshot;
mod todos;
mod trust;
mod walk;
mod worktree;

pub use append::{Appended, Change};
pub use config::Config;
pub use error::StoreError;
pub use listing::Listed;
pub use local::Lock;
pub use objects::{id, oid};
pub use refs::{RefUpdate, Swap};
pub use replay::Visitor;
pub use repo::Repo;
pub use sessions::Located;
pub use sharing::Sharing;
pub use trust::Trusted;
pub use walk::Chain;
