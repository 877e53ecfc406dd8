//! An owner's photo, made small enough for any model.

use bytes::Bytes;
use image::{DynamicImage, GrayImage, ImageFormat, ImageReader, Limits, RgbImage, metadata::Orientation};
use jpeg_decoder::{CodingProcess, PixelFormat};
use std::io::Cursor;

/// Providers shrink anything larger themselves, and some refuse it.
const LONGEST_SIDE: u32 = 1568;
/// A file this small, in a format that every provider takes, is sent as it is.
const SMALL_FILE: usize = 500 << 10;
const DECODED_LIMIT: usize = 50 << 20;
const QUALITY: u8 = 85;

/// The photo as an upright JPEG of at most 1568 pixels a side. One that is small already, or that
/// cannot be decoded within 50 MB, comes back unchanged, and the model's server decides.
pub fn shrink_photo(file: Bytes) -> Bytes {
    let decoded = match image::guess_format(&file) {
        Ok(ImageFormat::Jpeg) => decode_jpeg(&file),
        Ok(format) => decode_other(&file, format),
        Err(_) => None,
    };
    decoded.and_then(encode).unwrap_or(file)
}

struct Decoded {
    image: DynamicImage,
    orientation: Orientation,
}

fn is_small(file: &[u8], width: u32, height: u32) -> bool {
    file.len() <= SMALL_FILE && width.max(height) <= LONGEST_SIDE
}

/// This decoder can scale as it reads, so a 50-megapixel photo never takes its 150 MB.
fn decode_jpeg(file: &[u8]) -> Option<Decoded> {
    let mut decoder = jpeg_decoder::Decoder::new(file);
    decoder.read_info().ok()?;
    let info = decoder.info()?;
    // Any other process keeps the whole picture's coefficients, whatever the scale.
    let is_streamed = info.coding_process == CodingProcess::DctSequential;
    let coefficient_bytes = usize::from(info.width) * usize::from(info.height) * 4;
    if is_small(file, info.width.into(), info.height.into())
        || (!is_streamed && coefficient_bytes > DECODED_LIMIT)
    {
        return None;
    }
    let (width, height) = decoder.scale(LONGEST_SIDE as u16, LONGEST_SIDE as u16).ok()?;
    // Its planes and the result are held together.
    if usize::from(width) * usize::from(height) * 5 > DECODED_LIMIT {
        return None;
    }
    let pixels = decoder.decode().ok()?;
    let image = match info.pixel_format {
        PixelFormat::RGB24 => RgbImage::from_raw(width.into(), height.into(), pixels)?.into(),
        PixelFormat::L8 => GrayImage::from_raw(width.into(), height.into(), pixels)?.into(),
        PixelFormat::L16 | PixelFormat::CMYK32 => return None,
    };
    let orientation = decoder.exif_data().and_then(Orientation::from_exif_chunk);
    Some(Decoded { image, orientation: orientation.unwrap_or(Orientation::NoTransforms) })
}

fn decode_other(file: &[u8], format: ImageFormat) -> Option<Decoded> {
    let reader = || ImageReader::with_format(Cursor::new(file), format);
    let (width, height) = reader().into_dimensions().ok()?;
    if format == ImageFormat::Png && is_small(file, width, height) {
        return None;
    }
    let mut limits = Limits::default();
    limits.max_alloc = Some(DECODED_LIMIT as u64);
    let mut reader = reader();
    reader.limits(limits);
    Some(Decoded { image: reader.decode().ok()?, orientation: Orientation::NoTransforms })
}

fn encode(Decoded { mut image, orientation }: Decoded) -> Option<Bytes> {
    if image.width().max(image.height()) > LONGEST_SIDE {
        image = image.thumbnail(LONGEST_SIDE, LONGEST_SIDE);
    }
    image.apply_orientation(orientation);
    let mut rgba = image.into_rgba8();
    // JPEG has no transparency, and dark print on a clear ground would turn all black.
    for pixel in rgba.pixels_mut().filter(|pixel| pixel[3] < u8::MAX) {
        let alpha = u16::from(pixel[3]);
        pixel.0 = pixel.0.map(|value| (255 - (255 - u16::from(value)) * alpha / 255) as u8);
    }
    let mut jpeg = Vec::new();
    let encoder = jpeg_encoder::Encoder::new(&mut jpeg, QUALITY);
    encoder.encode(&rgba, rgba.width() as u16, rgba.height() as u16, jpeg_encoder::ColorType::Rgba).ok()?;
    Some(jpeg.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its width, its height and its first pixel.
    fn read(jpeg: &[u8]) -> (u16, u16, u8) {
        let mut decoder = jpeg_decoder::Decoder::new(jpeg);
        let pixels = decoder.decode().unwrap();
        let info = decoder.info().unwrap();
        (info.width, info.height, pixels[0])
    }

    fn png(width: u32, height: u32) -> Bytes {
        let mut file = Cursor::new(Vec::new());
        DynamicImage::new_rgba8(width, height).write_to(&mut file, ImageFormat::Png).unwrap();
        file.into_inner().into()
    }

    #[test]
    fn a_camera_photo_is_shrunk_and_turned_upright() {
        let mut file = Vec::new();
        let mut encoder = jpeg_encoder::Encoder::new(&mut file, 90);
        let turned = b"Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        encoder.add_app_segment(1, turned.to_vec()).unwrap();
        encoder.encode(&vec![0; 4000 * 1000], 4000, 1000, jpeg_encoder::ColorType::Luma).unwrap();
        assert_eq!(read(&shrink_photo(file.into())), (392, 1568, 0));
    }

    #[test]
    fn a_clear_ground_turns_white() {
        assert_eq!(read(&shrink_photo(png(3136, 32))), (1568, 16, 255));
    }

    #[test]
    fn small_and_unreadable_files_stay_as_they_are() {
        for file in [png(300, 200), Bytes::from_static(b"\xff\xd8\xff broken"), Bytes::new()] {
            assert_eq!(shrink_photo(file.clone()), file);
        }
    }
}
