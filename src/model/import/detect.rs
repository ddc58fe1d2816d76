//! Tells the dialects apart. Content decides, and the path only where content cannot.

use super::document::{Document, LineKind};
use super::find::series;
use super::front::SourceFrontmatter;
use super::marks::TaskLabel;
use super::words::Words;
use super::{Dialect, Origin};

/// Headings over checkboxes that say when work is good enough, and are not the work.
const CRITERIA: Words = Words(
    "criteria, acceptance, success, verif*, validation, definition of done, test plan, testing checklist, \
     manual test*, 完了条件, 检查, 验收, 驗收, 验证, 検証, 검증, провер, критери",
);
const TRACKING: Words = Words("todo*, to-do*, to do, task*, progress");
const EXEC_PLAN_SECTIONS: Words =
    Words("decision log, surprises, retrospective, concrete steps, big picture");

pub fn dialect(document: &Document, front: &SourceFrontmatter, origin: &Origin) -> Dialect {
    let path = format!("/{}", origin.path.to_lowercase());

    if is_cursor(document, front, &path) {
        Dialect::Cursor
    } else if is_backlog(document, front) {
        Dialect::Backlog
    } else if is_exec_plan(document) {
        Dialect::ExecPlan
    } else if let Some(dialect) = by_labels(document, &path) {
        dialect
    } else if is_checklist(document, &path) {
        Dialect::Checklist
    } else {
        Dialect::FreeForm
    }
}

fn is_cursor(document: &Document, front: &SourceFrontmatter, path: &str) -> bool {
    let first_line = document.lines.iter().find(|line| !line.is_blank());
    let opens_with_comment = first_line.is_some_and(|line| line.kind == LineKind::Comment);
    let may_be_older = opens_with_comment || path.ends_with(".plan.md");

    !front.todos().is_empty() || (may_be_older && has_checkboxes_under(document, "to-dos"))
}

fn is_backlog(document: &Document, front: &SourceFrontmatter) -> bool {
    let has_marker = document
        .lines
        .iter()
        .any(|line| line.text.trim() == "<!-- AC:BEGIN -->" && !line.is_words());

    let has_key = |key| front.get(key).is_some();
    let has_keys = ["id", "title", "status"].into_iter().all(has_key)
        && ["created_date", "assignee"].into_iter().any(has_key);

    has_marker || has_keys
}

fn is_exec_plan(document: &Document) -> bool {
    let has_sections = document
        .headings
        .iter()
        .any(|heading| EXEC_PLAN_SECTIONS.occur_in(heading.text));

    (has_sections || opens_with(document, "ExecPlan")) && has_checkboxes_under(document, "progress")
}

/// The dialects that number their tasks.
fn by_labels(document: &Document, path: &str) -> Option<Dialect> {
    let boxes = document.checkboxes().count();
    let labels: Vec<_> = document
        .checkboxes()
        .filter_map(|(_, checkbox)| TaskLabel::of(checkbox.text))
        .collect();
    let with_ids = labels.iter().filter(|label| label.word == "t").count();
    let with_numbers = labels.iter().filter(|label| label.word.is_empty()).count();
    let has_task_headings = count_headings(document, series::TASK) > 0;

    if has_task_headings && opens_with(document, "superpowers:") {
        Some(Dialect::Superpowers)
    } else if with_ids * 4 > boxes || count_headings(document, Words("t")) > with_ids + 1 {
        Some(Dialect::SpecKit)
    } else if boxes > 0 && path.contains("/openspec/") {
        Some(Dialect::OpenSpec)
    } else if boxes > 0 && path.contains("/.kiro/") {
        Some(Dialect::Kiro)
    } else if with_numbers * 2 > boxes {
        // OpenSpec numbers its headings 1 and 2, and its checkboxes 1.1 and 1.2.
        let has_top_level = labels
            .iter()
            .any(|label| label.word.is_empty() && label.parent().is_none());
        Some(if has_top_level {
            Dialect::Kiro
        } else {
            Dialect::OpenSpec
        })
    } else if has_task_headings && !is_todo_file(path) {
        Some(Dialect::Superpowers)
    } else {
        None
    }
}

/// Tells a checklist from a plan in prose that has a checklist somewhere in it.
fn is_checklist(document: &Document, path: &str) -> bool {
    if document.checkboxes().next().is_none() {
        return false;
    }
    if is_todo_file(path) {
        return true;
    }
    let Some(series) = series::best(document) else {
        return true;
    };

    document.checkboxes().any(|(index, checkbox)| {
        let is_under = |words: Words| {
            document
                .trail(document.lines[index].heading)
                .any(|heading| heading.label.is_none() && words.occur_in(heading.text))
        };
        let tracks_work = checkbox.is_ticked()
            || !series.is_clearly_the_work()
            || series.covers(index)
            || is_under(TRACKING);

        tracks_work && !is_under(CRITERIA)
    })
}

/// How many headings below the title are counted with one of `words`.
fn count_headings(document: &Document, words: Words) -> usize {
    document
        .headings
        .iter()
        .filter(|heading| heading.is_counted_with(words))
        .count()
}

fn has_checkboxes_under(document: &Document, name: &str) -> bool {
    document
        .checkboxes()
        .any(|(index, _)| document.is_under(index, name))
}

/// Whether `text` is among the document's first lines.
fn opens_with(document: &Document, text: &str) -> bool {
    document
        .lines
        .iter()
        .take(20)
        .any(|line| line.text.contains(text))
}

fn is_todo_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.starts_with("todo")
}
