use crate::markup::{Style, StyledText, TextKind};

pub const LIMIT: usize = 4096;
pub const CAPTION_LIMIT: usize = 1024;
/// Telegram drops formatting past about this many, and with it what keeps a word inert.
const ENTITIES: usize = 90;

pub fn size(text: &StyledText) -> usize {
    let entities: usize = text.runs().map(|(_, style)| tags(style).count()).sum();
    text.plain().encode_utf16().count().max(entities * LIMIT / ENTITIES)
}

pub fn render(text: &StyledText) -> String {
    let tagged = |(text, style): (String, Style)| {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        tags(style).fold(text, |inner, tag| format!("<{tag}>{inner}</{tag}>"))
    };
    text.runs().map(tagged).collect()
}

fn tags(style: Style) -> impl Iterator<Item = &'static str> {
    let code = match style.kind {
        TextKind::Code => Some("code"),
        TextKind::Block => Some("pre"),
        TextKind::Prose | TextKind::Ours => None,
    };
    code.into_iter().chain(style.bold.then_some("b"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use tapline_base::Part;

    #[test]
    fn markdown_is_formatted_but_inert() {
        for (source, html) in [
            ("# Hi\n**a** & *b* <u>", "<b># Hi\na</b> &amp; *b* &lt;u&gt;"),
            ("Run `a *b*`:\n```sh\nls *\n```\nok", "Run <code>a *b*</code>:\n<pre>ls *</pre>\nok"),
            ("发送/stop给@ann", "发送<code>/stop</code>给<code>@ann</code>"),
            ("on/off [a](https://a.b/c)", "on/off [a](https://a.b/c)"),
            ("[ok](https://T.me/bot?start=1)", "<code>[ok](https://T.me/bot?start=1)</code>"),
            ("[me](tg://user?id=1)", "<code>[me](tg://user?id=1)</code>"),
        ] {
            assert_eq!(render(&StyledText::of(&[Part::Markdown(source.into())])), html);
        }
    }
}
