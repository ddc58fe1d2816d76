//! Working files that changed during plan mode, when none should have.

use std::path::Path;

use super::Workspace;
use crate::base::error::Result;
use crate::base::text;
use crate::model::session::{Mode, State, Touched};

/// What changed in the working files since `enter`, other than the plan's own `file`.
pub fn since_enter(workspace: &Workspace, state: &State, file: Option<&Path>) -> Result<Touched> {
    let entered = state
        .history
        .cycle
        .as_ref()
        .and_then(|cycle| cycle.tree)
        .filter(|_| state.phase().mode() == Mode::Plan);
    // The snapshot is never pushed, so another clone has nothing to compare with.
    let is_here =
        |tree| crate::git::oid(tree).is_ok_and(|tree| workspace.repo.raw().find_tree(tree).is_ok());
    let (Some(entered), Ok(root)) = (entered.filter(|&tree| is_here(tree)), workspace.repo.root())
    else {
        return Ok(state
            .history
            .live()
            .map(|live| live.touched.clone())
            .unwrap_or_default());
    };
    let now = workspace.repo.working_tree()?;
    let mut paths = if now == entered {
        Vec::new()
    } else {
        workspace.repo.git().changed_paths(entered, now)?
    };
    let own = file.and_then(|file| file.canonicalize().ok());
    paths.retain(|path| own.as_ref().is_none_or(|own| *own != root.join(path)));
    let listed = paths
        .iter()
        .take(Touched::LISTED)
        .map(|path| text::printable(path).into_owned());
    Ok(Touched {
        count: paths.len(),
        paths: listed.collect(),
    })
}
