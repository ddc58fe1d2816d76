//! Reaching the person from inside an agent, by a channel that the model does not see.

use super::{Address, Server, View};
use crate::base::error::Result;
use crate::ops::{Decision, Person, Waited, Workspace};

/// Opens the plan that awaits a decision in the person's browser, and waits as [`Workspace::wait`] does.
/// `None` if there is no browser, or it never loaded the page.
///
/// The page can decide, so only a surface that the host runs may call this, never a command that the
/// model runs. Nothing is printed, and the page's address is in no value or error.
pub fn ask(workspace: &mut Workspace, mut give_up: impl FnMut() -> bool) -> Result<Option<Waited>> {
    if !workspace.status()?.awaits_decision() {
        return workspace.wait(give_up).map(Some);
    }
    let server = Server::start(workspace, 0, Some(Person::asked_privately()))?;
    let (address, mut opened) = (
        Address::of(View::Plan, Some(workspace.session()?.name)),
        None,
    );
    // Opened from inside the wait, which has to have seen the undecided state to tell what was decided.
    let waited = workspace.wait(|| {
        let opened = opened.get_or_insert_with(|| server.open(address.clone()));
        !matches!(opened, Ok(true)) || server.nobody_came() || give_up()
    })?;
    let unreached = opened.transpose()? == Some(false) || server.nobody_came();
    Ok(Some(waited).filter(|waited| !(unreached && waited.decision == Decision::Undecided)))
}
