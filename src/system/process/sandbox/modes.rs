//! Landlock cannot refuse `chmod`. So where no overlay covers the worktree, the modes of its files are
//! noted before a command, and put back after it.

use std::fs::{self, Metadata};
use std::path::Path;

pub struct Modes<'a> {
    worktree: &'a Path,
    /// A folder comes before what is in it.
    files: Vec<(String, Metadata)>,
}

impl<'a> Modes<'a> {
    /// It looks into no folder that `is_ignored`.
    pub fn of(worktree: &'a Path, is_ignored: &dyn Fn(&str) -> bool) -> Self {
        let mut files = Vec::new();
        let mut folders = vec![String::new()];

        while let Some(folder) = folders.pop() {
            let entries = fs::read_dir(worktree.join(&folder));
            for entry in entries.into_iter().flatten().flatten() {
                let Ok(metadata) = entry.metadata() else {
                    continue;
                };
                let mut name = format!("{folder}{}", entry.file_name().to_string_lossy());

                if metadata.is_dir() {
                    name.push('/');
                    if entry.file_name() != ".git" && !is_ignored(&name) {
                        folders.push(name.clone());
                    }
                }
                files.push((name, metadata));
            }
        }
        Self { worktree, files }
    }

    /// Returns the paths whose mode it had to put back.
    pub fn restore(self) -> Vec<String> {
        let mut restored = Vec::new();
        for (name, before) in self.files {
            let path = self.worktree.join(&name);
            let Ok(now) = path.symlink_metadata() else {
                continue;
            };

            // The command cannot write here, so a newer file is somebody else's work.
            let is_same_file = now.file_type() == before.file_type()
                && now.modified().ok() == before.modified().ok();
            if is_same_file
                && now.permissions() != before.permissions()
                && fs::set_permissions(&path, before.permissions()).is_ok()
            {
                restored.push(name);
            }
        }

        restored.sort();
        restored
    }
}
