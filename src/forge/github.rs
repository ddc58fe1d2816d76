//! The few calls and shapes of GitHub's REST API that a review needs.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::ForgeError;
use super::address::{Address, encoded};
use crate::base::error::Result;
use crate::base::text;
use crate::model::session::ObjectId;
use crate::system::process::Gh;

pub(super) struct GitHub<'a> {
    gh: Gh,
    address: &'a Address,
}

#[derive(Deserialize)]
pub(super) struct PullRequest {
    number: u64,
    html_url: String,
    state: String,
    merged_at: Option<String>,
    pub title: String,
    body: Option<String>,
    pub user: Option<User>,
}

/// Absent where the account has been deleted.
#[derive(Deserialize)]
pub(super) struct User {
    pub login: String,
}

/// A review, a comment on a line or a comment on the conversation. Each has some of the fields.
#[derive(Deserialize)]
pub(super) struct Remark {
    pub id: u64,
    pub user: Option<User>,
    pub body: Option<String>,
    pub author_association: Option<String>,
    #[serde(alias = "submitted_at")]
    pub created_at: Option<String>,
    pub state: Option<String>,
    pub commit_id: Option<ObjectId>,
    pub pull_request_review_id: Option<u64>,
    pub path: Option<String>,
    pub side: Option<String>,
    pub original_commit_id: Option<ObjectId>,
    pub original_line: Option<u32>,
}

/// Each list is oldest first.
pub(super) struct Talk {
    pub reviews: Vec<Remark>,
    pub on_lines: Vec<Remark>,
    pub conversation: Vec<Remark>,
}

impl PullRequest {
    pub fn is_open(&self) -> bool {
        self.state == "open"
    }

    pub fn is_abandoned(&self) -> bool {
        !self.is_open() && self.merged_at.is_none()
    }

    pub fn body(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    pub fn url(&self) -> String {
        text::printable(&self.html_url).into_owned()
    }
}

impl<'a> GitHub<'a> {
    /// The client, or why there is none.
    pub fn at(address: Option<&'a Address>) -> Result<Self, String> {
        let address = address.ok_or("the remote is not on a forge")?;
        Ok(Self {
            gh: Gh::for_host(&address.host)?,
            address,
        })
    }

    /// The open pull request of `branch`, or else its newest.
    pub fn pull_request(&self, branch: &str) -> Result<Option<PullRequest>> {
        let all: Vec<PullRequest> = self.list(&format!(
            "pulls?head={}&state=all&per_page=100",
            encoded(&self.head(branch))
        ))?;
        Ok(all
            .into_iter()
            .max_by_key(|request| (request.is_open(), request.number)))
    }

    pub fn open(&self, branch: &str, base: &str, title: &str, body: &str) -> Result<PullRequest> {
        self.send(
            "POST",
            "pulls",
            &json!({"title": title, "body": body, "head": self.head(branch), "base": base}),
        )
    }

    pub fn update(&self, request: &PullRequest, title: &str, body: &str) -> Result<PullRequest> {
        self.send(
            "PATCH",
            &format!("pulls/{}", request.number),
            &json!({"title": title, "body": body}),
        )
    }

    pub fn talk(&self, PullRequest { number, .. }: &PullRequest) -> Result<Talk> {
        Ok(Talk {
            reviews: self.list(&format!("pulls/{number}/reviews?per_page=100"))?,
            on_lines: self.list(&format!("pulls/{number}/comments?per_page=100"))?,
            conversation: self.list(&format!("issues/{number}/comments?per_page=100"))?,
        })
    }

    fn head(&self, branch: &str) -> String {
        format!("{}:{branch}", self.address.branch_owner)
    }

    fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let answer = self
            .gh
            .pages(&format!("repos/{}/{path}", self.address.path))?;
        let pages = serde_json::Deserializer::from_slice(&answer).into_iter::<Vec<T>>();
        Ok(pages
            .collect::<Result<Vec<_>, _>>()
            .map_err(ForgeError::from)?
            .into_iter()
            .flatten()
            .collect())
    }

    fn send(&self, method: &str, path: &str, fields: &Value) -> Result<PullRequest> {
        let answer = self.gh.send(
            method,
            &format!("repos/{}/{path}", self.address.path),
            fields.to_string().as_bytes(),
        )?;
        Ok(serde_json::from_slice(&answer).map_err(ForgeError::from)?)
    }
}
