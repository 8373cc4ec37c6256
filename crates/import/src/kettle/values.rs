//! Kettle's types, and what it does with their values, as formulas. Empty text counts as NULL there.

use samovar_model::template::escaped;
use samovar_model::{Problem, names};

use super::xml::Xml;
use crate::codes;
use crate::formulas;
use crate::options::{self, Converted};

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
    pub length: Option<i64>,
    /// After a sort that has ignored it, so do the field's comparisons.
    pub ignores_case: bool,
}

/// Text in which Kettle fills in `${name}` and `%%name%%`.
pub fn varying(text: &str) -> String {
    let parts = Vec::from_iter(text.split("%%"));
    let is_name =
        |part: &str| !part.is_empty() && part.chars().all(|sign| sign.is_alphanumeric() || "._".contains(sign));
    if parts.len() % 2 == 0 || !parts.iter().skip(1).step_by(2).all(|part| is_name(part)) {
        return text.to_owned();
    }
    parts
        .iter()
        .enumerate()
        .map(|(place, part)| if place % 2 == 1 { format!("${{{part}}}") } else { (*part).to_owned() })
        .collect()
}

pub fn quoted(name: &str) -> String {
    escaped(&formulas::field(name))
}

pub fn literal(text: &str) -> String {
    escaped(&formulas::literal(text))
}

pub fn template(text: &str) -> String {
    formulas::literal(&varying(text))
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
    pub fn of(xml: Xml, path: &str) -> Converted<Self> {
        Ok(match xml.word(path).as_str() {
            "" | "none" | "-" => Self::Unknown,
            "string" => Self::Text,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "bignumber" => Self::BigNumber,
            "date" => Self::Date,
            "timestamp" => Self::Timestamp,
            "boolean" => Self::Boolean,
            "binary" => Self::Binary,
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
        xml.ignore("precision|value_precision|currency|currency_symbol");
        Ok(Self {
            mask: xml.text("format|conversion_mask|mask").to_owned(),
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
            length: other.length.or(self.length),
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
            Kind::Unknown => format!("if(string({0}) = '', null, {0})", self.quoted()),
            _ => self.quoted(),
        }
    }

    /// What it is sorted and compared by.
    pub fn key(&self, ignores_case: bool) -> Converted<String> {
        match self.kind {
            Kind::Text if ignores_case => Ok(format!("lower({})", self.value())),
            Kind::Unknown if ignores_case => Err(self.unfit()),
            _ => Ok(self.value()),
        }
    }

    /// `value`, which has its type, as its comparisons take it.
    pub fn folded(&self, value: &str) -> String {
        if self.ignores_case && self.kind == Kind::Text { format!("lower({value})") } else { value.to_owned() }
    }

    pub fn compared(&self) -> String {
        self.folded(&self.value())
    }

    /// For a step whose meaning depends on the type.
    pub fn unfit(&self) -> Problem {
        let code = if self.kind == Kind::Unknown { codes::TYPE_UNKNOWN } else { codes::TYPE_LACKING };
        Problem::new(code).arg("name", &self.name).arg("type", self.kind.name())
    }

    fn odd_mask(&self) -> Problem {
        options::lacking("format", &self.mask.as_str().into())
    }

    fn time_mask(&self) -> Converted<&str> {
        match self.mask.as_str() {
            "" if self.kind == Kind::Timestamp => Err(self.odd_mask()),
            "" => Ok(DATE_MASK),
            // Java's old masks count `S` as whole milliseconds, and give these other meanings.
            mask if mask.replace("SSS", "").contains(['S', 'u', 'Y', 'w', 'W', 'F', 'z', 'Z', 'X'])
                || mask.contains("SSSS") =>
            {
                Err(self.odd_mask())
            }
            mask => Ok(mask),
        }
    }

    /// Without its negative half, if that is the usual one.
    fn number_mask(&self) -> Converted<&str> {
        let (positive, negative) = self.mask.split_once(';').unwrap_or((&self.mask, ""));
        let is_plain = positive.trim_start().chars().all(|sign| "#0,.".contains(sign))
            && (negative.is_empty() || negative.strip_prefix('-') == Some(positive.trim_start()));
        if is_plain { Ok(positive) } else { Err(self.odd_mask()) }
    }

    /// Whether a cast of its text is all that [`Self::parsed`] does.
    pub fn is_plain(&self) -> bool {
        self.kind == Kind::Text
            || (self.kind.is_numeric()
                && self.number_mask().is_ok_and(|mask| !mask.contains(','))
                && ["", "."].contains(&self.point.as_str()))
    }

    /// A value of its type, from the formula of a text.
    pub fn parsed(&self, text: &str) -> Converted<String> {
        let given = format!("nullif(trim({text}), '')");
        Ok(match self.kind {
            Kind::Unknown | Kind::Text => text.to_owned(),
            Kind::Boolean => format!("(upper(nullif({text}, '')) in ('Y', 'YES', 'TRUE', '1'))"),
            // Java puts a year of two digits within 80 years before today.
            kind if kind.is_time() && self.mask.contains('y') && !self.mask.contains("yyy") => {
                return Err(self.odd_mask());
            }
            kind if kind.is_time() => format!("to_timestamp({given}, {})", literal(self.time_mask()?)),
            Kind::Binary => format!("cast({text} as binary)"),
            kind => {
                let (mut plain, point) =
                    (given, Some(self.point.as_str()).filter(|point| !point.is_empty()).unwrap_or("."));
                let group = Some(self.group.as_str()).filter(|group| !group.is_empty()).unwrap_or(",");
                if self.number_mask()?.contains(',') && group != point {
                    plain = format!("replace({plain}, {}, '')", literal(group));
                }
                if point != "." {
                    // A dot that is left is no decimal point there.
                    plain = format!("translate({plain}, {}, '.?')", literal(&format!("{point}.")));
                }
                format!("cast({plain} as {})", kind.name())
            }
        })
    }

    /// A constant of its type. Empty text is NULL.
    pub fn constant(&self, text: &str) -> Converted<String> {
        let is_whole = text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
        match self.kind {
            kind if text.is_empty() => Ok(format!("cast(null as {})", kind.name())),
            Kind::Integer if is_whole => Ok(text.to_owned()),
            _ => self.parsed(&literal(text)),
        }
    }

    /// As Java's `DecimalFormat` writes it, rounding half to even.
    fn number_text(&self, value: &str) -> Converted<String> {
        let mask = match (self.number_mask()?, self.kind) {
            // A length alone makes Kettle pad with zeros.
            ("", _) if self.length.is_some() => return Err(options::lacking("length", &self.length.into())),
            ("", Kind::Integer) => "0",
            ("", Kind::Number) => "0.0#########",
            ("", _) => return Err(self.odd_mask()),
            (mask, _) => mask,
        };
        let (whole, places) = mask.split_once('.').unwrap_or((mask, ""));
        let (least, most, digits) = (places.matches('0').count(), places.len(), whole.matches('0').count());
        let group = whole.rsplit_once(',').map(|(_, last)| last.len());
        if mask.starts_with(' ')
            || mask.ends_with('.')
            || places.contains([',', '.'])
            || most > 18
            || group.is_some_and(|size| size != 3 || digits > 1)
        {
            return Err(self.odd_mask());
        } else if self.kind == Kind::Integer && most == 0 && digits < 2 && group.is_none() {
            return Ok(format!("string({value})"));
        }
        let spelled = format!("string({value})");
        // Java writes no more digits of a double than tell it from its neighbours.
        let value = if self.kind == Kind::Number && most > 5 {
            format!("cast({spelled} as decimal(38,18))")
        } else {
            value.to_owned()
        };
        let mut text = format!("format_number({value}, {most})");
        let mut rewrite = |is_needed: bool, pattern: String, by: String| {
            if is_needed {
                text = format!("regexp_replace({text}, '{pattern}', '{by}')");
            }
        };
        rewrite(group.is_none(), ",".into(), String::new());
        rewrite(least < most, format!("0{{1,{}}}$", most - least), String::new());
        rewrite(least == 0 && most > 0, "[.]$".into(), String::new());
        rewrite(digits == 0 && least > 0, "^(-?)0[.]".into(), "$1.".into());
        rewrite(digits > 1, "^(-?)".into(), format!("$1#{}", "0".repeat(digits)));
        rewrite(digits > 1, format!("#0*([0-9]{{{digits}}})"), "$1".into());
        if self.kind == Kind::Number && (digits, least, group) == (1, 1, None) && most > 5 {
            // Most values are spelled so already, and all the rest is slow.
            text = format!("case when regexp_like({spelled}, '[.][0-9]{{1,{most}}}$') then {spelled} else {text} end");
        }
        let marks = [(&self.point, "."), (&self.group, ",")]
            .map(|(own, usual)| if own.is_empty() { usual } else { own })
            .concat();
        Ok(if marks == ".," { text } else { format!("translate({text}, '.,', {})", literal(&marks)) })
    }

    /// The text of `value`, which has its type.
    pub fn text_of(&self, value: &str) -> Converted<String> {
        match self.kind {
            Kind::Text => Ok(value.to_owned()),
            Kind::Boolean if self.length.is_some_and(|length| length >= 3) => Ok(format!("string({value})")),
            Kind::Boolean => Ok(format!("case when {value} then 'Y' when not {value} then 'N' end")),
            kind if kind.is_time() => Ok(format!("date_format({value}, {})", literal(self.time_mask()?))),
            kind if kind.is_numeric() => self.number_text(value),
            _ => Err(self.unfit()),
        }
    }

    pub fn text(&self) -> Converted<String> {
        self.text_of(&self.value())
    }

    /// For the steps that Kettle allows only on text, where an unknown type must be that.
    pub fn as_text(&self) -> Converted<String> {
        match self.kind {
            Kind::Unknown | Kind::Text => Ok(format!("nullif({}, '')", self.quoted())),
            _ => Err(self.unfit()),
        }
    }

    /// `value`, which has its type, as one of `kind`.
    pub fn converted(&self, value: &str, kind: Kind) -> Converted<String> {
        match (self.kind, kind) {
            (from, to) if from == to || to == Kind::Unknown || (from == Kind::Date && to.is_time()) => {
                Ok(value.to_owned())
            }
            (Kind::Text, _) => Self { kind, ..self.clone() }.parsed(value),
            (_, Kind::Text) => self.text_of(value),
            (Kind::Number, Kind::Integer) => Ok(format!("cast(floor({value} + 5e-1) as bigint)")),
            (from, to) if from.is_numeric() && to.is_numeric() => Ok(format!("cast({value} as {})", to.name())),
            _ => Err(self.unfit()),
        }
    }
}
