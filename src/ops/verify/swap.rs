//! Puts other files in the place of some working files for a while, and loses none.
//!
//! The user's files are only ever renamed, into a folder in the git directory. A journal is written
//! before the first one moves, so [`restore`] can finish from any point at which a process died.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::base::error::{Result, Trying};
use crate::base::text::Digest;
use crate::git::Repo;
use crate::system::process::Helper;

/// A file's time may lag the clock by this much.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// What [`restore`] did.
#[derive(Debug, Default, Serialize)]
pub struct Restored {
    /// Whether any working files had been set aside.
    pub restored: bool,
    /// The folder with what was written over the stand-ins meanwhile, if anything was.
    pub edits: Option<PathBuf>,
}

/// The right to swap this worktree's files. One process has it at a time.
pub struct Swap {
    root: PathBuf,
    folder: PathBuf,
    /// Ends before the lock is released.
    rescuer: Option<Helper>,
    _lock: File,
}

#[derive(Serialize, Deserialize)]
struct Journal {
    /// The paths at which the user has a file or a folder.
    occupied: BTreeSet<String>,
    /// The paths at which only a stand-in will be.
    vacant: BTreeSet<String>,
    /// The digest of each file among the stand-ins.
    stand_ins: BTreeMap<String, Digest>,
}

/// Puts back the working files that a killed process left set aside. It waits for one that is alive.
pub fn restore(repo: &Repo) -> Result<Restored> {
    if !folder_of(repo).exists() {
        return Ok(Restored::default());
    }
    Swap::lock(repo)?.put_back()
}

/// Not among the caches, since it holds the only copy of the user's files.
fn folder_of(repo: &Repo) -> PathBuf {
    repo.git_dir().join("plan-baseline")
}

impl Swap {
    /// Also starts a process that waits for the lock, and so restores the files if this one is killed.
    pub fn begin(repo: &Repo) -> Result<Self> {
        let mut swap = Self::lock(repo)?;
        swap.put_back()?;
        fs::create_dir_all(swap.stand_ins()).trying(|| "make a folder for the base")?;

        let program = std::env::current_exe().trying(|| "find this program")?;
        let arguments = ["verify", "--restore"];
        swap.rescuer = Some(Helper::start(&program, &arguments, &swap.root)?);
        Ok(swap)
    }

    fn lock(repo: &Repo) -> Result<Self> {
        let folder = folder_of(repo);
        let path = folder.with_extension("busy");
        let locking = || format!("lock {}", path.display());
        let lock = File::create(&path).trying(locking)?;
        lock.lock().trying(locking)?;

        Ok(Self {
            root: repo.root()?.to_owned(),
            folder,
            rescuer: None,
            _lock: lock,
        })
    }

    /// A folder for other uses, which [`Self::put_back`] deletes.
    pub fn scratch(&self) -> &Path {
        &self.folder
    }

    /// Where the caller lays out the stand-ins, each at its path in the worktree.
    pub fn stand_ins(&self) -> PathBuf {
        self.folder.join("stand-ins")
    }

    fn set_aside(&self) -> PathBuf {
        self.folder.join("yours")
    }

    fn taken_out(&self) -> PathBuf {
        self.folder.join("taken-out")
    }

    fn journal(&self) -> PathBuf {
        self.folder.join("journal")
    }

    /// Replaces what is at each of `places` with its stand-in, or with nothing if it has none. No place
    /// is inside another. `files` are the paths of the files that the places may hold.
    pub fn put_in(&self, places: BTreeSet<String>, files: &BTreeSet<String>) -> Result<()> {
        let stand_ins = self.stand_ins();
        let (occupied, vacant) = places
            .into_iter()
            .partition(|place| is_there(&self.root.join(place)));
        let digest = |path: &String| Some((path.clone(), digest_of(&stand_ins.join(path))?));
        let journal = Journal {
            occupied,
            vacant,
            stand_ins: files.iter().filter_map(digest).collect(),
        };
        self.write(&journal)
            .trying(|| format!("write {}", self.journal().display()))?;

        wait_for_next_second();
        for path in journal.stand_ins.keys() {
            touch(&stand_ins.join(path));
        }
        for place in &journal.occupied {
            move_entry(place, &self.root, &self.set_aside())?;
        }
        for place in journal.occupied.union(&journal.vacant) {
            if is_there(&stand_ins.join(place)) {
                move_entry(place, &stand_ins, &self.root)?;
            }
        }
        Ok(())
    }

    fn write(&self, journal: &Journal) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec(journal)?)?;
        file.as_file().sync_all()?;
        file.persist(self.journal())?;
        Ok(())
    }

    fn read(&self) -> io::Result<Journal> {
        Ok(serde_json::from_slice(&fs::read(self.journal())?)?)
    }

    /// Undoes as much of [`Self::put_in`] as was done.
    pub fn put_back(&self) -> Result<Restored> {
        let mut restored = Restored::default();
        if self.journal().exists() {
            let reading = || format!("read {}", self.journal().display());
            let journal = self.read().trying(reading)?;
            self.move_back(&journal)?;

            restored.restored = true;
            restored.edits = self
                .keep_edits(&journal)
                .trying(|| format!("clear {}", self.taken_out().display()))?;
        }

        let removing = || format!("remove {}", self.folder.display());
        if restored.restored {
            fs::remove_file(self.journal()).trying(removing)?;
        }
        if self.folder.exists() {
            fs::remove_dir_all(&self.folder).trying(removing)?;
        }
        Ok(restored)
    }

    fn move_back(&self, journal: &Journal) -> Result<()> {
        let set_aside = self.set_aside();
        let is_aside = |place: &&String| is_there(&set_aside.join(place));
        let aside: Vec<_> = journal.occupied.iter().filter(is_aside).collect();

        let is_placed = |place: &&String| !is_there(&self.stand_ins().join(place));
        let placed = journal.vacant.iter().filter(is_placed);
        for place in placed.chain(aside.iter().copied()) {
            if is_there(&self.root.join(place)) {
                move_entry(place, &self.root, &self.taken_out())?;
            }
        }

        wait_for_next_second();
        for place in aside {
            touch(&set_aside.join(place));
            move_entry(place, &set_aside, &self.root)?;
        }
        Ok(())
    }

    /// Deletes the stand-ins that are as they were, and moves what is left to a folder of its own.
    fn keep_edits(&self, journal: &Journal) -> io::Result<Option<PathBuf>> {
        let taken_out = self.taken_out();
        for (path, digest) in &journal.stand_ins {
            let file = taken_out.join(path);
            if digest_of(&file) == Some(*digest) {
                fs::remove_file(file)?;
            }
        }
        if !taken_out.exists() || !holds_a_file(&taken_out)? {
            return Ok(None);
        }

        let name = format!("plan-baseline-edits-{:08x}", fastrand::u32(..));
        let edits = self.folder.with_file_name(name);
        fs::rename(taken_out, &edits)?;
        Ok(Some(edits))
    }
}

/// Renames the file or folder at `path` in the folder `from` to the same path in `to`.
pub fn move_entry(path: &str, from: &Path, to: &Path) -> Result<()> {
    let source = from.join(path);
    let target = to.join(path);
    let moving = || format!("move {} to {}", source.display(), target.display());

    fs::create_dir_all(target.parent().unwrap_or(to)).trying(moving)?;
    fs::rename(&source, &target).trying(moving)
}

fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn holds_a_file(folder: &Path) -> io::Result<bool> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_type()?.is_dir() || holds_a_file(&entry.path())? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Of a file's content, or of a link's target.
fn digest_of(path: &Path) -> Option<Digest> {
    match fs::read_link(path) {
        Ok(target) => Some(Digest::of(target.as_os_str().as_encoded_bytes())),
        Err(_) => fs::read(path).ok().map(Digest::of),
    }
}

/// Makes a plain file newer than whatever was built from the one that it replaces.
fn touch(path: &Path) {
    if path.symlink_metadata().is_ok_and(|found| found.is_file()) {
        let _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    }
}

/// Python, among others, takes two files of one size and one second for the same.
fn wait_for_next_second() {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let next = Duration::from_secs(now.as_secs() + 1);
    std::thread::sleep(next - now + CLOCK_TICK);
}
