//! Picture files.

use crate::taken;
use bytes::Bytes;
use tapline_model::shrink_photo;
use tapline_screen::Picture;

/// As given to `tapline screen --from`.
pub fn picture(input: &[u8]) -> bool {
    let Some(Picture { size, rgba }) = taken(Picture::decode(input)) else { return false };
    assert_eq!(rgba.len(), size.width as usize * size.height as usize * 4);
    true
}

/// An owner's photo comes back as it was, or as a JPEG that another decoder reads.
pub fn photo(input: &[u8]) -> bool {
    let shrunk = shrink_photo(Bytes::copy_from_slice(input));
    if shrunk == input {
        return false;
    }
    let size = Picture::decode(&shrunk).expect("a picture").size;
    assert!(size.width.max(size.height) <= 1568);
    true
}
