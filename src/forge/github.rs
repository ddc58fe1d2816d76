//! GitHub, through the few calls of its API that a review needs. `gh` makes them.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::{DeserializeOwned, Error as _};
use serde_json::{Value, json};

use super::address::{Address, encoded};
use super::interface::{Forge, ForgeClient, NoClient};
use super::pull_request::{
    Description, Discussion, FileLine, ForgeComment, ForgeReview, PullRequest, RequestState,
    ReviewVerdict,
};
use crate::base::error::{Advice, Class, Explain, Result};
use crate::model::session::ObjectId;
use crate::system::process::Gh;

/// The REST API does not say when a description was edited.
const LAST_EDIT_QUERY: &str = "query($owner: String!, $name: String!, $number: Int!) { \
    repository(owner: $owner, name: $name) { pullRequest(number: $number) { lastEditedAt } } }";

pub(super) struct GitHub;

impl Forge for GitHub {
    /// An Enterprise server can have any name, and only `gh` knows which ones are.
    fn serves(&self, _: &Address) -> bool {
        true
    }

    fn request_refs(&self) -> &'static str {
        "refs/pull/*/head"
    }

    fn new_request_url(&self, address: &Address, branch: &str, base: &str) -> String {
        let host = web_host(address);
        let path = &address.path;
        let base = encoded(base);
        let owner = encoded(&address.branch_owner);
        let branch = encoded(branch);

        format!("https://{host}/{path}/compare/{base}...{owner}:{branch}?expand=1")
    }

    fn connect(&self, address: &Address) -> Result<Box<dyn ForgeClient>, NoClient> {
        let gh = Gh::for_host(web_host(address));

        Ok(Box::new(GitHubClient {
            gh: gh.map_err(|reason| NoClient::unsupported(&reason))?,
            address: address.clone(),
        }))
    }
}

fn web_host(address: &Address) -> &str {
    match address.host.as_str() {
        "ssh.github.com" => "github.com",
        host => host,
    }
}

struct GitHubClient {
    gh: Gh,
    address: Address,
}

impl ForgeClient for GitHubClient {
    fn pull_request(&self, branch: &str) -> Result<Option<PullRequest>> {
        let head = encoded(&self.head(branch));
        let all: Vec<ApiPull> = self.list(&format!("pulls?head={head}&state=all&per_page=100"))?;

        let requests = all.into_iter().map(ApiPull::into_request);
        Ok(requests.max_by_key(|request| (request.state == RequestState::Open, request.number)))
    }

    fn open(&self, branch: &str, base: &str, description: &Description) -> Result<PullRequest> {
        let fields = json!({
            "title": description.title,
            "body": description.body,
            "head": self.head(branch),
            "base": base,
        });
        self.send("POST", "pulls", &fields)
    }

    fn update(&self, request: &PullRequest, description: &Description) -> Result<PullRequest> {
        let fields = json!({"title": description.title, "body": description.body});
        self.send("PATCH", &format!("pulls/{}", request.number), &fields)
    }

    fn description_edited_at(&self, request: &PullRequest) -> Result<Option<Timestamp>> {
        let (owner, name) = self.address.path.split_once('/').unwrap_or_default();
        let variables = json!({"owner": owner, "name": name, "number": request.number});
        let query = json!({"query": LAST_EDIT_QUERY, "variables": variables}).to_string();
        let answer = self.gh.send("POST", "graphql", query.as_bytes())?;

        Ok(read_last_edit(&answer).map_err(UnreadableAnswer)?)
    }

    fn discussion(&self, request: &PullRequest) -> Result<Discussion> {
        let list = |kind: &str, what: &str| {
            self.list::<ApiRemark>(&format!("{kind}/{}/{what}?per_page=100", request.number))
        };
        let mut reviews = list("pulls", "reviews")?;
        let mut on_lines = list("pulls", "comments")?;
        let conversation = list("issues", "comments")?;

        let drafts: HashSet<_> = reviews
            .extract_if(.., |review| review.state.as_deref() == Some("PENDING"))
            .map(|draft| Some(draft.id))
            .collect();
        on_lines.retain(|remark| !drafts.contains(&remark.pull_request_review_id));

        // A reply names the first comment of its thread, and that names its review.
        let review_of: HashMap<_, _> = on_lines
            .iter()
            .filter_map(|remark| Some((remark.id, remark.pull_request_review_id?)))
            .collect();

        let mut comments = Vec::new();
        for review in &reviews {
            comments.push(review.to_comment("review"));
        }
        for remark in &on_lines {
            let review = remark.in_reply_to_id.and_then(|id| review_of.get(&id));
            comments.push(ForgeComment {
                replies_to_review: review.map(|&id| source("review", id)),
                ..remark.to_comment("review-comment")
            });
        }
        for remark in &conversation {
            comments.push(ForgeComment {
                is_in_conversation: true,
                ..remark.to_comment("comment")
            });
        }

        let reviews = reviews
            .iter()
            .filter_map(|review| review.to_review(request))
            .collect();
        Ok(Discussion { comments, reviews })
    }
}

impl GitHubClient {
    /// How the API names a branch, which may be in a fork.
    fn head(&self, branch: &str) -> String {
        format!("{}:{branch}", self.address.branch_owner)
    }

    fn endpoint(&self, path: &str) -> String {
        format!("repos/{}/{path}", self.address.path)
    }

    fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        let answer = self.gh.pages(&self.endpoint(path))?;

        let mut all = Vec::new();
        for page in serde_json::Deserializer::from_slice(&answer).into_iter::<Vec<T>>() {
            all.extend(page.map_err(UnreadableAnswer)?);
        }
        Ok(all)
    }

    fn send(&self, method: &str, path: &str, fields: &Value) -> Result<PullRequest> {
        let body = fields.to_string();
        let answer = self
            .gh
            .send(method, &self.endpoint(path), body.as_bytes())?;

        let pull: ApiPull = serde_json::from_slice(&answer).map_err(UnreadableAnswer)?;
        Ok(pull.into_request())
    }
}

fn source(kind: &str, id: u64) -> String {
    format!("github/{kind}/{id}")
}

/// An answer without the field is an error, and must not read as "never edited".
fn read_last_edit(answer: &[u8]) -> serde_json::Result<Option<Timestamp>> {
    let answer: Value = serde_json::from_slice(answer)?;
    let field = answer.pointer("/data/repository/pullRequest/lastEditedAt");
    let field = field.ok_or_else(|| serde_json::Error::missing_field("lastEditedAt"))?;

    match Option::<String>::deserialize(field)? {
        Some(time) => Ok(Some(time.parse().map_err(serde_json::Error::custom)?)),
        None => Ok(None),
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the forge's answer is not what GitHub documents: {0}")]
struct UnreadableAnswer(serde_json::Error);

impl Explain for UnreadableAnswer {
    fn advice(&self) -> Advice {
        Class::Unknown.advise("forge_answer", "check `gh auth status`, and upgrade `gh`")
    }
}

/// Absent where the account has been deleted.
#[derive(Deserialize)]
struct ApiUser {
    login: String,
}

#[derive(Deserialize)]
struct ApiPull {
    number: u64,
    html_url: String,
    state: String,
    merged_at: Option<String>,
    title: String,
    body: Option<String>,
    user: Option<ApiUser>,
}

impl ApiPull {
    fn into_request(self) -> PullRequest {
        let state = if self.state == "open" {
            RequestState::Open
        } else if self.merged_at.is_some() {
            RequestState::Merged
        } else {
            RequestState::Abandoned
        };

        PullRequest {
            number: self.number,
            url: self.html_url,
            state,
            description: Description {
                title: self.title,
                body: self.body.unwrap_or_default(),
            },
            author: self.user.map(|user| user.login),
        }
    }
}

/// A review, a comment on a line or a comment on the conversation. Each has some of the fields.
#[derive(Deserialize)]
struct ApiRemark {
    id: u64,
    user: Option<ApiUser>,
    body: Option<String>,
    author_association: Option<String>,
    #[serde(alias = "submitted_at")]
    created_at: Option<String>,
    state: Option<String>,
    commit_id: Option<ObjectId>,
    pull_request_review_id: Option<u64>,
    in_reply_to_id: Option<u64>,
    path: Option<String>,
    side: Option<String>,
    original_commit_id: Option<ObjectId>,
    original_line: Option<u32>,
}

impl ApiRemark {
    fn to_comment(&self, kind: &str) -> ForgeComment {
        let login = self.user.as_ref().map_or("ghost", |user| &user.login);
        let association = self.author_association.as_deref();

        ForgeComment {
            source: source(kind, self.id),
            login: login.to_owned(),
            is_from_member: matches!(association, Some("OWNER" | "MEMBER" | "COLLABORATOR")),
            text: self.body.clone().unwrap_or_default(),
            requests_changes: self.verdict() == Some(ReviewVerdict::ChangesRequested),
            is_in_conversation: false,
            replies_to_review: None,
            made_at: self.made_at(),
            commit: self.original_commit_id.or(self.commit_id),
            line: self.line(),
        }
    }

    /// `None` if it decides nothing, or its writer's account is gone.
    fn to_review(&self, request: &PullRequest) -> Option<ForgeReview> {
        Some(ForgeReview {
            source: source("review", self.id),
            login: self.user.as_ref()?.login.clone(),
            url: format!("{}#pullrequestreview-{}", request.url, self.id),
            verdict: self.verdict()?,
            made_at: self.made_at(),
            commit: self.commit_id,
        })
    }

    fn made_at(&self) -> Option<Timestamp> {
        self.created_at.as_ref()?.parse().ok()
    }

    /// A state that we do not know takes an earlier approval back, as a dismissal does.
    fn verdict(&self) -> Option<ReviewVerdict> {
        match self.state.as_deref() {
            Some("COMMENTED") => None,
            Some("APPROVED") => Some(ReviewVerdict::Approved),
            Some("CHANGES_REQUESTED") => Some(ReviewVerdict::ChangesRequested),
            _ => Some(ReviewVerdict::Dismissed),
        }
    }

    /// A line on the left of the diff belongs to the base, and not to the commit.
    fn line(&self) -> Option<FileLine> {
        if self.side.as_deref() == Some("LEFT") || self.original_commit_id.is_none() {
            return None;
        }

        Some(FileLine {
            path: self.path.clone()?,
            number: self.original_line?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_a_remote_gives_the_same_page() {
        for url in [
            "https://github.com/acme/shop",
            "https://asha:secret@github.com/acme/shop.git/",
            "git@github.com:acme/shop.git",
            "ssh://git@ssh.github.com:443/acme/shop.git",
        ] {
            let address = Address::parse(url).unwrap();
            assert_eq!(
                GitHub.new_request_url(&address, "plan/c++", "main"),
                "https://github.com/acme/shop/compare/main...acme:plan/c%2B%2B?expand=1"
            );
        }
    }
}
