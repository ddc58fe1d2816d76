//! `git plan init`

use serde_json::json;

use crate::base::error::Result;
use crate::base::text::Problem;
use crate::git;
use crate::ops::team::{Ci, TeamSetup};
use crate::ops::{self, Caller, Person, Workspace};
use crate::system::signing::{ApproverKey, KeyError};
use crate::ui::cli::{CommandResult, Context};
use crate::ui::render::report::team;

/// Choose the key that you approve plans with
///
/// It is stored as `plan.approverKey` in your global git settings. Use one that an agent cannot: a key
/// with a passphrase, or a hardware key, and not the one that signs your everyday commits.
#[derive(clap::Args)]
pub struct Args {
    /// An SSH key's path, or an OpenPGP key's id
    #[arg(long, value_name = "PATH")]
    key: Option<String>,
    /// Revoke an earlier key of yours, or all of them: the plans that it approved lose their approval
    #[arg(long, value_name = "KEY", num_args = 0..=1)]
    revoke: Option<Option<String>>,
    /// Also write a team policy, with you as its first approver, and the CI jobs that enforce it
    #[arg(long)]
    team: bool,
    /// Which CI to write jobs for [default: by the remote's address]
    #[arg(long, requires = "team")]
    ci: Option<Ci>,
    /// The repository and commit that those jobs build git plan from
    #[arg(long, value_name = "OWNER/REPO@REF", requires = "team")]
    source: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> CommandResult {
        let person = Caller::from_env().person("choose the approver key")?;
        let team = self.team.then(|| context.workspace()).transpose()?;
        let existing = context
            .workspace()
            .and_then(|workspace| git::approver_key(&workspace.repo));
        let revoked = match &self.revoke {
            Some(Some(typed)) => Some(ApproverKey::find(typed)?.public),
            _ => None,
        };
        let key = match (self.key, existing) {
            (Some(typed), _) => {
                ApproverKey::find(&typed).and_then(|key| adopt(context, person, key))?
            }
            (None, Ok(key)) => key,
            (None, Err(_)) if context.is_interactive() => choose_key(context, person)?,
            (None, Err(_)) => return Err(KeyError::NotSet.into()),
        };
        if self.revoke.is_some() {
            ops::team::revoke_own_keys(person, &key.public, revoked.as_ref())?;
            context.tell("Revoked. Where a policy lists the key, `git plan approver remove --revoke` revokes it there.\n");
        }
        super::manual::keep_installed(context);
        if let Some(workspace) = team {
            let founding = TeamSetup {
                key: &key,
                ci: self.ci,
                source: self.source.as_deref(),
            };
            return context.report(
                &ops::team::set_up_team(workspace, person, &founding)?,
                team::founded,
            );
        }
        let answer = json!({"key": key.handle, "fingerprint": key.public.label()});
        context.report(&answer, |look, _| {
            format!(
                "You approve with {} ({}).\n{}",
                key.handle,
                key.public.label(),
                look.next("git plan enter GOAL")
            )
        })
    }
}

pub fn has_key(workspace: &Workspace) -> Result<bool> {
    Ok(workspace
        .repo
        .config()?
        .personal(ApproverKey::SETTING)
        .is_some())
}

/// Asks which key to approve with, and makes a new one if that is the answer.
pub fn choose_key(context: &Context, person: Person) -> Result<ApproverKey> {
    let choices = ops::team::key_choices();
    let new = choices
        .new
        .iter()
        .map(|path| format!("a new key with a passphrase, {}", path.display()));
    let options: Vec<_> = new
        .chain(choices.existing.iter().map(|key| key.handle.clone()))
        .collect();
    context.tell("Approvals are signed. Which key should sign yours?\n");
    (1..)
        .zip(&options)
        .for_each(|(number, option)| context.tell(&format!("  {number}. {option}\n")));
    let answer = context.ask("Number [1]: ")?;
    let number = if answer.is_empty() {
        Some(1)
    } else {
        answer.parse::<usize>().ok()
    }
    .filter(|number| (1..=options.len()).contains(number));
    let key = match (number, &choices.new) {
        (Some(1), Some(path)) => ops::team::create_key(person, path)?,
        (Some(number), new) => choices.existing[number - 1 - usize::from(new.is_some())].clone(),
        (None, _) => {
            return Err(Problem::new(
                format!("{answer:?} is not one of the choices"),
                "`git plan init --key PATH` names any key",
            )
            .into());
        }
    };
    adopt(context, person, key)
}

fn adopt(context: &Context, person: Person, key: ApproverKey) -> Result<ApproverKey> {
    ops::team::use_key(person, &key)?;
    if key.private_file().is_some()
        && !key.has_passphrase()
        && !key.public.to_string().starts_with("sk-")
    {
        let warning = format!(
            "this key has no passphrase, so any program of yours can sign with it; `ssh-keygen -p -f {}` adds one",
            key.handle
        );
        context.tell(&context.aside_look().warning(&warning));
    }
    Ok(key)
}
