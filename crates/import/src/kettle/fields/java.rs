//! Janino and JavaFilter, for expressions of fields, operators and the common methods of text and numbers.

use samovar_step::formula::patterns;
use serde_json::json;

use super::expressions::{self, Grammar, Node, Term, Translated, filled};
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{Field, Kind, literal};
use crate::options::Converted;

const GRAMMAR: Grammar = Grammar {
    tokens: r#""(?:[^"\\]|\\.)*"|\w+|==|!=|<=|>=|&&|\|\|"#,
    levels: &[
        &["?"],
        &["||"],
        &["&&"],
        &["|"],
        &["&"],
        &["==", "!="],
        &["<", "<=", ">", ">="],
        &["+", "-"],
        &["*", "/", "%"],
    ],
};

/// Each with the number of its arguments, of which a method's object is the first, its type, and its formula.
#[rustfmt::skip]
const METHODS: &[(&str, usize, Kind, &str)] = &[
    ("!", 1, Kind::Boolean, "(not {0})"),
    ("||", 2, Kind::Boolean, "({0} or {1})"),
    ("&&", 2, Kind::Boolean, "({0} and {1})"),
    ("<", 2, Kind::Boolean, "({0} < {1})"),
    ("<=", 2, Kind::Boolean, "({0} <= {1})"),
    (">", 2, Kind::Boolean, "({0} > {1})"),
    (">=", 2, Kind::Boolean, "({0} >= {1})"),
    (".equals", 2, Kind::Boolean, "coalesce({0} = {1}, false)"),
    (".equalsIgnoreCase", 2, Kind::Boolean, "coalesce(lower({0}) = lower({1}), false)"),
    (".isEmpty", 1, Kind::Boolean, "({0} = '')"),
    (".contains", 2, Kind::Boolean, "contains({0}, {1})"),
    (".startsWith", 2, Kind::Boolean, "startswith({0}, {1})"),
    (".endsWith", 2, Kind::Boolean, "endswith({0}, {1})"),
    (".matches", 2, Kind::Boolean, "regexp_like({0}, concat('\\\\A(?:', {1}, ')\\\\z'))"),
    (".before", 2, Kind::Boolean, "({0} < {1})"),
    (".after", 2, Kind::Boolean, "({0} > {1})"),
    (".booleanValue", 1, Kind::Boolean, "{0}"),
    (".length", 1, Kind::Integer, "bigint(length({0}))"),
    (".indexOf", 2, Kind::Integer, "(instr({0}, {1}) - 1L)"),
    (".getTime", 1, Kind::Integer, "unix_millis({0})"),
    (".longValue", 1, Kind::Integer, "bigint({0})"),
    (".intValue", 1, Kind::Integer, "bigint({0})"),
    (".doubleValue", 1, Kind::Number, "double({0})"),
    (".trim", 1, Kind::Text, "btrim({0}, ' \\t\\r\\n')"),
    (".toUpperCase", 1, Kind::Text, "upper({0})"),
    (".toLowerCase", 1, Kind::Text, "lower({0})"),
    (".substring", 2, Kind::Text, "substr({0}, {1} + 1)"),
    (".substring", 3, Kind::Text, "substr({0}, {1} + 1, {2} - {1})"),
    (".concat", 2, Kind::Text, "concat({0}, {1})"),
    (".replace", 3, Kind::Text, "replace({0}, {1}, {2})"),
    (".replaceAll", 3, Kind::Text, "regexp_replace({0}, {1}, {2})"),
    ("Boolean.TRUE", 0, Kind::Boolean, "true"),
    ("Boolean.FALSE", 0, Kind::Boolean, "false"),
    ("Long", 1, Kind::Integer, "bigint({0})"),
    ("Long.valueOf", 1, Kind::Integer, "bigint({0})"),
    ("Long.parseLong", 1, Kind::Integer, "bigint({0})"),
    ("Integer.parseInt", 1, Kind::Integer, "bigint({0})"),
    ("Double", 1, Kind::Number, "double({0})"),
    ("Double.valueOf", 1, Kind::Number, "double({0})"),
    ("Double.parseDouble", 1, Kind::Number, "double({0})"),
    ("Math.abs", 1, Kind::Unknown, "abs({0})"),
    ("Math.max", 2, Kind::Unknown, "greatest({0}, {1})"),
    ("Math.min", 2, Kind::Unknown, "least({0}, {1})"),
    ("Math.round", 1, Kind::Integer, "floor({0} + 0.5D)"),
    ("Math.floor", 1, Kind::Number, "double(floor({0}))"),
    ("Math.ceil", 1, Kind::Number, "double(ceil({0}))"),
    ("Math.pow", 2, Kind::Number, "pow({0}, {1})"),
    ("Math.sqrt", 1, Kind::Number, "sqrt({0})"),
];

fn text(written: &str) -> Translated<String> {
    serde_json::from_str(&format!("\"{written}\"")).map_err(|_| written.to_owned())
}

fn arithmetic(sign: &str, [left, right]: [&Term; 2]) -> Translated<Term> {
    let (a, b, kinds) = (&left.sql, &right.sql, [left.kind, right.kind]);
    let spelled = |term: &Term| format!("coalesce(string({}), 'null')", term.sql);
    let joined = format!("concat({}, {})", spelled(left), spelled(right));
    match (sign, kinds) {
        _ if kinds.iter().any(|kind| kind.is_time() || *kind == Kind::BigNumber) => Err(sign.to_owned()),
        ("+", [Kind::Text, _] | [_, Kind::Text]) => Term::new(Kind::Text, joined),
        ("+", _) if kinds.contains(&Kind::Unknown) => {
            Term::new(Kind::Unknown, format!("if_text({a}, {joined}, if_text({b}, {joined}, {a} + {b}))"))
        }
        ("/", [Kind::Integer, Kind::Integer]) => Term::new(Kind::Integer, format!("({a} div {b})")),
        ("/", _) if !kinds.contains(&Kind::Number) => {
            Term::new(Kind::Unknown, format!("if_integer({a} + {b}, {a} div {b}, double({a}) / {b})"))
        }
        (_, [Kind::Integer, Kind::Integer]) => Term::new(Kind::Integer, format!("({a} {sign} {b})")),
        _ => Term::new(
            if kinds.contains(&Kind::Number) { Kind::Number } else { Kind::Unknown },
            format!("({a} {sign} {b})"),
        ),
    }
}

fn term(node: &Node, rows: &Rows) -> Translated<Term> {
    let (name, arguments) = match node {
        Node::Number(written) => return expressions::number(written),
        Node::Text(written) => return Term::new(Kind::Text, literal(&text(written)?)),
        Node::Name(name) if name == "null" => return Term::new(Kind::Unknown, name.clone()),
        Node::Name(name) if name == "true" || name == "false" => return Term::new(Kind::Boolean, name.clone()),
        Node::Name(name) if rows.is_known && rows.find(name).is_none() => return Err(name.clone()),
        Node::Name(name) => return Term::new(rows.field(name).kind, rows.field(name).quoted()),
        Node::Call(name, arguments) => match arguments.as_slice() {
            [Node::Name(class), rest @ ..]
                if name.starts_with('.')
                    && ["Math", "Boolean", "Long", "Integer", "Double"].contains(&class.as_str()) =>
            {
                (format!("{class}{name}"), rest)
            }
            [_, Node::Text(pattern), ..]
                if [".matches", ".replaceAll"].contains(&name.as_str())
                    && patterns::compile(&text(pattern)?).is_err() =>
            {
                return Err(pattern.clone());
            }
            all => (name.clone(), all),
        },
    };
    let terms = arguments.iter().map(|node| term(node, rows)).collect::<Translated<Vec<_>>>()?;
    let sqls = Vec::from_iter(terms.iter().map(|term| term.sql.clone()));
    let (kind, formula) = match (name.as_str(), terms.as_slice()) {
        ("+" | "-" | "*" | "/" | "%", [left, right]) => return arithmetic(&name, [left, right]),
        ("-", [value]) => (value.kind, "(- {0})"),
        // Java compares texts by where they are kept.
        ("==" | "!=", [left, right])
            if [left, right].iter().any(|term| term.kind == Kind::Text) && !left.is_null() && !right.is_null() =>
        {
            return Err(name);
        }
        ("==", [_, _]) => (Kind::Boolean, "({0} is not distinct from {1})"),
        ("!=", [_, _]) => (Kind::Boolean, "({0} is distinct from {1})"),
        ("|", [left, _]) if left.kind == Kind::Boolean => (Kind::Boolean, "({0} or {1})"),
        ("&", [left, _]) if left.kind == Kind::Boolean => (Kind::Boolean, "({0} and {1})"),
        ("?", [_, yes, no]) if yes.kind == no.kind || yes.is_null() || no.is_null() => {
            (yes.kind.or(no.kind), "if({0}, {1}, {2})")
        }
        ("?", [_, _, _]) => (Kind::Unknown, "if({0}, {1}, {2})"),
        (".toString", [value]) if !value.kind.is_time() => (Kind::Text, "string({0})"),
        _ => {
            let found = METHODS.iter().find(|(known, count, ..)| *known == name && *count == terms.len());
            found.map(|(_, _, kind, formula)| (*kind, *formula)).ok_or(name)?
        }
    };
    Term::new(kind, filled(formula, &sqls))
}

fn translated(name: &str, written: &str, rows: &Rows) -> Converted<Term> {
    GRAMMAR.parse(written).and_then(|node| term(&node, rows)).map_err(|part| expressions::lacking(name, &part))
}

pub fn fields(flow: &mut Flow) -> Converted<()> {
    for xml in flow.xml.all("formula") {
        let (field, replaced) = (Field::declared(xml.text("field_name"), xml)?, xml.text("replace_field"));
        let Term { kind, sql } = translated(&field.name, xml.needed("formula_string")?, &flow.rows)?;
        // Kettle fails on a value of another type.
        let is_fit = field.kind == kind || field.kind == Kind::Unknown;
        let formula = if is_fit { sql } else { format!("cast({sql} as {})", field.kind.name()) };
        match replaced {
            "" => flow.append(field.of_kind(field.kind.or(kind)), formula),
            name => flow.set(flow.rows.field(name).of_kind(field.kind.or(kind)), formula),
        }
    }
    Ok(())
}

pub fn filter(flow: &mut Flow) -> Converted<()> {
    let xml = flow.xml;
    let condition = translated(xml.text("name"), xml.needed("condition")?, &flow.rows)?.sql;
    flow.add(json!({ "type": "filter", "condition": condition }));
    let rest = Rows { port: format!("{}.rest", flow.rows.port), ..flow.rows.clone() };
    let targets = ["send_true_to", "send_false_to"].map(|path| xml.text(path).to_owned());
    flow.branches.extend(targets.into_iter().zip([flow.rows.clone(), rest]).filter(|(name, _)| !name.is_empty()));
    Ok(())
}
