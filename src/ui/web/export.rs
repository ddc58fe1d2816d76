//! The same pages as static files: the board, and every page that a link leads to.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tempfile::TempDir;

use super::site::{ASSETS, Mode, Site};
use super::views::Reader;
use super::{Address, WebError};
use crate::base::error::{Result, Trying};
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
pub fn export(workspace: &Workspace, folder: &Path) -> Result<Exported> {
    let writing = || format!("write to {}", folder.display());
    workspace.session_if_any()?;
    let earlier = earlier_export(folder)?;
    // Made beside their place first, so that a failure leaves an earlier export whole.
    let staging = fs::create_dir_all(folder)
        .and_then(|()| TempDir::with_prefix_in(STAGING, folder))
        .trying(writing)?;
    let mut names = Vec::new();
    let mut write = |name: &str, text: &str| {
        names.push(name.to_owned());
        fs::write(staging.path().join(name), text).trying(writing)
    };
    let pages = crawl(workspace, &mut write)?;
    ASSETS
        .iter()
        .filter(|asset| asset.exported)
        .try_for_each(|asset| write(asset.name, asset.text))?;
    earlier
        .iter()
        .try_for_each(fs::remove_file)
        .trying(writing)?;
    fs::write(folder.join(MANIFEST), names.join("\n") + "\n").trying(writing)?;
    names
        .iter()
        .try_for_each(|name| fs::rename(staging.path().join(name), folder.join(name)))
        .trying(writing)?;
    Ok(Exported {
        index: folder.join(Address::default().file()),
        pages,
    })
}

fn crawl(workspace: &Workspace, write: &mut dyn FnMut(&str, &str) -> Result<()>) -> Result<usize> {
    let (site, reader) = (
        Site::new(Mode::Export)?,
        Reader::new(workspace, Mode::Export),
    );
    let (mut waiting, mut written) = (vec![Address::default()], HashSet::new());
    while let Some(address) = waiting.pop() {
        let file = address.file();
        if !written.contains(&file) {
            // A session that does not replay gets a page that says why, as it does when served.
            let page = match site.render(&reader, &address, "") {
                Err(error) if address.session.is_some() && error.as_a::<WebError>().is_none() => {
                    site.failure(&error)
                }
                page => page?,
            };
            write(&file, &page)?;
            written.insert(file);
            waiting.extend(site.take_links());
        }
    }
    Ok(written.len())
}

/// The files in `folder`, all of which an export must have written.
fn earlier_export(folder: &Path) -> Result<Vec<PathBuf>> {
    let reading = || format!("read {}", folder.display());
    let mut entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries
            .and_then(Iterator::collect::<Result<Vec<_>, _>>)
            .trying(reading)?,
    };
    entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with(STAGING));
    let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
    let ours: HashSet<_> = manifest.lines().chain([MANIFEST]).collect();
    if entries.iter().any(|entry| {
        !entry
            .file_name()
            .to_str()
            .is_some_and(|name| ours.contains(name))
    }) {
        return Err(WebError::FolderInUse(folder.to_owned()).into());
    }
    Ok(entries.iter().map(fs::DirEntry::path).collect())
}
