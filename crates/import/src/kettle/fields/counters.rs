//! The steps that count rows, or carry a value along them.

use samovar_model::Problem;

use super::codes;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, literal, quoted, template};
use crate::kettle::xml::Xml;
use crate::options::Converted;

/// A whole number as a formula. It may come from a variable.
fn whole(xml: Xml, path: &str, usual: i64) -> Converted<String> {
    match xml.text(path).trim() {
        text if template(text) != literal(text) => Ok(format!("bigint({})", template(text))),
        _ => Ok(xml.number(path)?.unwrap_or(usual).to_string()),
    }
}

/// Past its last value it starts again.
pub fn sequence(flow: &mut Flow) -> Converted<()> {
    let xml = flow.xml;
    xml.ignore("connection|schema|seqname|use_counter");
    let counter = xml.text("counter_name");
    let sharing = flow.servers.root.all("step|transform").into_iter();
    if !counter.is_empty() && sharing.filter(|other| other.text("counter_name") == counter).count() > 1 {
        return Err(Problem::new(codes::COUNTER_SHARED).arg("name", counter));
    }
    let (start, step, last) =
        (whole(xml, "start_at", 1)?, whole(xml, "increment_by", 1)?, whole(xml, "max_value", i64::MAX)?);
    // Only a formula can tell whether the name is taken.
    let (wanted, is_known) = (xml.needed("valuename")?, flow.rows.is_known);
    let name = flow.number(if is_known { wanted } else { "_row" });
    let before = format!("({} - 1)", quoted(&name));
    let turn = match [&start, &step, &last].map(|number| number.parse::<i128>().ok()) {
        [Some(start), Some(step), Some(last)] => {
            let count = (last - start).checked_div(step).filter(|_| (last - start).signum() == step.signum());
            let round = count.and_then(|count| i64::try_from(count + 1).ok());
            round.map_or(before.clone(), |round| format!("{before} % {round}"))
        }
        _ => format!(
            "if(sign({last} - {start}) = sign({step}), {before} % (({last} - {start}) div {step} + 1), {before})"
        ),
    };
    let formula = format!("{start} + {turn} * {step}");
    if is_known {
        flow.set(flow.rows.field(&name), formula);
    } else {
        flow.append(Field::new(wanted, Kind::Integer), formula);
        flow.drop(&[name]);
    }
    Ok(())
}

/// It starts again where one of its fields changes.
pub fn within_runs(flow: &mut Flow) -> Converted<()> {
    let (xml, listed) = (flow.xml, flow.fields("fields/field/name"));
    let keys = if listed.is_empty() { flow.rows.all()? } else { listed };
    let [row, run] = flow.runs(&Vec::from_iter(keys.iter().map(Field::compared)));
    let formula = format!("{} + ({row} - {run}) * {}", whole(xml, "start", 1)?, whole(xml, "increment", 1)?);
    flow.append(Field::new(xml.needed("resultfieldName")?, Kind::Integer), formula);
    flow.drop(&[row, run]);
    Ok(())
}

/// Within a run of neighbours: the first value, or the last that is not NULL.
pub fn repeat(flow: &mut Flow) -> Converted<()> {
    let [row, run] = flow.runs(&Vec::from_iter(flow.fields("group_fields/group_field").iter().map(Field::compared)));
    let mut columns = String::new();
    for xml in flow.xml.all("repeats/field") {
        xml.ignore("indicator_field_name|indicator_value");
        let source = flow.field(xml, "source_field")?;
        let call = match xml.word("type").as_str() {
            "previous" => format!("first_value({})", source.quoted()),
            "previous_when_null" => format!("last_value({}, true)", source.value()),
            _ => return Err(xml.lacking("type")),
        };
        let target = source.named(&flow.rows.free(xml.needed("target_field")?));
        columns += &format!(
            ", {call} over (partition by {run} order by {row} rows unbounded preceding) as {}",
            target.quoted()
        );
        flow.rows.set(target);
    }
    flow.query(format!("select *{columns} from t order by {row}"));
    flow.drop(&[row, run]);
    Ok(())
}
