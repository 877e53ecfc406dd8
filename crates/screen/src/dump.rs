//! Reads what `uiautomator dump` and Appium write.

mod printed;

use crate::{Node, Rect, SYSTEM_UI, Size, Tree, Window, WindowKind};
use roxmltree::Node as Tag;
use tapline_base::{Words, text::cut, words};

const MAX_MEGABYTES: usize = 16;
const MAX_DEPTH: usize = 200;
const MAX_NODES: usize = 20_000;
/// Work grows with the square of these two. Real dumps have a few windows and some 30 attributes.
const MAX_WINDOWS: usize = 100;
const MAX_ATTRIBUTES: usize = 100;
/// Android allows no longer name, and every element holds a copy.
const MAX_PACKAGE: usize = 255;

/// A dump does not state the display's size, so the tree gets the extent of its windows.
pub fn read_dump(bytes: &[u8]) -> Result<Tree, Words> {
    if bytes.len() > MAX_MEGABYTES << 20 {
        return Err(refusal(&words!("it is larger than {MAX_MEGABYTES} MB", "大小超过 {MAX_MEGABYTES} MB")));
    }
    let (xml, ..) = encoding_rs::UTF_8.decode(bytes);
    let xml = printed::with_legal_characters(printed::without_messages(&xml));
    check_extent(&xml)?;
    let document = roxmltree::Document::parse(&xml).map_err(|error| {
        let error = cut(&error.to_string(), 200).into_owned();
        refusal(&words!("it is not whole XML ({error})", "不是完整的 XML（{error}）"))
    })?;
    let top = document.root_element();
    let roots: Vec<Tag> = match top.tag_name().name() {
        "hierarchy" => top.children().filter(Tag::is_element).collect(),
        "displays" => windows_of_first_display(top),
        _ if top.has_attribute("bounds") => vec![top],
        _ => return Err(refusal(&words!("it has no <hierarchy>", "其中没有 <hierarchy>"))),
    };
    if roots.len() > MAX_WINDOWS {
        return Err(refusal(&words!("it has over {MAX_WINDOWS} windows", "窗口超过 {MAX_WINDOWS} 个")));
    }

    let mut handles = 0;
    let mut windows: Vec<Window> =
        roots.iter().map(|root| window(*root, roots.len(), &mut handles)).collect();
    // Dumps list the status bar first, though it lies on top.
    windows.sort_by_key(|window| window.kind != WindowKind::App);
    let extent = windows.iter().map(|window| window.bounds).fold(Rect::default(), Rect::union);
    let side = |name, seen: i32| {
        top.attribute(name).and_then(|n| n.parse().ok()).unwrap_or(0).max(seen.unsigned_abs())
    };
    let size = Size { width: side("width", extent.right), height: side("height", extent.bottom) };
    Ok(Tree { size, windows, ..Tree::default() })
}

/// `uiautomator dump --windows` lists them from the top down, each with a hierarchy of its own.
fn windows_of_first_display<'a>(displays: Tag<'a, 'a>) -> Vec<Tag<'a, 'a>> {
    let tags = displays.first_element_child().into_iter().flat_map(|display| display.descendants());
    let hierarchies = tags.filter(|tag| tag.has_tag_name("hierarchy"));
    hierarchies.rev().filter_map(|hierarchy| hierarchy.first_element_child()).collect()
}

fn refusal(why: &Words) -> Words {
    words!(
        "This screen dump cannot be read: {why}. Make a new one with `uiautomator dump`. A picture must be PNG or JPEG.",
        "无法读取这份界面转储：{why}。请用 `uiautomator dump` 重新导出。图片须为 PNG 或 JPEG。";
        why
    )
}

/// The parser recurses, so depth has to be checked before it runs.
fn check_extent(mut xml: &str) -> Result<(), Words> {
    let (mut depth, mut nodes) = (0_usize, 0);
    while let Some((_, tag)) = xml.split_once('<') {
        nodes += usize::from(!tag.starts_with('/'));
        if nodes > MAX_NODES {
            return Err(refusal(&words!("it has over {MAX_NODES} nodes", "节点超过 {MAX_NODES} 个")));
        }
        let not_tags = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
        if let Some((body, end)) =
            not_tags.iter().find_map(|(start, end)| Some((tag.strip_prefix(start)?, end)))
        {
            xml = body.split_once(end).map_or("", |(_, rest)| rest);
            continue;
        }
        let (mut quote, mut attributes) = (None, 0);
        let closes = |byte| {
            match quote {
                None if matches!(byte, b'"' | b'\'') => (quote, attributes) = (Some(byte), attributes + 1),
                Some(open) if open == byte => quote = None,
                _ => {}
            }
            quote.is_none() && byte == b'>'
        };
        let (tag, rest) = tag.split_at(tag.bytes().position(closes).unwrap_or(tag.len()));
        xml = rest;
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else {
            depth += usize::from(!tag.ends_with('/'));
        }
        if depth > MAX_DEPTH {
            return Err(refusal(&words!("it is over {MAX_DEPTH} levels deep", "嵌套超过 {MAX_DEPTH} 层")));
        }
        if attributes > MAX_ATTRIBUTES {
            let why = words!(
                "a node has over {MAX_ATTRIBUTES} attributes",
                "某个节点的属性超过 {MAX_ATTRIBUTES} 个"
            );
            return Err(refusal(&why));
        }
    }
    Ok(())
}

fn window(tag: Tag, windows: usize, handles: &mut u32) -> Window {
    let package = tag.attribute("package").unwrap_or_default();
    let kind = match package {
        _ if windows == 1 => WindowKind::App,
        SYSTEM_UI => WindowKind::System,
        _ if package.contains("inputmethod") || package.contains("keyboard") => WindowKind::Keyboard,
        _ => WindowKind::App,
    };
    let mut root = node(tag, handles);
    root.forget_passwords();
    let bounds = root.walk().map(|node| node.bounds).find(|bounds| !bounds.is_empty()).unwrap_or_default();
    Window { package: cut(package, MAX_PACKAGE).into(), kind, bounds, root: Some(root), ..Window::default() }
}

fn node(tag: Tag, handles: &mut u32) -> Node {
    let mut node = attributes(tag);
    *handles += 1;
    node.handle = *handles;
    for child in tag.children().filter(Tag::is_element) {
        node.children.push(self::node(child, handles));
    }
    node
}

fn attributes(tag: Tag) -> Node {
    let mut node = Node { class: tag.tag_name().name().to_owned(), ..Node::default() };
    let (mut checkable, mut checked, mut showing_hint) = (false, false, false);
    for attribute in tag.attributes() {
        let value = attribute.value();
        let yes = value == "true";
        match attribute.name() {
            "class" => value.clone_into(&mut node.class),
            "resource-id" => node.id = value.to_owned(),
            "text" => node.text = value.to_owned(),
            "content-desc" => node.description = value.to_owned(),
            "hint" => node.hint = value.to_owned(),
            "state-description" => node.state = value.to_owned(),
            "bounds" => node.bounds = bounds(value).unwrap_or_default(),
            "drawing-order" => node.drawing_order = value.parse().unwrap_or(0),
            "clickable" => node.clickable = yes,
            "long-clickable" => node.long_clickable = yes,
            "editable" => node.editable = yes,
            "scrollable" => node.scrollable = yes,
            "selected" => node.selected = yes,
            "focusable" => node.focusable = yes,
            "focused" => node.focused = yes,
            "enabled" => node.disabled = value == "false",
            "password" => node.password = yes,
            "checkable" => checkable = yes,
            "checked" => checked = yes,
            "showing-hint" => showing_hint = yes,
            _ => {}
        }
    }
    // Some options say that they are checked, and never that they can be.
    node.checked = (checkable || checked).then_some(checked);
    node.editable |= node.class.contains("EditText") || node.class.contains("AutoComplete");
    // An empty field reports its hint as its text.
    if node.editable && (showing_hint || node.text == node.hint) && !node.text.is_empty() {
        node.hint = std::mem::take(&mut node.text);
    }
    node
}

/// From `[left,top][right,bottom]`.
fn bounds(text: &str) -> Option<Rect> {
    let mut numbers = text.split(['[', ']', ',', ' ']).filter(|part| !part.is_empty());
    let mut next = || numbers.next()?.parse().ok();
    Some(Rect::new(next()?, next()?, next()?, next()?))
}
