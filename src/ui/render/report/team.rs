//! What `attach`, `init --team` and `approver` answer.

use super::statement;
use crate::base::text::{counted, listed, numbered};
use crate::ops::team::{Member, Membership, Roster, TeamFiles, UNSET_SOURCE};
use crate::ops::verify::Attached;
use crate::ui::render::{Ink, Look, width};

pub fn attached(look: &Look, attached: &Attached) -> String {
    let steps = Vec::from_iter(&attached.steps);
    let what = if steps.is_empty() {
        String::new()
    } else {
        format!("{} of ", numbered("step", &steps))
    };
    let mut out = look.hang(
        "",
        &format!(
            "This change delivers {what}{}.",
            look.paint(Ink::Strong, &attached.plan.title)
        ),
    );
    out.extend(
        attached
            .warnings
            .iter()
            .map(|finding| look.warning(&statement(finding))),
    );
    if !attached.unfinished.is_empty() {
        out += &look.warning(&format!(
            "not done yet: {}",
            numbered("step", &Vec::from_iter(&attached.unfinished))
        ));
    }
    if attached.ignored {
        out += &look.warning("git ignores these files, and CI needs them");
    }
    let force = if attached.ignored { "-f " } else { "" };
    let sparse = if attached.sparse { "--sparse " } else { "" };
    out += &look.hang(
        "",
        "Commit the plan and its receipt with the code. `git plan sync` pushes the session for CI.",
    );
    out + &look.next(&format!(
        "git add {force}{sparse}{}",
        attached.files.join(" ")
    ))
}

pub fn founded(look: &Look, founded: &TeamFiles) -> String {
    let mut out: String = founded
        .written
        .iter()
        .map(|path| format!("Wrote {path}\n"))
        .collect();
    out.extend(
        founded
            .kept
            .iter()
            .map(|path| format!("Kept {path}, which is there already\n")),
    );
    if founded.needs_source {
        out += &look.warning(&format!(
            "replace {UNSET_SOURCE} with where CI gets git plan from; `--source` does that"
        ));
    }
    if founded
        .written
        .iter()
        .any(|path| path.starts_with(".gitlab/"))
    {
        out += "Add `include: .gitlab/git-plan.yml` to .gitlab-ci.yml.\n";
    }
    if founded.written.is_empty() {
        return out;
    }
    out += &look.hang(
        "",
        &format!(
            "The policy counts once it is on {}. Protect that branch, and require the checks.",
            founded.branch
        ),
    );
    out + &look.next("git plan approver add NAME --key PATH")
}

pub fn roster(look: &Look, roster: &Roster) -> String {
    let column = roster
        .approvers
        .iter()
        .map(|member| width(&member.name))
        .max()
        .unwrap_or(0);
    let member = |member: &Member| {
        let (sign, ink, remark) = match member.standing {
            Membership::Trusted => (" ", Ink::Plain, None),
            Membership::Added => ("+", Ink::Good, Some("not merged yet")),
            Membership::Changed => ("~", Ink::Warning, Some("changed; not merged yet")),
            Membership::Removed => ("-", Ink::Bad, Some("counts until this is merged")),
        };
        let login = member
            .login
            .iter()
            .map(|login| format!("login {}", super::line(login)));
        let ways = listed(&member.keys.iter().cloned().chain(login).collect::<Vec<_>>());
        let remark = remark
            .map(|remark| format!(" ({remark})"))
            .unwrap_or_default();
        let name = format!(
            "{sign} {}{}  ",
            member.name,
            " ".repeat(column - width(&member.name))
        );
        look.hang(
            &look.paint(ink, name),
            &(look.paint(Ink::Faint, ways) + &remark),
        )
    };
    let mut out: String = roster.approvers.iter().map(member).collect();
    out += &format!("A plan needs {}.\n", counted(roster.quorum, "approval"));
    if roster.needs_plan {
        out += &look.hang(
            "",
            "To merge this, attach an approved plan that lists .plans/policy.yml.",
        );
    }
    out
}
