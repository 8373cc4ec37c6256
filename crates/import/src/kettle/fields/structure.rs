//! The step that describes its incoming fields. They are written out as Kettle would have known them.

use samovar_transforms::SEED;

use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, literal};
use crate::options::Converted;

/// The word in the tags of each column, and its usual name.
const COLUMNS: [(&str, &str, Kind); 8] = [
    ("Position", "Position", Kind::Integer),
    ("Fieldname", "Fieldname", Kind::Text),
    ("Comments", "Comments", Kind::Text),
    ("Type", "Type", Kind::Text),
    ("Length", "Length", Kind::Integer),
    ("Precision", "Precision", Kind::Integer),
    ("Mask", "FormatMask", Kind::Text),
    ("Origin", "Origin", Kind::Text),
];

fn described(place: usize, field: &Field) -> Converted<String> {
    let (kind, precision) = match field.kind {
        Kind::Unknown => return Err(field.unfit()),
        Kind::Text => ("String", None),
        Kind::Integer => ("Integer", Some(0)),
        Kind::Number => ("Number", field.precision),
        Kind::BigNumber => ("BigNumber", field.precision),
        Kind::Date => ("Date", field.precision),
        Kind::Timestamp => ("Timestamp", field.precision),
        Kind::Boolean => ("Boolean", None),
        Kind::Binary => ("Binary", None),
    };
    let [name, mask, origin] = [&field.name, &field.mask, &field.origin].map(|text| literal(text));
    let [length, precision] = [field.length, precision].map(|size| size.unwrap_or(-1));
    Ok(format!("({}, {name}, '', '{kind}', {length}, {precision}, {mask}, {origin})", place + 1))
}

pub fn convert(flow: &mut Flow) -> Converted<()> {
    let (xml, mut incoming) = (flow.xml, flow.rows.all()?);
    incoming.retain(|field| field.name != SEED);
    let rows =
        incoming.iter().enumerate().map(|(place, field)| described(place, field)).collect::<Converted<Vec<_>>>()?;
    if rows.is_empty() {
        return Err(xml.lacking("fields"));
    }
    let mut columns = Vec::new();
    for (word, usual, kind) in COLUMNS {
        let tag = if word == "Fieldname" { "field".to_owned() } else { word.to_lowercase() } + "Fieldname";
        let (name, switch) = (xml.text(&tag), format!("include{word}Field"));
        // Kettle has no switches, and no column for the mask.
        if xml.flag(&switch) || (xml.all(&switch).is_empty() && word != "Mask") {
            columns.push((Field::new(if name.is_empty() { usual } else { name }, kind), format!("f.`{word}`")));
        }
    }
    xml.ignore("rowcountField");
    if xml.flag("outputRowcount") {
        columns.push((Field::new(xml.needed("rowcountField")?, Kind::Integer), "n.row_count".to_owned()));
    }
    let listed = Vec::from_iter(columns.iter().map(|(field, value)| format!("{value} as {}", field.quoted())));
    flow.query(format!(
        "select {}\nfrom (values\n  {}\n) as f({}), (select count(*) as row_count from t) as n\norder by f.`Position`",
        listed.join(", "),
        rows.join(",\n  "),
        COLUMNS.map(|(word, ..)| format!("`{word}`")).join(", "),
    ));
    flow.rows.fields = columns.into_iter().map(|(field, _)| field).collect();
    Ok(())
}
