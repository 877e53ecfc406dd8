//! Draws a bot's Markdown as a chat app would, to see what a person reads and what can be pressed.

use super::{Button, Sent};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const SEND_LINK: &str = "dtmd://dingtalkclient/sendMessage?";
/// Found anywhere outside code, these are taken for a mention or a command.
const LIVE: [&str; 8] = ["<@", "</", "<at", "<qqbot", "@everyone", "dtmd://", "mqqapi://", "weixin://"];

pub fn render(markup: &str) -> Sent {
    let mut sent = Sent { markup: markup.into(), ..Sent::default() };
    let (mut in_code, mut outside_code, mut link) = (false, String::new(), None);
    for event in Parser::new_ext(markup, Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                link = Some((dest_url, sent.text.len()))
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let Some((address, start)) = link.take() else { continue };
                match address
                    .strip_prefix(SEND_LINK)
                    .and_then(|query| url::form_urlencoded::parse(query.as_bytes()).next())
                {
                    Some((_, data)) => {
                        let written = sent.text.split_off(start);
                        let label = written.trim_start_matches(['✅', '❌', ' ']);
                        let style = written[..written.len() - label.len()].to_owned();
                        sent.buttons.push(Button { label: label.into(), data: data.into(), style });
                    }
                    None => sent.live.push(address.to_string()),
                }
            }
            Event::Text(text) => {
                outside_code += if in_code { " " } else { &text };
                sent.text += &text;
            }
            Event::Code(code) => sent.text += &code,
            Event::Html(tag) | Event::InlineHtml(tag) => sent.live.push(tag.to_string()),
            Event::SoftBreak
            | Event::HardBreak
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::Heading(_)) => sent.text.push('\n'),
            _ => {}
        }
    }
    sent.live.extend(plain(&outside_code).live);
    Sent { text: plain(sent.text.trim_end()).text, ..sent }
}

pub fn plain(text: &str) -> Sent {
    let live = LIVE.into_iter().filter(|live| text.contains(live)).map(Into::into).collect();
    Sent { text: text.replace('\u{200b}', ""), markup: text.into(), live, ..Sent::default() }
}
