//! `docs/architecture.md` holds for the source.

use std::collections::HashMap;

use super::{files, project};

#[test]
fn imports_point_down_and_only_the_effects_have_any() {
    let page = std::fs::read_to_string(project().join("docs/architecture.md")).unwrap();
    let rows = page
        .lines()
        .filter(|line| line.starts_with("| "))
        .filter_map(|row| row.split('|').nth(2));
    let layers: HashMap<_, _> = rows
        .enumerate()
        .flat_map(|(depth, cell)| {
            cell.split('`')
                .skip(1)
                .step_by(2)
                .map(move |name| (name, depth))
        })
        .collect();
    let mut faults = Vec::new();
    for (path, source) in files(&project().join("src"), "rs") {
        let path = path.strip_prefix(project().join("src")).unwrap();
        let module = path.iter().next().unwrap().to_str().unwrap();
        if module.ends_with(".rs") || path.ends_with("tests.rs") {
            continue;
        }
        let (depth, source) = (
            layers[module],
            source.split("#[cfg(test)]\nmod tests {").next().unwrap(),
        );
        let grouped = source
            .split("use crate::{")
            .skip(1)
            .flat_map(|rest| rest.split('}').next().unwrap().split(", "));
        let used = source
            .split("crate::")
            .skip(1)
            .chain(grouped)
            .map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next().unwrap());
        faults.extend(
            used.filter(|used| layers.get(used).is_some_and(|&other| other < depth))
                .map(|used| format!("{path:?} uses {used}")),
        );
        let impure = ["std::fs", "std::env", "git2", "::now()"]
            .into_iter()
            .filter(|_| depth >= layers["model"]);
        let forbidden =
            impure.chain((!["system", "git"].contains(&module)).then_some("Command::new("));
        faults.extend(
            forbidden
                .filter(|word| source.contains(word))
                .map(|word| format!("{path:?} has {word}")),
        );
    }
    assert_eq!(faults, [""; 0]);
}
