use proptest::prelude::*;

use super::*;
use crate::testing::{awkward_text, seeded};

fn written() -> impl Strategy<Value = Vec<WrittenTodo>> {
    let status = prop::sample::select(
        &[
            TodoStatus::Pending,
            TodoStatus::Pending,
            TodoStatus::Completed,
            TodoStatus::InProgress,
        ][..],
    );
    let id = prop::option::of(prop_oneof!["[a-d]", awkward_text()]);
    prop::collection::vec(
        (id, awkward_text(), status).prop_map(|(id, content, status)| WrittenTodo {
            id,
            ..WrittenTodo::new(content, status)
        }),
        0..4,
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn writes_lose_nothing_and_the_file_holds_them_exactly(writes in prop::collection::vec(written(), 1..5)) {
        let mut list = TodoList::default();
        for (second, written) in writes.iter().enumerate() {
            let before = list.clone();
            let mut moment = TodoClock { now: format!("2027-01-01T00:00:0{second}Z"), random: fastrand::Rng::with_seed(7) };
            let Ok(replaced) = list.replace(written, None, &mut moment) else {
                prop_assert_eq!(&list, &before);
                continue;
            };
            let is_kept = |old: &TodoItem| list.items().iter().any(|item| item.id == old.id) || replaced.dropped.contains(&old.id);
            prop_assert!(before.items().iter().all(is_kept));
            prop_assert!(written.iter().zip(list.items()).all(|(given, item)| given.content == item.content));
            let file = to_file(&list);
            prop_assert_eq!(file.lines().count(), 4 + list.items().len());
            prop_assert_eq!(&from_file(file.as_bytes()).unwrap(), &list);
        }
    }

    #[test]
    fn a_line_that_is_no_item_is_named(line in awkward_text()) {
        let error = from_file(format!("---\nformat: 1\n---\n\n- [ ] {line}").as_bytes()).unwrap_err();
        prop_assert_eq!(error, TodoError::Unreadable("line 5 is not an item".into()));
    }
}

#[test]
fn an_item_with_a_field_too_many_or_out_of_place_is_not_read() {
    for facts in [
        "a high 2027 omitted more",
        "a high 2027 2028 more",
        "a high  2027",
        " high 2027",
    ] {
        assert!(
            from_file(format!("---\nformat: 1\n---\n- [ ] x <!-- {facts} -->").as_bytes()).is_err(),
            "{facts}"
        );
    }
}
