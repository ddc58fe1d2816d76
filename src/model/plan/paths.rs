//! Paths and patterns that a plan, a scope or a policy names. All are relative to the repository's root.

use std::collections::HashSet;
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::base::text::Problem;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// `path` with `/` between its parts and without `.` or `..`. The root is the empty string.
pub fn normalize(path: &str) -> Result<String, Problem> {
    let outside = || {
        Problem::new(
            format!("the path `{path}` leaves the repository"),
            "write paths relative to the repository's root",
        )
    };
    if path.contains('\n') {
        return Err(Problem::new(
            format!("the path {path:?} has more than one line"),
            "give each path by itself",
        ));
    }

    let has_drive =
        matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    if has_drive || path.starts_with(['/', '\\']) || path == "~" || path.starts_with("~/") {
        return Err(outside());
    }

    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop().ok_or_else(outside)?;
            }
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/"))
}

/// A set of patterns. Each covers the path that it spells, whatever it matches as a glob
/// (`*` stays within a folder, `**` does not), and everything under either.
#[derive(Debug)]
pub struct Patterns {
    literal: HashSet<String>,
    /// Compiling them is slow, and most paths are decided without them.
    globs: OnceLock<GlobSet>,
}

impl Patterns {
    pub fn new(patterns: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let literal: HashSet<_> = patterns
            .into_iter()
            .filter_map(|pattern| normalize(pattern.as_ref()).ok())
            .collect();

        Self {
            literal,
            globs: OnceLock::new(),
        }
    }

    /// Whether the normalized `path` is covered.
    pub fn covers(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let mut parts = folders.chain([path]);
        if self.literal.contains("") || parts.clone().any(|part| self.literal.contains(part)) {
            return true;
        }

        let globs = self.globs.get_or_init(|| self.compile());
        parts.any(|part| globs.is_match(part))
    }

    fn compile(&self) -> GlobSet {
        let mut globs = GlobSetBuilder::new();
        // One that is not a valid glob, such as `app/[id`, is still a valid file name.
        for pattern in self.literal.iter().filter(|pattern| is_glob(pattern)) {
            if let Ok(glob) = GlobBuilder::new(pattern).literal_separator(true).build() {
                globs.add(glob);
            }
        }
        globs.build().unwrap_or_else(|_| GlobSet::empty())
    }
}

pub fn is_glob(pattern: &str) -> bool {
    pattern.contains(WILDCARDS)
}

/// The whole folders before a glob's first wildcard, such as `src/ui` of `src/ui/a*.rs`.
/// A pattern with no wildcard is returned as it is.
pub fn fixed_prefix(pattern: &str) -> &str {
    let Some(wildcard) = pattern.find(WILDCARDS) else {
        return pattern;
    };

    match pattern[..wildcard].rfind('/') {
        None => "",
        Some(0) => "/",
        Some(slash) => &pattern[..slash],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_that_leave_the_repository_are_refused() {
        for path in [
            "/etc/passwd",
            "../x",
            "a/../../x",
            "~/x",
            "C:\\x",
            "..\\x",
            "\\\\host\\x",
        ] {
            assert!(normalize(path).is_err(), "{path}");
        }
        assert_eq!(normalize("./a//b/../c/").unwrap(), "a/c");
    }

    #[test]
    fn the_fixed_prefix_ends_at_a_whole_folder() {
        assert_eq!(fixed_prefix("src/ui/a*.rs"), "src/ui");
        assert_eq!(fixed_prefix("src/{a,b}/c.rs"), "src");
        assert_eq!(fixed_prefix("*.rs"), "");
        assert_eq!(fixed_prefix("/*.rs"), "/");
        assert_eq!(fixed_prefix("src/a.rs"), "src/a.rs");
    }

    #[test]
    fn patterns_cover_files_folders_and_globs() {
        let patterns = Patterns::new([
            "src/a.rs",
            "docs/",
            "tests/*.rs",
            "app/[id]/page.tsx",
            "lib/{x,y}",
        ]);
        for path in [
            "src/a.rs",
            "docs/a/b.md",
            "tests/t.rs",
            "app/[id]/page.tsx",
            "lib/y/z",
        ] {
            assert!(patterns.covers(path), "{path}");
        }
        for path in ["src/a.rs.bak", "docs2/a", "tests/a/t.rs", "lib/z"] {
            assert!(!patterns.covers(path), "{path}");
        }
    }
}
