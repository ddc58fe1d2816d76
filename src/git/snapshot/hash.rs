//! The ids that git would give to content, computed without storing it.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::entry::on_disk;
use super::status::Suspect;
use crate::base::error::{Result, Trying};
use crate::git::Repo;
use crate::git::hasher::Hasher;
use crate::model::session::ObjectId;

pub fn object(repo: &Repo, kind: &str, bytes: &[u8]) -> ObjectId {
    Hasher::id_of(repo.raw().object_format(), kind, bytes)
}

/// The id that `git add` would give each of `files`, by path.
pub fn files<'a>(
    repo: &Repo,
    files: &[&'a Suspect],
    lfs_storage: Option<&Path>,
) -> Result<HashMap<&'a [u8], ObjectId>> {
    let mut ids = HashMap::new();
    if files.is_empty() {
        return Ok(ids);
    }

    let paths: Vec<_> = files.iter().map(|file| file.path.as_slice()).collect();
    let attributes = repo.git().attributes(&paths)?;
    let conversions = conversions(&attributes);

    let mut converted = Vec::new();
    for &file in files {
        let path = file.path.as_slice();
        let conversion = conversions.get(path).copied().unwrap_or_default();
        if let Some(id) = unconverted(repo, file, conversion)? {
            ids.insert(path, id);
        } else {
            converted.push(path);
        }
    }

    if !converted.is_empty() {
        let hashed = repo.git().hash_files(&converted, lfs_storage)?;
        ids.extend(converted.into_iter().zip(hashed));
    }
    Ok(ids)
}

/// What a file's attributes ask git to do with it. Of several, the greatest holds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum GitConversion {
    /// Line ends, if `core.autocrlf` says so and the file looks like text.
    #[default]
    Unspecified,
    /// Line ends, by the attributes that `text` overrides.
    ImpliedText,
    LineEndsIfText,
    LineEnds,
    Nothing,
    Filter,
}

fn conversions(attributes: &[u8]) -> HashMap<&[u8], GitConversion> {
    let fields: Vec<_> = attributes.split(|&byte| byte == 0).collect();
    let mut conversions = HashMap::new();
    for &[path, name, value] in fields.as_chunks().0 {
        let conversion = match (name, value) {
            (b"text", b"unset") => GitConversion::Nothing,
            (b"text", b"auto") => GitConversion::LineEndsIfText,
            (b"text", _) => GitConversion::LineEnds,
            (b"eol" | b"crlf", _) => GitConversion::ImpliedText,
            (_, b"unset") => continue,
            (b"filter" | b"ident" | b"working-tree-encoding", _) => GitConversion::Filter,
            _ => continue,
        };
        let greatest = conversions.entry(path).or_default();
        *greatest = conversion.max(*greatest);
    }
    conversions
}

/// The id of a file that git would store as it is. `None` if git may convert it.
fn unconverted(repo: &Repo, file: &Suspect, conversion: GitConversion) -> Result<Option<ObjectId>> {
    if conversion == GitConversion::Filter {
        return Ok(None);
    }
    let path = on_disk(repo.root()?, &file.path);
    let content = stream(repo, &path).trying(|| format!("read {}", path.display()))?;

    let is_unconverted = match conversion {
        _ if !content.has_carriage_return => true,
        GitConversion::Nothing => true,
        GitConversion::Unspecified | GitConversion::LineEndsIfText => {
            content.has_nul || was_added_with_crlf(repo, file)?
        }
        GitConversion::ImpliedText | GitConversion::LineEnds | GitConversion::Filter => false,
    };
    if !is_unconverted {
        return Ok(None);
    }
    Ok(Some(content.id))
}

/// `git add` leaves the line ends of such a file alone. `git hash-object` does not look at the index.
fn was_added_with_crlf(repo: &Repo, file: &Suspect) -> Result<bool> {
    const LIMIT: usize = 16 << 20;

    let Some(staged) = file.staged else {
        return Ok(false);
    };
    let content = repo.plain_file(staged.id, staged.mode, LIMIT)?;
    Ok(content
        .is_ok_and(|bytes| !bytes.contains(&0) && bytes.windows(2).any(|pair| pair == b"\r\n")))
}

struct FileContent {
    id: ObjectId,
    has_carriage_return: bool,
    has_nul: bool,
}

fn stream(repo: &Repo, path: &Path) -> io::Result<FileContent> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut reader = BufReader::with_capacity(1 << 16, file.take(size));

    let mut hasher = Hasher::new(repo.raw().object_format(), "blob", size);
    let mut has_carriage_return = false;
    let mut has_nul = false;
    loop {
        let bytes = reader.fill_buf()?;
        if bytes.is_empty() {
            return Ok(FileContent {
                id: hasher.finish(),
                has_carriage_return,
                has_nul,
            });
        }

        hasher.update(bytes);
        has_carriage_return = has_carriage_return || bytes.contains(&b'\r');
        has_nul = has_nul || bytes.contains(&0);
        let length = bytes.len();
        reader.consume(length);
    }
}
