//! The file that a person edits a plan in. It is under the git directory, and stays until it is submitted.

use std::path::PathBuf;

use crate::base::error::Result;
use crate::base::text::Digest;
use crate::model::plan::{Draft, MAX_FILE};
use crate::model::session::State;
use crate::ops::{Submission, Submitted, Workspace};

pub struct Sheet {
    /// There is one for each session and revision, so that kept text is never laid over a later revision.
    pub path: PathBuf,
    pub goal: String,
    /// The latest revision's file, if there is one.
    pub stored: Option<String>,
    based_on: Option<Digest>,
}

impl Sheet {
    /// Best effort: a file that stays behind is only offered again.
    pub fn discard(&self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

impl Workspace {
    /// The sheet for the live plan, its open amendment, or the plan that is yet to be drafted.
    pub fn sheet(&self) -> Result<Sheet> {
        let state = self.under_way("edit")?;
        let based_on = state.head().map(|head| head.target.digest);
        let revision =
            based_on.map_or_else(|| "new".to_owned(), |digest| digest.hex()[..12].to_owned());
        Ok(Sheet {
            path: self
                .repo
                .own_dir()
                .join("edits")
                .join(format!("{}-{revision}.md", self.session()?.name)),
            goal: state
                .history
                .cycle
                .as_ref()
                .map(|cycle| cycle.goal.clone())
                .unwrap_or_default(),
            stored: self.latest_text(&state)?,
            based_on,
        })
    }

    /// Submits what was written on `sheet`, unless another revision has come since it was opened.
    pub fn hand_in(&self, sheet: &Sheet, draft: &Draft, reason: &str) -> Result<Submitted> {
        let submitted = self.submit(&Submission {
            draft,
            file: None,
            reason,
            based_on: sheet.based_on,
        })?;
        sheet.discard();
        Ok(submitted)
    }

    /// A revision that a plain commit broke is opened as it is, to be mended.
    fn latest_text(&self, state: &State) -> Result<Option<String>> {
        let Some(head) = state.head() else {
            return Ok(None);
        };
        if let Ok(plan) = &head.plan {
            return Ok(Some(plan.source().to_owned()));
        }
        let broken = self
            .repo
            .file(state.history.tree, &head.target.id.path(), MAX_FILE)?
            .and_then(Result::ok);
        let approved = || Some(state.in_force()?.plan.as_ref().ok()?.source().to_owned());
        Ok(broken
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .or_else(approved))
    }
}
