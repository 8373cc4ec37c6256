//! The marks that give delimited text its structure.

use encoding_rs::Encoding;
use samovar_model::{Problem, Problems, Result};

use crate::codes;

#[derive(Clone, Debug)]
pub struct Dialect {
    pub delimiter: Vec<u8>,
    pub quote: Option<u8>,
    /// Makes the next mark plain text. Without it, a quote inside quotes is doubled.
    pub escape: Option<u8>,
    /// `\n`, or `\r` in a file whose lines end with that alone.
    pub line_end: u8,
    /// Whether one space after a delimiter is layout.
    pub is_padded: bool,
}

impl Dialect {
    pub fn new(delimiter: &str, quote: &str, escape: &str) -> Result<Self> {
        let bad = |at| Problem::new(codes::BAD_MARK).at(at);
        let mark = |text: &str, at| match *text.as_bytes() {
            [] => Ok(None),
            [byte] if !b"\r\n\0".contains(&byte) => Ok(Some(byte)),
            _ => Err(bad(at)),
        };
        let quote = mark(quote, "quote")?;
        let escape = mark(escape, "escape")?.filter(|escape| Some(*escape) != quote);
        let delimiter = spelled_out(delimiter).into_bytes();
        if delimiter.is_empty()
            || delimiter.iter().any(|byte| [quote, escape, Some(b'\r'), Some(b'\n')].contains(&Some(*byte)))
        {
            return Err(bad("delimiter").into());
        }
        Ok(Self { delimiter, quote, escape, line_end: b'\n', is_padded: false })
    }

    pub fn shown(&self) -> String {
        format!("{:?}", String::from_utf8_lossy(&self.delimiter))
    }
}

/// A form or a shell cannot easily hold a control character, so `\t`, `\001`, `\x01` and `\u0001` stand for theirs.
pub fn spelled_out(delimiter: &str) -> String {
    let code = [("\\u", 16), ("\\x", 16), ("\\", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| u32::from_str_radix(delimiter.strip_prefix(prefix)?, radix).ok());
    code.and_then(char::from_u32).map_or_else(|| delimiter.replace("\\t", "\t"), String::from)
}

pub fn encoding(name: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| unknown(name))
}

pub fn output_encoding(name: &str) -> Result<&'static Encoding> {
    Some(encoding(name)?).filter(|encoding| encoding.output_encoding() == *encoding).ok_or_else(|| unknown(name))
}

fn unknown(encoding: &str) -> Problems {
    Problem::new(codes::UNKNOWN_ENCODING).arg("name", encoding).at("encoding").into()
}

pub fn comma() -> String {
    ",".to_owned()
}

pub fn double_quote() -> String {
    "\"".to_owned()
}
