//! Finds the paths in prose, where they stand among identifiers, routes and markup.

use std::collections::HashSet;

use super::Origin;
use super::document::{Document, SourceLine};
use super::note::ImportNotes;
use super::task::SourceTask;
use super::words::Words;
use crate::model::plan::{blocks, paths};

const EXTENSIONS: Words = Words(
    "rs,go,py,pyi,rb,erb,php,java,kt,kts,scala,swift,c,h,cc,cpp,hpp,cs,csproj,ts,tsx,js,jsx,mjs,cjs,mts,vue,svelte,\
     astro,dart,ex,exs,hs,lua,zig,sh,bash,ps1,bat,sql,prisma,proto,graphql,html,css,scss,less,md,mdx,rst,txt,json,\
     jsonc,toml,yaml,yml,xml,ini,cfg,conf,lock,mod,gradle,tf,nix,csv,svg,png,ipynb,plist,cmake,razor,gd",
);
const FILE_NAMES: Words = Words(
    "Makefile,Dockerfile,Gemfile,Justfile,CODEOWNERS,.gitignore,.gitattributes,.dockerignore,.editorconfig,.env,.env.example",
);
const FOLDERS: Words = Words(
    "src,lib,app,apps,test,tests,spec,specs,docs,packages,crates,cmd,internal,pkg,scripts,bin,.github",
);
/// Products and calls that are spelled like files.
const LOOKALIKES: Words = Words(
    "node.js,next.js,vue.js,nuxt.js,react.js,three.js,chart.js,express.js,nest.js,d3.js,res.json,response.json",
);
const FILES: Words = Words("file, files, 文件, ファイル, 파일, файл, fichiers, archivos");
const UNCHANGED: Words = Words("not, unchanged, untouched, reference*, read*, reuse*, existing");

/// The paths in a task's list of files, or if it has none, all that it mentions.
pub fn of_task(
    task: &SourceTask,
    document: &Document,
    origin: &Origin,
    notes: &mut ImportNotes,
) -> Vec<String> {
    task.read(document, |lines, _| {
        let listed = mentioned(&file_list_lines(lines), origin, notes);
        if listed.is_empty() {
            mentioned(lines, origin, notes)
        } else {
            listed
        }
    })
}

/// Whether a heading such as `Critical files` opens a list of the files that a plan changes.
pub fn lists_files(heading: &str) -> bool {
    FILES.occur_in(heading) && !UNCHANGED.occur_in(heading)
}

/// The lines of each `**Files:**` label and the list under it.
fn file_list_lines<'a>(lines: &[&'a SourceLine<'a>]) -> Vec<&'a SourceLine<'a>> {
    let mut found = Vec::new();
    let mut in_list = false;
    for &line in lines.iter().filter(|line| !line.is_blank()) {
        let label = blocks::after_marker(line.text).split_once(':');
        let opens_list = label.is_some_and(|(name, _)| {
            name.len() < 24 && name.trim_start_matches('*').starts_with("File")
        });
        let continues_list = in_list && line.is_item() && line.checkbox.is_none();

        in_list = opens_list || continues_list;
        if in_list {
            found.push(line);
        }
    }
    found
}

/// The paths in `lines`, each once, relative to the repository's root.
pub fn mentioned(lines: &[&SourceLine], origin: &Origin, notes: &mut ImportNotes) -> Vec<String> {
    let mut found = Vec::new();
    for line in lines {
        if line.is_words() && line.text.contains(['.', '/', '`']) {
            for written in written_paths(line) {
                found.extend(resolve(&written, line.number, origin, notes));
            }
        }
    }

    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(path.clone()));
    found
}

fn written_paths(line: &SourceLine) -> Vec<String> {
    let mut words: Vec<&str> = line.spans.iter().map(|(_, code)| code.as_str()).collect();
    words.extend(line.links.iter().map(String::as_str));

    // A link's text is usually the end of its target.
    let prose = line.prose();
    if line.links.is_empty() {
        words.extend(bare_words(&prose));
    }
    words.into_iter().filter_map(path_in).collect()
}

/// The path from the repository's root that `written` means, with a note if that is a guess.
fn resolve(written: &str, line: usize, origin: &Origin, notes: &mut ImportNotes) -> Option<String> {
    let Some(path) = relative(written, origin) else {
        if has_extension(written) {
            notes.skipped(
                line,
                "a path outside the repository was not taken as a file",
            );
        }
        return None;
    };

    if !path.contains('/')
        && let Some(locate) = origin.locate
        && let Some(tracked) = locate(&path)
    {
        let message = "a bare file name was taken for the one tracked file of that name";
        notes.guessed(line, message);
        return Some(tracked);
    }
    Some(path)
}

/// Splits at whatever cannot be in a path, but not inside `{a,b}`, and takes off the sentence's punctuation.
fn bare_words(prose: &str) -> impl Iterator<Item = &str> {
    let mut in_braces = false;
    let words = prose.split(move |c: char| {
        in_braces = (in_braces || c == '{') && c != '}';
        !c.is_ascii_graphic() || "\"';|".contains(c) || (c == ',' && !in_braces)
    });

    words
        .filter(|word| word.contains(['.', '/']))
        .map(without_punctuation)
}

fn without_punctuation(word: &str) -> &str {
    let mut word = word
        .trim_start_matches(['(', '['])
        .trim_end_matches(['.', ':', ')', ']', '!', '?']);

    // Beside a slash, `**` is a glob and not emphasis.
    if !word.starts_with("**/") {
        word = word.strip_prefix("**").unwrap_or(word);
    }
    if !word.ends_with("/**") {
        word = word.strip_suffix("**").unwrap_or(word);
    }
    word
}

/// `word` without a line number or an anchor, if it is a path.
fn path_in(word: &str) -> Option<String> {
    let word = word
        .strip_prefix("file://")
        .unwrap_or(word)
        .replace('\\', "/");
    let is_markup_or_code = word.contains("://")
        || word.starts_with(['@', '-'])
        || word.contains(|c: char| c.is_whitespace() || "<>=\"'$|`".contains(c));
    if is_markup_or_code {
        return None;
    }

    // A colon in second place follows a drive's letter.
    let suffix = word
        .char_indices()
        .find(|&(at, c)| c == '#' || (c == ':' && at != 1));
    let path = suffix.map_or(word.as_str(), |(at, _)| &word[..at]);
    is_path(path).then(|| path.to_owned())
}

fn is_path(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_placeholder = path.contains("...") || (path.contains('{') && !path.contains(','));
    if is_placeholder || LOOKALIKES.include(name) || !path.contains(char::is_alphabetic) {
        return false;
    }

    let is_file = has_extension(path) || FILE_NAMES.include(name);
    let Some((first, _)) = path.trim_start_matches("./").split_once('/') else {
        return is_file;
    };

    let is_host = [".com", ".org", ".io", ".dev"]
        .iter()
        .any(|end| first.ends_with(end));
    let is_folder = FOLDERS.each().any(|known| known == first) || name.is_empty() || name == "**";
    !is_host && (is_file || is_folder)
}

fn has_extension(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty()
            && (EXTENSIONS.each().any(|known| known == extension) || extension.starts_with('{'))
    })
}

/// `path` from the repository's root. `None` if it is outside, or is the root itself.
fn relative(mut path: &str, origin: &Origin) -> Option<String> {
    if !origin.root.is_empty()
        && let Some(rest) = path.strip_prefix(origin.root.trim_end_matches('/'))
        && let Some(under_root) = rest.strip_prefix('/')
    {
        path = under_root;
    }

    let mut normal = paths::normalize(path)
        .ok()
        .filter(|normal| !normal.is_empty())?;
    if path.ends_with('/') {
        normal.push('/');
    }
    Some(normal)
}
