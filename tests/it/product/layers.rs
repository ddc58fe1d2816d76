//! `docs/architecture.md` holds for the source.

use std::collections::{BTreeMap, BTreeSet};

use super::{files, project};

/// Each module's source without its unit tests, by its path, such as `git::refs`.
struct Modules(BTreeMap<String, String>);

impl Modules {
    fn read() -> Self {
        let root = project().join("src");
        let mut modules = BTreeMap::new();
        for (path, source) in files(&root, "rs") {
            let path = path.strip_prefix(&root).unwrap().with_extension("");
            let name = path.to_str().unwrap().trim_end_matches("/mod");
            if name.ends_with("tests") || ["lib", "main", "testing"].contains(&name) {
                continue;
            }

            let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines = code
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"));
            modules.insert(
                name.replace('/', "::"),
                lines.collect::<Vec<_>>().join("\n"),
            );
        }
        Self(modules)
    }

    /// The modules that define what `module` uses. What it only passes on with `pub use` is left out.
    fn imports(&self, module: &str) -> BTreeSet<String> {
        let source = &self.0[module];
        let mut paths = Vec::new();
        for statement in source.split_inclusive(';') {
            let Some((_, tree)) = statement
                .rsplit_once("\nuse ")
                .or(statement.strip_prefix("use ").map(|tree| ("", tree)))
            else {
                continue;
            };
            paths.extend(flatten(tree));
        }

        // Paths that are spelled out in the code, such as `child::run()`.
        let code = source
            .split_inclusive(';')
            .map(|statement| statement.split("use ").next().unwrap());
        let words =
            code.flat_map(|code| code.split(|c: char| !(c.is_alphanumeric() || "_:".contains(c))));
        paths.extend(words.filter(|word| word.contains("::")).map(str::to_owned));

        let mut found: BTreeSet<_> = paths
            .iter()
            .filter_map(|path| self.definer(module, path))
            .collect();
        found.remove(module);
        found
    }

    /// The module that defines `path`, as `from` spells it. `None` for another crate's.
    fn definer(&self, from: &str, path: &str) -> Option<String> {
        let mut module = from.to_owned();
        for (position, part) in path.split("::").enumerate() {
            let child = format!("{module}::{part}")
                .trim_start_matches("::")
                .to_owned();
            match part {
                "crate" => module.clear(),
                "super" => module.truncate(module.rfind("::").unwrap_or(0)),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ if position == 0 => return None,
                _ => return self.passed_on(&module, part).or(Some(module)),
            }
        }
        Some(module)
    }

    /// Where `name` comes from, if `module` has it by a `use`.
    fn passed_on(&self, module: &str, name: &str) -> Option<String> {
        let trees = self.0.get(module)?.split("use ").skip(1);
        let mut paths = trees.flat_map(|rest| flatten(rest.split(';').next().unwrap()));
        let path = paths.find(|path| path.ends_with(&format!("::{name}")))?;
        self.definer(module, &path)
    }
}

/// The paths in a `use` tree such as `a::{b, c::{self, D}}`.
fn flatten(tree: &str) -> Vec<String> {
    let mut paths = Vec::new();
    let mut prefixes = vec![String::new()];
    for piece in tree.split_inclusive(['{', '}', ',', ';']) {
        let name = piece
            .trim_end_matches(['{', '}', ',', ';'])
            .split_whitespace()
            .next();
        let path = prefixes.last().cloned().unwrap_or_default() + name.unwrap_or_default();
        if piece.ends_with('{') {
            prefixes.push(path);
            continue;
        }

        if name.is_some() {
            paths.push(path);
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    paths
}

fn layer(module: &str) -> &str {
    module.split("::").next().unwrap()
}

/// The folders in the architecture's table, from the top layer down.
fn layers() -> Vec<String> {
    let page = std::fs::read_to_string(project().join("docs/architecture.md")).unwrap();
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `src/"));
    rows.filter_map(|row| Some(row.split_once("/` |")?.0.to_owned()))
        .collect()
}

#[test]
fn imports_point_down_the_layers() {
    let modules = Modules::read();
    let layers = layers();
    let depth = |module: &str| {
        let found = layers.iter().position(|name| name == layer(module));
        found.unwrap_or_else(|| panic!("{module} is in no layer"))
    };

    let mut faults = Vec::new();
    for module in modules.0.keys() {
        for used in modules.imports(module) {
            if depth(&used) < depth(module) {
                faults.push(format!("{module} uses {used}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_two_files_import_each_other() {
    let modules = Modules::read();
    let imports: BTreeMap<_, _> = modules
        .0
        .keys()
        .map(|module| (module, modules.imports(module)))
        .collect();
    assert!(imports[&"model::plan::file".to_owned()].contains("model::plan::outline"));

    let mut faults = Vec::new();
    for (&module, used) in &imports {
        for other in used.iter().filter(|&other| module < other) {
            if imports[other].contains(module) {
                faults.push(format!("{module} and {other}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_effect_stays_in_its_layer() {
    let effects: [(&str, &[&str]); 5] = [
        ("git2", &["git"]),
        ("Command::new(", &["git", "system"]),
        ("std::fs", &["ui", "hosts", "ops", "forge", "git", "system"]),
        (
            "std::env",
            &["ui", "hosts", "ops", "forge", "git", "system"],
        ),
        ("::now()", &["ui", "hosts", "ops", "forge", "git", "system"]),
    ];

    let mut faults = Vec::new();
    for (module, source) in Modules::read().0 {
        for (word, allowed) in effects {
            if source.contains(word) && !allowed.contains(&layer(&module)) {
                faults.push(format!("{module} has {word}"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_types_methods_are_in_the_file_that_defines_it() {
    let mut faults = Vec::new();
    for (module, source) in Modules::read().0 {
        let blocks = source
            .lines()
            .filter(|line| line.starts_with("impl") && line.ends_with('{'));
        for block in blocks.filter(|line| !line.contains(" for ")) {
            let after_generics = match block.strip_prefix("impl<") {
                Some(rest) => rest.split_once("> ").unwrap().1,
                None => &block["impl ".len()..],
            };
            let name = after_generics.split(['<', ' ']).next().unwrap();
            let is_defined = ["struct", "enum", "   "]
                .iter()
                .any(|kind| source.contains(&format!("{kind} {name}")));
            if !is_defined {
                faults.push(format!("{module} has `{block}`"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
