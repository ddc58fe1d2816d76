//! The templates and assets that are built into the program, and the making of a page from them.

use std::sync::{Arc, Mutex};

use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, ErrorKind, UndefinedBehavior, Value, context};
use serde::Serialize;

use super::views::Reader;
use super::{Address, View, WebError};
use crate::base::error::{Error, Result};
use crate::base::text;

pub const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                                  connect-src 'self'; form-action 'self'; base-uri 'none'";

macro_rules! built_in {
    ($name:literal) => {
        include_str!(concat!("../../../templates/web/", $name))
    };
}

macro_rules! templates {
    ($($name:literal),*) => { &[$(($name, built_in!($name))),*] };
}

macro_rules! asset {
    ($name:literal, $media_type:literal, exported: $exported:literal) => {
        Asset {
            name: $name,
            media_type: $media_type,
            text: built_in!($name),
            exported: $exported,
        }
    };
}

const TEMPLATES: &[(&str, &str)] = templates![
    "board.html",
    "changes.html",
    "compare.html",
    "decide.html",
    "edit.html",
    "failure.html",
    "frame.html",
    "history.html",
    "log.html",
    "parts.html",
    "plan.html",
    "session.html",
    "source.html",
    "todos.html"
];

const STYLE: &str = concat!(
    built_in!("style/theme.css"),
    built_in!("style/forms.css"),
    built_in!("style/frame.css"),
    built_in!("style/board.css"),
    built_in!("style/session.css"),
    built_in!("style/plan.css"),
    built_in!("style/source.css"),
    built_in!("style/history.css")
);

pub const ASSETS: [Asset; 5] = [
    Asset {
        name: "style.css",
        media_type: "text/css; charset=utf-8",
        text: STYLE,
        exported: true,
    },
    asset!("icon.svg", "image/svg+xml", exported: true),
    asset!("page.js", "text/javascript; charset=utf-8", exported: true),
    asset!("live.js", "text/javascript; charset=utf-8", exported: false),
    asset!("review.js", "text/javascript; charset=utf-8", exported: false),
];

pub struct Asset {
    pub name: &'static str,
    pub media_type: &'static str,
    pub text: &'static str,
    pub exported: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Served to a person, who can comment, edit and decide.
    Review,
    /// Served, and read-only.
    Watch,
    /// Files, which may be published: they hold nothing that only this machine should see.
    Export,
}

pub struct Site {
    pub mode: Mode,
    templates: Environment<'static>,
    /// In an export, the pages that have been linked to.
    links: Arc<Mutex<Vec<Address>>>,
}

impl Site {
    pub fn new(mode: Mode) -> Result<Self> {
        let (mut templates, links) = (Environment::new(), Arc::<Mutex<Vec<Address>>>::default());
        templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        let syntax = minijinja::syntax::SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build();
        templates.set_syntax(syntax.map_err(faulty)?);
        TEMPLATES
            .iter()
            .try_for_each(|(name, source)| templates.add_template(name, source))
            .map_err(faulty)?;
        templates.add_global("mode", Value::from(Serde(mode)));
        templates.add_global("content_policy", CONTENT_POLICY);
        templates.add_filter("counted", |count: usize, noun: &str| {
            text::counted(count, noun)
        });
        templates.add_filter("visible", crate::base::text::spelled_out);
        let linked = links.clone();
        templates.add_function("href", move |view: &str, parts: Kwargs| {
            let address = address(view, &parts)?;
            if mode != Mode::Export {
                return Ok(address.link());
            }
            let file = address.file();
            linked
                .lock()
                .into_iter()
                .for_each(|mut linked| linked.push(address.clone()));
            Ok::<_, minijinja::Error>(file)
        });
        Ok(Self {
            mode,
            templates,
            links,
        })
    }

    /// `stamp` is what the page asks the server about, to learn that it is out of date.
    pub fn render(&self, reader: &Reader<'_>, address: &Address, stamp: &str) -> Result<String> {
        let frame = context! {
            stamp,
            address => Serde(address),
            repository => reader.repository(),
            has_todos => reader.only().is_none(),
        };
        self.fill(
            address.view.name(),
            context! { ..frame, ..reader.view(address)? },
        )
    }

    pub fn failure(&self, error: &Error) -> String {
        let (message, hint) = (
            text::printable(&error.to_string()).into_owned(),
            error.advice().hint,
        );
        let page = self.fill(
            "failure",
            context! { message => &message, hint => text::printable(&hint).as_ref() },
        );
        page.unwrap_or_else(|_| "The page could not be made.".to_owned())
    }

    pub fn take_links(&self) -> Vec<Address> {
        self.links
            .lock()
            .map(|mut links| std::mem::take(&mut *links))
            .unwrap_or_default()
    }

    fn fill(&self, name: &str, facts: Value) -> Result<String> {
        let template = self
            .templates
            .get_template(&format!("{name}.html"))
            .map_err(faulty)?;
        template.render(facts).map_err(faulty)
    }
}

/// What a template means by `href("plan", session=name, at=commit)`.
fn address(view: &str, parts: &Kwargs) -> Result<Address, minijinja::Error> {
    fn part<T: std::str::FromStr>(
        parts: &Kwargs,
        key: &str,
    ) -> Result<Option<T>, minijinja::Error> {
        let text: Option<&str> = parts.get(key)?;
        text.map(|text| text.parse().map_err(|_| ErrorKind::InvalidOperation.into()))
            .transpose()
    }
    let address = Address {
        view: View::named(view).map_err(|_| ErrorKind::InvalidOperation)?,
        session: part(parts, "session")?,
        at: part(parts, "at")?,
        from: parts.get("since")?,
        other: part(parts, "other")?,
        output: part(parts, "output")?,
        search: None,
    };
    parts.assert_all_used().map(|()| address)
}

fn faulty(error: minijinja::Error) -> Error {
    WebError::Faulty(error.to_string()).into()
}
