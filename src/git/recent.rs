//! What was lately read from objects, by their ids. An id always means the same, so it is never stale.

use std::cell::RefCell;
use std::collections::HashMap;

use crate::model::session::ObjectId;

/// Holds the last `COUNT` values that were kept or used, and at most twice as many.
pub(super) struct Recent<T, const COUNT: usize> {
    newer: RefCell<HashMap<ObjectId, T>>,
    older: RefCell<HashMap<ObjectId, T>>,
}

impl<T, const COUNT: usize> Default for Recent<T, COUNT> {
    fn default() -> Self {
        Self {
            newer: RefCell::default(),
            older: RefCell::default(),
        }
    }
}

impl<T: Clone, const COUNT: usize> Recent<T, COUNT> {
    pub fn get(&self, id: ObjectId) -> Option<T> {
        if let Some(value) = self.newer.borrow().get(&id) {
            return Some(value.clone());
        }

        let value = self.older.borrow_mut().remove(&id)?;
        self.keep(id, value.clone());
        Some(value)
    }

    pub fn keep(&self, id: ObjectId, value: T) {
        if self.newer.borrow().len() == COUNT {
            self.older.swap(&self.newer);
            self.newer.borrow_mut().clear();
        }
        self.newer.borrow_mut().insert(id, value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_in_use_stays_and_the_rest_is_forgotten() {
        let id = |n: u8| ObjectId::from_bytes(&[n; 20]);
        let recent = Recent::<u8, 4>::default();

        recent.keep(id(0), 0);
        for n in 1..100 {
            recent.keep(id(n), n);
            assert_eq!(recent.get(id(0)), Some(0));
        }

        assert_eq!(recent.get(id(98)), Some(98));
        assert!((1..90).all(|n| recent.get(id(n)).is_none()));
    }
}
