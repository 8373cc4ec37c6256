//! The steps that order rows, or work on groups of them. For most, a group is a run of neighbours with equal keys.

use serde_json::json;

use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, literal, template};
use crate::kettle::xml::Xml;
use crate::options::Converted;

const OF_TEMPORARY_FILES: &str =
    "directory|prefix|sort_prefix|sort_size|free_memory|compress|compress_variable|compress_variables";

pub fn sort(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore(OF_TEMPORARY_FILES);
    let mut by = Vec::new();
    for xml in flow.xml.all("fields/field") {
        xml.ignore("collator_strength|presorted");
        let field = Field { ignores_case: xml.word("case_sensitive") == "n", ..flow.field(xml, "name")? };
        by.push(field.key(field.ignores_case)? + if xml.flag("ascending") { "" } else { " desc" });
        flow.rows.set(field);
    }
    if !by.is_empty() {
        flow.add(json!({ "type": "sort", "by": by }));
    }
    Ok(())
}

fn aggregate(flow: &Flow, xml: Xml) -> Converted<(Field, String)> {
    let (field, name, function) = (flow.rows.field(xml.text("subject")), xml.needed("aggregate")?, xml.word("type"));
    let (value, separator) = (field.value(), xml.text("valuefield"));
    let joined = |separator: String| {
        Converted::Ok((Field::new(name, Kind::Text), format!("string_agg({}, {separator})", field.text()?)))
    };
    let count = |formula: String| Ok((Field::new(name, Kind::Integer), formula));
    let formula = match function.as_str() {
        "count_any" => return count("count(*)".to_owned()),
        "count_all" => return count(format!("count({value})")),
        "count_distinct" => return count(format!("count(distinct {value})")),
        "concat_comma" => return joined(literal(", ")),
        "concat_string" => return joined(template(separator)),
        "sum" => format!("sum({})", field.quoted()),
        // That of whole numbers is cut in some releases.
        "average" if field.kind != Kind::Number => return Err(field.unfit()),
        "average" => format!("avg({value})"),
        "min" | "max" if field.compared() != value => return Err(xml.lacking("type")),
        "min" | "max" => format!("{function}({value})"),
        "first" | "last" => format!("{function}({value}, true)"),
        "first_incl_null" => format!("first({value})"),
        "last_incl_null" => format!("last({value})"),
        _ => return Err(xml.lacking("type")),
    };
    Ok((Field::new(name, field.kind), formula))
}

fn group(flow: &mut Flow, is_of_runs: bool) -> Converted<()> {
    flow.xml.ignore("directory|prefix|linenr_fieldname|field_ignore");
    let (keys, gives_row) = (flow.fields("group/field/name"), flow.xml.flag("give_back_row"));
    let aggregates =
        flow.xml.all("fields/field").into_iter().map(|xml| aggregate(flow, xml)).collect::<Converted<Vec<_>>>()?;
    // The names of the result must not hide those that its formulas read.
    let mut formulas = Vec::from_iter(
        aggregates
            .iter()
            .enumerate()
            .map(|(place, (field, formula))| (field.named(&format!("_{}", place + 1)), formula.clone())),
    );
    let result = keys
        .iter()
        .map(|key| (key.clone(), key.quoted()))
        .chain(aggregates.into_iter().zip(&formulas).map(|((field, _), (hidden, _))| (field, hidden.quoted())));
    let result = Vec::from_iter(result);
    if result.is_empty() || (gives_row && !keys.is_empty()) {
        return Err(flow.xml.lacking(if gives_row { "give_back_row" } else { "fields" }));
    }
    let by = if is_of_runs && !keys.is_empty() {
        let [_, run] = flow.runs(&Vec::from_iter(keys.iter().map(Field::compared)));
        formulas.extend(keys.iter().map(|key| (key.clone(), format!("first({})", key.quoted()))));
        vec![flow.rows.field(&run)]
    } else {
        keys.iter().filter(|key| key.value() != key.quoted()).for_each(|key| flow.set(key.clone(), key.value()));
        keys.clone()
    };
    let drops_empty = keys.is_empty() && !gives_row;
    formulas.extend(drops_empty.then(|| (Field::new("_rows", Kind::Integer), "count(*)".to_owned())));
    flow.group(by, formulas);
    if drops_empty {
        flow.add(json!({ "type": "filter", "condition": "_rows > 0" }));
    }
    flow.project(result);
    Ok(())
}

pub fn of_runs(flow: &mut Flow) -> Converted<()> {
    group(flow, true)
}

pub fn of_all(flow: &mut Flow) -> Converted<()> {
    group(flow, false)
}

/// With none listed, all fields.
fn compared(flow: &Flow) -> Converted<Vec<String>> {
    flow.xml.ignore("reject_duplicate_row|error_description|store_values");
    match flow.xml.all("fields/field") {
        listed if listed.is_empty() => Ok(flow.rows.all()?.iter().map(Field::compared).collect()),
        listed => listed.into_iter().map(|xml| flow.field(xml, "name")?.key(xml.flag("case_insensitive"))).collect(),
    }
}

pub fn unique(flow: &mut Flow) -> Converted<()> {
    let (keys, counter) = (compared(flow)?, flow.xml.text("count_field"));
    let [row, run] = flow.runs(&keys);
    if flow.xml.flag("count_rows") && !counter.is_empty() {
        let field = Field::new(&flow.rows.free(counter), Kind::Integer);
        flow.query(format!("select *, count(*) over (partition by {run}) as {} from t order by {row}", field.quoted()));
        flow.rows.set(field);
    }
    flow.add(json!({ "type": "filter", "condition": format!("{row} = {run}") }));
    flow.drop(&[row, run]);
    Ok(())
}

pub fn unique_of_all(flow: &mut Flow) -> Converted<()> {
    let (keys, row) = (compared(flow)?.join(", "), flow.number("_row"));
    flow.query(format!("select * from t where {row} in (select min({row}) from t group by {keys}) order by {row}"));
    flow.drop(&[row]);
    Ok(())
}

pub fn analytic(flow: &mut Flow) -> Converted<()> {
    let [row, run] = flow.runs(&Vec::from_iter(flow.fields("group/field/name").iter().map(Field::compared)));
    let mut listed = String::new();
    for xml in flow.xml.all("fields/field") {
        let (field, function, distance) =
            (flow.field(xml, "subject")?, xml.word("type"), xml.number("valuefield")?.unwrap_or(0));
        if !["lead", "lag"].contains(&function.as_str()) || distance < 0 {
            return Err(xml.lacking("type"));
        }
        let new = field.named(&flow.rows.free(xml.needed("aggregate")?));
        listed += &format!(
            ", {function}({}, {distance}) over (partition by {run} order by {row}) as {}",
            field.quoted(),
            new.quoted()
        );
        flow.rows.set(new);
    }
    flow.query(format!("select *{listed} from t order by {row}"));
    flow.drop(&[row, run]);
    Ok(())
}

/// A row for each type, with the fields of that type under their new names.
pub fn normalise(flow: &mut Flow) -> Converted<()> {
    let (mut types, mut targets) = (indexmap::IndexSet::new(), indexmap::IndexMap::<_, Vec<_>>::new());
    for xml in flow.xml.all("fields/field") {
        targets
            .entry(xml.needed("norm")?)
            .or_default()
            .push((types.insert_full(xml.text("value")).0, flow.field(xml, "name")?));
    }
    // Kettle fills the new fields in the order of its list, whatever their names.
    let places = |kind| {
        Vec::from_iter(
            flow.xml
                .all("fields/field")
                .into_iter()
                .filter(|xml| xml.text("value") == kind)
                .map(|xml| xml.text("norm")),
        )
    };
    let is_mixed = |sources: &Vec<(usize, Field)>| sources.iter().any(|(_, field)| field.kind != sources[0].1.kind);
    if types.is_empty()
        || types.iter().any(|kind| !places(*kind).iter().eq(targets.keys()))
        || targets.values().any(is_mixed)
    {
        return Err(flow.xml.lacking("fields"));
    }
    let mut kept = flow.rows.all()?;
    kept.retain(|field| !targets.values().flatten().any(|(_, source)| source.is(&field.name)));
    let (row, turn) = (flow.number("_row"), flow.rows.free("_turn"));
    let turns = Vec::from_iter((0..types.len()).map(|number| format!("select {number} as {turn}"))).join(" union all ");
    flow.query(format!("select * from t cross join ({turns}) turns order by {row}, {turn}"));
    let choice = |cases: Vec<(usize, String)>| {
        format!(
            "case {turn}{} end",
            String::from_iter(cases.iter().map(|(number, value)| format!(" when {number} then {value}")))
        )
    };
    let mut result = Vec::from_iter(kept.into_iter().map(|field| (field.clone(), field.quoted())));
    result.push((
        Field::new(flow.xml.needed("typefield")?, Kind::Text),
        choice(types.iter().map(|kind| literal(kind)).enumerate().collect()),
    ));
    for (name, sources) in targets {
        result.push((
            sources[0].1.named(name),
            choice(sources.iter().map(|(number, field)| (*number, field.quoted())).collect()),
        ));
    }
    flow.project(result);
    Ok(())
}
