//! Finds changes to the scripts through which a plan's commands run the tests.

use serde_json::Value;

use super::FileChange;
use super::test_files::file_name;
use crate::base::text;

const MANIFEST: &str = "package.json";
const CHECKING_NAMES: [&str; 5] = ["test", "check", "verify", "lint", "ci"];

/// Whether `path` is a script, named for checking, that one of `commands` runs.
pub fn is_check_script(path: &str, commands: &[&str]) -> bool {
    let is_script = match file_name(path).rsplit_once('.') {
        Some((_, extension)) => ["sh", "bash"].contains(&extension),
        None => true,
    };
    let is_for_checking = path
        .split(['/', '.', '-', '_'])
        .any(|word| CHECKING_NAMES.contains(&word.trim_end_matches('s')));

    let mut words = commands
        .iter()
        .flat_map(|command| command.split_whitespace());
    is_script && is_for_checking && words.any(|word| word.trim_start_matches("./") == path)
}

/// Whether `change` rewrote a script that one of `commands` runs. A new script rewrites none.
pub fn rewrites_check_script(change: &FileChange, commands: &[&str]) -> bool {
    let (Some(before), Some(after)) = (&change.before, &change.after) else {
        return false;
    };
    if file_name(&change.path) != MANIFEST {
        return before != after && is_check_script(&change.path, commands);
    }

    let read = |manifest: &str| text::json::read::<Value>(manifest.as_bytes()).unwrap_or_default();
    let old = read(before);
    let new = read(after);
    let mut scripts = old["scripts"].as_object().into_iter().flatten();
    scripts.any(|(name, script)| {
        new["scripts"][name] != *script && runs_package_script(commands, name)
    })
}

fn runs_package_script(commands: &[&str], name: &str) -> bool {
    commands.iter().any(|command| {
        let words = command.split_whitespace();
        let mut arguments = words.skip_while(|word| !["npm", "pnpm", "yarn", "bun"].contains(word));
        arguments.any(|word| word == name)
    })
}
