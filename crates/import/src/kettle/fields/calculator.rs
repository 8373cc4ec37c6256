//! The calculator. Its arithmetic has the type of its first field, to which the others are converted.

use super::expressions::filled;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind};
use crate::kettle::xml::Xml;
use crate::options::Converted;

const TEXT: Kind = Kind::Text;
const WHOLE: Kind = Kind::Integer;
const DATE: Kind = Kind::Date;

/// Each with the types that it takes A and B in, that of its result, and its formula.
#[rustfmt::skip]
const FIXED: &[(&str, [Kind; 2], Kind, &str)] = &[
    ("year_of_date", [DATE, DATE], WHOLE, "bigint(year({0}))"),
    ("quarter_of_date", [DATE, DATE], WHOLE, "bigint(quarter({0}))"),
    ("month_of_date", [DATE, DATE], WHOLE, "bigint(month({0}))"),
    ("day_of_year", [DATE, DATE], WHOLE, "bigint(dayofyear({0}))"),
    ("day_of_month", [DATE, DATE], WHOLE, "bigint(day({0}))"),
    ("day_of_week", [DATE, DATE], WHOLE, "bigint(dayofweek({0}))"),
    ("week_of_year", [DATE, DATE], WHOLE, "bigint(legacy_date_format({0}, 'w'))"),
    ("week_of_year_iso8601", [DATE, DATE], WHOLE, "bigint(weekofyear({0}))"),
    ("year_of_date_iso8601", [DATE, DATE], WHOLE, "bigint(year(date_add({0}, 3 - weekday({0}))))"),
    ("hour_of_day", [DATE, DATE], WHOLE, "bigint(hour({0}))"),
    ("minute_of_hour", [DATE, DATE], WHOLE, "bigint(minute({0}))"),
    ("second_of_minute", [DATE, DATE], WHOLE, "bigint(second({0}))"),
    ("remove_time_from_date", [DATE, DATE], DATE, "date_trunc('day', {0})"),
    ("add_months", [DATE, WHOLE], DATE, "timestampadd(month, {1}, {0})"),
    ("add_days", [DATE, WHOLE], DATE, "timestampadd(day, {1}, {0})"),
    ("add_hours", [DATE, WHOLE], DATE, "timestamp(timestamp_millis(unix_millis({0}) + {1} * 3600000))"),
    ("add_minutes", [DATE, WHOLE], DATE, "timestamp(timestamp_millis(unix_millis({0}) + {1} * 60000))"),
    ("add_seconds", [DATE, WHOLE], DATE, "timestamp(timestamp_millis(unix_millis({0}) + {1} * 1000))"),
    ("date_diff", [DATE, DATE], WHOLE, "timestampdiff(day, {1}, {0})"),
    ("date_diff_hr", [DATE, DATE], WHOLE, "timestampdiff(hour, {1}, {0})"),
    ("date_diff_mn", [DATE, DATE], WHOLE, "timestampdiff(minute, {1}, {0})"),
    ("date_diff_sec", [DATE, DATE], WHOLE, "timestampdiff(second, {1}, {0})"),
    ("date_diff_msec", [DATE, DATE], WHOLE, "timestampdiff(millisecond, {1}, {0})"),
    ("upper_case", [TEXT, TEXT], TEXT, "upper({0})"),
    ("lower_case", [TEXT, TEXT], TEXT, "lower({0})"),
    ("init_cap", [TEXT, TEXT], TEXT, "capitalize({0})"),
    ("mask_xml", [TEXT, TEXT], TEXT, "escape_xml({0})"),
    ("use_cdata", [TEXT, TEXT], TEXT, "concat('<![CDATA[', {0}, ']]>')"),
    ("escape_sql", [TEXT, TEXT], TEXT, "replace({0}, '\\'', '\\'\\'')"),
    ("remove_cr", [TEXT, TEXT], TEXT, "replace({0}, '\\r')"),
    ("remove_lf", [TEXT, TEXT], TEXT, "replace({0}, '\\n')"),
    ("remove_crlf", [TEXT, TEXT], TEXT, "translate({0}, '\\r\\n', '')"),
    ("remove_tab", [TEXT, TEXT], TEXT, "replace({0}, '\\t')"),
    ("get_only_digits", [TEXT, TEXT], TEXT, "regexp_replace({0}, '\\\\D', '')"),
    ("remove_digits", [TEXT, TEXT], TEXT, "regexp_replace({0}, '\\\\d', '')"),
    ("string_len", [TEXT, TEXT], WHOLE, "bigint(coalesce(length({0}), 0))"),
    ("soundex", [TEXT, TEXT], TEXT, "soundex({0})"),
    ("levenshtein_distance", [TEXT, TEXT], WHOLE, "bigint(levenshtein({0}, {1}))"),
];

/// Of numbers of one type. `{over}` divides in it.
const ARITHMETIC: [(&str, &str); 16] = [
    ("add", "({0} + {1})"),
    ("add3", "({0} + {1} + {2})"),
    ("subtract", "({0} - {1})"),
    ("multiply", "({0} * {1})"),
    ("divide", "({0} {over} {1})"),
    ("remainder", "({0} % {1})"),
    ("percent_1", "(100 * {0} {over} {1})"),
    ("percent_2", "({0} - {0} * {1} {over} 100)"),
    ("percent_3", "({0} + {0} * {1} {over} 100)"),
    ("combination_1", "({0} + {1} * {2})"),
    ("square", "({0} * {0})"),
    ("abs", "abs({0})"),
    ("ceil", "round_to({0}, 0, 'ceiling')"),
    ("floor", "round_to({0}, 0, 'floor')"),
    ("round_1", "round_to({0}, 0, 'half-ceiling')"),
    ("round_std_1", "round_to({0}, 0, 'half-up')"),
];

struct Calculation<'a> {
    function: &'a str,
    /// A, B and C. One that is not given has no name.
    operands: [Field; 3],
    xml: Xml<'a>,
}

/// `formula`, with each operand that it names.
fn with_operands(formula: &str, operand: impl Fn(usize) -> Converted<String>) -> Converted<String> {
    let named = |place| if formula.contains(&format!("{{{place}}}")) { operand(place) } else { Ok(String::new()) };
    Ok(filled(formula, &(0..3).map(named).collect::<Converted<Vec<_>>>()?))
}

impl Calculation<'_> {
    fn operand(&self, place: usize, kind: Kind) -> Converted<String> {
        let field = &self.operands[place];
        self.xml.needed(["field_a", "field_b", "field_c"][place])?;
        let (name, is_bare) =
            (field.quoted(), field.kind == Kind::Unknown && field.mask.is_empty() && field.point.is_empty());
        // These are shorter than a conversion, and a time in their place is refused when the pipeline is checked.
        match kind {
            Kind::Number if is_bare => Ok(format!("double({})", field.value())),
            Kind::Integer if is_bare => {
                Ok(format!("bigint(if_number({name}, round_to({name}, 0, 'half-ceiling'), {}))", field.value()))
            }
            _ => field.converted(&name, kind),
        }
    }

    /// If its result has the same type whatever A's is.
    fn fixed(&self) -> Option<Converted<(Kind, String)>> {
        let (_, kinds, kind, formula) = FIXED.iter().find(|(name, ..)| *name == self.function)?;
        let operand = |place: usize| match kinds[place] {
            Kind::Text if self.operands[place].kind != Kind::Text => self.operands[place].bare_text(),
            kind => self.operand(place, kind),
        };
        Some(with_operands(formula, operand).map(|formula| (*kind, formula)))
    }

    /// Its result's type and formula, where A is of `kind`.
    fn as_kind(&self, kind: Kind) -> Converted<(Kind, String)> {
        let [first, _, third] = &self.operands;
        // Sums of a database's decimals stay exact.
        let is_exact = ["add", "add3", "subtract", "abs", "nvl", "remainder"].contains(&self.function);
        let operand = |place: usize| match (self.operands[place].kind, kind) {
            (Kind::Unknown, Kind::Number) if is_exact => Ok(self.operands[place].quoted()),
            (Kind::Unknown, Kind::Text) if place == 0 => Ok(first.quoted()),
            (Kind::Unknown, _) if place == 0 => Ok(format!("cast({} as {})", first.quoted(), kind.name())),
            _ => self.operand(place, kind),
        };
        let arithmetic = ARITHMETIC.iter().find(|(name, _)| *name == self.function).map(|(_, formula)| *formula);
        let formula = match (self.function, kind) {
            ("nvl", _) => "coalesce({0}, {1})".to_owned(),
            ("add", Kind::Text) => "concat({0}, {1})".to_owned(),
            ("add3", Kind::Text) => "concat({0}, {1}, {2})".to_owned(),
            ("add", Kind::Boolean) => "if({0} is null or {1} is null, null, {0} or {1})".to_owned(),
            ("multiply", Kind::Text) => {
                return Ok((kind, format!("repeat({}, {})", operand(0)?, self.operand(1, WHOLE)?)));
            }
            ("subtract", Kind::Date) => {
                return Ok((WHOLE, with_operands("(unix_millis({0}) - unix_millis({1}))", operand)?));
            }
            ("add_time_to_date", _) => {
                let mask = if third.name.is_empty() { "'HH:mm:ss'".to_owned() } else { third.as_text()? };
                let time = format!("legacy_to_timestamp({}, {mask})", self.operands[1].as_text()?);
                let millis = format!("coalesce(timestampdiff(second, date({time}), {time}), 0) * 1000");
                return Ok((
                    DATE,
                    format!("timestamp(timestamp_millis(unix_millis({}) + {millis}))", self.operand(0, DATE)?),
                ));
            }
            _ if !kind.is_numeric() => {
                return Err(arithmetic.map_or_else(|| self.xml.lacking("calc_type"), |_| first.unfit()));
            }
            ("round_2" | "round_std_2", _) => {
                let way = if self.function == "round_2" { "half-ceiling" } else { "half-up" };
                return Ok((kind, format!("round_to({}, {}, '{way}')", operand(0)?, self.operand(1, WHOLE)?)));
            }
            ("square_root" | "combination_2", _) => {
                let square = if self.function == "square_root" { "{0}" } else { "{0} * {0} + {1} * {1}" };
                return Ok((
                    kind,
                    Field::new("", Kind::Number)
                        .converted(&format!("sqrt({})", with_operands(square, operand)?), kind)?,
                ));
            }
            // Java's decimals have any number of places, and a product here may keep only six.
            (_, Kind::BigNumber)
                if arithmetic.is_some_and(|formula| formula.contains('*') || formula.contains("{over}")) =>
            {
                return Err(first.unfit());
            }
            _ => arithmetic
                .ok_or_else(|| self.xml.lacking("calc_type"))?
                .replace("{over}", if kind == WHOLE { "div" } else { "/" }),
        };
        let formula = with_operands(&formula, operand)?;
        let is_loose = kind == Kind::BigNumber
            || (kind == Kind::Number
                && is_exact
                && self.operands.iter().any(|field| field.kind == Kind::Unknown && !field.name.is_empty()));
        Ok((kind, if is_loose { format!("cast({formula} as {})", kind.name()) } else { formula }))
    }

    /// As a value for `wanted`, and its type.
    fn result(&self, wanted: &Field) -> Converted<(Kind, String)> {
        let fitted = |(kind, value): (Kind, String)| {
            Ok((wanted.kind.or(kind), wanted.of_kind(kind).converted(&value, wanted.kind)?))
        };
        let first = &self.operands[0];
        let joins_text = self.function.starts_with("add") && self.operands.iter().any(|field| field.kind == Kind::Text);
        if let Some(fixed) = self.fixed() {
            return fitted(fixed?);
        }
        match (self.function, first.kind) {
            ("constant", _) => return Ok((wanted.kind.or(TEXT), wanted.constant(self.xml.text("field_a"))?)),
            ("copy_field", _) => return fitted((first.kind, self.operand(0, Kind::Unknown)?)),
            // Kettle fails on a number and a text.
            ("add" | "add3", Kind::Unknown) if joins_text => return fitted(self.as_kind(TEXT)?),
            (_, Kind::Unknown) if self.function != "add_time_to_date" => {}
            (_, kind) => return fitted(self.as_kind(kind)?),
        }
        let tests: &[_] = match self.function {
            "add" | "add3" => &[("integer", WHOLE), ("text", TEXT)],
            "subtract" => &[("integer", WHOLE), ("time", DATE)],
            "nvl" => &[("integer", WHOLE), ("boolean", Kind::Boolean), ("time", DATE), ("text", TEXT)],
            _ => &[("integer", WHOLE)],
        };
        let mut formula = fitted(self.as_kind(Kind::Number)?)?.1;
        for (test, kind) in tests {
            if let Ok((_, branch)) = self.as_kind(*kind).and_then(fitted) {
                formula = format!("if_{test}({}, {branch}, {formula})", first.quoted());
            }
        }
        Ok((wanted.kind, formula))
    }
}

pub fn convert(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("failIfNoFile");
    let mut removed = Vec::new();
    for xml in flow.xml.all("calculation") {
        let (wanted, function) =
            (Field::declared(&flow.rows.free(xml.needed("field_name")?), xml)?, xml.word("calc_type"));
        let operands = ["field_a", "field_b", "field_c"].map(|path| flow.rows.field(xml.text(path)));
        let (kind, formula) = Calculation { function: &function, operands, xml }.result(&wanted)?;
        removed.extend(xml.flag("remove").then(|| wanted.name.clone()));
        if xml.flag("remove") {
            flow.set(wanted.of_kind(kind), formula)
        } else {
            flow.append(wanted.of_kind(kind), formula)
        }
    }
    flow.drop(&removed);
    Ok(())
}
