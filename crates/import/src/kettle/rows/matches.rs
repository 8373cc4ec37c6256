//! The steps that find each row's match in another input. Their NULL keys match each other.

use samovar_model::Problem;
use samovar_model::template::escaped;
use serde_json::{Map, Value, json};

use super::groups;
use crate::codes;
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{Field, Kind, literal, template};
use crate::options::Converted;

/// Goes on with `sql` over the tables `l` and `r`. The rows of `l` are numbered in `_l`, and have its keys in `_l1` and so on.
fn query(flow: &mut Flow, sides: [(Rows, Vec<String>); 2], sql: String, result: Rows) -> Converted<()> {
    let mut ports = Vec::new();
    for ((rows, keys), number) in sides.into_iter().zip(["_l", "_r"]) {
        flow.rows = rows;
        if flow.number(number) != number {
            return Err(Problem::new(codes::FIELDS_UNKNOWN));
        }
        for (place, key) in keys.into_iter().enumerate() {
            flow.set(Field::new(&format!("{number}{}", place + 1), Kind::Unknown), key);
        }
        ports.push(flow.rows.port.clone());
    }
    flow.rows = result;
    flow.add_after(&ports, json!({ "type": "sql", "tables": ["l", "r"], "sql": sql }));
    Ok(())
}

/// `, formula as name` for a query's list. The field joins `result`.
fn column(result: &mut Rows, field: &Field, name: &str, formula: &str) -> String {
    let new = field.named(&result.free(name));
    let listed = format!(", {formula} as {}", new.quoted());
    result.set(new);
    listed
}

/// Of several matches the last counts. A key takes the type of the one that it is looked up in.
pub fn lookup(flow: &mut Flow) -> Converted<()> {
    let (xml, table) = (flow.xml, flow.take("from")?);
    xml.ignore("input_sorted|preserve_memory|sorted_list|integer_pair");
    flow.merge()?;
    let (main, mut left, mut right, mut on) = (flow.rows.clone(), Vec::new(), Vec::new(), Vec::new());
    for (key, number) in xml.all("lookup/key").into_iter().zip(1..) {
        let (own, other) = (main.field(key.needed("name")?), table.field(key.needed("field")?));
        let mut sought = format!("_l{number}");
        if other.kind == Kind::Unknown && own.kind != Kind::Text {
            sought = format!("if_text(_r{number}, {}, {sought})", own.named(&sought).bare_text()?);
        }
        left.push(if other.kind == Kind::Text { own.bare_text()? } else { own.converted(&own.value(), other.kind)? });
        right.push(other.value());
        on.push(format!("({sought} is not distinct from _r{number})"));
    }
    if left.is_empty() {
        return Err(xml.lacking("lookup/key/name"));
    }
    let (mut result, mut listed) = (main.clone(), String::new());
    for value in xml.all("lookup/value") {
        let field = table.field(value.needed("name")?);
        let (form, found) = (Field::new("", Kind::of(value, "type")?.or(field.kind)), format!("r.{}", field.quoted()));
        let formula = match value.text("default") {
            "" if form.kind == Kind::Boolean => format!("if(_r is null, false, {found})"),
            "" => found,
            otherwise => format!("if(_r is null, {}, {found})", form.constant(otherwise)?),
        };
        listed += &column(&mut result, &field, value.needed("rename").unwrap_or(&field.name), &formula);
    }
    let keys = |side: &str| Vec::from_iter((1..=left.len()).map(|number| format!("{side}{number}"))).join(", ");
    let last = format!("select * from r where _r in (select max(_r) from r group by {})", keys("_r"));
    let (keys, on) = (keys("_l"), on.join(" and "));
    let sql = format!("select l.* except (_l, {keys}){listed} from l left join ({last}) r on {on} order by _l");
    query(flow, [(main, left), (table, right)], sql, result)
}

/// The matches of each row are ranked, and then the best are kept or listed.
pub fn fuzzy(flow: &mut Flow) -> Converted<()> {
    let (xml, table) = (flow.xml, flow.take("from")?);
    xml.ignore("closervalue|maxMatches|separator|lookup");
    flow.merge()?;
    let (main, mut result, named) = (flow.rows.clone(), flow.rows.clone(), xml.word("matchMode"));
    // Kettle has no modes: it lists all matches, in their own order and without their distances.
    let lists_all = named.is_empty() && !xml.flag("closervalue");
    let is_listed = lists_all || named == "all_concat";
    let most = match named.as_str() {
        "" if lists_all => None,
        "" | "closest" => Some(1),
        "all_rows" | "all_concat" => Some(xml.number("maxMatches")?.unwrap_or(10).clamp(1, 100)),
        _ => return Err(xml.lacking("matchMode")),
    };
    if xml.word("algorithm") != "levenshtein" {
        return Err(xml.lacking("algorithm"));
    }
    let (nearest, farthest) = (xml.number("minimalValue")?.unwrap_or(0), xml.number("maximalValue")?.unwrap_or(5));
    let (own, other) = (flow.field(xml, "mainstreamfield")?, table.field(xml.needed("lookupfield")?));
    let keys = [own.as_text()?, format!("coalesce({}, '')", other.as_text()?)];
    let [left, right] = keys.map(|text| vec![if xml.flag("caseSensitive") { text } else { format!("lower({text})") }]);
    let distance = "bigint(levenshtein(_l1, _r1))";
    let mut listed = column(&mut result, &other, xml.needed("outputmatchfield")?, &format!("r.{}", other.quoted()));
    if let Some(name) = xml.needed("outputvaluefield").ok().filter(|_| !lists_all) {
        listed += &column(&mut result, &Field::new("", Kind::Integer), name, distance);
    }
    for value in xml.all("lookup/value").into_iter().filter(|_| !is_listed) {
        let field = table.field(value.needed("name")?);
        listed += &column(
            &mut result,
            &field,
            value.needed("rename").unwrap_or(&field.name),
            &format!("r.{}", field.quoted()),
        );
    }
    let order = if lists_all { "_r".to_owned() } else { format!("{distance}, _r") };
    let test = format!("{distance} between {nearest} and {farthest}");
    let rank = format!("row_number() over (partition by _l order by {order}) as _rank");
    let ranked = format!("select l.* except (_l1){listed}, {rank} from r right join l on {test}");
    let best = most.map(|most| format!(" where _rank <= {most}")).unwrap_or_default();
    let added = result.fields[main.fields.len()..].to_vec();
    query(
        flow,
        [(main, left), (table, right)],
        format!("select * from ({ranked}) ranked{best} order by _l, _rank"),
        result,
    )?;
    if is_listed {
        let separator = template(xml.text("separator"));
        let list = |field: &Field| {
            (Field::new(&field.name, Kind::Text), format!("string_agg({}, {separator})", field.quoted()))
        };
        groups::keeping(flow, "first-row", &["_l".to_owned()], added.iter().map(list).collect());
    }
    flow.drop(&["_l", "_rank"]);
    Ok(())
}

fn as_json(field: &Field) -> Converted<String> {
    let text = match field.kind {
        Kind::Text => {
            let signs = [("\\\\", "\\\\"), ("\"", "\""), ("\\n", "n"), ("\\r", "r"), ("\\t", "t")];
            let escape = |text, (sign, letter)| format!("replace({text}, '{sign}', '\\\\{letter}')");
            format!("concat('\"', {}, '\"')", signs.into_iter().fold(field.value(), escape))
        }
        Kind::Integer | Kind::Number | Kind::Boolean => format!("string({})", field.quoted()),
        _ => return Err(field.unfit()),
    };
    Ok(format!("coalesce({text}, 'null')"))
}

pub fn compare(flow: &mut Flow) -> Converted<()> {
    // The file also has an empty `compare`, where other steps keep a condition.
    let named = flow.xml.texts("compare");
    let place = flow.inputs.iter().position(|(name, _)| named.contains(&name.as_str()));
    let (_, new) = flow.inputs.remove(place.ok_or_else(|| flow.xml.lacking("compare"))?);
    let (xml, old) = (flow.xml, flow.take("reference")?);
    let ports = [old.port.clone(), new.port.clone()];
    flow.rows = if old.is_known || !new.is_known { old } else { new };
    let (keys, values) = (flow.fields("keys/key"), flow.fields("values/value"));
    let flag = Field::new(&flow.rows.free(xml.needed("flag_field")?), Kind::Text);

    // Hop's further fields are computed from helpers, to stand in their order.
    let (mut sides, mut added) = ([Map::new(), Map::new()], Vec::new());
    let mut helper = |side: usize, formula: String| {
        let name = format!("_{}{}", ["old", "new"][side], sides[side].len() + 1);
        sides[side].insert(name.clone(), Value::from(formula));
        name
    };
    if let Ok(name) = xml.needed("diff-field") {
        let mut changes = String::new();
        for field in &values {
            let (old, new) = (helper(0, as_json(field)?), helper(1, as_json(field)?));
            let start = literal(&format!("{{{}:{{\"from\":", json!(field.name)));
            changes += &format!(", if({old} <> {new}, concat({start}, {old}, ',\"to\":', {new}, '}}}}'), null)");
        }
        let list = if values.is_empty() { "''".to_owned() } else { format!("concat_ws(','{changes})") };
        added.push((Field::new(name, Kind::Text), format!("concat('{{\"changes\":[', {list}, ']}}')")));
    }
    added.push((flag.clone(), "_flag".to_owned()));
    for passed in xml.all("passthrough-fields/passthrough-field") {
        let field = flow.field(passed, "sourceField")?;
        let formula = helper(usize::from(!passed.flag("referenceField")), field.quoted());
        added.push((field.named(passed.needed("renameTo").unwrap_or(&field.name)), formula));
    }
    let [keys, values] = [keys, values].map(|fields| Vec::from_iter(fields.iter().map(Field::compared)));
    let name = if added.len() == 1 { escaped(&flag.name) } else { "_flag".to_owned() };
    let settings =
        json!({ "type": "compare", "keys": keys, "values": values, "flag": name, "old": sides[0], "new": sides[1] });
    flow.add_after(&ports, settings);
    if added.len() == 1 {
        flow.rows.set(flag);
    } else {
        added.into_iter().for_each(|(field, formula)| flow.append(field, formula));
        flow.drop(&Vec::from_iter(sides.iter().flat_map(Map::keys).chain([&name])));
    }
    Ok(())
}
