//! JSON on Spark, an object on each line. Spark's own reader rounds numbers and respells nested values, so each member
//! is cut out as it is written.

use arrow::datatypes::DataType;
use samovar_model::{Problem, Result};
use samovar_step::spark::{Reading, failure, lacking, parsed, text};

use crate::codes;
use crate::messages::Layout;

const MAX_DEPTH: usize = 16;
const STRING: &str = r#""[^"\\]*+(?:\\.[^"\\]*+)*+""#;

/// Its group is the value of the next member.
fn member() -> String {
    let nest = |inner: String, _| format!(r#"|[\[{{](?:[^"\[\]{{}}]++|{STRING}{inner})*+[\]}}]"#);
    format!(r#"\G\s*[{{,]\s*{STRING}\s*:\s*({STRING}|[^\s",\[\]{{}}]++{})"#, (0..MAX_DEPTH).fold(String::new(), nest))
}

/// The fields of each of the `lines`. Unless they `are_all`, other keys are left unread.
pub fn rows(lines: Reading, layout: &Layout, are_all: bool) -> Result<Reading> {
    let (member, fields) = (text(&member()), Vec::from_iter(layout.fields()));
    let keys = Vec::from_iter(fields.iter().map(|field| text(&field.name().to_lowercase())));
    if (1..keys.len()).any(|index| keys[..index].contains(&keys[index])) {
        return Err(lacking(keys.join(", ")).into());
    }
    let is_object =
        format!("keys is not null and regexp_replace(line, {member}, '') rlike {}", text(r"^\s*\{?\s*\}\s*$"));
    let members = format!("map_from_arrays(transform(keys, key -> lower(key)), regexp_extract_all(line, {member}))");
    let members = format!("if({is_object}, {members}, {})", failure(&Problem::new(codes::SPARK_NEEDS_LINES), "line"));
    // As a generator it is computed once, and also where no field is read.
    let mut rows = format!(
        "select explode(array({members})) m from (select line, json_object_keys(line) keys from ({}))",
        lines.query
    );
    if are_all {
        let others = format!("map_filter(m, (key, value) -> key not in ({}) and value <> 'null')", keys.join(", "));
        rows = format!(
            "select * from ({rows}) where if(size({others}) = 0, true, {})",
            failure(&Problem::new(codes::SPARK_NEW_KEY), &others)
        );
    }
    let (mut texts, mut values) = (Vec::new(), Vec::new());
    for (index, (field, key)) in fields.iter().zip(&keys).enumerate() {
        let (kind, is_inferred, raw) =
            (field.data_type(), layout.is_inferred(index), format!("nullif(m[{key}], 'null')"));
        // In quotes, such a value would make its field text.
        let is_bare = is_inferred && (kind.is_numeric() || *kind == DataType::Boolean);
        let unquoted =
            format!("if(startswith({raw}, '\"'), from_json(concat('[', {raw}, ']'), 'array<string>')[0], {raw})");
        texts.push(format!("{} t{index}", if is_bare { raw } else { unquoted }));
        values.push(parsed(&format!("t{index}"), field, is_inferred)?);
    }
    Ok(Reading {
        query: format!("select {} from (select {} from ({rows}))", values.join(", "), texts.join(", ")),
        ..lines
    })
}
