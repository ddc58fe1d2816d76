//! A repository that version 0.1 wrote. Every later version reads it whole; neither file is ever rewritten.

use serde_json::Value;

use super::project;
use crate::shell::Shell;

/// Whether `now` has all that `then` had. Later versions may add keys.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        // A prompt's wording is not stored.
        (Value::Object(now), Value::Object(then)) => then.iter().all(|(key, then)| {
            now.get(key).is_some_and(|now| {
                if key == "continuation" {
                    now.is_null() == then.is_null()
                } else {
                    holds(now, then)
                }
            })
        }),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| holds(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn what_version_0_1_stored_reads_whole() {
    let shell = Shell::empty();
    let fixtures = project().join("tests/fixtures");
    shell.env("BUNDLE", fixtures.join("format-1.bundle")).sh(
        r#"git init -q -b scratch; git fetch -q "$BUNDLE" 'refs/*:refs/*'; git switch -q main"#,
    );

    let answers: Value =
        serde_json::from_slice(&std::fs::read(fixtures.join("format-1.json")).unwrap()).unwrap();
    assert!(answers.as_object().unwrap().len() > 10);

    for (command, then) in answers.as_object().unwrap() {
        let now = shell.json(&command.split(' ').collect::<Vec<_>>());
        assert!(holds(&now, then), "git plan {command}:\n{now:#}");
    }

    shell.sh("git switch -q feature; git plan verify --base main; git plan --session limits note 'It can still be written'");
}
