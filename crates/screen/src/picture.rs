use crate::{Rect, Size};
use bytes::Bytes;
use image::{DynamicImage, RgbaImage, metadata::Orientation};
use std::{fmt::Display, io::Cursor};
use tapline_base::{Words, words};
use zune_jpeg::{
    JpegDecoder,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

const PNG: &[u8] = b"\x89PNG";
const JPEG: &[u8] = b"\xff\xd8\xff";
/// Twice a 4K display.
const MAX_PIXELS: u64 = 16_000_000;
/// Twice an 8K display.
const MAX_DISPLAY_PIXELS: u64 = 4 * MAX_PIXELS;

/// The pixels of a whole display, row by row, four bytes each (RGBA). A phone may hand it over
/// already shrunk, so its size need not be the display's.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Picture {
    pub size: Size,
    pub rgba: Bytes,
}

impl Picture {
    /// Whether a file begins as a PNG or a JPEG does.
    pub fn is_file(file: &[u8]) -> bool {
        file.starts_with(PNG) || file.starts_with(JPEG)
    }

    /// From a PNG or JPEG file.
    pub fn decode(file: &[u8]) -> Result<Self, Words> {
        if file.starts_with(PNG) { decode_png(file, MAX_PIXELS) } else { decode_jpeg(file) }
    }

    /// From what `screencap -p` prints. A phone with several displays prints a warning first.
    pub fn of_screencap(output: &[u8]) -> Option<Self> {
        let start = output.windows(PNG.len()).position(|bytes| bytes == PNG)?;
        decode_png(&output[start..], MAX_DISPLAY_PIXELS).ok()
    }

    /// Whether all of an area has one colour, so that no text or control shows there.
    pub fn is_plain(&self, area: Rect) -> bool {
        const NOISE: u8 = 6;
        let Some(area) = area.intersection(self.size.into()).filter(|_| self.is_whole()) else {
            return false;
        };
        let row = |y: i32| {
            let start = y as usize * self.size.width as usize;
            self.rgba[4 * (start + area.left as usize)..4 * (start + area.right as usize)].chunks_exact(4)
        };
        let mut pixels = (area.top..area.bottom).flat_map(row);
        let Some(first) = pixels.next() else { return false };
        pixels.all(|pixel| pixel.iter().zip(first).all(|(a, b)| a.abs_diff(*b) <= NOISE))
    }

    pub fn check_whole(&self) -> Result<(), Words> {
        if self.is_whole() {
            return Ok(());
        }
        Err(words!("The phone sent a broken screenshot.", "手机返回的截图已损坏。"))
    }

    /// Whether it has pixels, and as many as its size says.
    pub(crate) fn is_whole(&self) -> bool {
        let pixels = u64::from(self.size.width) * u64::from(self.size.height);
        pixels > 0 && pixels.checked_mul(4) == Some(self.rgba.len() as u64)
    }
}

fn decode_png(file: &[u8], limit: u64) -> Result<Picture, Words> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
    let mut reader = decoder.read_info().map_err(broken)?;
    let size = within_limit(reader.info().width, reader.info().height, limit)?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or(0)];
    if reader.next_frame(&mut pixels).map_err(broken)?.color_type == png::ColorType::GrayscaleAlpha {
        pixels = pixels.as_chunks().0.iter().flat_map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect();
    }
    Ok(Picture { size, rgba: pixels.into() })
}

fn decode_jpeg(file: &[u8]) -> Result<Picture, Words> {
    let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGBA);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    decoder.decode_headers().map_err(broken)?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let size = within_limit(width as u32, height as u32, MAX_PIXELS)?;
    let pixels = RgbaImage::from_raw(size.width, size.height, decoder.decode().map_err(broken)?);
    let mut image = DynamicImage::from(pixels.ok_or_else(|| broken("too few pixels"))?);
    // A camera stores a photo as its sensor lay, and notes which way is up.
    if let Some(orientation) = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif)) {
        image.apply_orientation(orientation);
    }
    let size = Size { width: image.width(), height: image.height() };
    Ok(Picture { size, rgba: image.into_bytes().into() })
}

fn within_limit(width: u32, height: u32, limit: u64) -> Result<Size, Words> {
    if u64::from(width) * u64::from(height) > limit {
        return Err(words!(
            "The picture has {width} by {height} pixels, and the limit is {limit} in all. Shrink or crop it.",
            "图片为 {width}×{height} 像素，上限为共 {limit} 像素。请缩小或裁剪。"
        ));
    }
    Ok(Size { width, height })
}

fn broken(error: impl Display) -> Words {
    let error = error.to_string();
    let error = error.trim();
    words!("It is not a whole PNG or JPEG picture: {error}", "这不是完整的 PNG 或 JPEG 图片：{error}")
}
