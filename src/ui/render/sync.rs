//! What a sync says.

use crate::base::error::Error;
use crate::base::text::{self, counted};
use crate::model::session::{SessionName, message};
use crate::ops::sync::{Exchange, Kept, Overtaken, Synced, TodoExchange};
use crate::ui::render::{Ink, Look, width};

/// More rows than this say less than their count does.
const ROWS: usize = 20;

pub fn synced(look: &Look, synced: &Synced) -> String {
    let sessions = synced
        .sessions
        .values()
        .map(|one| (one.session.to_string(), exchanged(one)));
    let todos = synced
        .todos
        .values()
        .map(|one| (format!("todos of {}", one.agent), todos(one)));
    let rows: Vec<_> = sessions.chain(todos).collect();
    let column = rows
        .iter()
        .take(ROWS)
        .map(|(name, _)| width(name))
        .max()
        .unwrap_or(0)
        .min(40);
    let mut out = match (rows.is_empty(), synced.problems.is_empty()) {
        (true, true) => format!("Up to date with {}.\n", synced.remote),
        (true, false) => String::new(),
        (false, _) => format!("Synced with {}:\n", synced.remote),
    };
    for (name, what) in rows.iter().take(ROWS) {
        let gap = " ".repeat(column.saturating_sub(width(name)));
        out += &format!("  {}{gap}  {what}\n", look.paint(Ink::Strong, name));
    }
    if rows.len() > ROWS {
        out += &format!("  and {} more\n", rows.len() - ROWS);
    }
    out + &stayed_local(synced) + &set_aside(look, synced)
}

fn stayed_local(synced: &Synced) -> String {
    let names: Vec<_> = synced.local.iter().map(SessionName::as_str).collect();
    let which = match names.len() {
        0 => return String::new(),
        1..=3 => names.join(", "),
        count => counted(count, "session"),
    };

    format!(
        "Not shared: {which}. `git plan sync {} --all` pushes everything.\n",
        synced.remote
    )
}

fn exchanged(one: &Exchange) -> String {
    let count = |count, verb| (count > 0).then(|| format!("{} {verb}", counted(count, "event")));
    let parts = [
        one.repaired.then(|| "put back in one line".to_owned()),
        one.moved_to
            .map(|base| format!("moved to the pushed commit {}", base.short())),
        count(one.received, "received"),
        count(one.sent, "sent"),
        count(
            one.kept.iter().map(|kept| kept.events.len()).sum(),
            "set aside",
        ),
        one.archived.map(|archived| {
            if archived {
                "archived"
            } else {
                "back from the archive"
            }
            .to_owned()
        }),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn todos(one: &TodoExchange) -> String {
    match (one.received, one.sent) {
        (true, true) => "merged",
        (true, false) => "received",
        (false, _) => "sent",
    }
    .to_owned()
}

/// All that a sync moved out of the way, and what to do about it.
pub fn set_aside(look: &Look, synced: &Synced) -> String {
    let mut out = String::new();
    for one in synced.sessions.values() {
        out.extend(one.kept.iter().map(|each| kept(look, &one.session, each)));
        if let Some(branch) = &one.merge_kept_on {
            out += &look.warning(&format!(
                "the merge in {} had changes of its own. They are kept on the branch {branch}.",
                one.session
            ));
        }
    }
    out
}

fn kept(
    look: &Look,
    session: &SessionName,
    Kept {
        fork,
        clash,
        followed,
        events,
        ..
    }: &Kept,
) -> String {
    let mut out = look.warning(&match clash {
        true => format!("the remote has a different session named {session}. Yours is now named {fork}."),
        false => format!(
            "not everything in {session} fits after the remote's events. It is kept on the fork {fork}:"
        ),
    });
    for misfit in events.iter().take(ROWS) {
        out += &look.hang(
            "  ",
            &format!(
                "{}: {}",
                misfit.subject,
                look.paint(Ink::Faint, &misfit.reason)
            ),
        );
    }
    if events.len() > ROWS {
        out += &format!("  and {} more\n", events.len() - ROWS);
    }
    if *followed {
        out += &look.hang(
            "",
            &format!("Worktrees that were on {session} are now on {fork}."),
        );
    } else if events.iter().any(|misfit| misfit.approve_again) {
        out += "If the approval still stands, approve again.\n";
        out += &look.next(&format!("git plan approve --session {session}"));
    } else if events
        .iter()
        .any(|misfit| matches!(misfit.event, "reject" | "request-changes"))
    {
        out += "The plan has closed or been revised since, so your decision has no effect. `git plan cancel` stops a plan that is under way.\n";
        out += &look.next(&format!("git plan status --session {session}"));
    }
    out
}

pub fn problems(synced: &Synced, wording: impl Fn(&Error) -> String) -> String {
    let shown = synced.problems.iter().take(ROWS);
    let mut out: String = shown
        .map(|one| format!("Not synced: {}\n{}", one.name, wording(&one.error)))
        .collect();
    if synced.problems.len() > ROWS {
        out += &format!(
            "{} more were not synced; `--json` lists them.\n",
            synced.problems.len() - ROWS
        );
    }
    out
}

/// Everything that the approver has not seen, in full: a comment may be the reason to say no.
pub fn overtaken(
    look: &Look,
    Overtaken {
        session,
        plan,
        between,
    }: &Overtaken<'_>,
) -> String {
    if between.is_empty() {
        return look.hang(
            "",
            &format!(
                "{session} starts on a commit that the remote does not have. Moving it off that commit \
                 takes a new signature on \"{}\". The plan's text is the same.",
                plan.title
            ),
        );
    }

    let mut out = look.hang(
        "",
        &format!(
            "When you approved \"{}\" in {session}, you had not seen:",
            plan.title
        ),
    );
    for commit in *between {
        let subject = commit.subject();
        out += &look.hang(
            "  ",
            &format!("{}: {subject}", look.paint(Ink::Strong, &commit.author)),
        );
        if let Some(event) = message::read(&commit.message)
            .ok()
            .flatten()
            .filter(|event| !subject.contains(event.text()))
        {
            out += &look.hang("    ", &text::printable(event.text()));
        }
    }
    out + "The plan's text is the same.\n"
}
