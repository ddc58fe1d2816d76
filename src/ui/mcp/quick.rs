//! The tools that answer at once.

use std::collections::{HashMap, HashSet};

use serde_json::json;

use super::arguments::{Complete, Enter, Exit, Modify, Submit, TodoWrite};
use super::reply::{Reply, next};
use crate::base::error::Result;
use crate::model::plan::Draft;
use crate::model::session::{AgentName, Status};
use crate::model::todo::{TodoList, WrittenTodo};
use crate::ops::planning::{Amendment, Submitted};
use crate::ops::work::Next;
use crate::ops::{Workspace, planning, todos, work};

pub fn status(workspace: &Workspace, status: &Status) -> Reply {
    Reply::new(workspace, status, next(status))
}

pub fn enter(workspace: &Workspace, Enter { goal, scope }: Enter) -> Result<Reply> {
    let scope: Vec<_> = scope
        .iter()
        .flat_map(|scope| scope.split(','))
        .map(str::to_owned)
        .collect();
    let status = planning::enter(workspace, &goal, &scope)?;
    let advisory = !status.scope.is_empty() && !planning::scope_binds(workspace, &status.scope);
    let remark = if advisory {
        " The scope names no path that exists, so it only advises."
    } else {
        ""
    };
    Ok(Reply::new(workspace, &status, next(&status) + remark))
}

pub fn exit(workspace: &Workspace, Exit { plan }: Exit) -> Result<Reply> {
    Ok(submitted(
        workspace,
        &planning::submit(workspace, &(&plan.to_draft()?).into())?,
    ))
}

pub fn submit(
    workspace: &Workspace,
    Submit {
        title,
        markdown,
        id,
    }: Submit,
) -> Result<Reply> {
    let mut draft = Draft::from_markdown(Some(title.parse()?), &markdown)?;
    draft.id = id
        .filter(|id| !id.is_empty())
        .map(|id| id.parse())
        .transpose()?;
    let Submitted {
        status,
        stored,
        lint,
        ..
    } = planning::submit(workspace, &(&draft).into())?;
    let stored = json!({"id": stored.id(), "title": stored.title(), "markdown": stored.body()});
    Ok(Reply::new(workspace, &stored, next(&status)).exact("lint", &lint))
}

pub fn modify(workspace: &Workspace, arguments: Modify) -> Result<Reply> {
    let Modify {
        step_id: step,
        reason,
        new_description: description,
        new_files: files,
        new_verification: verification,
    } = arguments;
    Ok(submitted(
        workspace,
        &planning::amend(
            workspace,
            &Amendment {
                step,
                reason,
                description,
                files,
                verification,
            },
        )?,
    ))
}

fn submitted(workspace: &Workspace, submitted: &Submitted) -> Reply {
    let remark = if submitted.lint.is_empty() {
        ""
    } else {
        " The person will see the lint findings too: mend those that are right first."
    };
    Reply::new(workspace, submitted, next(&submitted.status) + remark)
}

pub fn steps(workspace: &Workspace, ready: &Next) -> Result<Reply> {
    let advice = if ready.steps.is_empty() {
        next(&workspace.status()?)
    } else {
        "Do a step, then call plan_step_complete for it.".to_owned()
    };
    Ok(Reply::new(workspace, ready, advice))
}

pub fn complete(
    workspace: &Workspace,
    Complete {
        summary,
        deviations,
    }: Complete,
) -> Result<Reply> {
    let status = work::complete(workspace, &summary, &deviations.unwrap_or_default())?;
    Ok(Reply::new(
        workspace,
        &status,
        "The plan is closed. Tell the person what was done.",
    ))
}

/// The todos that this client knows of, so that a write cannot leave out one that it never saw.
#[derive(Default)]
pub struct SeenTodos(HashMap<AgentName, HashSet<String>>);

impl SeenTodos {
    pub fn read(&mut self, workspace: &Workspace) -> Result<Reply> {
        let agent = workspace.agent(None)?;
        let list = todos::list(workspace, &agent)?;
        self.0.insert(agent, ids(&list).collect());
        Ok(Reply::new(
            workspace,
            &list,
            "Change the list with todo_write, giving all of it.",
        ))
    }

    pub fn write(
        &mut self,
        workspace: &Workspace,
        TodoWrite { todos }: TodoWrite,
    ) -> Result<Reply> {
        let agent = workspace.agent(None)?;
        let written = todos::write(
            workspace,
            &agent,
            &WrittenTodo::list(todos)?,
            self.0.get(&agent),
        )?;
        let unseen: HashSet<_> = written.replaced.kept.iter().collect();
        self.0.insert(
            agent,
            ids(&written.list)
                .filter(|id| !unseen.contains(id))
                .collect(),
        );
        let advice = crate::ui::render::todo::replaced(&written.replaced)
            + "Mark each item completed as soon as it is.";
        Ok(Reply::new(workspace, &written, advice))
    }
}

fn ids(list: &TodoList) -> impl Iterator<Item = String> {
    list.items().iter().map(|item| item.id.clone())
}
