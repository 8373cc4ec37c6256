//! SystemInfo: times, names and the arguments of the command line.

use samovar_model::Problem;

use super::codes;
use super::sources::any_rows;
use crate::kettle::flow::Flow;
use crate::kettle::values::{Field, Kind, literal};
use crate::options::Converted;

/// For each argument that Kettle can read, how the step names it, and the parameter that it becomes.
pub fn arguments() -> impl Iterator<Item = (String, String)> {
    (1..=10).map(|number| (format!("command line argument {number}"), format!("argument{number}")))
}

/// The formula of a time such as `last month end`. A week starts on Sunday.
fn edge(name: &str) -> Option<String> {
    let is_american = name.ends_with(" us");
    let (period, side) = name.trim_end_matches(" us").rsplit_once(' ')?;
    let (when, unit) = period.split_once(' ').unwrap_or((period, "day"));
    let is_end = ["start", "end"].iter().position(|known| *known == side)? as i64;
    let count = match when {
        "yesterday" | "last" | "prev" => is_end - 1,
        "today" | "this" => is_end,
        "tomorrow" | "next" => is_end + 1,
        _ => return None,
    };
    let first = match unit {
        "day" => "current_date()".to_owned(),
        "week" if is_american => "date_sub(current_date(), dayofweek(current_date()) - 1)".to_owned(),
        "month" | "quarter" | "year" => format!("trunc(current_date(), '{unit}')"),
        _ => return None,
    };
    Some(format!("timestampadd({unit}, {count}, {first}){}", ["", " - interval 1 millisecond"][is_end as usize]))
}

pub fn convert(flow: &mut Flow) -> Converted<()> {
    any_rows(flow)?;
    let root = flow.servers.root;
    for xml in flow.xml.all("fields/field") {
        let (kind, formula) = match xml.word("type").as_str() {
            "system date (fixed)" | "system date (variable)" => (Kind::Date, "timestamp(now())".to_owned()),
            "transformation name" | "pipeline name" => (Kind::Text, literal(root.text("info/name"))),
            "copy of step" | "copy of transform" => (Kind::Integer, "bigint(0)".to_owned()),
            // Only a log table counts the runs.
            "batch id" if root.text("info/log/trans-log-table/table|info/log/table").is_empty() => {
                (Kind::Integer, "bigint(0)".to_owned())
            }
            name if let Some((_, parameter)) = arguments().find(|(kind, _)| kind == name) => {
                flow.notes.push(Problem::new(codes::ARGUMENT_IS_PARAMETER).arg("name", &parameter));
                (Kind::Text, format!("nullif('${{{parameter}}}', '')"))
            }
            name => (Kind::Date, edge(name).ok_or_else(|| xml.lacking("type"))?),
        };
        flow.append(Field::new(xml.needed("name")?, kind), formula);
    }
    Ok(())
}
