//! What `attach`, `init --team` and `approver` answer.

use super::phrases::statement;
use super::untrusted::printable_line;
use crate::base::text::{counted, listed, numbered};
use crate::ops::pull_requests::{Proposed, PullRequestAction};
use crate::ops::team::{Member, Membership, Roster, TeamFiles, UNSET_SOURCE};
use crate::ops::verify::Attached;
use crate::ui::render::{Ink, Look, width};

pub fn attached(look: &Look, attached: &Attached) -> String {
    let mut what = look.paint(Ink::Strong, &attached.plan.title);
    if !attached.steps.is_empty() {
        let steps = numbered("step", &Vec::from_iter(&attached.steps));
        what = format!("{steps} of {what}");
    }
    let mut out = look.hang("", &format!("This change delivers {what}."));

    for finding in &attached.warnings {
        out += &look.warning(&statement(finding));
    }
    if !attached.unfinished.is_empty() {
        let steps = numbered("step", &Vec::from_iter(&attached.unfinished));
        out += &look.warning(&format!("not done yet: {steps}"));
    }
    if attached.ignored {
        out += &look.warning("git ignores these files, and CI needs them");
    }

    let force = if attached.ignored { "-f " } else { "" };
    let sparse = if attached.sparse { "--sparse " } else { "" };
    let files = attached.files.join(" ");
    let mut advice = "Commit the plan and its receipt with the code.".to_owned();
    if attached.has_remote {
        advice += " `git plan sync` pushes the session for CI.";
    }
    out += &look.hang("", &advice);
    out + &look.next(&format!("git add {force}{sparse}{files}"))
}

pub fn founded(look: &Look, files: &TeamFiles) -> String {
    let mut out = String::new();
    for path in &files.written {
        out += &format!("Wrote {path}\n");
    }
    for path in &files.kept {
        out += &format!("Kept {path}, which is there already\n");
    }
    if files.written.is_empty() {
        return out;
    }

    if files.needs_source {
        out += &look.warning(&format!(
            "replace {UNSET_SOURCE} with where CI gets git plan from; `--source` does that"
        ));
    }

    out += &format!(
        "The policy counts once it is on {}.\n",
        printable_line(&files.branch)
    );
    for (number, sentence) in (1..).zip(&files.to_do) {
        out += &look.hang(&format!("{number}. "), &printable_line(sentence));
    }
    out += "Each teammate joins with `git plan init --join`.\n";
    out + &look.next("git plan doctor")
}

pub fn joining(look: &Look, proposed: &Proposed) -> String {
    let url = look.paint(Ink::Code, proposed.url.as_deref().unwrap_or_default());
    let out = match (proposed.action, &proposed.url) {
        (PullRequestAction::Manual, Some(_)) => format!("Open the pull request at {url}\n"),
        (PullRequestAction::Manual, None) => {
            format!("Pushed {}. Open a pull request of it.\n", proposed.branch)
        }
        _ => format!("Opened {url}\n"),
    };
    out + "You can approve once an approver has approved its plan and merged it.\n"
}

pub fn roster(look: &Look, roster: &Roster) -> String {
    let widths = roster.approvers.iter().map(|member| width(&member.name));
    let column = widths.max().unwrap_or(0);

    let mut out = String::new();
    for member in &roster.approvers {
        out += &member_row(look, member, column);
    }

    out += &format!("A plan needs {}.\n", counted(roster.quorum, "approval"));
    if roster.needs_plan {
        out += "This change to .plans/policy.yml counts once it is merged.\n";
        out += "Its pull request needs an approved plan that lists that file.\n";
    }
    out
}

/// `column` is the width of the longest name.
fn member_row(look: &Look, member: &Member, column: usize) -> String {
    let (sign, ink, remark) = match member.standing {
        Membership::Trusted => (" ", Ink::Plain, ""),
        Membership::Added => ("+", Ink::Good, " (not merged yet)"),
        Membership::Changed => ("~", Ink::Warning, " (changed; not merged yet)"),
        Membership::Removed => ("-", Ink::Bad, " (counts until this is merged)"),
    };
    let gap = " ".repeat(column - width(&member.name) + 2);
    let name = look.paint(ink, format!("{sign} {}{gap}", member.name));

    let mut ways_to_sign = member.keys.clone();
    if let Some(login) = &member.login {
        ways_to_sign.push(format!("login {}", printable_line(login)));
    }
    look.hang(
        &name,
        &(look.paint(Ink::Faint, listed(&ways_to_sign)) + remark),
    )
}
