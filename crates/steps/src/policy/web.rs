//! An address is a way to carry data out, so only those that the owner gave are opened unasked.

use tapline_base::Pattern;
use url::Url;

/// One ends at a quote or an angle bracket, as in JSON and in mail.
static ADDRESS: Pattern = Pattern::new(
    r#"(?i)[a-z][a-z0-9+.-]*://[!#-;=?-~]+|\b(?:[a-z0-9-]+\.)+(?:[a-z]{2,}|\d{1,3}\.\d{1,3}\.\d{1,3})\b(?:[/:?#][!#-;=?-~]*)?"#,
);

/// As a browser reads what is typed: with no scheme, it is https.
pub fn parse(given: &str) -> Option<Url> {
    let given = given.trim();
    let has_scheme =
        given.split_once(':').is_some_and(|(scheme, rest)| rest.starts_with("//") || !scheme.contains('.'));
    Url::parse(&if has_scheme { given.to_owned() } else { format!("https://{given}") }).ok()
}

pub fn addresses_in(text: &str) -> impl Iterator<Item = Url> {
    ADDRESS
        .find_iter(text)
        .filter_map(|found| parse(found.as_str().trim_end_matches(['.', ',', '!', '?', ')', '\'', ';'])))
}

/// Whether text typed into an address bar would be gone to, not searched for.
pub fn is_address(typed: &str) -> bool {
    let typed = typed.trim();
    let starts_with_one = ADDRESS.find(typed).is_some_and(|found| found.start() == 0);
    let one_word = !typed.split(['/', '?', '#']).next().unwrap_or_default().contains(char::is_whitespace);
    one_word && (starts_with_one || typed.contains([':', '.', '。']) && typed.contains(char::is_alphabetic))
}

pub fn is_same(a: &Url, b: &Url) -> bool {
    let host = |url: &Url| url.host_str().map(|host| host.trim_start_matches("www.").to_owned());
    let rest = |url: &Url| url[url::Position::AfterHost..].trim_end_matches('/').to_owned();
    (host(a), rest(a), a.username(), a.password()) == (host(b), rest(b), b.username(), b.password())
}
