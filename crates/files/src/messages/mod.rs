//! Rows from pieces of text that each hold one: the values of a JSON file, or a topic's messages.

mod cells;
mod delimited;
mod layout;
mod object;

pub use layout::{Layout, Shape, Syntax};

/// Many messages, without an allocation for each.
#[derive(Default)]
pub struct Messages {
    pub bytes: Vec<u8>,
    /// `None` for one that has no value at all.
    spans: Vec<Option<std::ops::Range<usize>>>,
}

impl Messages {
    pub fn push(&mut self, message: Option<&[u8]>) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(message.unwrap_or_default());
        self.spans.push(message.map(|_| start..self.bytes.len()));
    }

    pub fn count(&self) -> usize {
        self.spans.len()
    }

    pub fn get(&self, index: usize) -> Option<&[u8]> {
        self.spans[index].clone().map(|span| &self.bytes[span])
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<&[u8]>> {
        (0..self.count()).map(|index| self.get(index))
    }
}
