//! The calculator. Its arithmetic has the type of its first field, to which the others are converted.

use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind};
use crate::kettle::xml::Xml;
use crate::options::Converted;

const TEXT: Kind = Kind::Text;
const WHOLE: Kind = Kind::Integer;
const DATE: Kind = Kind::Date;

/// Each with the types that it takes `{a}` and `{b}` in, that of its result, and its formula.
#[rustfmt::skip]
const FIXED: &[(&str, [Kind; 2], Kind, &str)] = &[
    ("year_of_date", [DATE, DATE], WHOLE, "bigint(year({a}))"),
    ("quarter_of_date", [DATE, DATE], WHOLE, "bigint(quarter({a}))"),
    ("month_of_date", [DATE, DATE], WHOLE, "bigint(month({a}))"),
    ("day_of_year", [DATE, DATE], WHOLE, "bigint(dayofyear({a}))"),
    ("day_of_month", [DATE, DATE], WHOLE, "bigint(day({a}))"),
    ("day_of_week", [DATE, DATE], WHOLE, "bigint(dayofweek({a}))"),
    ("week_of_year", [DATE, DATE], WHOLE, "bigint(legacy_date_format({a}, 'w'))"),
    ("week_of_year_iso8601", [DATE, DATE], WHOLE, "bigint(weekofyear({a}))"),
    ("year_of_date_iso8601", [DATE, DATE], WHOLE, "bigint(year(date_add({a}, 3 - weekday({a}))))"),
    ("hour_of_day", [DATE, DATE], WHOLE, "bigint(hour({a}))"),
    ("minute_of_hour", [DATE, DATE], WHOLE, "bigint(minute({a}))"),
    ("second_of_minute", [DATE, DATE], WHOLE, "bigint(second({a}))"),
    ("remove_time_from_date", [DATE, DATE], DATE, "date_trunc('day', {a})"),
    ("add_months", [DATE, WHOLE], DATE, "timestampadd(month, {b}, {a})"),
    ("add_days", [DATE, WHOLE], DATE, "timestampadd(day, {b}, {a})"),
    ("add_hours", [DATE, WHOLE], DATE, "timestamp(timestamp_millis(unix_millis({a}) + {b} * 3600000))"),
    ("add_minutes", [DATE, WHOLE], DATE, "timestamp(timestamp_millis(unix_millis({a}) + {b} * 60000))"),
    ("add_seconds", [DATE, WHOLE], DATE, "timestamp(timestamp_millis(unix_millis({a}) + {b} * 1000))"),
    ("date_diff", [DATE, DATE], WHOLE, "timestampdiff(day, {b}, {a})"),
    ("date_diff_hr", [DATE, DATE], WHOLE, "timestampdiff(hour, {b}, {a})"),
    ("date_diff_mn", [DATE, DATE], WHOLE, "timestampdiff(minute, {b}, {a})"),
    ("date_diff_sec", [DATE, DATE], WHOLE, "timestampdiff(second, {b}, {a})"),
    ("date_diff_msec", [DATE, DATE], WHOLE, "timestampdiff(millisecond, {b}, {a})"),
    ("upper_case", [TEXT, TEXT], TEXT, "upper({a})"),
    ("lower_case", [TEXT, TEXT], TEXT, "lower({a})"),
    ("init_cap", [TEXT, TEXT], TEXT, "capitalize({a})"),
    ("mask_xml", [TEXT, TEXT], TEXT, "escape_xml({a})"),
    ("use_cdata", [TEXT, TEXT], TEXT, "concat('<![CDATA[', {a}, ']]>')"),
    ("escape_sql", [TEXT, TEXT], TEXT, "replace({a}, '\\'', '\\'\\'')"),
    ("remove_cr", [TEXT, TEXT], TEXT, "replace({a}, '\\r')"),
    ("remove_lf", [TEXT, TEXT], TEXT, "replace({a}, '\\n')"),
    ("remove_crlf", [TEXT, TEXT], TEXT, "translate({a}, '\\r\\n', '')"),
    ("remove_tab", [TEXT, TEXT], TEXT, "replace({a}, '\\t')"),
    ("get_only_digits", [TEXT, TEXT], TEXT, "regexp_replace({a}, '\\\\D', '')"),
    ("remove_digits", [TEXT, TEXT], TEXT, "regexp_replace({a}, '\\\\d', '')"),
    ("string_len", [TEXT, TEXT], WHOLE, "bigint(coalesce(length({a}), 0))"),
    ("soundex", [TEXT, TEXT], TEXT, "soundex({a})"),
    ("levenshtein_distance", [TEXT, TEXT], WHOLE, "bigint(levenshtein({a}, {b}))"),
];

/// Of numbers of one type. `{over}` divides in it.
const ARITHMETIC: [(&str, &str); 16] = [
    ("add", "({a} + {b})"),
    ("add3", "({a} + {b} + {c})"),
    ("subtract", "({a} - {b})"),
    ("multiply", "({a} * {b})"),
    ("divide", "({a} {over} {b})"),
    ("remainder", "({a} % {b})"),
    ("percent_1", "(100 * {a} {over} {b})"),
    ("percent_2", "({a} - {a} * {b} {over} 100)"),
    ("percent_3", "({a} + {a} * {b} {over} 100)"),
    ("combination_1", "({a} + {b} * {c})"),
    ("square", "({a} * {a})"),
    ("abs", "abs({a})"),
    ("ceil", "round_to({a}, 0, 'ceiling')"),
    ("floor", "round_to({a}, 0, 'floor')"),
    ("round_1", "round_to({a}, 0, 'half-ceiling')"),
    ("round_std_1", "round_to({a}, 0, 'half-up')"),
];

struct Calculation<'a> {
    function: &'a str,
    /// A, B and C. One that is not given has no name.
    operands: [Field; 3],
    xml: Xml<'a>,
}

impl Calculation<'_> {
    fn operand(&self, place: usize, kind: Kind) -> Converted<String> {
        let field = &self.operands[place];
        self.xml.needed(["field_a", "field_b", "field_c"][place])?;
        field.converted(&field.quoted(), kind)
    }

    /// `formula`, with each operand that it names. Their own text is not searched for more.
    fn filled(&self, formula: &str, operand: impl Fn(usize) -> Converted<String>) -> Converted<String> {
        let mut parts = formula.split('{');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.try_fold(first, |filled, part| {
            let (hole, rest) = part.split_once('}').unwrap_or_default();
            Ok(filled + &operand("abc".find(hole).unwrap_or_default())? + rest)
        })
    }

    /// If its result has the same type whatever A's is.
    fn fixed(&self) -> Option<Converted<(Kind, String)>> {
        let (_, kinds, kind, formula) = FIXED.iter().find(|(name, ..)| *name == self.function)?;
        let operand = |place: usize| match kinds[place] {
            Kind::Text if self.operands[place].kind != Kind::Text => self.operands[place].bare_text(),
            kind => self.operand(place, kind),
        };
        Some(self.filled(formula, operand).map(|formula| (*kind, formula)))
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
            ("nvl", _) => "coalesce({a}, {b})".to_owned(),
            ("add", Kind::Text) => "concat({a}, {b})".to_owned(),
            ("add3", Kind::Text) => "concat({a}, {b}, {c})".to_owned(),
            ("add", Kind::Boolean) => "if({a} is null or {b} is null, null, {a} or {b})".to_owned(),
            ("multiply", Kind::Text) => {
                return Ok((kind, format!("repeat({}, {})", operand(0)?, self.operand(1, WHOLE)?)));
            }
            ("subtract", Kind::Date) => {
                return Ok((WHOLE, self.filled("(unix_millis({a}) - unix_millis({b}))", operand)?));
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
            _ if !kind.is_numeric() => return Err(first.unfit()),
            ("round_2" | "round_std_2", _) => {
                let way = if self.function == "round_2" { "half-ceiling" } else { "half-up" };
                return Ok((kind, format!("round_to({}, {}, '{way}')", operand(0)?, self.operand(1, WHOLE)?)));
            }
            ("square_root" | "combination_2", _) => {
                let square = if self.function == "square_root" { "{a}" } else { "{a} * {a} + {b} * {b}" };
                return Ok((
                    kind,
                    Field::new("", Kind::Number)
                        .converted(&format!("sqrt({})", self.filled(square, operand)?), kind)?,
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
        let formula = self.filled(&formula, operand)?;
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
        flow.set(wanted.of_kind(kind), formula);
    }
    flow.drop(&removed);
    Ok(())
}
