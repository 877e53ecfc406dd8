use crate::markup::{Style, StyledText, TextKind};

pub const LIMIT: usize = 4096;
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
    let Style { kind, bold, italic, struck } = style;
    [
        (kind == TextKind::Code, "code"),
        (kind == TextKind::Block, "pre"),
        (bold, "b"),
        (italic, "i"),
        (struck, "s"),
    ]
    .into_iter()
    .filter_map(|(on, tag)| on.then_some(tag))
}

#[cfg(test)]
mod tests {
    use super::*;
    use tapline_base::Part;

    #[test]
    fn markdown_is_formatted_but_inert() {
        for (source, html) in [
            ("# Hi\n**a** & *b* <u>", "<b>Hi</b>\n\n<b>a</b> &amp; <i>b</i> &lt;u&gt;"),
            ("- a\n  1. b\n- c", "• a\n  1. b\n• c"),
            ("|a|b|\n|-|-|\n|1|2|", "<b>a │ b</b>\n1 │ 2"),
            ("发送/**stop**给@ann", "发送<code>/stop</code>给<code>@ann</code>"),
            ("on/off [a](https://a.b/c)", "on/off a (https://a.b/c)"),
            ("[ok](https://T.me/bot?start=1)", "ok <code>(https://T.me/bot?start=1)</code>"),
            ("[me](tg://user?id=1)", "me <code>(tg://user?id=1)</code>"),
        ] {
            assert_eq!(render(&StyledText::of(&[Part::Markdown(source.into())])), html);
        }
    }
}
