//! The sections that an imported plan gains: its file lists, its documents and the source's frontmatter.

use std::collections::HashSet;

use super::compose::Source;
use super::document::{Kind, Line};
use super::note::Notes;
use super::words::Words;
use super::{Dialect, files};
use crate::base::text;
use crate::model::plan::{Section, Step, Title, write};

const TODO_KEYS: Words = Words("id, content, status, dependencies");
const NEW: Words = Words("new, create*, 新建, 新增, 新規");
/// Where an ExecPlan says in prose what it changes.
const PLAN_OF_WORK: Words = Words("plan of work, concrete steps");

impl Source<'_> {
    /// The files that the source names outside its tasks, in a form that our format would pass over.
    /// Unlisted, a change to them would count as drift; so would ticking a box in the source.
    pub(super) fn file_lists(&self, steps: &[Step], left: &[bool], notes: &mut Notes) -> String {
        let mut listed: HashSet<_> = steps.iter().flat_map(|step| step.files.clone()).collect();
        for heading in self
            .document
            .headings
            .iter()
            .filter(|heading| heading.opens_file_list())
        {
            let outline = self.as_section(heading, left).unwrap_or_default();
            listed.extend(
                outline
                    .files_to_create
                    .into_iter()
                    .chain(outline.files_to_modify),
            );
        }
        let (mut create, mut modify) = (Vec::new(), Vec::new());
        let lines = self
            .document
            .lines
            .iter()
            .zip(left)
            .filter(|(line, left)| **left && line.text.contains(['.', '/']));
        for (line, _) in lines {
            let paths = self
                .changed_by(line, notes)
                .into_iter()
                .filter(|path| listed.insert(path.clone()));
            let mut headings = self.document.trail(line.heading).take(1);
            let is_new =
                NEW.occur_in(&line.prose()) || headings.any(|heading| NEW.occur_in(heading.text));
            if is_new { &mut create } else { &mut modify }.extend(paths);
        }
        // A plan that lists no files is not held to any, and this must not change that.
        if self.origin.in_repository && !listed.is_empty() {
            let sources = std::iter::once(&self.origin.path).chain(&self.origin.documents);
            modify.extend(
                sources
                    .filter(|path| text::check(path).is_ok() && listed.insert((*path).clone()))
                    .cloned(),
            );
        }
        write::section(Section::FilesToCreate, &write::path_list(&create))
            + &write::section(Section::FilesToModify, &write::path_list(&modify))
    }

    /// The paths that a line outside the tasks says will change.
    fn changed_by(&self, line: &Line, notes: &mut Notes) -> Vec<String> {
        let under = |is: fn(&str) -> bool| {
            self.document
                .trail(line.heading)
                .any(|heading| is(heading.text))
        };
        let wanted = match self.dialect {
            Dialect::Cursor if !line.links.is_empty() => usize::MAX,
            Dialect::ExecPlan if under(|heading| PLAN_OF_WORK.occur_in(heading)) => usize::MAX,
            // The rest of an entry is a remark, which may name other files.
            _ if (line.is_item() || line.kind == Kind::Row) && under(files::lists_files) => 1,
            _ => return Vec::new(),
        };
        files::mentioned([line].into_iter(), self.origin, notes)
            .into_iter()
            .take(wanted)
            .collect()
    }

    pub(super) fn documents(&self) -> String {
        let link = |path: &String| {
            let path = text::one_line(&text::printable(path));
            // A plan is stored one folder below the root.
            let linked = self.origin.in_repository && !path.contains(['<', '>', '\\']);
            if linked {
                format!("- [{}](<../{path}>)\n", write::code(&path))
            } else {
                format!("- {}\n", write::code(&path))
            }
        };
        let links: String = self.origin.documents.iter().map(link).collect();
        if links.is_empty() {
            links
        } else {
            format!("## Documents\n\n{links}")
        }
    }

    /// The frontmatter that did not become the title, the summary or the steps.
    pub(super) fn frontmatter(&self) -> String {
        let keys = self
            .front
            .todos()
            .iter()
            .filter_map(|todo| todo.as_mapping())
            .flat_map(|todo| todo.keys());
        let all_read = !self.front.todos().is_empty()
            && keys
                .into_iter()
                .all(|key| key.as_str().is_some_and(|key| TODO_KEYS.include(key)));
        let fits = |key| {
            self.front
                .text(key)
                .is_some_and(|title| title.parse::<Title>().is_ok())
        };
        let taken = [
            ("todos", all_read),
            ("overview", self.front.text("overview").is_some()),
            ("title", fits("title")),
            ("name", fits("name") && self.front.text("title").is_none()),
        ];
        let rest = self.front.without(
            &taken
                .iter()
                .filter(|key| key.1)
                .map(|key| key.0)
                .collect::<Vec<_>>(),
        );
        if rest.is_empty() {
            rest
        } else {
            format!(
                "## Frontmatter of the source\n\n{}",
                write::fence("yaml", &rest)
            )
        }
    }
}
