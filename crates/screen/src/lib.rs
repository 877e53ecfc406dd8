//! Turns a UI tree into what a model sees: text, selectors, hit tests and marked pictures.
//! It does no I/O and knows no phone.

mod canvas;
mod captions;
mod cover;
mod dump;
mod element;
mod find;
mod frame;
mod gather;
mod geometry;
mod grid;
mod identity;
mod landmarks;
mod layout;
mod line;
mod picture;
mod pixels;
mod screen;
mod screenshot;
mod tag;
mod thumbnail;
mod touch;
mod tree;

pub use dump::read_dump;
pub use element::Element;
pub use find::{FindError, Selector};
pub use frame::Frame;
pub use geometry::{Point, Rect, Size};
pub use grid::Cell;
pub use line::LEGEND;
pub use picture::Picture;
pub use pixels::{Label, PixelText, Pixels, TypedField};
pub use screen::Screen;
pub use screenshot::{Marks, render_screenshot};
pub use thumbnail::Thumbnail;
pub use tree::{Node, SYSTEM_UI, Tree, Window, WindowKind};
