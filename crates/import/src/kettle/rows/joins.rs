//! The steps that bring two inputs together. Their NULL keys match each other.

use samovar_model::Problem;
use serde_json::json;

use crate::codes;
use crate::kettle::conditions;
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{Field, Kind};
use crate::options::Converted;

/// Numbered in `_{side}`, and with its keys in `_{side}1` and so on, each as the field beside it compares.
fn side(flow: &mut Flow, rows: Rows, side: &str, keys: &[(&str, Field)]) -> Converted<Rows> {
    flow.rows = rows;
    if flow.number(&format!("_{side}")) != format!("_{side}") {
        return Err(Problem::new(codes::FIELDS_UNKNOWN));
    }
    for (place, (key, ruling)) in keys.iter().enumerate() {
        let key = flow.rows.field(key);
        flow.set(key.named(&format!("_{side}{}", place + 1)), ruling.folded(&key.value()));
    }
    Ok(flow.rows.clone())
}

fn on(count: usize) -> String {
    Vec::from_iter((1..=count).map(|number| format!("(_l{number} is not distinct from _r{number})"))).join(" and ")
}

fn query(flow: &mut Flow, [left, right]: [Rows; 2], sql: String, result: Rows) {
    flow.add_after(&[left.port, right.port], json!({ "type": "sql", "tables": ["l", "r"], "sql": sql }));
    flow.rows = Rows { port: flow.rows.port.clone(), ..result };
}

/// All the fields of the left side, then those of the right.
fn paired(flow: &mut Flow, [left, right]: [Rows; 2], keys: [&[&str]; 2], join: &str) -> Converted<()> {
    let (mut result, count) = (Rows { is_known: left.is_known && right.is_known, ..left.clone() }, keys[0].len());
    let own = |side: &str| {
        Vec::from_iter(
            (0..=count).map(|number| if number == 0 { format!("_{side}") } else { format!("_{side}{number}") }),
        )
        .join(", ")
    };
    let mut listed = format!("l.* except ({})", own("l"));
    for field in &right.fields {
        let new = field.named(&result.free(&field.name));
        listed += &format!(", r.{} as {}", field.quoted(), new.quoted());
        result.set(new);
    }
    if !right.is_known {
        (listed, result.fields) =
            (format!("l.* except ({}), r.* except ({})", own("l"), own("r")), left.fields.clone());
    }
    let order = String::from_iter((1..=count).map(|number| format!("coalesce(_l{number}, _r{number}), ")));
    let ruled = keys.map(|own| Vec::from_iter(own.iter().copied().zip(keys[0].iter().map(|key| left.field(key)))));
    let sides = [side(flow, left, "l", &ruled[0])?, side(flow, right, "r", &ruled[1])?];
    query(flow, sides, format!("select {listed} from l {join} order by {order}_l, _r"), result);
    Ok(())
}

pub fn merge(flow: &mut Flow) -> Converted<()> {
    let (xml, sides) = (flow.xml, [flow.take("step1|transform1")?, flow.take("step2|transform2")?]);
    let (kind, left, right) = (xml.word("join_type"), xml.texts("keys_1/key"), xml.texts("keys_2/key"));
    if !["inner", "left outer", "right outer", "full outer"].contains(&kind.as_str())
        || left.is_empty()
        || left.len() != right.len()
    {
        return Err(xml.lacking("join_type"));
    }
    paired(flow, sides, [&left, &right], &format!("{kind} join r on {}", on(left.len())))
}

pub fn cross(flow: &mut Flow) -> Converted<()> {
    flow.xml.ignore("directory|prefix|cache_size");
    if flow.inputs.len() != 2 {
        return Err(Problem::new(codes::INPUTS_LACKING).arg("count", flow.inputs.len()));
    }
    let main = flow.take("main").unwrap_or_else(|_| flow.inputs.remove(0).1);
    let other = flow.inputs.remove(0).1;
    paired(flow, [main, other], [&[], &[]], "cross join r")?;
    if let Some(condition) = flow
        .xml
        .all("compare/condition")
        .pop()
        .map(|xml| conditions::formula(xml, &flow.rows))
        .transpose()?
        .filter(|formula| formula != "true")
    {
        flow.add(json!({ "type": "filter", "condition": condition }));
    }
    Ok(())
}

/// Of several matches the last counts.
pub fn lookup(flow: &mut Flow) -> Converted<()> {
    let (xml, table) = (flow.xml, flow.take("from")?);
    xml.ignore("input_sorted|preserve_memory|sorted_list|integer_pair");
    flow.merge()?;
    let (main, left, right) = (flow.rows.clone(), xml.texts("lookup/key/name"), xml.texts("lookup/key/field"));
    let is_odd = |(left, right): (&&str, &&str)| {
        main.field(left).kind.or(table.field(right).kind) != table.field(right).kind.or(main.field(left).kind)
    };
    if left.is_empty() || left.len() != right.len() || left.iter().zip(&right).any(is_odd) {
        return Err(xml.lacking("lookup/key/name"));
    }
    let (mut result, mut listed) = (main.clone(), String::new());
    for value in xml.all("lookup/value") {
        let (field, otherwise) = (table.field(value.needed("name")?), value.text("default"));
        let (new, form) = (
            field.named(&result.free(value.needed("rename").unwrap_or(&field.name))),
            Field::new("", Kind::of(value, "type")?.or(field.kind)),
        );
        let found = format!("r.{}", field.quoted());
        listed += &format!(
            ", {} as {}",
            if otherwise.is_empty() {
                found
            } else {
                format!("if(_r is null, {}, {found})", form.constant(otherwise)?)
            },
            new.quoted()
        );
        result.set(new);
    }
    let keys = |side: &str| Vec::from_iter((1..=left.len()).map(|number| format!("_{side}{number}"))).join(", ");
    let last = format!("select * from r where _r in (select max(_r) from r group by {})", keys("r"));
    let exact = [&left, &right].map(|keys| Vec::from_iter(keys.iter().map(|key| (*key, Field::default()))));
    let sides = [side(flow, main, "l", &exact[0])?, side(flow, table, "r", &exact[1])?];
    query(
        flow,
        sides,
        format!(
            "select l.* except (_l, {}){listed} from l left join ({last}) r on {} order by _l",
            keys("l"),
            on(left.len())
        ),
        result,
    );
    Ok(())
}

pub fn append(flow: &mut Flow) -> Converted<()> {
    let (head, tail) = (flow.take("head_name")?, flow.take("tail_name")?);
    flow.rows = head.clone();
    flow.add_after(&[head.port, tail.port], json!({ "type": "union", "mapping": "by-position" }));
    Ok(())
}
