//! The kinds of plan, and how to tell them apart. Content decides; the path only where content cannot.

use serde::{Serialize, Serializer};

use super::Origin;
use super::document::{BOLD, Document, Kind};
use super::find::series;
use super::front::Front;
use super::marks::Label;
use super::order::Order;
use super::words::Words;

/// Headings over checkboxes that say when work is good enough, and are not the work.
const CRITERIA: Words = Words(
    "criteria, acceptance, success, verif*, validation, definition of done, test plan, testing checklist, \
     manual test*, 完了条件, 检查, 验收, 驗收, 验证, 検証, 검증, провер, критери",
);
const TRACKING: Words = Words("todo*, to-do*, to do, task*, progress");
const EXEC_PLAN_SECTIONS: Words =
    Words("decision log, surprises, retrospective, concrete steps, big picture");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    GitPlan,
    SpecKit,
    OpenSpec,
    Kiro,
    Cursor,
    Superpowers,
    ExecPlan,
    FreeForm,
    Backlog,
    Checklist,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::GitPlan => "git-plan",
            Self::SpecKit => "spec-kit",
            Self::OpenSpec => "openspec",
            Self::Kiro => "kiro",
            Self::Cursor => "cursor",
            Self::Superpowers => "superpowers",
            Self::ExecPlan => "execplan",
            Self::FreeForm => "free-form",
            Self::Backlog => "backlog",
            Self::Checklist => "checklist",
        }
    }

    /// What the order of the tasks means.
    pub(super) fn order(self) -> Order {
        match self {
            Self::SpecKit => Order::Always,
            Self::OpenSpec | Self::Kiro | Self::Superpowers | Self::FreeForm => Order::UnlessStated,
            Self::GitPlan | Self::Cursor | Self::ExecPlan | Self::Backlog | Self::Checklist => {
                Order::Never
            }
        }
    }

    pub(super) fn of(document: &Document, front: &Front, origin: &Origin) -> Self {
        let path = format!("/{}", origin.path.to_lowercase());
        Self::by_markers(document, front, &path)
            .or_else(|| Self::by_labels(document, &path))
            .unwrap_or_else(|| Self::by_shape(document, &path))
    }

    /// The dialects that have frontmatter or sections of their own.
    fn by_markers(document: &Document, front: &Front, path: &str) -> Option<Self> {
        let has_boxes_under = |name| {
            document
                .checkboxes()
                .any(|(index, _)| super::find::is_under(document, index, name))
        };
        let has_key = |key| front.get(key).is_some();
        let opens_with_comment = document
            .lines
            .iter()
            .find(|line| !line.is_blank())
            .is_some_and(|line| line.kind == Kind::Comment);
        if !front.todos().is_empty()
            || (opens_with_comment || path.ends_with(".plan.md")) && has_boxes_under("to-dos")
        {
            return Some(Self::Cursor);
        }
        if document
            .lines
            .iter()
            .any(|line| line.text.trim() == "<!-- AC:BEGIN -->" && !line.is_words())
            || ["id", "title", "status"].into_iter().all(has_key)
                && ["created_date", "assignee"].into_iter().any(has_key)
        {
            return Some(Self::Backlog);
        }
        let is_exec_plan = document
            .headings
            .iter()
            .any(|heading| EXEC_PLAN_SECTIONS.occur_in(heading.text))
            || document
                .lines
                .iter()
                .take(20)
                .any(|line| line.text.contains("ExecPlan"));
        (is_exec_plan && has_boxes_under("progress")).then_some(Self::ExecPlan)
    }

    /// The dialects that number their tasks.
    fn by_labels(document: &Document, path: &str) -> Option<Self> {
        let labels: Vec<_> = document
            .checkboxes()
            .map(|(_, checkbox)| Label::of(checkbox.text))
            .collect();
        let count = |word| {
            labels
                .iter()
                .flatten()
                .filter(|label| label.word == word)
                .count()
        };
        let headed = |words: Words| {
            let headings = document
                .headings
                .iter()
                .filter(|heading| (2..BOLD).contains(&heading.level));
            headings
                .filter_map(|heading| heading.label.as_ref())
                .filter(|label| words.include(label.word))
                .count()
        };
        let is_top = |label: &Label| label.word.is_empty() && label.parent().is_none();
        let by_superpowers = document
            .lines
            .iter()
            .take(20)
            .any(|line| line.text.contains("superpowers:"));
        if by_superpowers && headed(series::TASK) > 0 {
            Some(Self::Superpowers)
        } else if count("t") * 4 > labels.len() || headed(Words("t")) > count("t") + 1 {
            Some(Self::SpecKit)
        } else if !labels.is_empty() && path.contains("/openspec/") {
            Some(Self::OpenSpec)
        } else if !labels.is_empty() && path.contains("/.kiro/") {
            Some(Self::Kiro)
        } else if count("") * 2 > labels.len() {
            Some(if labels.iter().flatten().any(is_top) {
                Self::Kiro
            } else {
                Self::OpenSpec
            })
        } else {
            (headed(series::TASK) > 0 && !is_todo_file(path)).then_some(Self::Superpowers)
        }
    }

    /// Tells a checklist from a plan in prose that has a checklist somewhere in it.
    fn by_shape(document: &Document, path: &str) -> Self {
        if document.checkboxes().next().is_none() {
            return Self::FreeForm;
        }
        let Some(series) = series::best(document).filter(|_| !is_todo_file(path)) else {
            return Self::Checklist;
        };
        let under = |index: usize, words: Words| {
            let mut unnumbered = document
                .trail(document.lines[index].heading)
                .filter(|heading| heading.label.is_none());
            unnumbered.any(|heading| words.occur_in(heading.text))
        };
        let is_work = |index, ticked| {
            !under(index, CRITERIA)
                && (ticked
                    || !series.is_plain_to_see()
                    || series.covers(index)
                    || under(index, TRACKING))
        };
        let tracks_work = document
            .checkboxes()
            .any(|(index, checkbox)| is_work(index, checkbox.is_ticked()));
        if tracks_work {
            Self::Checklist
        } else {
            Self::FreeForm
        }
    }
}

fn is_todo_file(path: &str) -> bool {
    path.rsplit('/')
        .next()
        .is_some_and(|name| name.starts_with("todo"))
}

impl Serialize for Dialect {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self.name())
    }
}
