//! From a request to a page, an asset or an action.

use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, Query, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Json, Redirect, Response};
use axum::routing::get;

use super::access::{self, Access};
use super::actions::PageAction;
use super::address::{PageAddress, View};
use super::error::WebError;
use super::site::{self, Site};
use super::views::{RepoReader, WorkWatch};
use crate::base::error::{Class, Error, Result};
use crate::base::text::Problem;
use crate::git::{Repo, StoreError};
use crate::model::plan::MAX_FILE;
use crate::ops::{self, Caller, Network, Person, Workspace};
use crate::ui::render;

const HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

/// What every request is answered from.
pub(super) struct ServerState {
    pub access: Access,
    pub site: Site,
    pub git_dir: PathBuf,
    pub person: Option<Person>,
    pub work: WorkWatch,
}

impl ServerState {
    /// Opened for each request, so that it sees the policy and the settings as they are now.
    fn workspace(&self, address: &PageAddress) -> Result<Workspace> {
        let caller = Caller::Agent("the review page acts only through a person".to_owned());
        Ok(Workspace {
            repo: Repo::containing(&self.git_dir)?,
            caller,
            chosen: address.session.clone(),
            network: Some(Network::default()),
            variables: Vec::new(),
        })
    }

    /// `known` is the stamp of the page that the browser already shows.
    fn page(&self, name: &str, uri: &Uri, known: Option<&HeaderValue>) -> Result<Response> {
        let address = parse_address(name, uri)?;
        let workspace = self.workspace(&address)?;
        let work = self
            .work
            .findings(&workspace.repo, &address, known.is_some())?;
        let reader = RepoReader::new(&workspace, self.site.mode).with_work(work);

        let stamp = reader.stamp(&address)?;
        if known.is_some_and(|known| *known == stamp) {
            return Ok(StatusCode::NOT_MODIFIED.into_response());
        }

        let html = self.site.render(&reader, &address, &stamp)?;
        Ok(([(header::ETAG, stamp)], Html(html)).into_response())
    }

    /// Answers with the page to show next, since a server that waited for this decision will not be asked again.
    fn act(&self, name: &str, uri: &Uri, body: &[u8]) -> Result<Response> {
        let person = self.person.ok_or(WebError::ReadOnly)?;
        let address = parse_address(name, uri)?;
        if address.session.is_none() {
            return Err(WebError::NoPage.into());
        }

        let mut workspace = self.workspace(&address)?;
        // A comment on code quotes the files that the page shows.
        let shown = self.work.findings(&workspace.repo, &address, true)?;
        if let Some(git_dir) = shown.worktree() {
            workspace.repo = Repo::containing(git_dir)?;
        }

        let action = PageAction::read(body)?;
        let performed = action.perform(&workspace, person)?;
        ops::tidy(&workspace.repo);

        let mut said = performed.said.to_owned();
        if let Some(unsynced) = workspace.take_unsynced() {
            said += &format!(" {}", render::sync::unsynced(&unsynced));
        }

        // A fetch may have brought another policy.
        let workspace = self.workspace(&address)?;
        let next = if action.is_conversation() || address.view == View::Source {
            address
        } else {
            PageAddress::of(View::Plan, address.session)
        };
        let work = self.work.findings(&workspace.repo, &next, false)?;
        let reader = RepoReader::new(&workspace, self.site.mode).with_work(work);
        let stamp = reader.stamp(&next)?;
        let answer = serde_json::json!({
            "said": said,
            "leaves": performed.leaves,
            "link": next.link(),
            "page": self.site.render(&reader, &next, &stamp)?,
        });
        Ok(Json(answer).into_response())
    }
}

pub(super) fn router(shared: Arc<ServerState>) -> Router {
    Router::new()
        .route("/{secret}/{name}", get(read).post(write))
        .route_layer(middleware::from_fn_with_state(shared.clone(), needs_secret))
        .route("/open/{ticket}", get(open))
        .fallback(async || forbidden())
        .layer(middleware::from_fn(protect))
        // JSON may spell each byte of a plan with two.
        .layer(DefaultBodyLimit::max(2 * MAX_FILE))
        .with_state(shared)
}

/// Refuses requests from elsewhere, and puts the security headers on every answer.
async fn protect(request: Request, next: Next) -> Response {
    let is_local = access::is_local(request.method(), request.headers());
    let mut response = if is_local {
        next.run(request).await
    } else {
        forbidden()
    };

    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }

    // A page's own `meta` policy, which an export relies on, cannot forbid framing.
    let policy = format!("{}; frame-ancestors 'none'", site::CONTENT_POLICY);
    if let Ok(policy) = HeaderValue::try_from(policy) {
        headers.insert(header::CONTENT_SECURITY_POLICY, policy);
    }
    response
}

async fn needs_secret(
    State(shared): State<Arc<ServerState>>,
    request: Request,
    next: Next,
) -> Response {
    let given = request.uri().path().split('/').nth(1).unwrap_or_default();
    if shared.access.is_secret(given) {
        next.run(request).await
    } else {
        forbidden()
    }
}

async fn open(State(shared): State<Arc<ServerState>>, Path(ticket): Path<String>) -> Response {
    match shared.access.redeem(&ticket) {
        Some(path) => Redirect::to(&path).into_response(),
        None => forbidden(),
    }
}

async fn read(
    State(shared): State<Arc<ServerState>>,
    Path((_, name)): Path<(String, String)>,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    if let Some(asset) = site::ASSETS.iter().find(|asset| asset.name == name) {
        return ([(header::CONTENT_TYPE, asset.media_type)], asset.text).into_response();
    }

    blocking(move || {
        let page = shared.page(&name, &uri, headers.get(header::IF_NONE_MATCH));
        page.unwrap_or_else(|error| {
            (status(&error), Html(shared.site.failure(&error))).into_response()
        })
    })
    .await
}

async fn write(
    State(shared): State<Arc<ServerState>>,
    Path((_, name)): Path<(String, String)>,
    uri: Uri,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    blocking(move || {
        let answer = match body {
            Ok(body) => shared.act(&name, &uri, &body),
            Err(rejection) => Err(Problem::new(rejection.body_text(), "send less text").into()),
        };
        answer.unwrap_or_else(|error| (status(&error), Json(error.to_json())).into_response())
    })
    .await
}

async fn blocking(work: impl FnOnce() -> Response + Send + 'static) -> Response {
    let answer = tokio::task::spawn_blocking(work).await;
    answer.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

fn parse_address(name: &str, uri: &Uri) -> Result<PageAddress> {
    let view = View::named(name)?;
    let Query(address) = Query::<PageAddress>::try_from_uri(uri)
        .map_err(|rejection| Problem::new(rejection.body_text(), "follow a link from the board"))?;
    Ok(PageAddress { view, ..address })
}

fn status(error: &Error) -> StatusCode {
    match error.as_a() {
        Some(WebError::ReadOnly) => return StatusCode::FORBIDDEN,
        Some(WebError::NoPage | WebError::NoLog) => return StatusCode::NOT_FOUND,
        _ => {}
    }
    if let Some(StoreError::UnknownSession(_) | StoreError::OnlyOnRemote { .. }) = error.as_a() {
        return StatusCode::NOT_FOUND;
    }

    match error.advice().class {
        Class::Input => StatusCode::BAD_REQUEST,
        Class::Refused => StatusCode::CONFLICT,
        Class::Unknown => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// Plain text, since the style sheet is behind the secret too.
fn forbidden() -> Response {
    let error = Error::from(WebError::Forbidden);
    let text = format!("error: {error}\nhint: {}\n", error.advice().hint);
    (StatusCode::FORBIDDEN, text).into_response()
}
