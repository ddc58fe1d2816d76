//! Listing refs, at a cost that grows with those that are asked for and not with all that there are.
//!
//! The library parses and copies the whole of `packed-refs` for each listing, and cannot pass over a
//! folder of loose refs. So it lists only a reftable, and git's files are read here.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Seek, SeekFrom};
use std::path::Path;

use super::Repo;
use super::objects::id;
use crate::base::error::{Result, Trying};
use crate::model::session::ObjectId;

/// Refs in order, by what follows the prefix in their names. Symbolic refs are left out.
pub type RefList = Vec<(String, ObjectId)>;

/// The refs whose names start with `prefix`.
pub fn refs_under(repo: &Repo, prefix: &str) -> Result<RefList> {
    refs_where(repo, prefix, |_, _| true)
}

/// Like [`refs_under`], for a caller that keeps few of many. `keeps` gets what the list would hold.
pub fn refs_where(
    repo: &Repo,
    prefix: &str,
    mut keeps: impl FnMut(&str, ObjectId) -> bool,
) -> Result<RefList> {
    let names = Names {
        prefix,
        left_out: None,
    };
    list(repo, names, &mut keeps)
}

/// The branches in `folder`, such as `refs/heads/`, without the sessions.
pub fn code_branches_under(repo: &Repo, folder: &str) -> Result<RefList> {
    let names = Names {
        prefix: folder,
        left_out: Some("plan/"),
    };
    list(repo, names, &mut |_, _| true)
}

/// The names of the refs to read.
#[derive(Clone, Copy)]
struct Names<'a> {
    prefix: &'a str,
    /// What may not follow the prefix.
    left_out: Option<&'a str>,
}

impl Names<'_> {
    /// What follows the prefix, if `name` is one of these.
    fn rest_of(self, name: &str) -> Option<&str> {
        let rest = name.strip_prefix(self.prefix)?;
        let is_left_out = self.left_out.is_some_and(|start| rest.starts_with(start));
        (!is_left_out).then_some(rest)
    }
}

fn list(
    repo: &Repo,
    names: Names<'_>,
    keeps: &mut dyn FnMut(&str, ObjectId) -> bool,
) -> Result<RefList> {
    let mut found = Vec::new();
    let mut visit = |name: &str, tip| {
        if keeps(name, tip) {
            found.push((name.to_owned(), tip));
        }
    };

    if repo.config()?.has_ref_files() {
        let git_dir = repo.common_dir();
        visit_files(git_dir, names, &mut visit)
            .trying(|| format!("list the refs {}* in {}", names.prefix, git_dir.display()))?;
    } else {
        visit_reftable(repo, names, &mut visit)?;
    }

    found.sort();
    Ok(found)
}

type Visit<'a> = &'a mut dyn FnMut(&str, ObjectId);

fn visit_reftable(repo: &Repo, names: Names<'_>, visit: Visit<'_>) -> Result<()> {
    for reference in repo.raw().references_glob(&format!("{}*", names.prefix))? {
        let reference = reference?;
        if let Ok(name) = reference.name()
            && let Some(rest) = names.rest_of(name)
            && let Some(tip) = reference.target()
        {
            visit(rest, id(tip));
        }
    }
    Ok(())
}

fn visit_files(git_dir: &Path, names: Names<'_>, visit: Visit<'_>) -> io::Result<()> {
    // Loose refs are read first, since `git pack-refs` deletes one only after it has packed it.
    let folder = names.prefix.trim_end_matches(|letter| letter != '/');
    let mut loose = BTreeMap::new();
    read_loose(git_dir, folder, names, &mut loose)?;

    visit_packed(&git_dir.join("packed-refs"), names, &mut |name, tip| {
        if !loose.contains_key(name) {
            visit(name, tip);
        }
    })?;

    for (name, tip) in loose {
        if let Some(tip) = tip {
            visit(&name, tip);
        }
    }
    Ok(())
}

/// Adds the refs in `folder` and below it. One that is symbolic or broken has no tip.
fn read_loose(
    git_dir: &Path,
    folder: &str,
    names: Names<'_>,
    found: &mut BTreeMap<String, Option<ObjectId>>,
) -> io::Result<()> {
    let Some(entries) = unless_gone(fs::read_dir(git_dir.join(folder)))? else {
        return Ok(());
    };

    for entry in entries {
        let entry = entry?;
        let Ok(name) = entry.file_name().into_string() else {
            continue;
        };
        let is_folder = unless_gone(entry.file_type())?.is_some_and(|kind| kind.is_dir());
        let name = format!("{folder}{name}{}", if is_folder { "/" } else { "" });
        let Some(rest) = names.rest_of(&name) else {
            continue;
        };

        if is_folder {
            read_loose(git_dir, &name, names, found)?;
        } else if !name.ends_with(".lock")
            && let Some(content) = unless_gone(fs::read(entry.path()))?
        {
            let tip = String::from_utf8_lossy(&content).trim_end().parse().ok();
            found.insert(rest.to_owned(), tip);
        }
    }
    Ok(())
}

/// The file has an optional header, then a line `ID NAME` for each ref. A line `^ID` may follow a tag.
fn visit_packed(path: &Path, names: Names<'_>, visit: Visit<'_>) -> io::Result<()> {
    let Some(file) = unless_gone(File::open(path))? else {
        return Ok(());
    };
    let mut file = BufReader::new(file);

    let mut line = Vec::new();
    file.read_until(b'\n', &mut line)?;
    let header = String::from_utf8_lossy(&line);
    let is_sorted = header.starts_with("# pack-refs with:") && header.contains(" sorted ");
    if is_sorted {
        seek_near(&mut file, names.prefix)?;
    } else {
        file.rewind()?;
    }

    let prefix = names.prefix.as_bytes();
    while let Some((tip, name)) = next_packed(&mut file, &mut line)? {
        if is_sorted && name > prefix && !name.starts_with(prefix) {
            break;
        }
        if let Ok(name) = str::from_utf8(name)
            && let Some(rest) = names.rest_of(name)
        {
            let tip = str::from_utf8(tip).ok().and_then(|tip| tip.parse().ok());
            visit(rest, tip.ok_or_else(damaged)?);
        }
    }
    Ok(())
}

/// Moves on, by bisection, to a line that is at most one buffer before the first name from `prefix` on.
fn seek_near(file: &mut BufReader<File>, prefix: &str) -> io::Result<()> {
    let mut low = file.stream_position()?;
    let mut high = file.get_ref().metadata()?.len();
    let mut line = Vec::new();

    while low + (file.capacity() as u64) < high {
        let middle = low.midpoint(high);
        file.seek(SeekFrom::Start(middle))?;
        file.skip_until(b'\n')?;

        match next_packed(file, &mut line)? {
            Some((_, name)) if name < prefix.as_bytes() => low = file.stream_position()?,
            Some(_) | None => high = middle,
        }
    }

    file.seek(SeekFrom::Start(low))?;
    Ok(())
}

/// The id and the name of the next ref, read into `line`.
fn next_packed<'a>(
    file: &mut impl BufRead,
    line: &'a mut Vec<u8>,
) -> io::Result<Option<(&'a [u8], &'a [u8])>> {
    loop {
        line.clear();
        file.read_until(b'\n', line)?;
        match line.first() {
            None => return Ok(None),
            Some(b'#' | b'^') => {}
            Some(_) => break,
        }
    }

    let space = memchr::memchr(b' ', line);
    let (tip, name) = line.split_at(space.ok_or_else(damaged)?);
    Ok(Some((tip, name.trim_ascii())))
}

fn damaged() -> io::Error {
    io::Error::other("packed-refs has a damaged line, which `git for-each-ref` shows")
}

/// `None` if there is no such file. Git may also have put a ref in a folder's place, or the reverse.
fn unless_gone<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    use ErrorKind::{IsADirectory, NotADirectory, NotFound};

    match outcome {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => Ok(None),
        outcome => outcome.map(Some),
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_map;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    /// No ref ends where another has a folder. The letters sort on both sides of `/`.
    const NAME: &str = "refs/(heads|tags)/(plan/|plan-|plan0)?([a-]/)?[a\\-0é]{1,5}z";

    fn tip(number: u8) -> ObjectId {
        ObjectId::from_bytes(&[number; 20])
    }

    fn write_packed(git_dir: &Path, refs: &BTreeMap<String, u8>, is_sorted: bool) {
        let mut lines = Vec::new();
        for (name, &number) in refs {
            let peeled = if number % 4 == 0 {
                format!("^{}\n", tip(0))
            } else {
                String::new()
            };
            lines.push(format!("{} {name}\n{peeled}", tip(number)));
        }

        if is_sorted {
            lines.insert(0, "# pack-refs with: peeled sorted \n".to_owned());
        } else {
            lines.reverse();
        }
        fs::write(git_dir.join("packed-refs"), lines.concat()).unwrap();
    }

    fn listed(git_dir: &Path, names: Names<'_>) -> io::Result<RefList> {
        let mut found = Vec::new();
        visit_files(git_dir, names, &mut |name, tip| {
            found.push((name.to_owned(), tip))
        })?;
        found.sort();
        Ok(found)
    }

    fn write_loose(git_dir: &Path, name: &str, content: &str) {
        let path = git_dir.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    proptest! {
        #![proptest_config(seeded(40))]

        #[test]
        fn lists_the_wanted_refs_wherever_they_are_stored(
            packed in btree_map(NAME, any::<u8>(), 0..900),
            loose in btree_map(NAME, any::<Option<u8>>(), 0..30),
            is_sorted in any::<bool>(),
        ) {
            let git_dir = tempfile::tempdir().unwrap();
            write_packed(git_dir.path(), &packed, is_sorted);

            let mut all = packed;
            for (name, number) in loose {
                write_loose(git_dir.path(), &format!("{name}.lock"), &tip(0).to_string());
                if let Some(number) = number {
                    write_loose(git_dir.path(), &name, &format!("{}\n", tip(number)));
                    all.insert(name, number);
                } else {
                    write_loose(git_dir.path(), &name, "ref: refs/heads/main\n");
                    all.remove(&name);
                }
            }

            let prefixes = ["refs/", "refs/a/", "refs/heads/", "refs/heads/plan/a", "refs/tags/plan/", "refs/z/"];
            for prefix in prefixes {
                for left_out in [None, Some("plan/")] {
                    let names = Names { prefix, left_out };
                    let mut expected = Vec::new();
                    for (name, &number) in &all {
                        expected.extend(names.rest_of(name).map(|rest| (rest.to_owned(), tip(number))));
                    }
                    prop_assert_eq!(listed(git_dir.path(), names).unwrap(), expected);
                }
            }
        }
    }

    #[test]
    fn a_damaged_list_is_an_error() {
        let git_dir = tempfile::tempdir().unwrap();
        let names = Names {
            prefix: "refs/",
            left_out: None,
        };

        for line in ["nonsense\n", "123 refs/heads/main\n"] {
            fs::write(git_dir.path().join("packed-refs"), line).unwrap();
            assert!(listed(git_dir.path(), names).is_err());
        }
    }
}
