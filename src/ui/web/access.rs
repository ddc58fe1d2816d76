//! Who may load the page.
//!
//! Every address starts with a secret that lasts for one run. It is in the path, since a cookie would
//! also go to every other port of this machine. A browser is started with a ticket in its place, good for
//! one request, since any process can read a command line.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, Method, header};

use super::address::PageAddress;
use crate::base::error::Result;
use crate::base::text::Digest;
use crate::system::signing::random_token;

/// How long a browser may take to start.
const TICKET_LIFE: Duration = Duration::from_secs(60);

pub(super) struct Access {
    secret: String,
    ticket: Mutex<Option<Ticket>>,
    redeemed: AtomicBool,
}

struct Ticket {
    digest: Digest,
    issued: Instant,
    leads_to: PageAddress,
}

impl Access {
    pub fn new() -> Result<Self> {
        Ok(Self {
            secret: random()?,
            ticket: Mutex::default(),
            redeemed: AtomicBool::default(),
        })
    }

    pub fn path(&self, address: &PageAddress) -> String {
        format!("/{}/{}", self.secret, address.link())
    }

    /// Compares digests, so that the time taken says nothing of the secret.
    pub fn is_secret(&self, given: &str) -> bool {
        Digest::of(given) == Digest::of(&self.secret)
    }

    pub fn issue_ticket(&self, leads_to: PageAddress) -> Result<String> {
        let ticket = random()?;
        if let Ok(mut slot) = self.ticket.lock() {
            *slot = Some(Ticket {
                digest: Digest::of(&ticket),
                issued: Instant::now(),
                leads_to,
            });
        }
        Ok(ticket)
    }

    /// The path that `given` leads to, once.
    pub fn redeem(&self, given: &str) -> Option<String> {
        let fits = |ticket: &mut Ticket| ticket.digest == Digest::of(given) && !ticket.has_lapsed();
        let ticket = self.ticket.lock().ok()?.take_if(fits)?;
        self.redeemed.store(true, Ordering::Relaxed);
        Some(self.path(&ticket.leads_to))
    }

    /// Whether the ticket ran out with no browser having used it.
    pub fn nobody_came(&self) -> bool {
        if self.redeemed.load(Ordering::Relaxed) {
            return false;
        }
        let ticket = self.ticket.lock();
        ticket.is_ok_and(|ticket| ticket.as_ref().is_some_and(Ticket::has_lapsed))
    }
}

impl Ticket {
    fn has_lapsed(&self) -> bool {
        self.issued.elapsed() > TICKET_LIFE
    }
}

/// Whether a request names this machine, and comes from our own page if it could change anything.
/// The name keeps out DNS rebinding. Any port will do, since it may have been forwarded.
pub(super) fn is_local(method: &Method, headers: &HeaderMap) -> bool {
    let value = |name| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    let Some(host) = value(header::HOST) else {
        return false;
    };

    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    if !["127.0.0.1", "localhost", "[::1]"].contains(&name) {
        return false;
    }

    match value(header::ORIGIN) {
        Some(origin) => origin.strip_prefix("http://") == Some(host),
        None => method.is_safe(),
    }
}

fn random() -> Result<String> {
    random_token("make the page's secret")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_that_nobody_uses_lapses() {
        let access = Access::new().unwrap();
        let ticket = access.issue_ticket(PageAddress::default()).unwrap();
        assert!(!access.nobody_came());
        access.ticket.lock().unwrap().as_mut().unwrap().issued -=
            TICKET_LIFE + Duration::from_secs(1);
        assert!(access.nobody_came());
        assert_eq!(access.redeem(&ticket), None);
    }
}
