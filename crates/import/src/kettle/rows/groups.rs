//! The steps that aggregate. For `GroupBy` a group is a run of neighbours with equal keys.

use samovar_model::template::escaped;
use serde_json::{Map, json};

use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{Field, Kind, literal, template};
use crate::kettle::xml::Xml;
use crate::options::Converted;

const NAN: &str = "double('NaN')";

/// That of whole numbers is cut.
pub fn average(value: &str, kind: Kind) -> String {
    let (cut, exact) = (format!("sum({value}) div count({value})"), format!("avg({value})"));
    match kind {
        Kind::Integer => cut,
        Kind::Unknown => format!("if_integer(min({value}), {cut}, {exact})"),
        _ => exact,
    }
}

fn percentile(xml: Xml, number: &str) -> Converted<String> {
    let percent = xml.word("valuefield").parse::<f64>().ok().filter(|percent| *percent > 0.0 && *percent <= 100.0);
    let (share, count) = (percent.ok_or_else(|| xml.lacking("valuefield"))? / 100.0, format!("count({number})"));
    Ok(if xml.word("type") == "percentile" {
        // Kettle's lies at rank `share * (count + 1)`, and ours at `fraction * (count - 1) + 1`.
        let fraction = format!("({share:e} * ({count} + 1) - 1) / greatest({count} - 1, 1)");
        format!("coalesce(percentile({number}, least(greatest({fraction}, 0), 1)), {NAN})")
    } else {
        format!("element_at(sort_array(collect_list({number})), ceil({share:e} * {count}))")
    })
}

fn aggregate(flow: &Flow, xml: Xml) -> Converted<(Field, String)> {
    let (field, name, function) = (flow.rows.field(xml.text("subject")), xml.needed("aggregate")?, xml.word("type"));
    let (value, separator) = (field.value(), xml.text("valuefield"));
    // Kettle adds up what is no number as a Number.
    let summed = if field.kind.is_numeric() || field.kind == Kind::Unknown { field.kind } else { Kind::Number };
    let number = || if summed == field.kind { Ok(field.quoted()) } else { field.converted(&value, summed) };
    let chosen = |formula: String| Ok((field.named(name), formula));
    let (kind, formula) = match function.as_str() {
        "count_any" => (Kind::Integer, "count(*)".to_owned()),
        "count_all" => (Kind::Integer, format!("count({value})")),
        "count_distinct" => (Kind::Integer, format!("count(distinct {value})")),
        "concat_comma" | "concat_string" => {
            let separator = if function == "concat_comma" { literal(", ") } else { template(separator) };
            // A script tells this empty text from NULL.
            (Kind::Text, format!("coalesce(string_agg({}, {separator}), '')", field.text()?))
        }
        "sum" | "cum_sum" => (summed, format!("sum({})", number()?)),
        "average" => (summed, average(&number()?, summed)),
        "cum_avg" => (if summed == Kind::Integer { Kind::Number } else { summed }, format!("avg({})", number()?)),
        "median" => (Kind::Number, format!("coalesce(median({}), {NAN})", number()?)),
        "percentile" | "percentile_nearest_rank" => (Kind::Number, percentile(xml, &format!("double({})", number()?))?),
        "std_dev" => (Kind::Number, format!("stddev_pop({})", number()?)),
        "std_dev_sample" => (Kind::Number, format!("if(count({0}) = 1, {NAN}, stddev_samp({0}))", number()?)),
        "min" | "max" if field.compared() != value => {
            return chosen(format!("{function}_by({value}, {})", field.compared()));
        }
        "min" | "max" => return chosen(format!("{function}({value})")),
        "first" | "last" => return chosen(format!("{function}({value}, true)")),
        "first_incl_null" => return chosen(format!("first({value})")),
        "last_incl_null" => return chosen(format!("last({value})")),
        _ => return Err(xml.lacking("type")),
    };
    Ok((Field::new(name, kind), formula))
}

/// Each with a name that none of `taken` has, nor another of them.
fn aggregates(flow: &Flow, mut taken: Rows) -> Converted<Vec<(Field, String)>> {
    let named = |xml| {
        let (field, formula) = aggregate(flow, xml)?;
        let field = field.named(&taken.free(&field.name));
        taken.set(field.clone());
        Ok((field, formula))
    };
    flow.xml.all("fields/field").into_iter().map(named).collect()
}

pub fn empty_as_null(flow: &mut Flow, keys: &[Field]) {
    keys.iter().filter(|key| key.value() != key.quoted()).for_each(|key| flow.set(key.clone(), key.value()));
}

/// Adds the fields that [`Flow::runs`] does for the step's group fields. With none of those, all rows are one run, and it adds nothing.
pub fn runs(flow: &mut Flow) -> Vec<String> {
    let keys = Vec::from_iter(flow.fields("group/field/name").iter().map(Field::compared));
    if keys.is_empty() { Vec::new() } else { flow.runs(&keys).into() }
}

/// A group that keeps the incoming fields, of the rows that `keep` names.
pub fn keeping(flow: &mut Flow, keep: &str, by: &[String], fields: Vec<(Field, String)>) {
    let formulas =
        Map::from_iter(fields.iter().map(|(field, formula)| (escaped(&field.name), formula.as_str().into())));
    let (by, keeps_order) = (Vec::from_iter(by.iter().map(|name| escaped(name))), keep != "all-rows" && !by.is_empty());
    flow.add(json!({ "type": "group", "by": by, "fields": formulas, "keep": keep, "keep-order": keeps_order.then_some(true) }));
    flow.rows.fields.retain(|own| !fields.iter().any(|(field, _)| field.is(&own.name)));
    flow.rows.fields.extend(fields.into_iter().map(|(field, _)| field));
}

fn is_cumulative(xml: &Xml) -> bool {
    xml.word("type").starts_with("cum_")
}

fn with_all_rows(flow: &mut Flow) -> Converted<()> {
    let (xml, aggregates) = (flow.xml, aggregates(flow, flow.rows.clone())?);
    let line = Some(xml.text("linenr_fieldname")).filter(|name| xml.flag("add_linenr") && !name.is_empty());
    let are_cumulative = Vec::from_iter(xml.all("fields/field").iter().map(is_cumulative));
    let mut helpers = runs(flow);
    let run = helpers.get(1).cloned();
    let totals = aggregates.iter().zip(&are_cumulative).filter(|(_, is_cumulative)| !**is_cumulative);
    let totals = Vec::from_iter(totals.map(|(total, _)| total.clone()));
    let moved = Vec::from_iter(totals.iter().map(|(field, _)| field.name.clone()));
    if !totals.is_empty() {
        keeping(flow, "all-rows", run.as_slice(), totals);
    }
    if line.is_none() && !are_cumulative.contains(&true) {
        flow.drop(&helpers);
        return Ok(());
    } else if helpers.is_empty() {
        helpers.push(flow.number("_row"));
    }
    let (row, partition) = (helpers[0].clone(), run.map(|run| format!("partition by {run} ")).unwrap_or_default());
    let left_out = Vec::from_iter(helpers.iter().chain(&moved).map(|name| flow.rows.field(name)));
    flow.rows.fields.retain(|own| !left_out.iter().any(|field| field.is(&own.name)));
    let numbers = line.map(|name| ((Field::new(name, Kind::Integer), "count(*)".to_owned()), true));
    let mut listed = format!("* except ({})", Vec::from_iter(left_out.iter().map(Field::quoted)).join(", "));
    for ((field, formula), is_cumulative) in aggregates.into_iter().zip(are_cumulative).chain(numbers) {
        let field = flow.claim(field);
        listed += &match is_cumulative {
            true => {
                format!(", {formula} over ({partition}order by {row} rows unbounded preceding) as {}", field.quoted())
            }
            false => format!(", {}", field.quoted()),
        };
    }
    flow.query(format!("select {listed} from t order by {row}"));
    Ok(())
}

fn group(flow: &mut Flow, is_of_runs: bool) -> Converted<()> {
    let (xml, keys, gives_row) = (flow.xml, flow.fields("group/field/name"), flow.xml.flag("give_back_row"));
    xml.ignore("directory|prefix|add_linenr|linenr_fieldname|ignore_aggregate|field_ignore");
    if xml.flag("all_rows") {
        return with_all_rows(flow);
    } else if let Some(cumulative) = xml.all("fields/field").into_iter().find(is_cumulative) {
        return Err(cumulative.lacking("type"));
    }
    let mut fields = aggregates(flow, Rows { fields: keys.clone(), ..Rows::default() })?;
    let counts = Vec::from_iter(fields.iter().filter(|(_, formula)| formula.starts_with("count(")).cloned());
    if keys.is_empty() && fields.is_empty() {
        return Err(xml.lacking("fields"));
    } else if keys.is_empty() {
        let rows = (!gives_row).then(|| (Field::new("_rows", Kind::Integer), "count(*)".to_owned()));
        flow.group(keys, fields.into_iter().chain(rows).collect());
        if !gives_row {
            flow.add(json!({ "type": "filter", "condition": "_rows > 0" }));
            flow.drop(&["_rows"]);
        }
        return Ok(());
    } else if is_of_runs {
        let run = runs(flow).split_off(1);
        fields.splice(..0, keys.iter().map(|key| (key.clone(), format!("last({})", key.quoted()))));
        flow.group(run.iter().map(|run| flow.rows.field(run)).collect(), fields);
        flow.drop(&run);
    } else {
        empty_as_null(flow, &keys);
        flow.group(keys, fields);
    }
    if gives_row {
        flow.add(json!({ "type": "if-empty", "keep-rows": true }));
        counts.into_iter().for_each(|(count, _)| flow.set(count.clone(), format!("coalesce({}, 0)", count.quoted())));
    }
    Ok(())
}

pub fn of_runs(flow: &mut Flow) -> Converted<()> {
    group(flow, true)
}

pub fn of_all(flow: &mut Flow) -> Converted<()> {
    group(flow, false)
}
