//! Takes a snapshot: asks git which paths differ from HEAD, then looks at those.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::thread;

use tempfile::TempDir;

use super::entry::{EXECUTABLE, FILE, LINK, Overlay, SUBMODULE, TreeEntry, on_disk};
use super::folders::Folders;
use super::hash;
use super::stat_cache::{Inputs, Stamp, StatCache};
use super::status::{self, GitStatus, Suspect, Unwatched};
use crate::base::error::{Result, Trying};
use crate::base::text::Digest;
use crate::git::Repo;
use crate::model::session::ObjectId;

pub fn working_files(repo: &Repo) -> Result<Scanned> {
    let cached = StatCache::load(repo);
    let scanned = scan(repo, &cached)?;
    if scanned.cache != cached {
        scanned.cache.save(repo);
    }
    Ok(scanned)
}

pub struct Scanned {
    /// HEAD's tree.
    pub base: Option<ObjectId>,
    pub overlay: Overlay,
    head: Option<ObjectId>,
    cache: StatCache,
}

fn scan(repo: &Repo, cached: &StatCache) -> Result<Scanned> {
    let mut scan = Scan {
        repo,
        root: repo.root()?,
        lfs_storage: lfs_storage(repo)?,
        cached,
        cache: StatCache::default(),
        overlay: Overlay::new(),
    };

    let status = scan.ask_git()?;
    scan.overlay = status.known;
    scan.look_at(&status.suspects)?;

    let base = match status.head {
        Some(head) => Some(repo.commit(head)?.tree),
        None => None,
    };
    Ok(Scanned {
        base,
        overlay: scan.overlay,
        head: status.head,
        cache: scan.cache,
    })
}

/// A folder for the copies that LFS makes of all that it hashes, which is removed afterwards.
fn lfs_storage(repo: &Repo) -> Result<Option<TempDir>> {
    let config = repo.config()?;
    if config.get("filter.lfs.process").is_none() && config.get("filter.lfs.clean").is_none() {
        return Ok(None);
    }

    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder.tempdir().trying(|| "make a temporary folder")?;
    Ok(Some(folder))
}

struct Scan<'a> {
    repo: &'a Repo,
    root: &'a Path,
    lfs_storage: Option<TempDir>,
    /// What the last scan learnt.
    cached: &'a StatCache,
    /// What this one has learnt.
    cache: StatCache,
    overlay: Overlay,
}

impl Scan<'_> {
    fn lfs_storage(&self) -> Option<&Path> {
        self.lfs_storage.as_ref().map(TempDir::path)
    }

    /// What `git status` says, with the paths that it is told to pass over. Those are listed beside
    /// it, and only if the index has changed.
    fn ask_git(&mut self) -> Result<GitStatus> {
        let git = self.repo.git();
        let stamp = Stamp::at(&self.repo.git_dir().join("index")).filter(Stamp::is_settled);

        let (output, unwatched) = match &self.cached.unwatched {
            Some((then, unwatched)) if Some(*then) == stamp => {
                (git.status(self.lfs_storage())?, unwatched.clone())
            }
            _ => thread::scope(|scope| -> Result<_> {
                let listing = scope.spawn(|| git.index_entries());
                let output = git.status(self.lfs_storage());
                let index = listing.join().unwrap_or_else(|cause| resume_unwind(cause));
                Ok((output?, status::unwatched(&index?)?))
            })?,
        };

        let mut status = GitStatus::parse(&output)?;
        status.suspects.extend(self.suspects_among(&unwatched)?);
        self.cache.unwatched = stamp.map(|stamp| (stamp, unwatched));
        Ok(status)
    }

    /// Those of `entries` that may have changed.
    fn suspects_among(&self, entries: &[Unwatched]) -> Result<Vec<Suspect>> {
        // A sparse checkout leaves out whole folders, and each is looked for once.
        let mut folders = HashMap::new();
        let mut suspects = Vec::new();
        for entry in entries {
            let path = on_disk(self.root, &entry.file.path);
            let folder = path.parent().unwrap_or(self.root).to_owned();
            let has_folder = *folders.entry(folder).or_insert_with_key(|it| it.exists());
            if !entry.may_be_absent || (has_folder && metadata(&path)?.is_some()) {
                suspects.push(entry.file.clone());
            }
        }
        Ok(suspects)
    }

    /// Enters what is on disk at each of `suspects` in the overlay.
    fn look_at(&mut self, suspects: &[Suspect]) -> Result<()> {
        let mut files = Vec::new();
        for suspect in suspects {
            let path = on_disk(self.root, &suspect.path);
            let entry = match metadata(&path)? {
                Some(found) if found.is_file() => {
                    files.push((suspect, found));
                    continue;
                }
                Some(found) if found.is_symlink() => Some(self.link(&path)?),
                Some(found) if found.is_dir() => self.repository(suspect, &path)?,
                _ => None,
            };
            self.overlay.insert(suspect.path.clone(), entry);
        }
        self.hash(&files)
    }

    fn hash(&mut self, files: &[(&Suspect, Metadata)]) -> Result<()> {
        let mut rules = Rules::new(self.repo)?;
        let mut unread = Vec::new();
        for (file, metadata) in files {
            let mode = self.mode(file, metadata)?;
            let inputs = Stamp::of(metadata)
                .filter(Stamp::is_settled)
                .map(|stamp| Inputs {
                    stamp,
                    rules: rules.of(self.root, &file.path),
                });
            match self.cached.files.get(&file.path) {
                Some(&(then, id)) if Some(then) == inputs => {
                    self.record(file, TreeEntry { mode, id }, inputs);
                }
                _ => unread.push((*file, mode, inputs)),
            }
        }

        let to_read: Vec<_> = unread.iter().map(|(file, ..)| *file).collect();
        let ids = hash::files(self.repo, &to_read, self.lfs_storage())?;
        for (file, mode, inputs) in unread {
            let id = ids[file.path.as_slice()];
            self.record(file, TreeEntry { mode, id }, inputs);
        }
        Ok(())
    }

    fn record(&mut self, file: &Suspect, entry: TreeEntry, inputs: Option<Inputs>) {
        self.overlay.insert(file.path.clone(), Some(entry));
        if let Some(inputs) = inputs {
            self.cache
                .files
                .insert(file.path.clone(), (inputs, entry.id));
        }
    }

    /// The mode that git gives a plain file. The index has what the file system cannot hold.
    fn mode(&self, file: &Suspect, metadata: &Metadata) -> Result<i32> {
        let config = self.repo.config()?;
        let has_links = config.flag("core.symlinks")?.unwrap_or(true);
        let has_modes = config.flag("core.fileMode")?.unwrap_or(true);

        Ok(match file.staged.map(|entry| entry.mode) {
            Some(LINK) if !has_links => LINK,
            Some(EXECUTABLE) if !has_modes => EXECUTABLE,
            _ if has_modes && is_executable(metadata) => EXECUTABLE,
            _ => FILE,
        })
    }

    fn link(&self, path: &Path) -> Result<TreeEntry> {
        let target = fs::read_link(path).trying(|| format!("read {}", path.display()))?;
        Ok(TreeEntry {
            mode: LINK,
            id: hash::object(self.repo, "blob", target.as_os_str().as_encoded_bytes()),
        })
    }

    /// The submodule or nested repository in `folder`, if it is one.
    fn repository(&mut self, suspect: &Suspect, folder: &Path) -> Result<Option<TreeEntry>> {
        let not_checked_out = suspect.staged.filter(|entry| entry.mode == SUBMODULE);
        if !folder.join(".git").exists() {
            return Ok(not_checked_out);
        }
        let inner = Repo::containing(folder)?;
        if inner.root()? == self.root {
            return Ok(not_checked_out);
        }
        let entry = |id| TreeEntry {
            mode: SUBMODULE,
            id,
        };

        // The files of another worktree of this repository are another session's business.
        if inner.shared_dir() == self.repo.shared_dir() {
            return Ok(inner.tip("HEAD")?.map(entry));
        }

        let nothing = StatCache::default();
        let cached = self.cached.nested.get(&suspect.path).unwrap_or(&nothing);
        let scanned = scan(&inner, cached)?;
        self.cache
            .nested
            .insert(suspect.path.clone(), scanned.cache);

        let tree = Folders::default().apply(&inner, scanned.base, &scanned.overlay)?;
        if scanned.overlay.is_empty() || scanned.base == Some(tree) {
            Ok(scanned.head.map(entry))
        } else {
            Ok(Some(entry(tree)))
        }
    }
}

/// Digests of what decides how git converts the files of each folder.
struct Rules {
    settings: String,
    folders: HashMap<PathBuf, Digest>,
}

impl Rules {
    fn new(repo: &Repo) -> Result<Self> {
        let local = Stamp::at(&repo.common_dir().join("info/attributes"));
        let mut settings = format!("{local:?}");

        let config = repo.raw().config()?;
        let keys = r"^filter\.|^core\.(autocrlf|attributesfile)$";
        config.entries(Some(keys))?.for_each(|entry| {
            settings += &String::from_utf8_lossy(entry.name_bytes());
            if entry.has_value() {
                settings += &String::from_utf8_lossy(entry.value_bytes());
            }
        })?;
        Ok(Self {
            settings,
            folders: HashMap::new(),
        })
    }

    fn of(&mut self, root: &Path, file: &[u8]) -> Digest {
        let mut folder = on_disk(root, file);
        folder.pop();

        *self.folders.entry(folder).or_insert_with_key(|folder| {
            let stamps: Vec<_> = folder
                .ancestors()
                .take_while(|folder| folder.starts_with(root))
                .map(|folder| Stamp::at(&folder.join(".gitattributes")))
                .collect();
            Digest::of(format!("{}{stamps:?}", self.settings))
        })
    }
}

/// `None` if nothing is at `path`.
fn metadata(path: &Path) -> Result<Option<Metadata>> {
    match fs::symlink_metadata(path) {
        Err(error) if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&error.kind()) => {
            Ok(None)
        }
        found => Ok(Some(found.trying(|| format!("read {}", path.display()))?)),
    }
}

#[cfg(unix)]
fn is_executable(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}
