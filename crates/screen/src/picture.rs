use crate::Size;
use bytes::Bytes;

/// The pixels of a whole display, row by row, four bytes each (RGBA). A phone may hand it over
/// already shrunk, so its size need not be the display's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub size: Size,
    pub rgba: Bytes,
}
