//! The functions that formulas are lowered to, as Spark's. One that is not listed keeps its step on this machine.

use arrow::datatypes::DataType;
use datafusion::logical_expr::Expr;
use datafusion::logical_expr::expr::ScalarFunction;
use datafusion::scalar::ScalarValue;
use samovar_model::Result;
use samovar_step::convert::Conversion;
use samovar_step::formula::{Rounding, kernel};
use samovar_step::spark::lacking;
use samovar_step::types::{self, is_time};

use super::expressions::typed;
use super::{Writer, conversions};

/// Those that have the same name and arguments there.
const ALIKE: &str = "abs acos add_months array_compact array_contains array_distinct ascii asin atan atan2 base64 btrim cardinality cbrt ceil \
    char character_length coalesce concat concat_ws contains cos crc32 degrees exp find_in_set floor format_number format_string \
    get_json_object greatest hex initcap isnan last_day least length levenshtein ln locate log log10 log2 lower make_date md5 next_day \
    octet_length parse_url pi power radians random regexp_extract regexp_extract_all regexp_replace replace reverse rlike second sha1 sha2 \
    sign sin soundex space split sqrt struct substring substring_index tan translate unbase64 unhex unix_micros unix_seconds upper \
    url_decode url_encode uuid";

/// The others, by their names and, unless that is 0, their number of arguments. `$*` stands for all of those.
const OTHERS: &[(&str, usize, &str)] = &[
    ("comparable", 1, "$1"),
    ("empty_to_null", 1, "nullif($1, '')"),
    ("left", 2, "left($1, int($2))"),
    ("right", 2, "right($1, int($2))"),
    ("ltrim", 1, "ltrim($1)"),
    ("ltrim", 2, "trim(LEADING $2 FROM $1)"),
    ("rtrim", 1, "rtrim($1)"),
    ("rtrim", 2, "trim(TRAILING $2 FROM $1)"),
    ("lpad", 2, "lpad($1, int($2))"),
    ("lpad", 3, "lpad($1, int($2), $3)"),
    ("rpad", 2, "rpad($1, int($2))"),
    ("rpad", 3, "rpad($1, int($2), $3)"),
    ("repeat", 2, "repeat($1, int($2))"),
    ("split_part", 3, "split_part($1, $2, int($3))"),
    ("strpos", 2, "instr($1, $2)"),
    ("starts_with", 2, "startswith($1, $2)"),
    ("ends_with", 2, "endswith($1, $2)"),
    ("from_millis", 1, "timestamp_millis($1)"),
    ("months_between", 2, "months_between($1, $2)"),
    ("make_array", 0, "array($*)"),
    ("array_concat", 0, "concat($*)"),
    ("array_reverse", 1, "reverse($1)"),
    ("array_sort", 1, "sort_array($1)"),
    ("array_to_string", 2, "array_join($1, $2)"),
    ("array_element", 2, "if($2 = 0, NULL, try_element_at($1, int($2)))"),
    ("get_field", 2, "$1[$2]"),
    ("percentile", 2, PERCENTILE),
];

/// Of an array, between its two nearest values.
const PERCENTILE: &str = "element_at(transform(array(sort_array($1)), a -> transform(array((size(a) - 1) * $2), p -> \
    if(size(a) = 0, NULL, if(p = floor(p), a[int(p)], (ceil(p) - p) * a[int(p)] + (p - floor(p)) * a[int(p) + 1])))[0]), 1)";

const PARTS: [(&str, &str); 9] = [
    ("year", "year($1)"),
    ("quarter", "quarter($1)"),
    ("month", "month($1)"),
    ("week", "weekofyear($1)"),
    ("day", "day($1)"),
    ("doy", "dayofyear($1)"),
    ("dow", "(dayofweek($1) - 1)"),
    ("hour", "hour($1)"),
    ("minute", "minute($1)"),
];

/// In one pass, since an argument may hold a `$` too.
fn filled(template: &str, arguments: &[String]) -> String {
    let mut parts = template.split('$');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |sql, part| {
        let (hole, rest) = part.split_at(1);
        sql + &hole.parse::<usize>().map_or_else(|_| arguments.join(", "), |number| arguments[number - 1].clone())
            + rest
    })
}

fn word(expr: &Expr) -> Option<String> {
    if let Expr::Literal(ScalarValue::Utf8(Some(word)), _) = expr { Some(word.to_lowercase()) } else { None }
}

fn arithmetic(sign: &str, sides: &[DataType], result: &DataType) -> String {
    match (&sides[0], sign, &sides[1]) {
        (DataType::Date32, "-", DataType::Date32) => "datediff($1, $2)".to_owned(),
        (DataType::Interval(_), _, _) => format!("({} + $1)", conversions::cast("$2", result)),
        (_, _, DataType::Interval(_)) => format!("({} {sign} $2)", conversions::cast("$1", result)),
        (DataType::Date32, _, _) => format!("date_add($1, {sign}int($2))"),
        (_, _, DataType::Date32) => "date_add($2, int($1))".to_owned(),
        _ => format!("($1 {sign} $2)"),
    }
}

impl Writer<'_> {
    pub fn call(&mut self, ScalarFunction { func, args }: &ScalarFunction, result: &DataType) -> Result<String> {
        let kinds = args.iter().map(|argument| self.type_of(argument)).collect::<Result<Vec<_>>>()?;
        let (name, arguments) = (func.name(), self.exprs(args)?);
        if let Some(conversion) = kernel::of::<Conversion>(func) {
            return conversions::convert(conversion, &arguments[0], &kinds[0]);
        }
        let has_time = kinds.first().is_some_and(|kind| is_time(&types::canonical(kind)));
        let template = match (name, kernel::of::<Rounding>(func)) {
            (_, Some(Rounding::Nearest(places))) => format!("round($1, {places})"),
            ("+" | "-" | "*" | "/" | "%" | "div", _) => arithmetic(name, &kinds, result),
            ("date_part", _) => {
                let part = PARTS.iter().find(|(part, _)| word(&args[0]).as_deref() == Some(part));
                part.ok_or_else(|| lacking(name))?.1.replace("$1", "$2")
            }
            ("timestampadd" | "timestampdiff", _) => {
                let unit = word(&args[0]).filter(|unit| unit.chars().all(|sign| sign.is_ascii_alphabetic()));
                format!(
                    "{name}({}, {}, $3)",
                    unit.ok_or_else(|| lacking(name))?,
                    if name == "timestampadd" { "int($2)" } else { "$2" }
                )
            }
            // Spark gives NULL for a unit that it does not know.
            ("trunc" | "date_trunc", _) => {
                let call = if name == "trunc" { "trunc($1, $2)" } else { "date_trunc($2, $1)" };
                format!(
                    "coalesce({call}, if($1 IS NULL OR $2 IS NULL, NULL, raise_error(concat('No such unit: ', $2))))"
                )
            }
            ("get_json_object", _) if word(&args[1]).is_none_or(|path| path.contains('*')) => {
                return Err(lacking("[*]").into());
            }
            ("date_format", _) if has_time => "date_format($1, $2)".to_owned(),
            ("date_format", _) => "date_format(CAST(string($1) AS timestamp_ntz), $2)".to_owned(),
            ("parse_instant" | "parse_timestamp", _) if has_time => "$1".to_owned(),
            ("parse_instant", _) => "to_timestamp_ltz(string($1), $2)".to_owned(),
            // Spark's own would pass over an offset in the text.
            ("parse_timestamp", _) if word(&args[1]).is_none_or(|mask| mask.contains(['x', 'z'])) => {
                "to_timestamp_ltz(string($1), $2)".to_owned()
            }
            ("parse_timestamp", _) => "to_timestamp_ntz(string($1), $2)".to_owned(),
            _ if ALIKE.split_whitespace().any(|alike| alike == name) => format!("{name}($*)"),
            _ => {
                let known = OTHERS.iter().find(|(known, count, _)| *known == name && [0, args.len()].contains(count));
                known.ok_or_else(|| lacking(name))?.2.to_owned()
            }
        };
        typed(&filled(&template, &arguments), result)
    }
}
