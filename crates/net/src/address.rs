use tapline_base::text::is_invisible;
use url::{Host, Url};

/// An address without what a paste or a Chinese keyboard brings along.
pub fn clean_address(typed: &str) -> String {
    typed.replace(is_invisible, "").replace('：', ":").replace('／', "/").trim().to_owned()
}

/// An http or https address as people type or paste it. With no scheme it is https, unless it is local.
pub fn web_address(typed: &str) -> Option<Url> {
    let typed = clean_address(typed);
    let schemeless = !typed.contains("://");
    let mut url = Url::parse(&if schemeless { format!("https://{typed}") } else { typed.clone() }).ok()?;
    let on_port_443 = url.port().is_none() && typed.contains(":443");
    if schemeless && is_local(&url) && !on_port_443 {
        url.set_scheme("http").ok()?;
    }
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// This device, its own network, or a private overlay such as Tailscale (100.64.0.0/10).
pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(ip)) => {
            let overlay = matches!(ip.octets(), [100, 64..128, ..]);
            ip.is_loopback() || ip.is_private() || ip.is_link_local() || ip.is_unspecified() || overlay
        }
        Some(Host::Ipv6(ip)) => ip.is_loopback() || ip.is_unique_local() || ip.is_unicast_link_local(),
        Some(Host::Domain(name)) => {
            let private = [".localhost", ".local", ".lan", ".internal", ".home.arpa"];
            !name.contains('.') || private.iter().any(|end| name.ends_with(end))
        }
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_address_is_https_only_on_port_443() {
        let scheme = |typed| web_address(typed).unwrap().scheme().to_owned();
        assert_eq!([scheme("localhost:44321"), scheme("localhost:443/v1")], ["http", "https"]);
    }
}
