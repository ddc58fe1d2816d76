//! From a request to a page, an asset or an action.

use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, Path, Query, Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Json, Redirect, Response};
use axum::routing::get;

use super::access::{self, Access};
use super::actions::Action;
use super::site::{self, Site};
use super::views::Reader;
use super::{Address, View, WebError};
use crate::base::error::{Class, Error, Result};
use crate::base::text::Problem;
use crate::git::Repo;
use crate::model::plan::MAX_FILE;
use crate::ops::{Caller, Person, Workspace};

const HEADERS: [(&str, &str); 5] = [
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

pub struct Shared {
    pub access: Access,
    pub site: Site,
    pub git_dir: PathBuf,
    pub person: Option<Person>,
}

impl Shared {
    /// Opened for each request, so that it sees the policy and the settings as they are now.
    fn workspace(&self, address: &Address) -> Result<Workspace> {
        let caller = Caller::Agent("the review page acts only through a person".to_owned());
        Ok(Workspace {
            repo: Repo::containing(&self.git_dir)?,
            caller,
            chosen: address.session.clone(),
        })
    }

    fn page(&self, name: &str, uri: &Uri, known: Option<&HeaderValue>) -> Result<Response> {
        let address = address(name, uri)?;
        let workspace = self.workspace(&address)?;
        let reader = Reader::new(&workspace, self.site.mode);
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
        let mut address = address(name, uri)?;
        address.session.as_ref().ok_or(WebError::NoPage)?;
        let workspace = self.workspace(&address)?;
        let performed = Action::read(body)?.perform(&workspace, person)?;
        workspace.repo.tidy();
        if !matches!(address.view, View::Source) {
            address = Address::of(View::Plan, address.session);
        }
        let reader = Reader::new(&workspace, self.site.mode);
        let page = self
            .site
            .render(&reader, &address, &reader.stamp(&address)?)?;
        Ok(
            Json(serde_json::json!({"said": performed.said, "leaves": performed.leaves, "link": address.link(), "page": page}))
                .into_response(),
        )
    }
}

pub fn router(shared: Arc<Shared>) -> Router {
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

async fn protect(request: Request, next: Next) -> Response {
    let is_local = access::is_local(request.method(), request.headers());
    let mut response = if is_local {
        next.run(request).await
    } else {
        forbidden()
    };
    let headers = response.headers_mut();
    headers.extend(HEADERS.map(|(name, value)| {
        (
            HeaderName::from_static(name),
            HeaderValue::from_static(value),
        )
    }));
    // A page's own `meta` policy, which an export relies on, cannot forbid framing.
    let policy = HeaderValue::try_from(format!("{}; frame-ancestors 'none'", site::CONTENT_POLICY));
    headers.extend(policy.map(|policy| (header::CONTENT_SECURITY_POLICY, policy)));
    response
}

async fn needs_secret(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let given = request.uri().path().split('/').nth(1).unwrap_or_default();
    if shared.access.is_secret(given) {
        next.run(request).await
    } else {
        forbidden()
    }
}

async fn open(State(shared): State<Arc<Shared>>, Path(ticket): Path<String>) -> Response {
    shared
        .access
        .redeem(&ticket)
        .map_or_else(forbidden, |path| Redirect::to(&path).into_response())
}

async fn read(
    State(shared): State<Arc<Shared>>,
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
    State(shared): State<Arc<Shared>>,
    Path((_, name)): Path<(String, String)>,
    uri: Uri,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    blocking(move || {
        let body =
            body.map_err(|rejection| Problem::new(rejection.body_text(), "send less text").into());
        let answer = body.and_then(|body| shared.act(&name, &uri, &body));
        answer.unwrap_or_else(|error| (status(&error), Json(error.to_json())).into_response())
    })
    .await
}

async fn blocking(work: impl FnOnce() -> Response + Send + 'static) -> Response {
    let answer = tokio::task::spawn_blocking(work).await;
    answer.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

fn address(name: &str, uri: &Uri) -> Result<Address> {
    let view = View::named(name)?;
    let Query(address) = Query::<Address>::try_from_uri(uri)
        .map_err(|rejection| Problem::new(rejection.body_text(), "follow a link from the board"))?;
    Ok(Address { view, ..address })
}

fn status(error: &Error) -> StatusCode {
    let advice = error.advice();
    match (advice.code, advice.class) {
        ("read_only", _) => StatusCode::FORBIDDEN,
        ("no_page" | "no_log" | "unknown_session", _) => StatusCode::NOT_FOUND,
        (_, Class::Input) => StatusCode::BAD_REQUEST,
        (_, Class::Refused) => StatusCode::CONFLICT,
        (_, Class::Unknown) => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// Plain text, since the style sheet is behind the secret too.
fn forbidden() -> Response {
    let error = Error::from(WebError::Forbidden);
    (
        StatusCode::FORBIDDEN,
        format!("error: {error}\nhint: {}\n", error.advice().hint),
    )
        .into_response()
}
