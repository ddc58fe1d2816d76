//! The user's environment may name their checkout, as an activated `.venv` does. With it, a command in
//! a run's worktree would test the checkout's code.

use std::env;
use std::path::{Path, PathBuf};

use super::python;
use crate::system::process::check::Variable;

/// Each is a list of folders to search.
const SEARCH_PATHS: [&str; 6] = [
    "PATH",
    PYTHON_PATH,
    "NODE_PATH",
    "RUBYLIB",
    "PERL5LIB",
    "CLASSPATH",
];
const PYTHON_PATH: &str = "PYTHONPATH";
const ACTIVE_ENVIRONMENT: &str = "VIRTUAL_ENV";

/// The variables that have to differ for a command in `worktree`.
pub(super) fn for_worktree(checkout: &Path, worktree: &Path) -> Vec<Variable> {
    let in_worktree = |path: &PathBuf| {
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        let inside = path.strip_prefix(checkout).or(real.strip_prefix(checkout));
        Some(worktree.join(inside.ok().filter(|_| path.is_absolute())?))
    };

    let mut variables = Vec::new();
    for name in SEARCH_PATHS {
        let own = folders_in(name);
        let mut named = own.clone();
        if name == PYTHON_PATH {
            named.extend(editable_folders(checkout));
        }

        // The checkout's folders stay behind them, for a tool that the worktree has no copy of.
        let first: Vec<_> = named.iter().filter_map(in_worktree).collect();
        if !first.is_empty()
            && let Ok(value) = env::join_paths(first.into_iter().chain(own))
        {
            variables.push((name, value));
        }
    }

    if let Some(copy) = folders_in(ACTIVE_ENVIRONMENT).first().and_then(in_worktree) {
        variables.push((ACTIVE_ENVIRONMENT, copy.into()));
    }
    variables
}

/// What each Python on `PATH` loads as an editable install. One inside the checkout is left out,
/// since the worktree gets a copy of it.
fn editable_folders(checkout: &Path) -> Vec<PathBuf> {
    let programs = folders_in("PATH");
    let prefixes = programs.iter().filter_map(|folder| folder.parent());
    let outside = prefixes.filter(|prefix| !prefix.starts_with(checkout));
    outside.flat_map(python::editable_folders).collect()
}

fn folders_in(variable: &str) -> Vec<PathBuf> {
    env::var_os(variable).map_or(Vec::new(), |value| env::split_paths(&value).collect())
}
