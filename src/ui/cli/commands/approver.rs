//! `git plan approver`

use std::path::Path;

use crate::base::error::Result;
use crate::base::text::{self, yaml};
use crate::model::policy::Key;
use crate::ops;
use crate::system::signing::ApproverKey;
use crate::ui::cli::{CommandResult, Context, input};
use crate::ui::render::report::team;

/// List, add or remove the people who may approve plans
///
/// This edits .plans/policy.yml in the working files. The change counts once it is on the trusted branch.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show who may approve, and what the working files would change
    List,
    /// Let `git verify-commit` check approvals, by writing the trusted SSH keys to an allowed-signers file
    Signers,
    /// Add a person, or another key or a login for one
    Add {
        name: String,
        /// A public key (SSH or armored OpenPGP), its file, `-` for stdin, or a key that gpg has
        #[arg(
            long,
            value_name = "KEY",
            required_unless_present = "login",
            allow_hyphen_values = true
        )]
        key: Option<String>,
        /// Their forge login, for delegated approvals
        #[arg(long)]
        login: Option<String>,
    },
    /// Remove a person, or one of their keys
    Remove {
        name: String,
        /// Remove only this key
        #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
        key: Option<String>,
        /// Also take away the approvals that the keys gave in the past. It works after a removal too
        #[arg(long)]
        revoke: bool,
    },
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let workspace = context.workspace()?;
        let person = || workspace.caller.person("change who approves");
        let read = |key: Option<String>| key.as_deref().map(public_key).transpose();
        match self.action.unwrap_or(Action::List) {
            Action::List => {}
            Action::Signers => {
                let written = crate::ops::team::write_allowed_signers(&workspace.repo)?;
                return context.report(&written, crate::ui::render::signers::written);
            }
            Action::Add { name, key, login } => {
                ops::team::add_approver(workspace, person()?, &name, read(key)?, login.as_deref())?
            }
            Action::Remove { name, key, revoke } => {
                ops::team::remove_approver(workspace, person()?, &name, read(key)?, revoke)?
            }
        }
        context.report(&ops::team::list_approvers(workspace)?, team::roster)
    }
}

fn public_key(typed: &str) -> Result<Key> {
    let from_file = || Ok(text::clean(&input::read(Path::new(typed), yaml::MAX_BYTES)?)?.parse()?);
    match typed.parse().or_else(|_| from_file()) {
        // It may be the private half of a pair, or a name in the keyring.
        Err(_) if typed != "-" => ApproverKey::find(typed)?.for_policy(),
        key => key,
    }
}
