use std::error::Error;

/// The innermost reason, such as "Connection refused". The outer ones say little, and name the
/// address, which may hold a key.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    let innermost = std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error);
    if innermost.is::<reqwest::Error>() { "the request failed".to_owned() } else { innermost.to_string() }
}
