//! The browsers that are signed in. Only digests of their keys are stored.

use super::SignedIn;
use crate::http::new_token;
use jiff::{SignedDuration, Timestamp};
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};
use std::{cmp::Reverse, net::IpAddr};
use tapline_base::{Clock, Secret, Words};
use tapline_storage::DataFolder;
use tokio_util::sync::CancellationToken;

const FILE: &str = "console-sessions.json";
const LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Past this many, the one that has been unused for longest is signed out.
const MAX_SESSIONS: usize = 100;
/// So that a busy page does not write the file at each request.
const LAST_USE_STEP: SignedDuration = SignedDuration::from_mins(10);

pub(super) struct Sessions {
    folder: DataFolder,
    clock: Clock,
    stored: Stored,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    salt: String,
    /// Of the salt and the token, so that a change of the token while Tapline was off is noticed.
    token_digest: String,
    sessions: Vec<Session>,
}

#[derive(Serialize, Deserialize)]
struct Session {
    key_digest: String,
    #[serde(flatten)]
    device: Device,
    #[serde(skip)]
    ended: CancellationToken,
}

/// What the owner is shown of a session.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Device {
    pub id: String,
    user_agent: String,
    address: IpAddr,
    signed_in: Timestamp,
    last_used: Timestamp,
}

impl Session {
    fn signed_in(&self) -> SignedIn {
        let expires = self.device.signed_in.checked_add(LIFETIME).unwrap_or(Timestamp::MIN);
        SignedIn { id: self.device.id.clone(), expires, ended: self.ended.clone() }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.ended.cancel();
    }
}

fn digest_of(text: &str) -> String {
    hex::encode(digest(&SHA256, text.as_bytes()))
}

impl Sessions {
    pub fn open(folder: &DataFolder, clock: &Clock) -> Result<Self, Words> {
        let stored = folder.read(FILE)?.unwrap_or_default();
        Ok(Self { folder: folder.clone(), clock: clock.clone(), stored })
    }

    /// Ends every session that began under another token.
    pub fn use_token(&mut self, token: &Secret) {
        let salted = |salt: &str| digest_of(&[salt, token.expose()].concat());
        if salted(&self.stored.salt) == self.stored.token_digest {
            return;
        }
        let had_sessions = !self.stored.sessions.is_empty();
        let salt = new_token().expose().to_owned();
        self.stored = Stored { token_digest: salted(&salt), salt, sessions: Vec::new() };
        if had_sessions {
            self.save_or_warn();
        }
    }

    /// Returns the new session's key. On a full disk it lasts until a restart.
    pub fn begin(&mut self, user_agent: String, address: IpAddr) -> Secret {
        let key = new_token();
        let now = self.clock.now();
        let id = format!("{:016x}", rand::random::<u64>());
        let device = Device { id, user_agent, address, signed_in: now, last_used: now };
        let sessions = &mut self.stored.sessions;
        sessions.sort_by_key(|session| Reverse(session.device.last_used));
        sessions.truncate(MAX_SESSIONS - 1);
        sessions
            .insert(0, Session { key_digest: digest_of(key.expose()), device, ended: Default::default() });
        self.save_or_warn();
        key
    }

    pub fn end(&mut self, id: &str) -> Result<(), Words> {
        self.stored.sessions.retain(|session| session.device.id != id);
        self.save()
    }

    /// Also notes that the session was used, and from where.
    pub fn with_key(&mut self, key: &str, address: IpAddr) -> Option<SignedIn> {
        let now = self.clock.now();
        let key_digest = digest_of(key);
        let session = self.unexpired().find(|session| session.key_digest == key_digest)?;
        let signed_in = session.signed_in();
        if now.duration_since(session.device.last_used) >= LAST_USE_STEP {
            session.device.last_used = now;
            session.device.address = address;
            self.save_or_warn();
        }
        Some(signed_in)
    }

    pub fn with_id(&mut self, id: &str) -> Option<SignedIn> {
        self.unexpired().find(|session| session.device.id == id).map(|session| session.signed_in())
    }

    pub fn devices(&mut self) -> Vec<Device> {
        self.unexpired().map(|session| session.device.clone()).collect()
    }

    fn unexpired(&mut self) -> impl Iterator<Item = &mut Session> {
        let now = self.clock.now();
        self.stored.sessions.retain(|session| now < session.signed_in().expires);
        self.stored.sessions.iter_mut()
    }

    fn save(&self) -> Result<(), Words> {
        self.folder.write(FILE, &self.stored)
    }

    fn save_or_warn(&self) {
        if let Err(why) = self.save() {
            tracing::warn!("{why}");
        }
    }
}
