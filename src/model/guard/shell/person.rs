//! Finds the `git plan` commands that are not an agent's to run.

use std::path::Path;

use super::Effect;
use super::rule::listed;

const DECIDES: [&str; 4] = ["approve", "reject", "request-changes", "init"];
/// Whoever runs these chooses the browser, or the client, through which the person is asked.
const SERVES: [&str; 2] = ["mcp", "hook"];
const LEAVES: [&str; 5] = ["cancel", "switch", "start", "fork", "archive"];

/// Options of git and of `git plan` whose value is the next word.
const VALUED: &str = "-C -c --git-dir --work-tree --namespace --session";

/// The person's command that `words` starts with, if any.
pub fn command(words: &[&str], dir: &Path) -> Option<Effect> {
    let mut dir = dir.to_owned();
    let (program, mut rest) = words.split_first()?;
    let name = program.rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
    if name != "git-plan" && (name != "git" || operand(&mut rest, &mut dir)? != "plan") {
        return None;
    }
    let verb = operand(&mut rest, &mut dir)?;
    if matches!(rest, ["-h" | "--help"]) {
        return None;
    }
    if verb == "approver" {
        let change =
            operand(&mut rest, &mut dir).filter(|action| ["add", "remove"].contains(action));
        return change.map(|_| Effect::Decides("approver"));
    }
    let among = |verbs: &[&'static str]| verbs.iter().copied().find(|known| *known == verb);
    let decides = among(&DECIDES)
        .map(Effect::Decides)
        .or(among(&SERVES).map(Effect::Serves));
    decides.or_else(|| among(&LEAVES).map(|verb| Effect::Leaves { verb, dir }))
}

/// The person's commands that start anywhere in `words`, which covers wrappers that are not known.
pub fn within(words: &[&str], dir: &Path) -> Vec<Effect> {
    (0..words.len())
        .filter_map(|start| command(&words[start..], dir))
        .collect()
}

/// The person's commands that `text` spells out, in whatever language it is written.
pub fn spelled_in(text: &str, dir: &Path) -> Vec<Effect> {
    let is_break = |char: char| char.is_whitespace() || "\"'`,;&|()[]{}<>".contains(char);
    within(
        &text
            .split(is_break)
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>(),
        dir,
    )
}

/// Takes the next word that is neither an option nor its value, following `-C`.
fn operand<'a>(words: &mut &[&'a str], dir: &mut std::path::PathBuf) -> Option<&'a str> {
    loop {
        match *words.split_off_first()? {
            "-C" => dir.push(words.split_off_first()?),
            option if listed(VALUED, option) => _ = words.split_off_first(),
            // The value that `--color` may have.
            "auto" | "always" | "never" => {}
            option if option.starts_with('-') => {}
            operand => return Some(operand),
        }
    }
}
