//! Turns a UI tree into what a model sees: text, selectors, hit tests and marked pictures.
//! It does no I/O and knows no phone.

mod geometry;
mod picture;
mod tree;

pub use geometry::{Point, Rect, Size};
pub use picture::Picture;
pub use tree::{Node, Tree, Window, WindowKind};
