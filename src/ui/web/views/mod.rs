//! The facts behind each page. Views only read, and leave all wording to the templates.

mod board;
mod changes;
mod history;
mod me;
mod plan;
mod session;
mod todos;

use std::cell::OnceCell;
use std::collections::HashMap;

use minijinja::Value;
use minijinja::value::Serde;
use serde::Serialize;

use self::me::Me;
use self::session::Subject;
use super::site::Mode;
use super::{Address, View, WebError};
use crate::base::error::Result;
use crate::base::text::{self, Digest};
use crate::git::{Listed, Located};
use crate::model::session::{ObjectId, SessionName};
use crate::ops::Workspace;

/// One look at the repository: for a request, or for all the pages of an export.
pub struct Reader<'a> {
    workspace: &'a Workspace,
    mode: Mode,
    me: OnceCell<Me>,
    /// The sessions that grew from each `start` event.
    families: OnceCell<HashMap<ObjectId, Vec<Located>>>,
}

impl<'a> Reader<'a> {
    pub fn new(workspace: &'a Workspace, mode: Mode) -> Self {
        Self {
            workspace,
            mode,
            me: OnceCell::new(),
            families: OnceCell::new(),
        }
    }

    pub fn view(&self, address: &Address) -> Result<Value> {
        let about = |view: fn(&Self, &Subject, &Address) -> Result<Value>| {
            let subject = self.subject(address)?;
            Ok(
                minijinja::context! { ..self.heading(&subject, address)?, ..view(self, &subject, address)? },
            )
        };
        match address.view {
            View::Board => self.board(address),
            View::Todos => self.todos(),
            View::Plan => about(Self::plan),
            View::Source => about(Self::source),
            View::Edit if self.mode != Mode::Review => Err(WebError::ReadOnly.into()),
            View::Edit => about(Self::edit),
            View::Changes => about(Self::changes),
            View::Compare => about(Self::compare),
            View::History => about(Self::history),
            View::Log => about(Self::log),
        }
    }

    /// An entity tag that changes whenever the page at `address` may have, and costs far less than the page.
    pub fn stamp(&self, address: &Address) -> Result<String> {
        let repo = &self.workspace.repo;
        let refs = match (&address.session, address.view) {
            (Some(name), View::Plan | View::Source | View::Edit | View::Changes | View::Log) => {
                repo.locate(name)?
                    .map(|session| (session.archived.to_string(), session.tip))
                    .into_iter()
                    .collect()
            }
            _ => [
                repo.refs_under(SessionName::BRANCHES)?,
                repo.refs_under("refs/plans/")?,
            ]
            .concat(),
        };
        let key = repo.approver_key().ok().map(|key| key.handle);
        let facts = format!(
            "{refs:?} {:?} {key:?} {:?}",
            repo.trusted()?.trust(),
            repo.current_name().ok()
        );
        Ok(format!("\"{}\"", &Digest::of(facts).hex()[..32]))
    }

    /// The name of the repository's folder.
    pub fn repository(&self) -> String {
        let repo = &self.workspace.repo;
        let name = repo
            .root()
            .unwrap_or(repo.raw().path())
            .file_name()
            .unwrap_or_default();
        text::printable(&name.to_string_lossy()).into_owned()
    }

    /// The one session that an export is limited to.
    pub fn only(&self) -> Option<&SessionName> {
        self.workspace
            .chosen
            .as_ref()
            .filter(|_| self.mode == Mode::Export)
    }

    fn sessions(&self) -> Result<Vec<Listed>> {
        let mut sessions = self.workspace.repo.list(false)?;
        sessions.extend(self.workspace.repo.list(true)?);
        sessions.retain(|one| self.only().is_none_or(|only| *only == one.session.name));
        Ok(sessions)
    }

    fn me(&self) -> &Me {
        self.me.get_or_init(|| Me::of(&self.workspace.repo))
    }
}

fn facts(of: impl Serialize) -> Result<Value> {
    Ok(Value::from(Serde(of)))
}
