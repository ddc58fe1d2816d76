//! `.plans/<id>.receipt`: where a plan was approved, and which of its steps each change delivered.
//!
//! It only grows, so the base's copy says what is already there, however the changes were merged.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::base::text::{self, Digest, Problem, yaml};
use crate::model::plan::{PlanId, StepId};
use crate::model::session::SessionName;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Receipt {
    pub session: SessionName,
    pub session_id: String,
    pub deliveries: Vec<Delivery>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Delivery {
    /// Random. Without it, two changes that deliver the same steps would merge as one, unseen.
    pub id: String,
    /// The revision that the steps belong to.
    pub digest: Digest,
    pub steps: BTreeSet<StepId>,
}

impl Receipt {
    pub fn path(plan: &PlanId) -> String {
        format!(".plans/{plan}.receipt")
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, Problem> {
        yaml::read_strict(&text::clean(&text::decode(bytes)?)?, 1)
    }

    pub fn text(&self) -> String {
        let mut out = format!(
            "# Written by `git plan attach`; checked by `git plan verify`.\nsession: {}\nsession_id: {}\ndeliveries:\n",
            yaml::scalar(self.session.as_str()),
            yaml::scalar(&self.session_id)
        );
        for Delivery { id, digest, steps } in &self.deliveries {
            let steps: Vec<_> = steps.iter().map(StepId::to_string).collect();
            out += &format!(
                "  - id: {}\n    digest: {digest}\n    steps: [{}]\n",
                yaml::scalar(id),
                steps.join(", ")
            );
        }
        out
    }

    /// The deliveries that `earlier` does not have.
    pub fn beyond<'a>(&'a self, earlier: &'a [Delivery]) -> impl Iterator<Item = &'a Delivery> {
        self.deliveries
            .iter()
            .filter(|delivery| !earlier.contains(delivery))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{awkward_text, seeded};

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_receipt_reads_back_with_any_line_ends(
            id in prop_oneof![awkward_text(), "[0-9e]{8}"],
            steps in prop::collection::btree_set(any::<StepId>(), 0..5),
        ) {
            let deliveries = vec![Delivery { id: id.clone(), digest: Digest::of(&id), steps }];
            let receipt = Receipt { session: "1.5".parse().unwrap(), session_id: id, deliveries };
            let saved = format!("\u{FEFF}{}", receipt.text().replace('\n', "\r\n"));
            prop_assert_eq!(Receipt::parse(saved.as_bytes()), Ok(receipt));
        }

        #[test]
        fn a_repeated_key_is_refused(line in prop::sample::select(&[1, 2, 5, 6][..])) {
            let steps = BTreeSet::new();
            let deliveries = vec![Delivery { id: "a".into(), digest: Digest::of(""), steps }];
            let receipt = Receipt { session: "work".parse().unwrap(), session_id: "b".into(), deliveries };
            let text = receipt.text();
            let mut lines = Vec::from_iter(text.lines());
            lines.insert(line, lines[line]);

            let problem = Receipt::parse(lines.join("\n").as_bytes()).unwrap_err();
            prop_assert!(problem.message.contains("duplicate"), "{}", problem);
        }

        #[test]
        fn other_text_is_refused(text in awkward_text()) {
            prop_assert!(Receipt::parse(text.as_bytes()).is_err());
        }
    }
}
