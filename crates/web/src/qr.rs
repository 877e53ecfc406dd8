use qrcode::{Color, QrCode};
use serde::Serialize;

/// The light border that scanners need, in modules.
const MARGIN: usize = 4;

/// A QR code as one SVG path, which a page shows with `drawing("qr", size, path)`.
#[derive(Serialize)]
pub struct Qr {
    size: usize,
    path: String,
}

impl Qr {
    /// `None` if the text is too long for one.
    pub fn of(text: &str) -> Option<Self> {
        let code = QrCode::new(text).ok()?;
        let width = code.width();
        let dark = code.into_colors().into_iter().enumerate().filter(|(_, colour)| *colour == Color::Dark);
        let path = dark.map(|(at, _)| format!("M{} {}h1v1h-1z", at % width + MARGIN, at / width + MARGIN));
        Some(Self { size: width + 2 * MARGIN, path: path.collect() })
    }
}
