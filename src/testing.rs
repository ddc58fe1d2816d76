//! What the unit tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The same cases on every run. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for more, or others.
pub fn seeded(cases: u32) -> ProptestConfig {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    proptest::test_runner::contextualize_config(config)
}

/// Trimmed text, not empty, made of pieces that look like our own structure.
pub fn awkward_text() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        "word",
        " ",
        "\n",
        "\n\n",
        "\t",
        "    ",
        "- ",
        "* ",
        "1. ",
        "verify: ",
        "verfy: ",
        "files: ",
        "`",
        "```",
        "~~~",
        "\\",
        "#",
        "### 2. ",
        "## Steps",
        "## Risks",
        "---",
        "===",
        "<!--",
        "-->",
        "<pre>",
        "> ",
        "[a]: b",
        "[ ] ",
        "|",
        "**",
        "计划",
        "🙂",
        "&amp;",
        ": ",
        "\"",
        "title: x",
        "Plan-Event: approve",
        "# ------------------------ >8 ------------------------",
    ];
    prop::collection::vec(prop::sample::select(PIECES), 1..8)
        .prop_map(|pieces| pieces.concat().trim().to_owned())
        .prop_filter("not empty, and fits a title", |text| {
            !text.is_empty() && text.len() < 250
        })
}
