//! A row as an XML element. A value is always escaped, and one that XML cannot hold fails its row.

use std::borrow::Cow;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringBuilder};
use arrow::datatypes::DataType;
use samovar_model::{Problem, Result};
use samovar_step::formula::kernel::{self, Kernel};

use crate::codes;

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|sign| {
            matches!(sign, 'a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '-' | '.' | ':')
                || !sign.is_ascii() && !sign.is_whitespace()
        })
        && !text.contains("::")
}

/// Also the white space that a reader would change.
pub fn escape(text: &str, is_attribute: bool) -> Cow<'_, str> {
    let marks: &[char] = if is_attribute { &['"', '\t', '\n', '\r'] } else { &['\r'] };
    marks.iter().fold(quick_xml::escape::partial_escape(text), |text, mark| match text.contains(*mark) {
        true if *mark == '"' => text.replace('"', "&quot;").into(),
        true => text.replace(*mark, &format!("&#{};", u32::from(*mark))).into(),
        false => text,
    })
}

pub fn name(text: &str, at: &str) -> Result<String> {
    // Readers differ on the marks of other scripts, such as a full-width bracket.
    let is_safe = is_name(text) && text.chars().all(|sign| sign.is_ascii() || sign.is_alphanumeric());
    if is_safe { Ok(text.to_owned()) } else { Err(Problem::new(codes::BAD_XML_NAME).arg("name", text).at(at).into()) }
}

/// As a kernel, it takes the values as text.
#[derive(Debug, Default, PartialEq, Eq, Hash)]
pub struct Element {
    name: String,
    attributes: Vec<(String, usize)>,
    content: Vec<Content>,
    /// Whether it is left out where all its values are NULL.
    is_optional: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum Content {
    Text(usize),
    Child(Element),
}

impl Element {
    /// `places` say where each value goes: `a`, `@b`, `a/c/@d`, or `.` for the element's own text.
    pub fn new<'a>(row: &str, places: impl Iterator<Item = &'a String>, omits_nulls: bool) -> Result<Self> {
        let mut element = Self { name: name(row, "row")?, ..Self::default() };
        for (value, place) in places.enumerate() {
            element.add(place, value, omits_nulls, &format!("values/{place}"))?;
        }
        Ok(element)
    }

    fn add(&mut self, place: &str, value: usize, is_optional: bool, at: &str) -> Result<()> {
        let (first, rest) = place.split_once('/').unwrap_or((place, "."));
        if place == "." {
            self.content.push(Content::Text(value));
        } else if let Some(attribute) = place.strip_prefix('@') {
            self.attributes.push((name(attribute, at)?, value));
        } else if let Some(Content::Child(child)) =
            self.content.iter_mut().find(|known| matches!(known, Content::Child(child) if child.name == first))
        {
            child.add(rest, value, is_optional, at)?;
        } else {
            let mut child = Self { name: name(first, at)?, is_optional, ..Self::default() };
            child.add(rest, value, is_optional, at)?;
            self.content.push(Content::Child(child));
        }
        Ok(())
    }

    /// Says whether it has any value.
    fn write(&self, cells: &[Option<&str>], out: &mut String) -> bool {
        let (start, mut has_value) = (out.len(), false);
        out.extend(["<", &self.name]);
        for (name, value) in self.attributes.iter().filter_map(|(name, value)| Some((name, cells[*value]?))) {
            out.extend([" ", name, "=\"", &escape(value, true), "\""]);
            has_value = true;
        }
        out.push('>');
        let inside = out.len();
        for content in &self.content {
            has_value |= match content {
                Content::Text(value) => cells[*value].inspect(|text| out.push_str(&escape(text, false))).is_some(),
                Content::Child(child) => child.write(cells, out),
            };
        }
        if self.is_optional && !has_value {
            out.truncate(start);
        } else if out.len() == inside {
            out.insert(inside - 1, '/');
        } else {
            out.extend(["</", &self.name, ">"]);
        }
        has_value
    }
}

impl Kernel for Element {
    fn name(&self) -> &str {
        "to_xml"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(DataType::Utf8)
    }

    fn run(&self, arguments: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let is_forbidden =
            |sign: &char| (*sign < ' ' && !"\t\n\r".contains(*sign)) || "\u{fffe}\u{ffff}".contains(*sign);
        let (mut texts, mut text, mut cells) = (StringBuilder::new(), String::new(), Vec::new());
        for row in 0..rows {
            cells.clear();
            cells.extend(arguments.iter().map(|values| values.as_string::<i32>()).map(|values| {
                let row = kernel::at(values, row);
                values.is_valid(row).then(|| values.value(row))
            }));
            if let Some((cell, sign)) =
                cells.iter().flatten().find_map(|cell| Some((cell, cell.chars().find(is_forbidden)?)))
            {
                let code = format!("{:04X}", u32::from(sign));
                return Err(Problem::new(codes::NOT_AN_XML_CHARACTER).arg("code", code).value(*cell).into());
            }
            self.write(&cells, &mut text);
            texts.append_value(text.drain(..));
        }
        Ok(Arc::new(texts.finish()))
    }
}
