//! What is known of who may approve, today and earlier.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::former_keys;
use crate::base::text::{Digest, Digester};
use crate::model::policy::{Key, Policy, Trust};
use crate::model::session::{ObjectId, Verdict};

pub struct Trusted {
    /// The trusted branch's ref and its tip, if there is one.
    pub branch: Option<(String, ObjectId)>,
    /// Changes whenever the outcome of checking a signature could.
    pub(in crate::git) fingerprint: Digest,
    /// The same without the trusted branch's past, so it lasts until the policy or the key changes.
    pub(in crate::git) fingerprint_of_today: Digest,
    /// How often an answer has depended on that past.
    uses_of_past: Cell<u64>,
    /// Today's verdict on each approval that has been checked, by its commit.
    pub(super) verdicts: RefCell<HashMap<ObjectId, Verdict>>,
    policy: SharedPolicy,
    /// Keys that a later policy revoked, where this is a policy of the past.
    pub revoked_since: Vec<Key>,
    /// Whether any signature counts, unchecked. That is only ever to show what a session claims.
    pub takes_any_signature: bool,
    /// `None` where only today's policy may count, as in `verify`.
    pub(super) past: Option<Past>,
}

/// A policy's bytes, which most reads never need to parse. Its clones parse them once between them.
#[derive(Clone, Default)]
pub(in crate::git) struct SharedPolicy {
    bytes: Rc<[u8]>,
    trust: Rc<OnceCell<Trust>>,
}

impl SharedPolicy {
    /// Becomes the policy in `bytes`, unless it is that already.
    pub(super) fn change_to(&mut self, bytes: &[u8]) {
        if *self.bytes != *bytes {
            self.bytes = bytes.into();
            self.trust = Rc::default();
        }
    }
}

/// What is known of earlier approvers. The history is read only when an approval needs it.
#[derive(Default)]
pub(super) struct Past {
    /// The user's own earlier keys, as the setting lists them.
    former_keys: String,
    pub versions: OnceCell<Vec<Version>>,
    pub policies: OnceCell<Vec<Trust>>,
}

/// One state of `.plans` on the trusted branch's first-parent line.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Version {
    /// The root tree of a commit that has it.
    pub tree: ObjectId,
    pub folder: Option<ObjectId>,
    pub policy: Option<ObjectId>,
}

impl Trusted {
    pub(super) fn with_policy(branch: Option<(String, ObjectId)>, policy: SharedPolicy) -> Self {
        let fingerprint = Digest::of([b"policy ", &policy.bytes[..]].concat());
        Self {
            branch,
            fingerprint,
            fingerprint_of_today: fingerprint,
            uses_of_past: Cell::new(0),
            verdicts: RefCell::default(),
            policy,
            revoked_since: Vec::new(),
            takes_any_signature: false,
            past: None,
        }
    }

    pub(super) fn without_policy(branch: Option<(String, ObjectId)>, trust: Trust) -> Self {
        let fingerprint = match &trust {
            Trust::Solo(key) => Digest::of(format!("key {key}")),
            other => Digest::of(format!("{other:?}")),
        };
        Self {
            branch,
            fingerprint,
            fingerprint_of_today: fingerprint,
            uses_of_past: Cell::new(0),
            verdicts: RefCell::default(),
            policy: SharedPolicy {
                bytes: Rc::default(),
                trust: Rc::new(trust.into()),
            },
            revoked_since: Vec::new(),
            takes_any_signature: false,
            past: None,
        }
    }

    /// Its own fingerprint keeps what is replayed under it out of every other reader's cache.
    pub(super) fn unchecked(branch: Option<(String, ObjectId)>, trust: Trust) -> Self {
        let fingerprint = Digest::of("unchecked");
        Self {
            fingerprint,
            fingerprint_of_today: fingerprint,
            takes_any_signature: true,
            ..Self::without_policy(branch, trust)
        }
    }

    /// Lets finished work be judged by earlier approvers. `plans` is the trusted branch's `.plans`
    /// folder, whose receipts say what is finished.
    pub(super) fn with_past(mut self, plans: Option<ObjectId>, former_keys: &str) -> Self {
        let mut inputs = Digester::default();
        inputs.update(self.fingerprint.as_bytes());
        if let Some(plans) = plans {
            inputs.update(plans.as_bytes());
        }
        inputs.update(former_keys.as_bytes());

        self.fingerprint = inputs.finish();
        self.past = Some(Past {
            former_keys: former_keys.to_owned(),
            ..Past::default()
        });
        self
    }

    pub(in crate::git) fn note_use_of_past(&self) {
        self.uses_of_past.set(self.uses_of_past.get() + 1);
    }

    /// Runs `read`, and tells whether its answer may depend on the trusted branch's past.
    pub(in crate::git) fn watch_past<T>(&self, read: impl FnOnce() -> T) -> (T, bool) {
        let before = self.uses_of_past.get();
        let answer = read();
        (answer, self.uses_of_past.get() != before)
    }

    pub fn trust(&self) -> &Trust {
        let SharedPolicy { bytes, trust } = &self.policy;
        trust.get_or_init(|| match Policy::parse(bytes) {
            Ok(policy) => Trust::Team(policy),
            Err(problem) => Trust::Broken(format!("the policy does not parse: {problem}")),
        })
    }

    /// The tip of the trusted branch.
    pub(super) fn tip(&self) -> Option<ObjectId> {
        self.branch.as_ref().map(|(_, tip)| *tip)
    }
}

impl Past {
    /// Each of the user's earlier keys, as the only one that counts.
    pub fn own_keys(&self) -> Vec<Trust> {
        let keys = former_keys::parse(&self.former_keys);
        keys.into_iter().map(Trust::Solo).collect()
    }
}
