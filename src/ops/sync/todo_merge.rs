//! The three-way merge of two todo lists, item by item. Pure. It has no conflicts, and loses no task.

use std::cmp::max_by_key;
use std::collections::{HashMap, HashSet};

use crate::model::plan;
use crate::model::todo::{TodoError, TodoItem, TodoList, TodoStatus};

/// The remote's items in its order, then those that only we have.
pub(super) fn merge(
    base: &TodoList,
    ours: &TodoList,
    theirs: &TodoList,
) -> Result<TodoList, TodoError> {
    let base_items = by_id(base);
    let our_items = by_id(ours);
    let their_items = by_id(theirs);

    let mut items = Vec::new();
    let mut need_new_id = Vec::new();
    for their_item in theirs.items() {
        let base_item = base_items.get(their_item.id.as_str()).copied();

        match our_items.get(their_item.id.as_str()).copied() {
            // It was removed here, and they have not changed it since.
            None if base_item == Some(their_item) => {}
            None => items.push(their_item.clone()),
            Some(our_item) if are_two_tasks(base_item, our_item, their_item) => {
                items.push(their_item.clone());
                need_new_id.push(our_item);
            }
            Some(our_item) => items.push(merge_item(base_item, our_item, their_item)),
        }
    }

    for our_item in ours.items() {
        let id = our_item.id.as_str();
        let is_new_or_changed = base_items.get(id) != Some(&our_item);
        if is_new_or_changed && !their_items.contains_key(id) {
            items.push(our_item.clone());
        }
    }

    let mut taken: HashSet<_> = items.iter().map(|item| item.id.clone()).collect();
    for our_item in need_new_id {
        items.push(TodoItem {
            id: free_id(our_item, &mut taken),
            ..our_item.clone()
        });
    }

    keep_one_in_progress(&mut items);
    TodoList::new(items)
}

/// A list has at most one item in progress, so all but the first wait again.
fn keep_one_in_progress(items: &mut [TodoItem]) {
    let in_progress = items
        .iter_mut()
        .filter(|item| item.status == TodoStatus::InProgress);

    for item in in_progress.skip(1) {
        item.status = TodoStatus::Pending;
    }
}

fn by_id(list: &TodoList) -> HashMap<&str, &TodoItem> {
    list.items()
        .iter()
        .map(|item| (item.id.as_str(), item))
        .collect()
}

/// Agents number their todos from 1, so an id alone does not make two items the same task.
fn are_two_tasks(base: Option<&TodoItem>, ours: &TodoItem, theirs: &TodoItem) -> bool {
    let has_news = |side: &TodoItem| base != Some(side);
    ours.content != theirs.content && has_news(ours) && has_news(theirs)
}

fn merge_item(base: Option<&TodoItem>, ours: &TodoItem, theirs: &TodoItem) -> TodoItem {
    if let Some(side) = changed(base, ours, theirs) {
        return side.clone();
    }

    // Where both sides changed the status, the one that got further wins.
    let state = |item: &TodoItem| (item.status, item.omitted);
    let further = max_by_key(ours, theirs, |item| progress(item));
    let changed_state = changed(base.map(state), state(ours), state(theirs));
    let (status, omitted) = changed_state.unwrap_or(state(further));

    let base_priority = base.map(|base| base.priority);
    let changed_priority = changed(base_priority, ours.priority, theirs.priority);
    let priority = changed_priority.unwrap_or(theirs.priority);

    let updated_at = max_by_key(&ours.updated_at, &theirs.updated_at, |time| {
        time.parse::<jiff::Timestamp>().ok()
    });

    TodoItem {
        status,
        omitted,
        priority,
        updated_at: updated_at.clone(),
        ..theirs.clone()
    }
}

/// Orders items by how far they have got.
fn progress(item: &TodoItem) -> (bool, bool, bool) {
    (
        item.status == TodoStatus::Completed,
        item.status == TodoStatus::InProgress,
        !item.omitted,
    )
}

/// The side that changed, unless both did.
fn changed<T: PartialEq>(base: Option<T>, ours: T, theirs: T) -> Option<T> {
    match base {
        Some(base) if base == ours => Some(theirs),
        Some(base) if base == theirs => Some(ours),
        _ => None,
    }
}

/// Made from the content, so that it is the same in each commit of one sync.
fn free_id(item: &TodoItem, taken: &mut HashSet<String>) -> String {
    let mut salt = crc32fast::hash(item.content.as_bytes());
    loop {
        let id = plan::slug(&item.id, salt);
        if taken.insert(id.clone()) {
            return id;
        }
        salt = salt.wrapping_add(1);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::todo::Priority;
    use crate::testing::seeded;

    /// `1a.` is the pending item 1 with the content `a`; `>` is in progress, and `x` completed.
    fn list(items: &str) -> TodoList {
        let item = |code: &str| TodoItem {
            id: code[..1].into(),
            content: code[1..2].into(),
            status: match &code[2..3] {
                "." => TodoStatus::Pending,
                ">" => TodoStatus::InProgress,
                _ => TodoStatus::Completed,
            },
            priority: if code.ends_with('!') {
                Priority::High
            } else {
                Priority::Medium
            },
            created_at: "2027-01-01T00:00:00Z".into(),
            updated_at: "2027-01-01T00:00:00Z".into(),
            omitted: false,
        };
        TodoList::new(items.split_whitespace().map(item).collect()).unwrap()
    }

    #[test]
    fn each_side_keeps_its_changes() {
        for [base, ours, theirs, merged] in [
            ["1a.", "1a. 2b.", "1a. 3c.", "1a. 3c. 2b."],
            ["1a. 2b.", "1ax 2b.", "1a. 2bx", "1ax 2bx"],
            ["1a.", "1a.!", "1ax", "1ax!"],
            ["1a.", "1ax", "1a>", "1ax"],
            ["1ax", "1a.", "1ax!", "1a.!"],
            ["1a. 2b.", "", "1a. 2bx", "2bx"],
            ["1a. 2b.", "1a> 2b.", "", "1a>"],
            ["1a. 2b.", "1a. 2b>", "1a> 2b.", "1a> 2b."],
            ["1a.", "1b.", "1a.", "1b."],
            ["", "1ax", "1a.", "1ax"],
        ] {
            assert_eq!(
                merge(&list(base), &list(ours), &list(theirs)),
                Ok(list(merged)),
                "{base}|{ours}|{theirs}"
            );
        }
    }

    #[test]
    fn finishing_a_task_does_not_finish_the_one_that_took_its_id() {
        let merged = merge(&list("1a."), &list("1b."), &list("1ax")).unwrap();
        let items: Vec<_> = merged
            .items()
            .iter()
            .map(|item| (&*item.content, item.status))
            .collect();
        assert_eq!(
            items,
            [("a", TodoStatus::Completed), ("b", TodoStatus::Pending)]
        );
    }

    /// Up to three items, of which the one at the index `active` is in progress.
    fn any_list() -> impl Strategy<Value = TodoList> {
        let items = prop::collection::btree_map("[1-4]", "[a-c][.x]!?", 0..4);

        (items, 0..6usize).prop_map(|(items, active)| {
            let mut codes: Vec<_> = items.into_iter().map(|(id, rest)| id + &rest).collect();
            if let Some(code) = codes.get_mut(active) {
                *code = code.replace(['.', 'x'], ">");
            }
            list(&codes.join(" "))
        })
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn no_new_or_changed_task_is_lost(base in any_list(), ours in any_list(), theirs in any_list()) {
            let merged = merge(&base, &ours, &theirs).unwrap();
            for item in ours.items().iter().chain(theirs.items()).filter(|item| !base.items().contains(item)) {
                prop_assert!(merged.items().iter().any(|kept| kept.content == item.content));
            }
            prop_assert_eq!(merge(&base, &base, &theirs), Ok(theirs));
            prop_assert_eq!(merge(&base, &ours, &ours), Ok(ours));
        }
    }
}
