//! XML. `events` is the only parser: `input` builds trees of what it finds unless `plain` needs none, and `stream` makes a row of each piece.

mod element;
mod events;
mod input;
mod output;
mod plain;
mod stream;
mod xpath;

pub use input::XmlInput;
pub use output::{ToXml, XmlOutput};
pub use stream::XmlEvents;
