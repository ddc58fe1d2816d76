//! The same pages as static files: the board, and every page that a link leads to.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::TempDir;

use super::address::PageAddress;
use super::error::WebError;
use super::mode::PageMode;
use super::site::{ASSETS, Site};
use super::views::RepoReader;
use crate::base::error::{Result, Trying};
use crate::git;
use crate::ops::Workspace;

/// Lists what an export wrote, so that the next one replaces those files and no others.
const MANIFEST: &str = ".git-plan-export";
/// What the folder that pages are first written to starts with. An interrupted export leaves one behind.
const STAGING: &str = ".git-plan-staging-";

#[derive(Serialize)]
pub struct Exported {
    pub index: PathBuf,
    pub pages: usize,
}

/// Writes every session to `folder`, or only the one that `workspace` has chosen.
/// Its readers may have no right to the repository, so the code is left out unless `with_code`.
pub fn export(workspace: &Workspace, folder: &Path, with_code: bool) -> Result<Exported> {
    let writing = || format!("write to {}", folder.display());
    // Fails if the chosen session does not exist.
    workspace.session_if_any()?;
    let earlier = earlier_export(folder)?;

    // Files are staged first, so that a failure leaves an earlier export whole.
    fs::create_dir_all(folder).trying(writing)?;
    let staging = TempDir::with_prefix_in(STAGING, folder).trying(writing)?;
    let write = |name: &str, text: &str| fs::write(staging.path().join(name), text).trying(writing);
    let mut names = crawl(workspace, with_code, &write)?;
    let pages = names.len();
    for asset in ASSETS.iter().filter(|asset| asset.exported) {
        write(asset.name, asset.text)?;
        names.insert(asset.name.to_owned());
    }

    for name in earlier {
        fs::remove_file(folder.join(name)).trying(writing)?;
    }
    let manifest = String::from_iter(names.iter().flat_map(|name| [name.as_str(), "\n"]));
    fs::write(folder.join(MANIFEST), manifest).trying(writing)?;
    for name in &names {
        fs::rename(staging.path().join(name), folder.join(name)).trying(writing)?;
    }

    Ok(Exported {
        index: folder.join(PageAddress::default().file()),
        pages,
    })
}

/// Writes the board and every page that links lead to from there. Returns their names.
fn crawl(
    workspace: &Workspace,
    with_code: bool,
    write: &dyn Fn(&str, &str) -> Result<()>,
) -> Result<BTreeSet<String>> {
    let site = Site::new(PageMode::Export)?;
    let workspace = Workspace {
        repo: git::for_display(&workspace.repo)?,
        ..workspace.reopen()?
    };
    let mut reader = RepoReader::new(&workspace, PageMode::Export);
    reader.hides_code = !with_code;

    let mut waiting = vec![PageAddress::default()];
    let mut written = BTreeSet::new();
    while let Some(address) = waiting.pop() {
        let file = address.file();
        if !written.insert(file.clone()) {
            continue;
        }

        // A session that does not replay gets a page that says why, as it does when served.
        let page = match site.render(&reader, &address, "") {
            Err(error) if address.session.is_some() && error.as_a::<WebError>().is_none() => {
                site.failure(&error)
            }
            page => page?,
        };
        write(&file, &page)?;
        waiting.extend(site.take_links());
    }
    Ok(written)
}

/// The names of the files in `folder`, all of which an export must have written.
fn earlier_export(folder: &Path) -> Result<Vec<String>> {
    let reading = || format!("read {}", folder.display());
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.trying(reading)?,
    };
    let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
    let ours: HashSet<_> = manifest.lines().chain([MANIFEST]).collect();

    let mut files = Vec::new();
    for entry in entries {
        let entry = entry.trying(reading)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if ours.contains(name.as_str()) {
            files.push(name);
        } else if !name.starts_with(STAGING) {
            return Err(WebError::FolderInUse(folder.to_owned()).into());
        }
    }
    Ok(files)
}
