//! Kettle's types, and how it compares their values, as formulas. Empty text counts as NULL there. Their text and their
//! conversions are in `fields/masks.rs`.

use samovar_model::template::escaped;
use samovar_model::{Problem, names};

use super::xml::Xml;
use crate::codes;
use crate::formulas;
use crate::options::Converted;

pub const DATE_MASK: &str = "yyyy/MM/dd HH:mm:ss.SSS";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    /// As a database's column is, until the pipeline runs.
    #[default]
    Unknown,
    Text,
    Integer,
    Number,
    BigNumber,
    Date,
    Timestamp,
    Boolean,
    Binary,
}

/// A field, with the form of its text, which it keeps from step to step.
#[derive(Clone, Default)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
    pub mask: String,
    pub point: String,
    pub group: String,
    pub currency: String,
    pub length: Option<i64>,
    pub precision: Option<i64>,
    /// Whether its step has left it with no mask at all, so that its length decides how a number is written.
    pub pads: bool,
    /// As Hop names it, such as `half_up`.
    pub rounding: String,
    pub zone: String,
    pub language: String,
    /// Whether 32 January is read as 1 February.
    pub is_lenient: bool,
    /// The step that has made or last changed it. It is empty until that step is converted.
    pub origin: String,
    /// After a sort that has ignored it, so do the field's comparisons.
    pub ignores_case: bool,
}

/// Text in which Kettle fills in `${name}` and `%%name%%`.
pub fn varying(text: &str) -> String {
    // A reference that is never closed is plain text there.
    let (closed, open) = text.split_at(text.rfind('}').map_or(0, |last| last + 1));
    let text = closed.to_owned() + &escaped(open);
    let parts = Vec::from_iter(text.split("%%"));
    let is_name =
        |part: &str| !part.is_empty() && part.chars().all(|sign| sign.is_alphanumeric() || "._".contains(sign));
    if parts.len() % 2 == 0 || !parts.iter().skip(1).step_by(2).all(|part| is_name(part)) {
        return text;
    }
    parts
        .iter()
        .enumerate()
        .map(|(place, part)| if place % 2 == 1 { format!("${{{part}}}") } else { (*part).to_owned() })
        .collect()
}

/// The setting at `path` with its variables, unless it is empty.
pub fn given(xml: Xml, path: &str) -> Option<String> {
    Some(varying(xml.text(path))).filter(|text| !text.is_empty())
}

pub fn quoted(name: &str) -> String {
    escaped(&formulas::field(name))
}

pub fn literal(text: &str) -> String {
    escaped(&formulas::literal(text))
}

/// Text as a formula, with its variables, and with the characters that are written by their codes, as in `$[0D,0A]`.
pub fn template(text: &str) -> String {
    let decoded = |part: &str| {
        let (codes, rest) = part.split_once(']')?;
        let signs = codes.split(',').map(|code| char::from_u32(u32::from_str_radix(code.trim(), 16).ok()?));
        Some(signs.collect::<Option<String>>()? + rest)
    };
    let mut parts = text.split("$[");
    let first = parts.next().unwrap_or_default().to_owned();
    let text = parts.fold(first, |text, part| text + &decoded(part).unwrap_or_else(|| format!("$[{part}")));
    formulas::literal(&varying(&text))
}

pub fn trimmed(text: String, xml: Xml, path: &str) -> Converted<String> {
    let function = match xml.word(path).as_str() {
        "" | "none" => return Ok(text),
        "left" => "ltrim(' \\t\\r\\n', {})",
        "right" => "rtrim(' \\t\\r\\n', {})",
        "both" => "btrim({}, ' \\t\\r\\n')",
        _ => return Err(xml.lacking(path)),
    };
    Ok(function.replace("{}", &text))
}

impl Kind {
    /// By its name, or by its number.
    pub fn of(xml: Xml, path: &str) -> Converted<Self> {
        Ok(match xml.word(path).as_str() {
            "" | "none" | "-" | "0" => Self::Unknown,
            "string" | "json" | "2" => Self::Text,
            "integer" | "5" => Self::Integer,
            "number" | "1" => Self::Number,
            "bignumber" | "6" => Self::BigNumber,
            "date" | "3" => Self::Date,
            "timestamp" | "9" => Self::Timestamp,
            "boolean" | "4" => Self::Boolean,
            "binary" | "8" => Self::Binary,
            _ => return Err(xml.lacking(path)),
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown | Self::Text => "string",
            Self::Integer => "bigint",
            Self::Number => "double",
            Self::BigNumber => "decimal(38,18)",
            Self::Date | Self::Timestamp => "timestamp",
            Self::Boolean => "boolean",
            Self::Binary => "binary",
        }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Number | Self::BigNumber)
    }

    pub fn is_time(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp)
    }

    pub fn or(self, other: Self) -> Self {
        if self == Self::Unknown { other } else { self }
    }
}

impl Field {
    pub fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.to_owned(), kind, ..Self::default() }
    }

    /// From the tags that the steps use for its type and form.
    pub fn declared(name: &str, xml: Xml) -> Converted<Self> {
        const MASK: &str = "format|conversion_mask|mask";
        Ok(Self {
            mask: xml.text(MASK).to_owned(),
            pads: !xml.all(MASK).is_empty(),
            currency: xml.text("currency|currency_symbol").to_owned(),
            precision: xml.word("precision|value_precision").parse().ok().filter(|places| *places >= 0),
            point: xml.text("decimal|decimal_symbol").to_owned(),
            group: xml.text("group|grouping_symbol").to_owned(),
            length: xml.number("length|value_length")?.filter(|length| *length > 0),
            ..Self::new(name, Kind::of(xml, "type|value_type")?)
        })
    }

    /// With the parts of its form that `other` gives.
    pub fn styled(self, other: &Self) -> Self {
        let either = |own: String, given: &String| if given.is_empty() { own } else { given.clone() };
        Self {
            mask: either(self.mask, &other.mask),
            point: either(self.point, &other.point),
            group: either(self.group, &other.group),
            currency: either(self.currency, &other.currency),
            length: other.length.or(self.length),
            precision: other.precision.or(self.precision),
            ..self
        }
    }

    pub fn named(&self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self.clone() }
    }

    pub fn is(&self, name: &str) -> bool {
        names::same(&self.name, name)
    }

    pub fn quoted(&self) -> String {
        quoted(&self.name)
    }

    /// NULL for empty text.
    pub fn value(&self) -> String {
        match self.kind {
            Kind::Text => format!("nullif({}, '')", self.quoted()),
            Kind::Unknown => format!("empty_to_null({})", self.quoted()),
            _ => self.quoted(),
        }
    }

    /// `value`, which has its type, as its comparisons take it.
    pub fn folded(&self, value: &str) -> String {
        match self.kind {
            Kind::Text if self.ignores_case => format!("lower({value})"),
            Kind::Unknown if self.ignores_case => format!("if_text({}, lower({value}), {value})", self.quoted()),
            _ => value.to_owned(),
        }
    }

    pub fn compared(&self) -> String {
        self.folded(&self.value())
    }

    /// For a step whose meaning depends on the type.
    pub fn unfit(&self) -> Problem {
        let code = if self.kind == Kind::Unknown { codes::TYPE_UNKNOWN } else { codes::TYPE_LACKING };
        Problem::new(code).arg("name", &self.name).arg("type", self.kind.name())
    }
}
