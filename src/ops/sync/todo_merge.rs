//! The three-way merge of two todo lists, item by item. Pure. It has no conflicts, and loses no task.

use std::collections::{HashMap, HashSet};

use crate::model::plan;
use crate::model::todo::{TodoError, TodoItem, TodoList, TodoStatus};

/// The remote's items in its order, then those that only we have.
pub(super) fn merge(
    base: &TodoList,
    ours: &TodoList,
    theirs: &TodoList,
) -> Result<TodoList, TodoError> {
    let (old, own, other) = (by_id(base), by_id(ours), by_id(theirs));
    let (mut items, mut renamed) = (Vec::new(), Vec::new());
    for their in theirs.items() {
        match (old.get(&*their.id).copied(), own.get(&*their.id).copied()) {
            // Removed here, unless they have changed it since.
            (base, None) => items.extend((base != Some(their)).then(|| their.clone())),
            (base, Some(our)) if are_two_tasks(base, our, their) => {
                items.push(their.clone());
                renamed.push(our);
            }
            (base, Some(our)) => items.push(merge_item(base, our, their)),
        }
    }
    let is_only_ours =
        |our: &&TodoItem| !other.contains_key(&*our.id) && old.get(&*our.id) != Some(our);
    items.extend(ours.items().iter().filter(is_only_ours).cloned());
    let mut taken: HashSet<_> = items.iter().map(|item| item.id.clone()).collect();
    items.extend(renamed.into_iter().map(|our| TodoItem {
        id: free_id(our, &mut taken),
        ..our.clone()
    }));
    for second in items
        .iter_mut()
        .filter(|item| item.status == TodoStatus::InProgress)
        .skip(1)
    {
        second.status = TodoStatus::Pending;
    }
    TodoList::new(items)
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
    let progress = |item: &&TodoItem| {
        (
            item.status == TodoStatus::Completed,
            item.status == TodoStatus::InProgress,
            !item.omitted,
        )
    };
    let further = std::cmp::max_by_key(ours, theirs, progress);
    let state = |item: &TodoItem| (item.status, item.omitted);
    let (status, omitted) =
        changed(base.map(state), state(ours), state(theirs)).unwrap_or(state(further));
    let priority = changed(
        base.map(|base| base.priority),
        ours.priority,
        theirs.priority,
    )
    .unwrap_or(theirs.priority);
    let updated_at = std::cmp::max_by_key(&ours.updated_at, &theirs.updated_at, |time| {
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

    fn any_list() -> impl Strategy<Value = TodoList> {
        (
            prop::collection::btree_map("[1-4]", "[a-c][.x]!?", 0..4),
            0..6usize,
        )
            .prop_map(|(items, active)| {
                let code = |(at, (id, rest)): (usize, (&String, &String))| {
                    id.clone()
                        + &if at == active {
                            rest.replace(['.', 'x'], ">")
                        } else {
                            rest.clone()
                        }
                };
                list(
                    &items
                        .iter()
                        .enumerate()
                        .map(code)
                        .collect::<Vec<_>>()
                        .join(" "),
                )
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
