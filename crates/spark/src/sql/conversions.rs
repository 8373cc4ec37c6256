//! Conversions between types. Where ours must keep the value, Spark's cast is made to fail unless it has.

use arrow::datatypes::DataType;
use samovar_model::Result;
use samovar_step::convert::{Conversion, Rules};
use samovar_step::spark::{lacking, text, type_name};
use samovar_step::types::{self, is_time};

/// To a type that Spark has.
pub fn cast(value: &str, to: &DataType) -> String {
    format!("CAST({value} AS {})", type_name(to).unwrap_or_default())
}

/// `converted`, or a failure where `is_changed`.
fn unless(is_changed: &str, value: &str, converted: &str, to: &DataType) -> String {
    let words = text(&format!(" cannot become {} without a change", types::name(to)));
    format!("if({is_changed}, raise_error(concat('The value ', string({value}), {words})), {converted})")
}

fn unchanged(value: &str, from: &DataType, to: &DataType) -> String {
    let converted = cast(value, to);
    unless(&format!("{} <> {value}", cast(&converted, from)), value, &converted, to)
}

/// Spark reads more than we do of some texts, and cuts off the rest.
fn parsed(value: &str, to: &DataType) -> String {
    const DAY: &str = r"\d{4}-\d\d?-\d\d?";
    const TIME: &str = r"[ T]\d\d?:\d\d?(:\d\d?(\.\d{0,6}0*)?)?";
    let value = &format!("nullif(trim({value}), '')");
    let form = match to {
        DataType::Decimal128(_, scale) => format!(r"[+-]?\d*(\.\d{{0,{scale}}}0*)?"),
        DataType::Date32 => format!(r"{DAY}([ T]00:00(:00(\.0*)?)?)?"),
        DataType::Timestamp(_, None) => format!("{DAY}({TIME})?"),
        DataType::Timestamp(..) => format!(r"{DAY}({TIME} ?(Z|[+-]\d\d(:?\d\d)?)?)?"),
        DataType::Float32 | DataType::Float64 => {
            let converted = cast(value, to);
            return unless(
                &format!("abs({converted}) = double('inf') AND {value} RLIKE '[0-9]'"),
                value,
                &converted,
                to,
            );
        }
        _ => return cast(value, to),
    };
    let spelled = match is_time(to) {
        true => format!(
            "regexp_replace(translate({value}, '/', '-'), {}, {})",
            text(r"^(\d{4})(\d\d)(\d\d)$"),
            text("$1-$2-$3")
        ),
        false => value.clone(),
    };
    unless(&format!("NOT {spelled} RLIKE {}", text(&format!("^{form}$"))), value, &cast(&spelled, to), to)
}

fn masked(mask: &str, value: &str, from: &DataType, to: &DataType) -> Result<String> {
    if is_time(from) {
        return Ok(cast(&format!("date_format({value}, {})", text(mask)), to));
    } else if !is_time(to) {
        return Err(lacking(mask).into());
    }
    let is_zoned = *to == types::instant() || mask.contains(['X', 'x', 'Z', 'z']);
    let (function, kind) =
        if is_zoned { ("to_timestamp_ltz", types::instant()) } else { ("to_timestamp_ntz", types::TIMESTAMP) };
    let time = format!("{function}(nullif(trim(string({value})), ''), {})", text(mask));
    Ok(if *to == DataType::Date32 { unchanged(&time, &kind, to) } else { cast(&time, to) })
}

pub fn convert(conversion: &Conversion, value: &str, from: &DataType) -> Result<String> {
    let (from, to) = (&types::canonical(from), &conversion.to);
    let name = type_name(to)?;
    Ok(match (conversion.mask(), conversion.rules) {
        (Some(mask), _) => masked(mask, value, from, to)?,
        _ if from == to => cast(value, to),
        // Their texts are ours.
        _ if *to == DataType::Utf8 && (from.is_nested() || *from == types::instant()) => {
            return Err(lacking(format!("cast({} as string)", types::name(from))).into());
        }
        (_, Rules::SparkTry) => format!("try_cast({value} AS {name})"),
        (_, Rules::Spark) => cast(value, to),
        _ if from.is_floating() && *to == DataType::Utf8
            || from.is_nested()
            || *from == DataType::Binary
            || *to == DataType::Binary && *from != DataType::Utf8 =>
        {
            return Err(lacking(format!("cast({} as {})", types::name(from), types::name(to))).into());
        }
        _ if matches!(to, DataType::Utf8 | DataType::Binary) || *from == DataType::Null => cast(value, to),
        _ if *from == DataType::Utf8 => parsed(value, to),
        _ if from.is_integer() && is_time(to) => parsed(&format!("string({value})"), to),
        _ if *from == DataType::Float32 && *to == DataType::Float64 => cast(&format!("string({value})"), to),
        _ if types::may_not_fit(from, to) || *to == DataType::Boolean => unchanged(value, from, to),
        _ => cast(value, to),
    })
}
