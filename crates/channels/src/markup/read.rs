//! Reads a model's Markdown. What chats cannot draw (headings, lists, tables) becomes plain lines.

use super::{Style, StyledText, TextKind};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

pub fn markdown(source: &str, out: &mut StyledText) {
    let mut styles: Vec<Style> = Vec::new();
    let mut lists: Vec<Option<u64>> = Vec::new();
    let mut links = Vec::new();
    let mut first_cell = true;
    for event in Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        let mut style = styles.last().copied().unwrap_or_default();
        match event {
            Event::Start(tag) => {
                match tag {
                    Tag::Strong | Tag::Heading { .. } => style.bold = true,
                    Tag::Emphasis => style.italic = true,
                    Tag::Strikethrough => style.struck = true,
                    Tag::CodeBlock(_) => {
                        out.end_lines(1);
                        style = TextKind::Block.into();
                    }
                    Tag::BlockQuote(_) => out.push("│ ", style),
                    Tag::List(first) => lists.push(first),
                    Tag::Item => {
                        out.end_lines(1);
                        out.push(&bullet(&mut lists), style);
                    }
                    Tag::TableHead => (style.bold, first_cell) = (true, true),
                    Tag::TableRow => first_cell = true,
                    Tag::TableCell if !std::mem::take(&mut first_cell) => out.push(" │ ", style),
                    Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                        links.push((dest_url, out.0.len()))
                    }
                    _ => {}
                }
                styles.push(style);
            }
            Event::End(tag) => {
                styles.pop();
                let gap = if lists.is_empty() { 2 } else { 1 };
                match tag {
                    TagEnd::CodeBlock => {
                        out.0.pop_if(|last| *last == ('\n', style));
                        out.end_lines(gap);
                    }
                    TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Table | TagEnd::HtmlBlock => {
                        out.end_lines(gap)
                    }
                    TagEnd::TableHead | TagEnd::TableRow => out.end_lines(1),
                    TagEnd::List(_) => {
                        lists.pop();
                        out.end_lines(if lists.is_empty() { 2 } else { 1 });
                    }
                    // An address is never hidden behind a label.
                    TagEnd::Link | TagEnd::Image => {
                        if let Some((address, start)) = links.pop()
                            && !out.0.iter().skip(start).map(|(letter, _)| *letter).eq(address.chars())
                        {
                            out.push(&format!(" ({address})"), Style::default());
                        }
                    }
                    _ => {}
                }
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => out.push(&text, style),
            Event::Code(code) => out.push(&code, TextKind::Code.into()),
            Event::SoftBreak | Event::HardBreak => out.push("\n", Style::default()),
            Event::Rule => out.push("———\n\n", Style::default()),
            _ => {}
        }
    }
}

fn bullet(lists: &mut [Option<u64>]) -> String {
    let indent = "  ".repeat(lists.len().clamp(1, 6) - 1);
    match lists.last_mut() {
        Some(Some(number)) => {
            *number += 1;
            format!("{indent}{}. ", *number - 1)
        }
        _ => format!("{indent}• "),
    }
}
