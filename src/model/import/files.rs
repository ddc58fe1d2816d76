//! Finds the paths in prose, where they stand among identifiers, routes and markup.

use std::collections::HashSet;

use super::Origin;
use super::document::{Document, Line};
use super::note::Notes;
use super::task::Task;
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

/// The paths in a task's list of files, or if it has none, all that it mentions.
pub fn of_task(
    task: &Task,
    document: &Document,
    origin: &Origin,
    notes: &mut Notes,
) -> Vec<String> {
    task.read(document, |lines, _| {
        let listed = listed(lines);
        let mut found = mentioned(listed.iter().copied(), origin, notes);
        if found.is_empty() {
            found = mentioned(lines.iter().copied(), origin, notes);
        }
        found
    })
}

/// Whether a heading such as `Critical files` opens a list of the files that a plan changes.
pub fn lists_files(heading: &str) -> bool {
    FILES.occur_in(heading)
        && !Words("not, unchanged, untouched, reference*, read*, reuse*, existing")
            .occur_in(heading)
}

/// The lines of each `**Files:**` label and the list under it.
fn listed<'a>(lines: &[&'a Line<'a>]) -> Vec<&'a Line<'a>> {
    let mut inside = false;
    let mut found = Vec::new();
    for &line in lines.iter().filter(|line| !line.is_blank()) {
        let name = blocks::after_marker(line.text)
            .split_once(':')
            .map(|(name, _)| name);
        let opens = name.is_some_and(|name| {
            name.len() < 24 && name.trim_start_matches('*').starts_with("File")
        });
        inside = opens || inside && line.is_item() && line.checkbox.is_none();
        found.extend(inside.then_some(line));
    }
    found
}

/// The paths in `lines`, each once, relative to the repository's root.
pub fn mentioned<'a>(
    lines: impl Iterator<Item = &'a Line<'a>>,
    origin: &Origin,
    notes: &mut Notes,
) -> Vec<String> {
    let mut found = Vec::new();
    for line in lines.filter(|line| line.is_words() && line.text.contains(['.', '/', '`'])) {
        let prose = line.prose();
        let marked = line
            .spans
            .iter()
            .map(|(_, code)| code.as_str())
            .chain(line.links.iter().map(String::as_str));
        // A link's text is usually the end of its target.
        let bare = bare_words(&prose).filter(|_| line.links.is_empty());
        for path in marked.chain(bare).filter_map(path_in) {
            match relative(&path, origin) {
                Some(name)
                    if !name.contains('/')
                        && let Some(path) = origin.locate.and_then(|locate| locate(&name)) =>
                {
                    notes.guessed(
                        line.number,
                        "a bare file name was taken for the one tracked file of that name",
                    );
                    found.push(path);
                }
                Some(path) => found.push(path),
                None if has_extension(&path) => {
                    notes.skipped(
                        line.number,
                        "a path outside the repository was not taken as a file",
                    );
                }
                None => {}
            }
        }
    }
    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(path.clone()));
    found
}

/// Splits at whatever cannot be in a path, but not inside `{a,b}`, and takes off the sentence's punctuation.
fn bare_words(prose: &str) -> impl Iterator<Item = &str> {
    let mut braced = false;
    let words = prose.split(move |c: char| {
        braced = (braced || c == '{') && c != '}';
        !c.is_ascii_graphic() || "\"';|".contains(c) || c == ',' && !braced
    });
    words.filter(|word| word.contains(['.', '/'])).map(|word| {
        let word = word
            .trim_start_matches(['(', '['])
            .trim_end_matches(['.', ':', ')', ']', '!', '?']);
        let emphasised = word
            .strip_prefix("**")
            .filter(|rest| !rest.starts_with('/'))
            .unwrap_or(word);
        emphasised
            .strip_suffix("**")
            .filter(|rest| !rest.ends_with('/'))
            .unwrap_or(emphasised)
    })
}

/// `word` without a line number or an anchor, if it is a path.
fn path_in(word: &str) -> Option<String> {
    let word = word
        .strip_prefix("file://")
        .unwrap_or(word)
        .replace('\\', "/");
    if word.contains("://")
        || word.starts_with(['@', '-'])
        || word.contains(|c: char| c.is_whitespace() || "<>=\"'$|`".contains(c))
    {
        return None;
    }
    let after_drive = word
        .char_indices()
        .find(|&(at, c)| c == '#' || c == ':' && at != 1);
    let path = after_drive.map_or(word.as_str(), |(at, _)| &word[..at]);
    let name = path.rsplit('/').next().unwrap_or(path);
    let first = path
        .trim_start_matches("./")
        .split_once('/')
        .map(|(first, _)| first);
    let is_host = first.is_some_and(|first| {
        [".com", ".org", ".io", ".dev"]
            .iter()
            .any(|end| first.ends_with(end))
    });
    let is_folder = first.is_some_and(|first| {
        FOLDERS.each().any(|known| known == first) || name.is_empty() || name == "**"
    });
    let is_placeholder = path.contains("...") || path.contains('{') && !path.contains(',');
    let is_path = (has_extension(path) || FILE_NAMES.include(name) || is_folder)
        && path.contains(char::is_alphabetic);
    (is_path && !is_host && !LOOKALIKES.include(name) && !is_placeholder).then(|| path.to_owned())
}

fn has_extension(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty()
            && (EXTENSIONS.each().any(|known| known == extension) || extension.starts_with('{'))
    })
}

fn relative(path: &str, origin: &Origin) -> Option<String> {
    let under_root = path
        .strip_prefix(origin.root.trim_end_matches('/'))
        .and_then(|rest| rest.strip_prefix('/'));
    let path = under_root
        .filter(|_| !origin.root.is_empty())
        .unwrap_or(path);
    let normal = paths::normalize(path)
        .ok()
        .filter(|normal| !normal.is_empty())?;
    Some(if path.ends_with('/') {
        normal + "/"
    } else {
        normal
    })
}
