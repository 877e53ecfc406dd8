use super::{ApiError, Peer};
use axum::{
    extract::Request,
    http::{StatusCode, header},
};
use parking_lot::Mutex;
use ring::digest::{SHA256, digest};
use std::{collections::VecDeque, net::IpAddr, time::Duration};
use tapline_base::{Clock, Host, Secret, Words, words};
use tapline_storage::DataFolder;

const WINDOW: Duration = Duration::from_secs(60);
const GUESSES_EACH: usize = 10;
const GUESSES_IN_ALL: usize = 100;
/// A token as long as ours cannot be guessed, so others' guesses need not lock its holder out.
const UNGUESSABLE: usize = 32;
const SHORTEST: usize = 12;

/// An empty token passes, since one is then generated. `section` is where it is set.
pub(crate) fn check_token_length(section: &str, token: &Secret) -> Result<(), Words> {
    if token.is_empty() || token.expose().trim().chars().count() >= SHORTEST {
        return Ok(());
    }
    Err(words!(
        "`{section}.token` could be guessed. Use at least {SHORTEST} characters, or leave it empty to have one generated.",
        "`{section}.token` 太短，容易被猜到。请至少使用 {SHORTEST} 个字符，或留空以自动生成。"
    ))
}

pub fn new_token() -> Secret {
    hex::encode(rand::random::<[u8; UNGUESSABLE / 2]>()).into()
}

/// The token that is kept, sealed, in that file of the data folder; a new one if there is none.
pub fn stored_token(folder: &DataFolder, host: &dyn Host, file: &str) -> Result<Secret, Words> {
    let stored = folder.read::<String>(file)?.and_then(|sealed| host.unseal(&sealed).ok());
    if let Some(token) = stored.filter(|token| !token.is_empty()) {
        return Ok(token);
    }
    let token = new_token();
    folder.write(file, &host.seal(&token)?)?;
    Ok(token)
}

/// Digests are compared, so the time taken tells nothing of the token.
pub(crate) fn is_token(token: &Secret, offered: &str) -> bool {
    let [token, offered] = [token.expose(), offered].map(|text| digest(&SHA256, text.as_bytes()));
    token.as_ref() == offered.as_ref()
}

/// Checks `Authorization: Bearer`, and limits wrong guesses.
pub struct TokenGuard {
    clock: Clock,
    token: Mutex<Secret>,
    wrong: Mutex<VecDeque<(Duration, Option<IpAddr>)>>,
}

impl TokenGuard {
    pub fn new(token: Secret, clock: Clock) -> Self {
        Self { clock, token: Mutex::new(token), wrong: Mutex::default() }
    }

    pub fn token(&self) -> Secret {
        self.token.lock().clone()
    }

    /// True if it is another one.
    pub fn replace(&self, token: &Secret) -> bool {
        std::mem::replace(&mut *self.token.lock(), token.clone()) != *token
    }

    pub fn check(&self, request: &Request) -> Result<(), ApiError> {
        let line =
            request.headers().get(header::AUTHORIZATION).map(|line| String::from_utf8_lossy(line.as_bytes()));
        let bearer = line.as_ref().and_then(|line| line.split_once(' '));
        let Some((_, offered)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            let why = words!(
                "Sign in, or send the token as Authorization: Bearer TOKEN.",
                "请先登录，或通过 Authorization: Bearer 令牌 发送访问令牌。"
            );
            return Err(ApiError::new(StatusCode::UNAUTHORIZED, why));
        };
        let token = self.token();
        let now = self.clock.uptime();
        let right = !token.is_empty() && is_token(&token, offered.trim());
        // Every app on this device may pick any loopback address.
        let from =
            request.extensions().get::<Peer>().map(|peer| peer.remote.ip()).filter(|ip| !ip.is_loopback());
        let mut wrong = self.wrong.lock();
        wrong.retain(|(at, _)| now < *at + WINDOW);
        let throttled = wrong.len() >= GUESSES_IN_ALL
            || wrong.iter().filter(|(_, ip)| *ip == from).count() >= GUESSES_EACH;
        if right && (!throttled || token.expose().len() >= UNGUESSABLE) {
            Ok(())
        } else if throttled {
            let why = words!("Too many wrong tokens. Wait a minute.", "令牌错误次数过多，请一分钟后再试。");
            Err(ApiError::new(StatusCode::TOO_MANY_REQUESTS, why))
        } else {
            wrong.push_back((now, from));
            Err(ApiError::new(StatusCode::UNAUTHORIZED, words!("That token is wrong.", "令牌不正确。")))
        }
    }
}
