//! Turns a frame's paint into pixels. The fonts are read in place, and only here.

use super::frame::{Frame, Paint, TextStyle};
use ab_glyph::{Font, FontRef, Glyph, GlyphId, PxScale, point};
use tapline_base::Words;
use tapline_screen::{Picture, Point, Rect, Size};

/// A phone is drawn 720 px wide, which is as much as anyone is sent.
const SCALE: f32 = 2.0 / 3.0;
const ICON_NAMES: &str = include_str!("../../fonts/icons.txt");

pub fn picture(frame: &Frame) -> Result<Picture, Words> {
    let font = |bytes| FontRef::try_from_slice(bytes).map_err(|error| Words::same(error.to_string()));
    let fonts = Fonts {
        regular: font(&include_bytes!("../../fonts/regular.ttf")[..])?,
        bold: font(include_bytes!("../../fonts/medium.ttf"))?,
        chinese: font(include_bytes!("../../fonts/chinese.ttf"))?,
        icons: font(include_bytes!("../../fonts/icons.ttf"))?,
    };
    let whole = scaled(frame.tree.size.into());
    let mut canvas =
        Canvas { rgba: rgba(0).repeat(whole.area() as usize), width: whole.width(), clip: whole };
    for (clip, paint) in &frame.paints {
        canvas.clip = scaled(*clip).intersection(whole).unwrap_or_default();
        match paint {
            Paint::Shape { area, radius, colour } => canvas.shape(scaled(*area), scale(*radius), *colour),
            Paint::Gradient { area, top, bottom } => canvas.gradient(scaled(*area), *top, *bottom),
            Paint::Shade => canvas.shade(),
            Paint::Text { area, text, pen } => fonts.write(&mut canvas, scaled(*area), text, *pen),
            Paint::Icon { centre, name, size, colour } => {
                fonts.icon(&mut canvas, *centre, name, *size, *colour)
            }
        }
    }
    let size = Size { width: whole.width().unsigned_abs(), height: whole.height().unsigned_abs() };
    Ok(Picture { size, rgba: canvas.rgba.into() })
}

struct Fonts<'a> {
    regular: FontRef<'a>,
    bold: FontRef<'a>,
    chinese: FontRef<'a>,
    icons: FontRef<'a>,
}

impl Fonts<'_> {
    fn write(&self, canvas: &mut Canvas, area: Rect, text: &str, pen: TextStyle) {
        let (latin, size) = (if pen.bold { &self.bold } else { &self.regular }, pen.size as f32 * SCALE);
        let measure = |letter: char| {
            let letter = if letter.is_whitespace() { ' ' } else { letter };
            let font = if latin.glyph_id(letter) == GlyphId(0) { &self.chinese } else { latin };
            let id = font.glyph_id(letter);
            (font, id, font.h_advance_unscaled(id) * size / em(font))
        };
        let (room, mut width, mut line) = (area.width() as f32, 0.0, Vec::new());
        for letter in text.chars().map(measure) {
            width += letter.2;
            line.push(letter);
            if width > room + 1.0 {
                while let Some(last) = line.pop_if(|_| width > room - size) {
                    width -= last.2;
                }
                line.push(measure('…'));
                break;
            }
        }
        let mut x = area.left as f32 + if pen.centred { (room - width) / 2.0 } else { 0.0 };
        let baseline = (area.centre().y as f32 + size * 0.36).round();
        for (font, id, advance) in line {
            canvas.glyph(font, id.with_scale_and_position(px(font, size), point(x, baseline)), pen.colour);
            x += advance;
        }
    }

    fn icon(&self, canvas: &mut Canvas, centre: Point, name: &str, size: i32, colour: u32) {
        let code = ICON_NAMES.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
        let Some(letter) = code.and_then(|code| char::from_u32(u32::from_str_radix(code, 16).ok()?)) else {
            return;
        };
        let corner = point(scale(centre.x - size / 2) as f32, scale(centre.y + size / 2) as f32);
        let glyph =
            self.icons.glyph_id(letter).with_scale_and_position(px(&self.icons, size as f32 * SCALE), corner);
        canvas.glyph(&self.icons, glyph, colour);
    }
}

fn em(font: &FontRef) -> f32 {
    font.units_per_em().unwrap_or(1000.0)
}

fn px(font: &FontRef, size: f32) -> PxScale {
    (size * font.height_unscaled() / em(font)).into()
}

struct Canvas {
    rgba: Vec<u8>,
    width: i32,
    clip: Rect,
}

impl Canvas {
    fn glyph(&mut self, font: &FontRef, glyph: Glyph, colour: u32) {
        if let Some(outline) = font.outline_glyph(glyph) {
            let corner = outline.px_bounds().min;
            outline.draw(|x, y, cover| {
                self.blend(corner.x as i32 + x as i32, corner.y as i32 + y as i32, colour, cover)
            });
        }
    }

    /// Whole runs are copied, and only the pixels along a corner's edge are blended.
    fn shape(&mut self, area: Rect, radius: i32, colour: u32) {
        let radius = radius.min(area.width() / 2).min(area.height() / 2);
        let run = rgba(colour).repeat(area.width() as usize);
        for y in area.top..area.bottom {
            let rise = (radius - (y - area.top).min(area.bottom - 1 - y)) as f32 - 0.5;
            let mut edge = 0;
            while rise > 0.0 && edge < radius {
                let cover = radius as f32 + 0.5 - rise.hypot((radius - edge) as f32 - 0.5);
                if cover >= 1.0 {
                    break;
                }
                self.blend(area.left + edge, y, colour, cover);
                self.blend(area.right - 1 - edge, y, colour, cover);
                edge += 1;
            }
            if let Some(line) =
                Rect::new(area.left + edge, y, area.right - edge, y + 1).intersection(self.clip)
            {
                let (start, length) = (self.offset(line.left, y), line.width() as usize * 4);
                self.rgba[start..start + length].copy_from_slice(&run[..length]);
            }
        }
    }

    fn gradient(&mut self, area: Rect, top: u32, bottom: u32) {
        for y in area.top..area.bottom {
            let (from, to, share) = (rgba(top), rgba(bottom), (y - area.top) as f32 / area.height() as f32);
            let [red, green, blue] = [0, 1, 2].map(|channel| mix(from[channel], to[channel], share));
            self.shape(Rect { top: y, bottom: y + 1, ..area }, 0, u32::from_be_bytes([0, red, green, blue]));
        }
    }

    /// Most rows repeat the one above, which spares an unoptimised build most of the work.
    fn shade(&mut self) {
        let (mut light, mut dark) = (Vec::new(), Vec::new());
        for row in self.rgba.chunks_exact_mut(self.width as usize * 4) {
            if *row != *light {
                (light, dark) = (row.to_vec(), row.to_vec());
                for [red, green, blue, _] in dark.as_chunks_mut().0 {
                    (*red, *green, *blue) = (*red / 2, *green / 2, *blue / 2);
                }
            }
            row.copy_from_slice(&dark);
        }
    }

    fn blend(&mut self, x: i32, y: i32, colour: u32, cover: f32) {
        if cover > 0.004 && self.clip.contains(Point { x, y }) {
            let (start, [red, green, blue, _]) = (self.offset(x, y), rgba(colour));
            if let [r, g, b] = &mut self.rgba[start..start + 3] {
                (*r, *g, *b) = (mix(*r, red, cover), mix(*g, green, cover), mix(*b, blue, cover));
            }
        }
    }

    fn offset(&self, x: i32, y: i32) -> usize {
        (y * self.width + x) as usize * 4
    }
}

fn mix(from: u8, to: u8, share: f32) -> u8 {
    (f32::from(from) + (f32::from(to) - f32::from(from)) * share.min(1.0)) as u8
}

fn rgba(colour: u32) -> [u8; 4] {
    (colour << 8 | 0xff).to_be_bytes()
}

fn scale(length: i32) -> i32 {
    (length as f32 * SCALE).round() as i32
}

fn scaled(area: Rect) -> Rect {
    <[i32; 4]>::from(area).map(scale).into()
}
