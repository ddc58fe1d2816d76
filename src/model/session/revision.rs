//! One version of a plan's file.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fault, ObjectId, Refusal, Target};
use crate::base::text::{Digest, Problem};
use crate::model::plan::{Plan, PlanId, Title};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision {
    pub target: Target,
    pub number: u32,
    pub commit: ObjectId,
    pub title: Title,
    /// A commit made with plain git may have broken the file.
    pub plan: Result<Arc<Plan>, Problem>,
}

impl Revision {
    pub fn valid(&self) -> Result<&Arc<Plan>, Refusal> {
        self.plan
            .as_ref()
            .map_err(|problem| Refusal::Broken(Box::new(problem.clone())))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PlanRef {
    pub id: PlanId,
    pub title: Title,
    pub digest: Digest,
    pub revision: u32,
}

impl From<&Revision> for PlanRef {
    fn from(revision: &Revision) -> Self {
        Self {
            id: revision.target.id.clone(),
            title: revision.title.clone(),
            digest: revision.target.digest,
            revision: revision.number,
        }
    }
}

/// The live plan's file in one commit.
pub enum PlanFile {
    /// As in the parent, or of no concern.
    Unchanged,
    Bytes(Vec<u8>),
    /// Deleted, too large or not a file.
    Unusable(Problem),
}

impl PlanFile {
    /// Its digest, and the plan `id` that it should hold. `None` if it is unchanged.
    pub(super) fn read(&self, id: &PlanId) -> Option<(Digest, Result<Arc<Plan>, Problem>)> {
        let (digest, plan) = match self {
            Self::Unchanged => return None,
            Self::Bytes(bytes) => (Digest::of(bytes), read_plan(bytes, id)),
            Self::Unusable(problem) => (Digest::of(""), Err(problem.clone())),
        };
        Some((digest, plan.map_err(|problem| problem.within(id.path()))))
    }

    /// The file as the valid revision that an event says it is.
    pub(super) fn revision(
        &self,
        target: Target,
        number: u32,
        commit: ObjectId,
    ) -> Result<Revision, Fault> {
        let Some((digest, plan)) = self.read(&target.id) else {
            return Err(Fault::OtherDigest(target.digest));
        };
        let plan = plan.map_err(|problem| Fault::InvalidPlan(Box::new(problem)))?;
        if digest != target.digest {
            return Err(Fault::OtherDigest(target.digest));
        }

        Ok(Revision {
            target,
            number,
            commit,
            title: plan.title().clone(),
            plan: Ok(plan),
        })
    }
}

fn read_plan(bytes: &[u8], id: &PlanId) -> Result<Arc<Plan>, Problem> {
    let plan = Plan::read(bytes)?;
    if plan.id() != id {
        let message = format!("its `id` was changed to {}", plan.id());
        return Err(Problem::new(message, format!("set it back to {id}")));
    }
    Ok(Arc::new(plan))
}
