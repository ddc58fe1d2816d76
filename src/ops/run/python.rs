//! A Python environment names its checkout by absolute paths, so a copy would load that one's code.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// From the environment down to `lib/python3.12/site-packages/FILE`.
const MAX_DEPTH: usize = 4;
/// A larger script is a program with its own code, and no launcher.
const MAX_SCRIPT: u64 = 64 * 1024;

pub(super) fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").exists()
}

/// The environment that `path` is directly in, or else `path`. One that has a `.gitignore` of its own
/// is listed by its parts.
pub(super) fn whole_environment(checkout: &Path, path: String) -> String {
    match path.rsplit_once('/') {
        Some((folder, _)) if is_environment(&checkout.join(folder)) => folder.to_owned(),
        _ => path,
    }
}

/// Makes the launchers and the editable installs of the copied `environment` name `to` for `from`.
pub(super) fn repoint(environment: &Path, from: &Path, to: &Path) -> io::Result<()> {
    let from = from.to_string_lossy();
    let to = to.to_string_lossy();
    let mut folders = vec![(environment.to_owned(), 1)];

    while let Some((folder, depth)) = folders.pop() {
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            let metadata = entry.metadata()?;
            if metadata.is_dir() && depth < MAX_DEPTH {
                folders.push((entry.path(), depth + 1));
            }

            let is_launcher = depth == 2 && metadata.len() <= MAX_SCRIPT;
            if metadata.is_file()
                && (is_launcher || is_editable_install(&entry.file_name().to_string_lossy()))
                && let Ok(text) = fs::read_to_string(entry.path())
                && text.contains(from.as_ref())
            {
                fs::write(entry.path(), with_folder_replaced(&text, &from, &to))?;
            }
        }
    }
    Ok(())
}

/// The folders from which the editable installs of the Python at `prefix` load code.
pub(super) fn editable_folders(prefix: &Path) -> Vec<PathBuf> {
    let mut sites = vec![prefix.join("Lib/site-packages")];
    for version in entries(&prefix.join("lib")) {
        if version.file_name().to_string_lossy().starts_with("python") {
            sites.push(version.path().join("site-packages"));
        }
    }

    let mut folders = Vec::new();
    for file in sites.iter().flat_map(|site| entries(site)) {
        let name = file.file_name().to_string_lossy().into_owned();
        if is_editable_install(&name)
            && let Ok(text) = fs::read_to_string(file.path())
        {
            if name.ends_with(".py") {
                folders.extend(folders_of_finder(&text));
            } else {
                folders.extend(text.lines().map(PathBuf::from));
            }
        }
    }
    folders
}

/// A finder is a script that maps packages to their paths, as in `MAPPING = {'app': '/home/a/app'}`.
fn folders_of_finder(script: &str) -> impl Iterator<Item = PathBuf> {
    let mappings = script.lines().filter(|line| line.starts_with("MAPPING"));
    let quoted = mappings.flat_map(|line| line.split('\'').skip(1).step_by(2));
    quoted.filter_map(|path| Some(Path::new(path).parent()?.to_owned()))
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

fn is_editable_install(name: &str) -> bool {
    name.ends_with(".pth") || name.ends_with(".egg-link") || name.contains("_editable_")
}

/// A folder whose name only starts like `from` stays.
fn with_folder_replaced(text: &str, from: &str, to: &str) -> String {
    let mut pieces = text.split(from);
    let mut replaced = pieces.next().unwrap_or_default().to_owned();

    for rest in pieces {
        let is_longer_name = rest.starts_with(|c: char| c.is_alphanumeric() || "-_.".contains(c));
        replaced += if is_longer_name { from } else { to };
        replaced += rest;
    }
    replaced
}
