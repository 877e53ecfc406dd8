//! A download's address stays in the browser's history, so it carries a ticket in place of the
//! session key: leave to read one path for a minute.

use ring::hmac;
use tapline_base::Clock;

/// It may be used more than once, since a WebView hands the address on to the download manager.
const LIFETIME_SECONDS: u64 = 60;

pub(super) struct Tickets(hmac::Key);

impl Default for Tickets {
    fn default() -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, &rand::random::<[u8; 32]>()))
    }
}

impl Tickets {
    pub fn issue(&self, session_id: &str, path: &str, clock: &Clock) -> String {
        let claim = format!("{session_id}-{}", clock.uptime().as_secs() + LIFETIME_SECONDS);
        let signature = hmac::sign(&self.0, format!("{claim} {path}").as_bytes());
        format!("{claim}.{}", hex::encode(signature))
    }

    /// Whose ticket it is, if it is for this path and still valid.
    pub fn session_id(&self, ticket: &str, path: &str, clock: &Clock) -> Option<String> {
        let (claim, signature) = ticket.split_once('.')?;
        hmac::verify(&self.0, format!("{claim} {path}").as_bytes(), &hex::decode(signature).ok()?).ok()?;
        let (session_id, expiry) = claim.split_once('-')?;
        (clock.uptime().as_secs() < expiry.parse().ok()?).then(|| session_id.to_owned())
    }
}
