//! Fills in the templates that are built into the program.

use serde::Serialize;

/// Renders `source` with `facts`. Values are escaped if `name` ends in `.html`.
pub fn render(name: &str, source: &str, facts: &impl Serialize) -> String {
    let facts = minijinja::Value::from(minijinja::value::Serde(facts));
    // Tests render every template, so a failure here is ours; it is shown rather than hidden.
    minijinja::Environment::new()
        .render_named_str(name, source, facts)
        .unwrap_or_else(|error| {
            format!("git plan: the built-in template {name} is faulty: {error}")
        })
}
