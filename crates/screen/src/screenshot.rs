//! Screenshots as they leave the phone: small, with secrets blacked out, and marked.

use crate::{
    Element, Frame, Picture, Point, Rect, Screen, Size,
    canvas::Canvas,
    element::Role,
    grid,
    screen::MAX_LINES,
    tag::{self, WHITE},
};
use tapline_base::{Image, Words, words};

const QUALITY: u8 = 75;
const BLACK: [u8; 3] = [0, 0, 0];
/// Dark enough for white digits. Neighbours differ, so that a number is seen to belong to its box.
const COLOURS: [[u8; 3]; 4] = [[200, 0, 40], [0, 70, 210], [0, 115, 50], [140, 0, 170]];
const DOT: i32 = 2;
/// A person reads the picture in a chat on a small phone.
const OWNER_DOT: i32 = 3;
const MAX_NUMBERS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marks {
    None,
    /// Each element's number, for a model.
    Numbers,
    /// Larger numbers, for an owner who drives by hand, and perhaps a grid of named cells.
    ForOwner {
        grid: bool,
    },
    /// A box around what is about to be touched, for the owner.
    Target(Rect),
}

/// A JPEG of the size of [`Frame::picture`]. Password fields and `hidden` are blacked out. All
/// rectangles are in the screen's pixels.
pub fn render_screenshot(
    picture: &Picture,
    screen: &Screen,
    marks: Marks,
    hidden: &[Rect],
) -> Result<Image, Words> {
    let display =
        Some(screen.tree().size).filter(|size| !Rect::from(*size).is_empty()).unwrap_or(picture.size);
    let frame = Frame::picture(display);
    let mut canvas = Canvas::resampled(picture, frame.size())?;
    let passwords = screen.tree().nodes().filter(|node| node.password).map(|node| node.bounds);
    let secrets: Vec<Rect> =
        passwords.chain(hidden.iter().copied()).filter(|rect| !rect.is_empty()).collect();
    if !secrets.is_empty() && is_turned(picture.size, display) {
        return Err(words!(
            "The screen turned while its picture was taken. Try again.",
            "截图时屏幕发生了旋转，请重试。"
        ));
    }
    for secret in secrets {
        // Shrinking smears an edge into the next pixel.
        canvas.fill(in_frame(secret, frame).grown(1), BLACK);
    }
    match marks {
        Marks::None => {}
        Marks::Numbers => number(&mut canvas, screen, frame, DOT),
        Marks::ForOwner { grid } => {
            if grid {
                grid::draw(&mut canvas, display, frame);
            }
            number(&mut canvas, screen, frame, OWNER_DOT);
        }
        Marks::Target(target) => {
            canvas.outline(in_frame(target, frame).grown(6), 7, WHITE);
            canvas.outline(in_frame(target, frame).grown(5), 5, COLOURS[0]);
        }
    }

    let Size { width, height } = frame.size();
    let mut jpeg = Vec::new();
    jpeg_encoder::Encoder::new(&mut jpeg, QUALITY)
        .encode(canvas.rgb(), width as u16, height as u16, jpeg_encoder::ColorType::Rgb)
        .map_err(|error| words!("The screenshot could not be encoded: {error}", "截图编码失败：{error}"))?;
    Ok(Image { jpeg: jpeg.into(), width, height })
}

fn is_turned(picture: Size, display: Size) -> bool {
    let shape = |size: Size| f64::from(size.width) / f64::from(size.height);
    (shape(picture) / shape(display)).ln().abs() > 0.3
}

fn number(canvas: &mut Canvas, screen: &Screen, frame: Frame, dot: i32) {
    let marked = |element: &&Element| element.role != Role::List && screen.tap_point(element).is_some();
    let elements: Vec<&Element> =
        screen.elements().iter().take(MAX_LINES).filter(marked).take(MAX_NUMBERS).collect();
    let colour = |element: &Element| COLOURS[element.n as usize % COLOURS.len()];
    let mut tags: Vec<Rect> = Vec::new();
    for element in &elements {
        let size = tag::size(&element.n.to_string(), dot);
        let misleads = |tag: Rect| {
            let under = screen.element_at(frame.to_screen(tag.centre()));
            under.is_some_and(|other| other.role == Role::Control && other.n != element.n)
        };
        tags.push(place_tag(canvas, in_frame(element.bounds, frame), size, &tags, misleads));
    }
    for element in &elements {
        canvas.outline(in_frame(element.bounds, frame), 1, colour(element));
    }
    for (element, tag) in elements.iter().zip(tags) {
        tag::draw(canvas, tag, &element.n.to_string(), dot, colour(element));
    }
}

/// At the corner or side of the box where the picture is emptiest, clear of other tags and, if
/// it can be, not on another control.
fn place_tag(
    canvas: &Canvas,
    of: Rect,
    (width, height): (i32, i32),
    taken: &[Rect],
    misleads: impl Fn(Rect) -> bool,
) -> Rect {
    let page = canvas.area();
    let (right, low) = (of.right - width, of.bottom - height);
    let inside = [(of.left, of.top), (right, of.top), (of.left, low), (right, low)];
    let outside =
        [(of.left - width, of.top), (of.right, of.top), (of.left, of.top - height), (of.left, of.bottom)];
    let tags = inside.into_iter().chain(outside).map(|(x, y)| {
        let (x, y) = (x.min(page.right - width).max(0), y.min(page.bottom - height).max(0));
        Rect::new(x, y, x + width, y + height)
    });
    let cost = |(rank, tag): &(usize, Rect)| {
        let clash: i64 = taken.iter().filter_map(|other| other.intersection(*tag)).map(Rect::area).sum();
        let strays = if *rank < inside.len() { 0 } else { 12 } + 20 * i64::from(misleads(*tag));
        clash * 10 + canvas.detail(*tag) + strays + *rank as i64
    };
    tags.enumerate().min_by_key(cost).map_or(of, |(_, tag)| tag)
}

pub(crate) fn in_frame(rect: Rect, frame: Frame) -> Rect {
    let first = frame.to_frame(Point { x: rect.left, y: rect.top });
    let last = frame.to_frame(Point { x: rect.right.saturating_sub(1), y: rect.bottom.saturating_sub(1) });
    Rect::new(first.x, first.y, last.x.saturating_add(1), last.y.saturating_add(1))
}
