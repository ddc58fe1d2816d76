//! The project as a whole: its docs, its layers, its completions, and what earlier versions stored.

mod completions;
mod docs;
mod format_1;
mod generated;
mod guides;
mod layers;
mod plugins;
mod settings;

use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Tag};

fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn page(name: &str) -> String {
    std::fs::read_to_string(project().join(name)).unwrap()
}

fn reference(name: &str) -> String {
    page(&format!("docs/reference/{name}.md"))
}

/// The language and the text of each of the page's fenced blocks.
fn fenced_blocks(page: &str) -> Vec<(String, String)> {
    let events: Vec<_> =
        pulldown_cmark::TextMergeStream::new(pulldown_cmark::Parser::new(page)).collect();
    let block = |pair: &[Event]| match pair {
        [
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))),
            Event::Text(code),
        ] => Some((language.to_string(), code.to_string())),
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

/// Each file under `folder` with this extension, and its text.
fn files(folder: &Path, extension: &str) -> Vec<(PathBuf, String)> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| match path.extension() {
        _ if path.is_dir() => files(&path, extension),
        Some(own) if own == extension => {
            vec![(path.clone(), std::fs::read_to_string(path).unwrap())]
        }
        _ => Vec::new(),
    });
    found.collect()
}
