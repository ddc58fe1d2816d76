//! Choosing the approver key on a terminal, for `init` and for a first `approve`.

use super::Context;
use crate::base::error::Result;
use crate::base::text::Problem;
use crate::ops::{Person, Workspace, team};
use crate::system::signing::ApproverKey;

pub fn is_chosen(workspace: &Workspace) -> Result<bool> {
    let config = workspace.repo.config()?;
    Ok(config.personal(ApproverKey::SETTING).is_some())
}

/// Asks which key to approve with, and makes a new one if that is the answer.
pub fn choose(context: &Context, person: Person) -> Result<ApproverKey> {
    let choices = team::key_choices();

    let mut labels = Vec::new();
    if let Some(path) = &choices.new {
        labels.push(format!("a new key with a passphrase, {}", path.display()));
    }
    labels.extend(choices.existing.iter().map(|key| key.handle.clone()));

    context.tell("Approvals are signed. Which key should sign yours?\n");
    let key = match (pick(context, &labels)?, &choices.new) {
        (0, Some(path)) => team::create_key(person, path)?,
        (index, Some(_)) => choices.existing[index - 1].clone(),
        (index, None) => choices.existing[index].clone(),
    };
    adopt(context, person, key)
}

/// Shows a numbered menu, and returns the index of the label that was picked.
fn pick(context: &Context, labels: &[String]) -> Result<usize> {
    for (index, label) in labels.iter().enumerate() {
        context.tell(&format!("  {}. {label}\n", index + 1));
    }

    let answer = context.ask("Number [1]: ")?;
    let typed = if answer.is_empty() { "1" } else { &answer };
    if let Ok(number) = typed.parse::<usize>()
        && (1..=labels.len()).contains(&number)
    {
        return Ok(number - 1);
    }

    let cause = format!("{answer:?} is not one of the choices");
    Err(Problem::new(cause, "`git plan init --key PATH` names any key").into())
}

/// Makes `key` the approver key, with a warning if nothing protects it.
pub fn adopt(context: &Context, person: Person, key: ApproverKey) -> Result<ApproverKey> {
    team::use_key(person, &key)?;

    // OpenSSH's key types that begin with `sk-` live on a security key.
    let is_hardware = key.public.to_string().starts_with("sk-");
    if key.private_file().is_some() && !key.has_passphrase() && !is_hardware {
        let warning = format!(
            "this key has no passphrase, so any program of yours can sign with it; \
             `ssh-keygen -p -f {}` adds one",
            key.handle
        );
        context.tell(&context.aside_look().warning(&warning));
    }
    Ok(key)
}
