//! The fields that a reader lists, which it reads as text.

use crate::kettle::fields::sources::declared;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, trimmed};
use crate::kettle::xml::Xml;
use crate::options::Converted;

pub type Column<'a> = (Field, Xml<'a>);

/// At least one.
pub fn columns<'a>(flow: &mut Flow<'a, '_>) -> Converted<Vec<Column<'a>>> {
    flow.xml.needed("fields/field/name")?;
    any_columns(flow)
}

pub fn any_columns<'a>(flow: &mut Flow<'a, '_>) -> Converted<Vec<Column<'a>>> {
    flow.xml.all("fields/field").into_iter().map(|xml| Ok((flow.claim(declared(xml)?), xml))).collect()
}

/// Makes the field what `xml` says, from the formula of its text.
pub fn parse(flow: &mut Flow, (field, xml): &Column, text: String) -> Converted<()> {
    let formula = field.parsed(&trimmed(text, *xml, "trim_type")?)?;
    if formula != field.quoted() {
        flow.set(field.clone(), formula);
    }
    Ok(())
}

/// Gives a field that is empty the value of the row before.
pub fn repeat(flow: &mut Flow, columns: &[Column]) {
    let repeated = Vec::from_iter(columns.iter().filter(|(_, xml)| xml.flag("repeat")).map(|(field, _)| field));
    if repeated.is_empty() {
        return;
    }
    let row = flow.number("_row");
    let lasts = Vec::from_iter((0..repeated.len()).map(|index| flow.rows.free(&format!("_last{index}"))));
    let windows = repeated.iter().zip(&lasts).map(|(field, last)| {
        format!(", last({}, true) over (order by {row} rows unbounded preceding) as {last}", field.value())
    });
    flow.query(format!("select *{} from t order by {row}", String::from_iter(windows)));
    repeated.into_iter().zip(&lasts).for_each(|(field, last)| flow.set(field.clone(), last.clone()));
    flow.drop(&[lasts, vec![row]].concat());
}

/// Keeps as many rows as the step's `limit` says, of which `counted` are no rows.
pub fn limit(flow: &mut Flow, counted: i64) -> Converted<()> {
    if let Some(limit) = flow.xml.number("limit")?.filter(|limit| *limit > 0) {
        flow.query(format!("select * from t limit {}", (limit - counted).max(1)));
    }
    Ok(())
}
