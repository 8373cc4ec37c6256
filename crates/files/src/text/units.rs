//! What the width of a field counts.

use encoding_rs::{Encoding, UTF_8};
use samovar_model::{Problem, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::codes;

const MAX_WIDTH: usize = 1 << 20;

/// Counts widths in bytes of the encoding, and not in characters. A Chinese character is then two wide in gbk.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub struct InBytes(bool);

/// The encoding whose bytes are counted, or `None` for characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unit(Option<&'static Encoding>);

impl Unit {
    pub fn new(in_bytes: InBytes, encoding: &'static Encoding) -> Result<Self> {
        if in_bytes.0 && !encoding.is_ascii_compatible() {
            return Err(Problem::new(codes::UNKNOWN_ENCODING).arg("name", encoding.name()).at("in-bytes").into());
        }
        Ok(Self((in_bytes.0 && !encoding.is_single_byte()).then_some(encoding)))
    }

    pub fn of(self, character: char) -> usize {
        match self.0.filter(|_| !character.is_ascii()) {
            None => 1,
            Some(encoding) if encoding == UTF_8 => character.len_utf8(),
            Some(encoding) => {
                let (mut text, mut bytes) = ([0; 4], [0; 16]);
                let text = character.encode_utf8(&mut text);
                encoding.new_encoder().encode_from_utf8_without_replacement(text, &mut bytes, true).2.max(1)
            }
        }
    }

    pub fn width(self, text: &str) -> usize {
        if text.is_ascii() { text.len() } else { text.chars().map(|character| self.of(character)).sum() }
    }
}

/// A width, or a place that counts from 1.
pub fn checked(number: usize, at: &str) -> Result<usize> {
    match number {
        1..=MAX_WIDTH => Ok(number),
        _ => Err(Problem::new(codes::BAD_WIDTH).arg("limit", MAX_WIDTH).at(at).into()),
    }
}
