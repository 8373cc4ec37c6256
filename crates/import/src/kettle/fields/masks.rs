//! Between a field's values and their text, by its mask, and from one of Kettle's types to another.

use samovar_model::Problem;
use samovar_model::date_mask::DateMask;
use samovar_step::convert::decimal_format::DecimalFormat;
use samovar_step::convert::legacy_mask::LegacyMask;

use crate::kettle::values::{DATE_MASK, Field, Kind, literal, template};
use crate::options::{self, Converted};

const TIMESTAMP_MASK: &str = "yyyy/MM/dd HH:mm:ss.SSSSSSSSS";
const NUMBER_MASK: &str = "0.0#########";
const BIG_NUMBER_MASK: &str = "0.0###################";

/// Kettle takes a greater length for none.
const LONGEST_PADDING: i64 = 1000;

/// `function(value, ...)`, without the last of the `options` that are at their defaults.
fn call(function: &str, value: &str, mask: &str, options: &[(String, &str)]) -> String {
    let count = options.iter().rposition(|(option, default)| option != default).map_or(0, |last| last + 1);
    let options = String::from_iter(options[..count].iter().map(|(option, _)| format!(", {option}")));
    format!("{function}({value}, {}{options})", template(mask))
}

impl Field {
    pub fn of_kind(&self, kind: Kind) -> Self {
        Self { kind, ..self.clone() }
    }

    fn odd_mask(&self) -> Problem {
        options::lacking("format", &self.mask.as_str().into())
    }

    /// Of a field whose type is not known, whether its mask is meant for that kind.
    fn has_mask_for(&self, kind: Kind) -> bool {
        !self.mask.is_empty()
            && kind.is_time() == (self.mask.contains(['y', 'M', 'd', 'H']) && !self.mask.contains('#'))
    }

    /// None for a mask that a variable fills in.
    fn time_mask(&self) -> Converted<(&str, Option<LegacyMask>)> {
        let mask = match self.mask.as_str() {
            "" if self.kind == Kind::Timestamp => TIMESTAMP_MASK,
            "" => DATE_MASK,
            mask if template(mask) != literal(mask) => return Ok((mask, None)),
            mask => mask,
        };
        let compiled = LegacyMask::new(mask).map_err(|_| self.odd_mask())?;
        let has_words = compiled.has("M", 3) || compiled.has("EawWY", 1);
        if has_words && !self.language.is_empty() && !self.language.starts_with("en") {
            return Err(options::lacking("date_format_locale", &self.language.as_str().into()));
        }
        Ok((mask, Some(compiled)))
    }

    fn time_text(&self, value: &str) -> Converted<String> {
        let (mask, compiled) = self.time_mask()?;
        let is_usual = compiled.is_some_and(|own| own.has("S", 1) == own.has("S", 3)) && DateMask::new(mask).is_ok();
        let function = if is_usual && self.zone.is_empty() { "date_format" } else { "legacy_date_format" };
        Ok(call(function, value, mask, &[(literal(&self.zone), "''")]))
    }

    fn marks(&self) -> String {
        let mark = |own: &str, usual| own.chars().next().unwrap_or(usual);
        let currency = if self.mask.contains('¤') { &self.currency } else { "" };
        format!("{}{}{currency}", mark(&self.point, '.'), mark(&self.group, ','))
    }

    /// None for a mask that a variable fills in.
    fn number_format(&self, mask: &str) -> Converted<Option<DecimalFormat>> {
        let format = (template(mask) == literal(mask)).then(|| DecimalFormat::new(mask, &self.marks()));
        format.transpose().map_err(|_| self.odd_mask())
    }

    /// Without a mask, a length fills a number with zeros and keeps a place for its sign.
    fn number_mask(&self) -> String {
        let zeros = |count: i64| "0".repeat(count.max(0) as usize);
        let digits = match (self.length.filter(|length| self.pads && *length < LONGEST_PADDING), self.kind) {
            _ if !self.mask.is_empty() => return self.mask.clone(),
            (None, Kind::Integer) => return "0".to_owned(),
            (None, Kind::BigNumber) => return BIG_NUMBER_MASK.to_owned(),
            (None, _) => return NUMBER_MASK.to_owned(),
            (Some(length), Kind::Integer) => zeros(length),
            (Some(length), _) => match self.precision {
                None => zeros(length) + ".00",
                Some(places) if places > length => zeros(length + 1),
                Some(places) => format!("{}.{}", zeros(length - places), zeros(places)),
            },
        };
        format!(" {digits};-{digits}")
    }

    fn number_text(&self, value: &str) -> Converted<String> {
        let mask = self.number_mask();
        self.number_format(&mask)?;
        if self.kind == Kind::Integer && ["0", "#", "#;-#", "####0;-####0"].contains(&mask.as_str()) {
            return Ok(format!("string({value})"));
        }
        let rounding = Some(self.rounding.replace('_', "-")).filter(|name| !name.is_empty());
        let rounding = literal(rounding.as_deref().unwrap_or("half-even"));
        Ok(call("format_number", value, &mask, &[(literal(&self.marks()), "'.,'"), (rounding, "'half-even'")]))
    }

    fn reading_mask(&self) -> &str {
        if self.mask.is_empty() { NUMBER_MASK } else { &self.mask }
    }

    /// Whether a cast of its text is all that [`Self::parsed`] does.
    pub fn is_plain(&self) -> bool {
        let format = self.number_format(self.reading_mask()).ok().flatten();
        self.kind == Kind::Text || (self.kind.is_numeric() && format.is_some_and(|format| format.is_plain()))
    }

    /// A value of its type, from the formula of a text. Where the type is not known, see [`Self::parsed_alike`].
    pub fn parsed(&self, text: &str) -> Converted<String> {
        let given = format!("nullif(trim({text}), '')");
        Ok(match self.kind {
            Kind::Unknown | Kind::Text => text.to_owned(),
            Kind::Boolean => format!("(upper(nullif({text}, '')) in ('Y', 'YES', 'TRUE', '1'))"),
            Kind::Binary => format!("cast({text} as binary)"),
            Kind::Timestamp if self.mask.is_empty() && self.zone.is_empty() => format!("timestamp({given})"),
            Kind::Date | Kind::Timestamp => match self.time_mask()? {
                (_, Some(mask)) if !mask.can_read() => return Err(self.odd_mask()),
                (mask, _) => {
                    let options = [(literal(&self.zone), "''"), (self.is_lenient.to_string(), "false")];
                    call("legacy_to_timestamp", &given, mask, &options)
                }
            },
            kind if self.is_plain() => format!("cast({given} as {})", kind.name()),
            kind => format!("cast({} as {})", self.unformatted(&given)?, kind.name()),
        })
    }

    fn unformatted(&self, text: &str) -> Converted<String> {
        self.number_format(self.reading_mask())?;
        Ok(call("unformat_number", text, self.reading_mask(), &[(literal(&self.marks()), "'.,'")]))
    }

    /// As [`Self::parsed`], for a field that the rows have, whose real type counts if none is known.
    pub fn parsed_alike(&self, text: &str) -> Converted<String> {
        let (own, given) = (self.quoted(), format!("nullif(trim({text}), '')"));
        let other = match self.kind {
            Kind::Unknown if self.has_mask_for(Kind::Date) => self.of_kind(Kind::Date).parsed(text)?,
            Kind::Unknown if self.mask.is_empty() => format!("cast_like({given}, {own})"),
            Kind::Unknown => format!("cast_like({}, {own})", self.unformatted(&given)?),
            _ => return self.parsed(text),
        };
        Ok(format!("if_text({own}, {text}, {other})"))
    }

    /// A constant of its type. Empty text is NULL.
    pub fn constant(&self, text: &str) -> Converted<String> {
        let is_whole = text.parse::<i64>().is_ok_and(|number| number.to_string() == text);
        match self.kind {
            kind if text.is_empty() => Ok(format!("cast(null as {})", kind.name())),
            Kind::Integer if is_whole && self.is_plain() => Ok(text.to_owned()),
            // A cast refuses the zeros of `1.00`.
            Kind::Integer => Ok(format!("cast({} as bigint)", self.unformatted(&literal(text))?)),
            _ => self.parsed(&literal(text)),
        }
    }

    /// The text of `value`, which has its type.
    pub fn text_of(&self, value: &str) -> Converted<String> {
        match self.kind {
            Kind::Text => Ok(value.to_owned()),
            Kind::Binary => Ok(format!("string({value})")),
            Kind::Boolean if self.length.is_some_and(|length| length >= 3) => Ok(format!("string({value})")),
            Kind::Boolean => Ok(format!("case when {value} then 'Y' when not {value} then 'N' end")),
            Kind::Date | Kind::Timestamp => self.time_text(value),
            Kind::Integer | Kind::Number | Kind::BigNumber => self.number_text(value),
            Kind::Unknown => {
                let usual = format!("to_text({value}, '{NUMBER_MASK}', '{DATE_MASK}', 'Y', 'N')");
                let masked = |kind| self.of_kind(kind).text_of(value);
                Ok(if self.has_mask_for(Kind::Date) || !self.zone.is_empty() {
                    format!("if_time({value}, {}, {usual})", masked(Kind::Date)?)
                } else if !self.mask.is_empty() {
                    format!("if_number({value}, {}, {usual})", masked(Kind::Number)?)
                } else if self.marks() != ".," || !["", "half_even"].contains(&self.rounding.as_str()) {
                    format!(
                        "if_integer({value}, string({value}), if_number({value}, {}, {usual}))",
                        masked(Kind::Number)?
                    )
                } else {
                    usual
                })
            }
        }
    }

    pub fn text(&self) -> Converted<String> {
        self.text_of(&self.value())
    }

    /// As Kettle writes it whatever its mask, to search in it or to map it.
    pub fn bare_text(&self) -> Converted<String> {
        match self.kind {
            Kind::Integer | Kind::Number => Ok(format!("string({})", self.quoted())),
            Kind::Date | Kind::Unknown => Self::new(&self.name, self.kind).text(),
            _ => self.text(),
        }
    }

    /// For the steps that Kettle allows only on text, where an unknown type must be that.
    pub fn as_text(&self) -> Converted<String> {
        if self.kind == Kind::Unknown { Ok(format!("nullif(string({}), '')", self.quoted())) } else { self.text() }
    }

    /// `value`, which has its type, as one of `kind`. A time counts in milliseconds since 1970.
    pub fn converted(&self, value: &str, kind: Kind) -> Converted<String> {
        let (millis, time) = (format!("unix_millis({value})"), format!("timestamp(timestamp_millis({value}))"));
        let cast = |value: &str| format!("cast({value} as {})", kind.name());
        Ok(match (self.kind, kind) {
            (from, to) if from == to || to == Kind::Unknown || (from.is_time() && to.is_time()) => value.to_owned(),
            (Kind::Text, _) => self.of_kind(kind).parsed(value)?,
            (_, Kind::Text) => self.text_of(value)?,
            (Kind::Unknown, Kind::Binary) => cast(value),
            (Kind::Unknown, _) => {
                let mask = if self.has_mask_for(kind) { self.mask.clone() } else { String::new() };
                let other = match kind {
                    Kind::Date | Kind::Timestamp => format!("if_number({value}, {time}, timestamp({value}))"),
                    Kind::Integer => cast(&format!("if_time({value}, {millis}, round_to({value}, 0, 'half-ceiling'))")),
                    Kind::Boolean => cast(&format!("if_number({value}, bigint({value}), {value})")),
                    _ => cast(&format!("if_time({value}, {millis}, {value})")),
                };
                format!("if_text({value}, {}, {other})", Self { mask, ..self.of_kind(kind) }.parsed(value)?)
            }
            (Kind::Number, Kind::Integer) => cast(&format!("floor({value} + 5e-1)")),
            (Kind::Number, Kind::Boolean) => cast(&format!("bigint({value})")),
            (Kind::Date, to) if to.is_numeric() => cast(&millis),
            (from, Kind::Date) if from.is_numeric() => time,
            (from, to) if [from, to].iter().all(|side| side.is_numeric() || *side == Kind::Boolean) => cast(value),
            _ => return Err(self.unfit()),
        })
    }
}
