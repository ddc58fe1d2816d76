//! `git plan approver`

use std::path::Path;

use crate::base::error::Result;
use crate::base::text::{self, yaml};
use crate::model::policy::Key;
use crate::ops;
use crate::system::signing::{ApproverKey, KeyError};
use crate::ui::cli::{CommandResult, Context, input};
use crate::ui::render::report::team;
use crate::ui::render::signers;

/// List, add or remove the people who may approve plans
///
/// This edits .plans/policy.yml in the working files. The change counts once it is on the trusted branch.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<ApproverCommand>,
}

#[derive(clap::Subcommand)]
enum ApproverCommand {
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

        match self.command.unwrap_or(ApproverCommand::List) {
            ApproverCommand::List => {}
            ApproverCommand::Signers => {
                let written = ops::team::write_allowed_signers(&workspace.repo)?;
                return context.report(&written, signers::written);
            }
            ApproverCommand::Add { name, key, login } => {
                let person = person()?;
                let key = public_key(key)?;
                ops::team::add_approver(workspace, person, &name, key, login.as_deref())?;
            }
            ApproverCommand::Remove { name, key, revoke } => {
                let person = person()?;
                let key = public_key(key)?;
                ops::team::remove_approver(workspace, person, &name, key, revoke)?;
            }
        }

        let roster = ops::team::list_approvers(workspace)?;
        context.report(&roster, team::roster)
    }
}

/// The key that `--key` gives, if it was given.
fn public_key(option: Option<String>) -> Result<Option<Key>> {
    let Some(typed) = option else {
        return Ok(None);
    };
    if let Ok(key) = typed.parse() {
        return Ok(Some(key));
    }

    let key = match read_key(Path::new(&typed)) {
        // It may be the private half of a pair, or a name in the keyring.
        Err(_) if typed != "-" => find_key(&typed)?,
        read => read?,
    };
    Ok(Some(key))
}

fn find_key(typed: &str) -> Result<Key> {
    let error = match ApproverKey::find(typed) {
        Ok(key) => return key.for_policy(),
        Err(error) => error,
    };

    // The key is somebody else's, so advice on choosing one's own does not apply.
    let Some(KeyError::Unusable { key, cause }) = error.as_a() else {
        return Err(error);
    };
    Err(KeyError::NotPublic {
        key: key.clone(),
        cause: cause.clone(),
    }
    .into())
}

fn read_key(file: &Path) -> Result<Key> {
    let source = input::read(file, yaml::MAX_BYTES)?;
    Ok(text::clean(&source)?.parse()?)
}
