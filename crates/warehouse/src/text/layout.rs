use arrow::datatypes::{DataType, Field};
use encoding_rs::{Encoding, UTF_8};
use samovar_hive::wire::Properties;
use samovar_model::{Problem, Result};
use samovar_step::declared;
use serde::{Deserialize, Serialize};

use crate::codes;

/// The characters are ASCII.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Layout {
    /// Between columns, between the items of one, and between a key and its value.
    pub delimiters: [char; 3],
    pub null_text: String,
    pub escape: Option<char>,
    pub escapes_line_breaks: bool,
    pub encoding: String,
    /// The lines of each file that are no rows.
    pub header_lines: usize,
}

impl Default for Layout {
    fn default() -> Self {
        let (null_text, encoding) = ("\\N".to_owned(), UTF_8.name().to_owned());
        Self {
            delimiters: ['\u{1}', '\u{2}', '\u{3}'],
            null_text,
            escape: None,
            escapes_line_breaks: false,
            encoding,
            header_lines: 0,
        }
    }
}

/// One in which a line can be cut before it is decoded.
pub fn encoding(name: &str) -> Result<&'static Encoding> {
    let found = Encoding::for_label(name.as_bytes()).filter(|found| found.is_ascii_compatible());
    found.ok_or_else(|| Problem::new(samovar_files::codes::UNKNOWN_ENCODING).arg("name", name).into())
}

impl Layout {
    pub fn is_usual(&self) -> bool {
        *self == Self::default()
    }

    pub fn of(properties: &Properties) -> Result<Self> {
        let (usual, get) =
            (Self::default(), |keys: &[&'static str]| keys.iter().find_map(|key| Some((*key, properties.get(*key)?))));
        let unknown = |(key, value): (&str, &String)| Problem::new(codes::TEXT_PROPERTY).arg("name", key).value(value);
        // A number is the character's code. Of a longer text Hive takes the first character.
        let character = |keys: &[&'static str], usual: char| {
            let Some((key, value)) = get(keys).filter(|(_, value)| !value.is_empty()) else { return Ok(usual) };
            let code = value.parse::<i8>().map_or(value.as_bytes()[0], |code| code as u8);
            if code.is_ascii() { Ok(char::from(code)) } else { Err(unknown((key, value))) }
        };
        let other_rules = [
            "skip.footer.line.count",
            "serialization.last.column.takes.rest",
            "timestamp.formats",
            "textinputformat.record.delimiter",
        ];
        if let Some(found) = get(&other_rules).filter(|(_, value)| !["0", "false"].contains(&value.as_str())) {
            return Err(unknown(found).into());
        }
        Ok(Self {
            delimiters: [
                character(&["field.delim", "serialization.format"], '\u{1}')?,
                // Hive before 3, and Spark, misspell it.
                character(&["collection.delim", "colelction.delim"], '\u{2}')?,
                character(&["mapkey.delim"], '\u{3}')?,
            ],
            null_text: get(&["serialization.null.format"]).map_or(usual.null_text, |(_, text)| text.clone()),
            escape: get(&["escape.delim"]).map(|_| character(&["escape.delim"], '\\')).transpose()?,
            escapes_line_breaks: get(&["serialization.escape.crlf"])
                .is_some_and(|(_, value)| value.eq_ignore_ascii_case("true")),
            encoding: get(&["serialization.encoding"]).map_or(Ok(UTF_8), |(_, name)| encoding(name))?.name().to_owned(),
            header_lines: get(&["skip.header.line.count"]).and_then(|(_, count)| count.parse().ok()).unwrap_or(0),
        })
    }

    /// For a new table's SerDe.
    pub fn properties(&self) -> Properties {
        let (usual, [field, item, key]) = (Self::default(), self.delimiters.map(String::from));
        let all = [
            ("field.delim", Some(field.clone())),
            ("serialization.format", Some(field)),
            ("collection.delim", (item != "\u{2}").then(|| item.clone())),
            ("colelction.delim", (item != "\u{2}").then_some(item)),
            ("mapkey.delim", (key != "\u{3}").then_some(key)),
            ("serialization.null.format", (self.null_text != usual.null_text).then(|| self.null_text.clone())),
            ("escape.delim", self.escape.map(String::from)),
            ("serialization.escape.crlf", self.escapes_line_breaks.then(|| "true".to_owned())),
            ("serialization.encoding", (self.encoding != usual.encoding).then(|| self.encoding.clone())),
            ("skip.header.line.count", (self.header_lines > 0).then(|| self.header_lines.to_string())),
        ];
        all.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect()
    }

    /// By level.
    pub fn separators(&self) -> [u8; 8] {
        let [field, item, key] = self.delimiters.map(|character| character as u8);
        [field, item, key, 4, 5, 6, 7, 8]
    }

    /// Fails for a column that text cannot hold.
    pub fn check(&self, column: &Field) -> Result<()> {
        fn levels(field: &Field) -> usize {
            let own = usize::from(field.data_type().is_nested())
                + usize::from(matches!(field.data_type(), DataType::Map(..)));
            own + declared::children(field.data_type()).iter().map(|child| levels(child)).max().unwrap_or(0)
        }
        if levels(column) >= self.separators().len() || declared::any(column, &declared::is_union) {
            let kind = declared::spell(column, str::to_owned);
            return Err(Problem::new(codes::TYPE_NOT_IN_FORMAT)
                .arg("type", kind)
                .arg("format", "text")
                .field(column.name())
                .into());
        }
        Ok(())
    }
}
