//! Changes the approvers in a policy's text, and leaves the rest of it, comments included, as it was. Pure.

use std::ops::Range;

use crate::base::text::{self, Problem, yaml};
use crate::model::policy::{Approver, Key, Policy};

/// `source`, which holds `old`, with the approvers and the revoked keys of `new`.
pub fn with_approvers(source: &str, old: &Policy, new: &Policy) -> Result<String, Problem> {
    let clean = text::clean(source)?;
    let lines: Vec<_> = clean.lines().collect();
    let Range { start, end } = section(&lines, "approvers:");

    let block = &lines[start..end];
    let rewritten = || {
        "approvers:\n".to_owned()
            + &new
                .approvers
                .iter()
                .map(|one| entry(one, "  "))
                .collect::<String>()
    };
    let mut edited = joined(&lines[..start])
        + &in_place(block, old, new).unwrap_or_else(rewritten)
        + &joined(&lines[end..]);
    if new.revoked != old.revoked {
        edited = with_revoked(&edited, &old.revoked, &new.revoked);
    }
    if Policy::parse(edited.as_bytes()).as_ref() != Ok(new) {
        return Err(Problem::new(
            "its layout is not one that can be edited safely",
            "edit it by hand",
        )
        .within(Policy::PATH));
    }
    Ok(if source.contains("\r\n") {
        edited.replace('\n', "\r\n")
    } else {
        edited
    })
}

/// The lines of the top-level key `heading`, or the end of the file if it has none.
fn section(lines: &[&str], heading: &str) -> Range<usize> {
    let start = lines
        .iter()
        .position(|line| line.starts_with(heading))
        .unwrap_or(lines.len());
    let is_content = |line: &str| !line.trim().is_empty() && !line.starts_with('#');
    let is_outside = |line: &&str| is_content(line) && !line.starts_with([' ', '-', ']']);
    let limit = lines
        .iter()
        .skip(start + 1)
        .position(is_outside)
        .map_or(lines.len(), |at| start + 1 + at);
    let end = lines[..limit]
        .iter()
        .rposition(|line| is_content(line))
        .map_or(0, |at| at + 1)
        .max(start);
    start..end
}

/// `source`, whose revoked keys are `old`, with those that `new` has after them.
fn with_revoked(source: &str, old: &[Key], new: &[Key]) -> String {
    let lines: Vec<_> = source.lines().collect();
    let Range { start, end } = section(&lines, "revoked:");
    let block = &lines[start..end];

    let indent = block.iter().find_map(|line| {
        let (indent, _) = line.split_once("- ")?;
        indent.trim().is_empty().then_some(indent)
    });
    let (kept, added) = match indent {
        Some(_) => (joined(block), &new[old.len()..]),
        None => ("revoked:\n".to_owned(), new),
    };
    let added = indented(added.iter().flat_map(key_item), indent.unwrap_or("  "));
    joined(&lines[..start]) + &kept + &added + &joined(&lines[end..])
}

/// `None` unless `block` is a list with an item for each of `old`'s approvers.
fn in_place(block: &[&str], old: &Policy, new: &Policy) -> Option<String> {
    let first = block
        .iter()
        .find(|line| line.trim_start().starts_with("- "))?;
    let indent = &first[..first.len() - first.trim_start().len()];
    let is_item = |line: &str| {
        line.strip_prefix(indent)
            .is_some_and(|rest| rest.starts_with("- "))
    };
    // A comment right above an item is about that item.
    let comments_above = |at: usize| {
        block[..at]
            .iter()
            .rev()
            .take_while(|line| line.trim_start().starts_with('#'))
            .count()
    };
    let starts: Vec<_> = (0..block.len())
        .filter(|&at| is_item(block[at]))
        .map(|at| (at - comments_above(at), at))
        .collect();
    if starts.len() != old.approvers.len() {
        return None;
    }
    let (mut out, mut wanted) = (
        joined(&block[..starts.first()?.0]),
        new.approvers.iter().peekable(),
    );
    for (at, (was, &(start, item))) in old.approvers.iter().zip(&starts).enumerate() {
        let end = starts.get(at + 1).map_or(block.len(), |next| next.0);
        match wanted.next_if(|now| now.name == was.name) {
            Some(now) if now == was => out += &joined(&block[start..end]),
            Some(now) => out += &(joined(&block[start..item]) + &entry(now, indent)),
            None => {}
        }
    }
    out.extend(wanted.map(|added| entry(added, indent)));
    Some(out)
}

/// One item of `approvers`.
pub fn entry(Approver { name, keys, login }: &Approver, indent: &str) -> String {
    let mut lines = vec![format!("- name: {}", yaml::scalar(name))];
    lines.extend(
        login
            .iter()
            .map(|login| format!("  login: {}", yaml::scalar(login))),
    );
    lines.extend((!keys.is_empty()).then(|| "  keys:".to_owned()));
    lines.extend(
        keys.iter()
            .flat_map(key_item)
            .map(|line| format!("    {line}")),
    );
    indented(lines, indent)
}

/// The lines of `key` as an item of a list.
fn key_item(key: &Key) -> Vec<String> {
    let Key::OpenPgp(armored) = key else {
        return vec![format!("- {}", yaml::scalar(&key.to_string()))];
    };
    let mut lines = vec!["- |".to_owned()];
    lines.extend(armored.lines().map(|line| format!("  {line}")));
    lines
}

fn indented(lines: impl IntoIterator<Item = String>, indent: &str) -> String {
    lines
        .into_iter()
        .map(|line| format!("{indent}{line}").trim_end().to_owned() + "\n")
        .collect()
}

fn joined(lines: &[&str]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(source: &str, change: impl Fn(&mut Vec<Approver>)) -> String {
        let old = Policy::parse(source.as_bytes()).unwrap();
        let mut new = old.clone();
        change(&mut new.approvers);
        with_approvers(source, &old, &new).unwrap()
    }

    fn add(approvers: &mut Vec<Approver>) {
        approvers.push(Approver {
            name: "no: 1".into(),
            keys: Vec::new(),
            login: Some("x".into()),
        });
    }

    #[test]
    fn comments_and_line_ends_survive() {
        let source = "# Top\r\napprovers:\r\n# Lead\r\n- name: a # why\r\n# Left\r\n- {name: b}\r\n\r\n# How many\r\nquorum: 1\r\n";
        assert_eq!(
            edited(source, |approvers| drop(approvers.remove(1))),
            "# Top\r\napprovers:\r\n# Lead\r\n- name: a # why\r\n\r\n# How many\r\nquorum: 1\r\n"
        );
        assert!(
            edited(source, add)
                .contains("- {name: b}\r\n- name: 'no: 1'\r\n  login: x\r\n\r\n# How many")
        );
    }

    #[test]
    fn a_list_on_one_line_or_none_at_all_becomes_a_block() {
        let added = "  - name: 'no: 1'\n    login: x\n";
        assert_eq!(
            edited("approvers: [{name: a}]\nquorum: 1", add),
            format!("approvers:\n  - name: a\n{added}quorum: 1\n")
        );
        assert_eq!(
            edited("quorum: 1\n", add),
            format!("quorum: 1\napprovers:\n{added}")
        );
    }
}
