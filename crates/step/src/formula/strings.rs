//! Text functions that DataFusion lacks, or has with another meaning.

use std::sync::{Arc, LazyLock};

use arrow::array::{Array, ArrayRef, AsArray, Int32Array, StringArray};
use arrow::datatypes::{DataType, Int32Type};
use regex::Regex;
use samovar_model::Result;

use super::json_path;
use super::kernel::{Kernel, at};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strings {
    Locate,
    FindInSet,
    Initcap,
    SubstringIndex,
    ParseUrl,
    JsonObject,
    Capitalize,
    EscapeXml,
}

impl Strings {
    pub fn named(name: &str) -> Option<Self> {
        let all = [
            Self::Locate,
            Self::FindInSet,
            Self::Initcap,
            Self::SubstringIndex,
            Self::ParseUrl,
            Self::JsonObject,
            Self::Capitalize,
            Self::EscapeXml,
        ];
        all.into_iter().find(|function| function.name() == name)
    }
}

fn locate(part: &str, text: &str, start: i32) -> Option<usize> {
    let skipped = usize::try_from(start).ok()?.checked_sub(1)?;
    if part.is_empty() {
        return Some(1);
    }
    let rest = &text[text.char_indices().nth(skipped)?.0..];
    Some(skipped + rest[..rest.find(part)?].chars().count() + 1)
}

/// Only a space starts a word.
fn initcap(text: &str) -> String {
    let mut starts_word = true;
    let letter = |letter: char| {
        let mut upper = letter.to_uppercase();
        let is_raised = std::mem::replace(&mut starts_word, letter == ' ') && upper.len() == 1;
        upper.next().filter(|_| is_raised).unwrap_or(letter)
    };
    text.to_lowercase().chars().map(letter).collect()
}

/// Unlike `initcap` it lowers no letter, and any blank starts a word.
fn capitalize(text: &str) -> String {
    let word = |word: &str| {
        let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
        initcap(first) + rest
    };
    text.split_inclusive(char::is_whitespace).map(word).collect()
}

/// What is not ASCII is written by its number, so that any encoding holds it.
fn escape_xml(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for sign in text.chars() {
        match sign {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&apos;",
            _ if sign.is_ascii() => escaped.push(sign),
            _ => escaped += &format!("&#{};", u32::from(sign)),
        }
    }
    escaped
}

/// Delimiters may overlap.
fn substring_index<'a>(text: &'a str, delimiter: &str, count: i32) -> &'a str {
    let (Some(first), Some(skipped)) = (delimiter.bytes().next(), count.unsigned_abs().checked_sub(1)) else {
        return "";
    };
    let bytes = text.as_bytes();
    let mut found = (0..bytes.len()).filter(|at| bytes[*at] == first && bytes[*at..].starts_with(delimiter.as_bytes()));
    match count > 0 {
        true => found.nth(skipped as usize).map_or(text, |at| &text[..at]),
        false => found.nth_back(skipped as usize).map_or(text, |at| &text[at + delimiter.len()..]),
    }
}

/// A part as it is written: nothing is decoded, lowered or resolved.
fn url_part<'a>(url: &'a str, part: &str) -> Option<&'a str> {
    const URL: &str = concat!(
        r"^(?:(?<PROTOCOL>[A-Za-z][A-Za-z0-9+.-]*):)?(?://(?<AUTHORITY>[^/?#]+)?)?",
        r"(?<FILE>(?<PATH>[^?#]*)(?:\?(?<QUERY>[^#]*))?)(?:#(?<REF>.*))?$"
    );
    const SERVER: &str = r"^(?:(?<USERINFO>[^@]*)@)?(?<HOST>\[[^\]]*\]|[A-Za-z0-9.-]+)(?::[0-9]*)?$";
    static PATTERNS: LazyLock<[Option<Regex>; 2]> =
        LazyLock::new(|| [URL, SERVER].map(|pattern| Regex::new(pattern).ok()));
    let parts = PATTERNS[0].as_ref()?.captures(url).filter(|_| !url.contains(' '))?;
    let of_server = || PATTERNS[1].as_ref()?.captures(parts.name("AUTHORITY")?.as_str())?.name(part);
    Some(parts.name(part).or_else(of_server)?.as_str())
}

impl Kernel for Strings {
    fn name(&self) -> &str {
        [
            "locate",
            "find_in_set",
            "initcap",
            "substring_index",
            "parse_url",
            "get_json_object",
            "capitalize",
            "escape_xml",
        ][*self as usize]
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(if matches!(self, Self::Locate | Self::FindInSet) { DataType::Int32 } else { DataType::Utf8 })
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let text = |index: usize, row| {
            let values = arguments[index].as_string::<i32>();
            values.is_valid(at(values, row)).then(|| values.value(at(values, row)))
        };
        let number = |row| {
            let values = arguments[2].as_primitive::<Int32Type>();
            values.is_valid(at(values, row)).then(|| values.value(at(values, row)))
        };
        let position = |row| match self {
            Self::Locate => {
                number(row).map_or(Some(0), |start| Some(locate(text(0, row)?, text(1, row)?, start).unwrap_or(0)))
            }
            _ => {
                let item = text(0, row)?;
                Some(text(1, row)?.split(',').position(|known| known == item).map_or(0, |index| index + 1))
            }
        };
        let of_url = |row| match (url_part(text(0, row)?, text(1, row)?)?, arguments.len()) {
            (part, 2) => Some(part),
            (query, _) => {
                let key = text(2, row).filter(|_| text(1, row) == Some("QUERY"))?;
                query.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='))
            }
        };
        let rows = 0..rows;
        Ok(match self {
            Self::Locate | Self::FindInSet => {
                Arc::new(rows.map(|row| Some(position(row)? as i32)).collect::<Int32Array>())
            }
            Self::Initcap => Arc::new(rows.map(|row| text(0, row).map(initcap)).collect::<StringArray>()),
            Self::Capitalize => Arc::new(rows.map(|row| text(0, row).map(capitalize)).collect::<StringArray>()),
            Self::EscapeXml => Arc::new(rows.map(|row| text(0, row).map(escape_xml)).collect::<StringArray>()),
            Self::SubstringIndex => Arc::new(
                rows.map(|row| Some(substring_index(text(0, row)?, text(1, row)?, number(row)?)))
                    .collect::<StringArray>(),
            ),
            Self::JsonObject => {
                let found =
                    |row| text(0, row).zip(text(1, row)).map_or(Ok(None), |(json, path)| json_path::value(json, path));
                Arc::new(rows.map(found).collect::<Result<StringArray>>()?)
            }
            Self::ParseUrl => Arc::new(rows.map(of_url).collect::<StringArray>()),
        })
    }
}
