//! The Formula step: OpenFormula in Kettle, and Excel's language in Hop. A time is a number of days there.

use samovar_model::{Problem, secrets};

use super::expressions::{self, Grammar, Node, Term, Translated, filled};
use super::{codes, is_hop};
use crate::kettle::flow::{Flow, Rows};
use crate::kettle::values::{DATE_MASK, Field, Kind, template, varying};
use crate::options::Converted;

const GRAMMAR: Grammar = Grammar {
    tokens: r#"\[[^\]]*\]|"(?:[^"]|"")*"|\$\{[^}]*\}|[\w.]{2,}|<>|<=|>="#,
    levels: &[&["=", "<>", "<", "<=", ">", ">="], &["&"], &["+", "-"], &["*", "/"], &["^"]],
};

const FIRST_DAY: &str = "timestamp '1899-12-30 00:00:00'";
const NUMBER_MASK: &str = "0.##########";

/// Each with a letter for each argument (text, number, whole number, date or boolean), its type, and its formula.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, &str, Kind, &str)] = &[
    ("TRUE", "", Kind::Boolean, "true"),
    ("FALSE", "", Kind::Boolean, "false"),
    ("NA", "", Kind::Unknown, "null"),
    ("NOT", "b", Kind::Boolean, "(not {0})"),
    ("-", "n", Kind::Number, "(0D - {0})"),
    ("/", "nn", Kind::Number, "({0} / {1})"),
    ("^", "nn", Kind::Number, "pow({0}, {1})"),
    ("POWER", "nn", Kind::Number, "pow({0}, {1})"),
    ("ABS", "n", Kind::Number, "abs(double({0}))"),
    ("INT", "n", Kind::Integer, "floor({0})"),
    ("MOD", "nn", Kind::Number, "(double({0}) - {1} * floor({0} / {1}))"),
    ("SIGN", "n", Kind::Number, "sign({0})"),
    ("SQRT", "n", Kind::Number, "sqrt({0})"),
    ("EXP", "n", Kind::Number, "exp({0})"),
    ("LN", "n", Kind::Number, "ln({0})"),
    ("LOG10", "n", Kind::Number, "log10({0})"),
    ("PI", "", Kind::Number, "pi()"),
    ("RAND", "", Kind::Number, "rand()"),
    ("ROUND", "nw", Kind::Number, "round_to(double({0}), {1}, 'half-up')"),
    ("ROUNDUP", "nw", Kind::Number, "round_to(double({0}), {1}, 'up')"),
    ("ROUNDDOWN", "nw", Kind::Number, "round_to(double({0}), {1}, 'down')"),
    ("TRUNC", "nw", Kind::Number, "round_to(double({0}), {1}, 'down')"),
    ("TRUNC", "w", Kind::Integer, "{0}"),
    ("VALUE", "n", Kind::Number, "double({0})"),
    ("ISEVEN", "w", Kind::Boolean, "({0} % 2 = 0)"),
    ("ISODD", "w", Kind::Boolean, "({0} % 2 <> 0)"),
    ("&", "tt", Kind::Text, "({0} || {1})"),
    ("TEXT", "t", Kind::Text, "{0}"),
    ("LEN", "t", Kind::Integer, "bigint(length({0}))"),
    ("LOWER", "t", Kind::Text, "lower({0})"),
    ("UPPER", "t", Kind::Text, "upper({0})"),
    ("TRIM", "t", Kind::Text, "regexp_replace(trim({0}), ' +', ' ')"),
    ("LEFT", "t", Kind::Text, "left({0}, 1)"),
    ("LEFT", "tw", Kind::Text, "left({0}, {1})"),
    ("RIGHT", "t", Kind::Text, "right({0}, 1)"),
    ("RIGHT", "tw", Kind::Text, "right({0}, {1})"),
    ("MID", "tww", Kind::Text, "substr({0}, {1}, {2})"),
    ("REPT", "tw", Kind::Text, "repeat({0}, {1})"),
    ("REPLACE", "twwt", Kind::Text, "concat(left({0}, {1} - 1), {3}, substr({0}, {1} + {2}))"),
    ("SUBSTITUTE", "ttt", Kind::Text, "replace({0}, {1}, {2})"),
    ("EXACT", "tt", Kind::Boolean, "({0} = {1})"),
    ("FIND", "tt", Kind::Integer, "bigint(nullif(locate({0}, {1}), 0))"),
    ("FIND", "ttw", Kind::Integer, "bigint(nullif(locate({0}, {1}, {2}), 0))"),
    ("NOW", "", Kind::Date, "timestamp(now())"),
    ("TODAY", "", Kind::Date, "timestamp(current_date())"),
    ("DATE", "www", Kind::Date, "timestamp(date_add(add_months(make_date({0}, 1, 1), {1} - 1), {2} - 1))"),
    ("DATEVALUE", "t", Kind::Date, "timestamp(date({0}))"),
    ("YEAR", "d", Kind::Integer, "bigint(year({0}))"),
    ("MONTH", "d", Kind::Integer, "bigint(month({0}))"),
    ("DAY", "d", Kind::Integer, "bigint(day({0}))"),
    ("HOUR", "d", Kind::Integer, "bigint(hour({0}))"),
    ("MINUTE", "d", Kind::Integer, "bigint(minute({0}))"),
    ("SECOND", "d", Kind::Integer, "bigint(second({0}))"),
    ("WEEKDAY", "d", Kind::Integer, "bigint(dayofweek({0}))"),
];

struct Sheet<'a> {
    rows: &'a Rows,
    /// The name of each earlier formula that has replaced a field, and the field's.
    aliases: &'a [(String, String)],
    is_hop: bool,
    /// Whether NULL is an empty cell, and so 0 or empty text. Otherwise it is #N/A, which spreads.
    has_blanks: bool,
}

fn as_number(Term { kind, sql }: &Term) -> String {
    let days = format!("(timestampdiff(millisecond, {FIRST_DAY}, {sql}) / 86400000)");
    match kind {
        Kind::Integer | Kind::Number => sql.clone(),
        Kind::Date | Kind::Timestamp => days,
        Kind::Unknown => format!("if_time({sql}, {days}, double({sql}))"),
        _ => format!("double({sql})"),
    }
}

fn as_time(Term { kind, sql }: &Term) -> String {
    let of_days = format!("timestampadd(millisecond, round({sql} * 86400000D), {FIRST_DAY})");
    match kind {
        Kind::Unknown => format!("if_number({sql}, {of_days}, timestamp({sql}))"),
        kind if kind.is_numeric() => of_days,
        _ => format!("timestamp({sql})"),
    }
}

fn as_text(Term { kind, sql }: &Term) -> String {
    match kind {
        Kind::Text => sql.clone(),
        Kind::Integer => format!("string({sql})"),
        _ => format!("to_text({sql}, '{NUMBER_MASK}', '{DATE_MASK}', 'TRUE', 'FALSE')"),
    }
}

/// A term, and whether it is a field by itself.
struct Operand {
    term: Term,
    is_cell: bool,
}

impl Sheet<'_> {
    /// As the type of `letter`.
    fn argument(&self, Operand { term, is_cell }: &Operand, letter: char) -> String {
        let (sql, blank) = match letter {
            't' => (as_text(term), "''"),
            'n' => (as_number(term), "0"),
            'w' if term.kind == Kind::Integer => (term.sql.clone(), "0"),
            'w' => (format!("bigint({})", as_number(term)), "0"),
            'd' => return as_time(term),
            _ if term.kind == Kind::Boolean => (term.sql.clone(), "false"),
            _ => (format!("boolean({})", term.sql), "false"),
        };
        if self.has_blanks && *is_cell { format!("coalesce({sql}, {blank})") } else { sql }
    }

    /// As a result, which is never an empty cell.
    fn value(&self, operand: &Operand) -> Term {
        let sql = match operand.term.kind {
            Kind::Text => self.argument(operand, 't'),
            Kind::Integer | Kind::Number => self.argument(operand, 'n'),
            Kind::Unknown if self.has_blanks && operand.is_cell => {
                format!("if_number({0}, coalesce({0}, 0), {0})", operand.term.sql)
            }
            _ => operand.term.sql.clone(),
        };
        Term { kind: operand.term.kind, sql }
    }

    fn operand(&self, node: &Node) -> Translated<Operand> {
        let term = match node {
            Node::Number(written) => expressions::number(written)?,
            Node::Text(text) => Term::new(Kind::Text, template(&text.replace("\"\"", "\"")))?,
            Node::Name(name) if name.starts_with('$') => {
                Term::new(Kind::Number, format!("double({})", template(name)))?
            }
            Node::Name(name) if let Some(name) = name.strip_prefix('[') => {
                let name = name.trim_end_matches(']').trim_matches('"');
                let alias = self.aliases.iter().find(|(own, _)| own == name);
                let field = self.rows.field(alias.map_or(name, |(_, field)| field));
                return Ok(Operand { term: Term::new(field.kind, field.quoted())?, is_cell: true });
            }
            Node::Name(name) => self.call(&name.to_uppercase(), &[])?,
            Node::Call(name, nodes) => {
                let operands = nodes.iter().map(|node| self.operand(node)).collect::<Translated<Vec<_>>>()?;
                self.call(&name.to_uppercase(), &operands)?
            }
        };
        Ok(Operand { term, is_cell: false })
    }

    fn comparison(&self, sign: &str, [left, right]: [&Operand; 2]) -> Translated<String> {
        let text =
            |side| if self.is_hop { format!("lower({})", self.argument(side, 't')) } else { self.argument(side, 't') };
        let side = |side| match (left.term.kind, right.term.kind) {
            (Kind::Unknown, Kind::Unknown) => {
                Ok(format!("if_text({}, {}, {})", left.term.sql, text(side), self.argument(side, 'n')))
            }
            (Kind::Text | Kind::Unknown, Kind::Text | Kind::Unknown) => Ok(text(side)),
            // Excel puts all text after all numbers.
            (Kind::Text, _) | (_, Kind::Text) if self.is_hop => Err(sign.to_owned()),
            (one, other) if one.is_time() && other.is_time() => Ok(self.argument(side, 'd')),
            _ => Ok(self.argument(side, 'n')),
        };
        Ok(format!("({} {sign} {})", side(left)?, side(right)?))
    }

    /// Two values that one field may get, and their common type.
    fn either(&self, values: [&Operand; 2]) -> (Kind, [String; 2]) {
        let [one, other] = values.map(|value| self.value(value));
        let kind = match (one.kind, other.kind) {
            _ if one.is_null() || other.is_null() => one.kind.or(other.kind),
            (one, other) if one == other => one,
            (Kind::Text, _) | (_, Kind::Text) => Kind::Text,
            (Kind::Integer | Kind::Number, Kind::Integer | Kind::Number) => Kind::Number,
            _ => Kind::Unknown,
        };
        (kind, [one, other].map(|term| if kind == Kind::Text && !term.is_null() { as_text(&term) } else { term.sql }))
    }

    fn call(&self, name: &str, operands: &[Operand]) -> Translated<Term> {
        let all = |letter, between: &str| {
            Vec::from_iter(operands.iter().map(|operand| self.argument(operand, letter))).join(between)
        };
        let (kind, sql) = match (name, operands) {
            ("=" | "<>" | "<" | "<=" | ">" | ">=", [left, right]) => {
                (Kind::Boolean, self.comparison(name, [left, right])?)
            }
            ("+" | "-" | "*", [_, _]) => {
                let is_whole = operands.iter().all(|operand| operand.term.kind == Kind::Integer);
                (if is_whole { Kind::Integer } else { Kind::Number }, format!("({})", all('n', &format!(" {name} "))))
            }
            ("IF", [test, yes, rest @ ..]) if rest.len() < 2 => {
                let no = Operand { term: self.call("FALSE", &[])?, is_cell: false };
                let (kind, [yes, no]) = self.either([yes, rest.first().unwrap_or(&no)]);
                (kind, format!("case {} when true then {yes} when false then {no} end", self.argument(test, 'b')))
            }
            ("IFNA" | "IFERROR", [value, instead]) => {
                let (kind, values) = self.either([value, instead]);
                (kind, format!("coalesce({})", values.join(", ")))
            }
            ("AND" | "OR", [_, ..]) => {
                (Kind::Boolean, format!("({})", all('b', &format!(" {} ", name.to_lowercase()))))
            }
            ("CONCATENATE" | "CONCAT", [_, ..]) => (Kind::Text, format!("concat({})", all('t', ", "))),
            ("SUM", [_, ..]) => (Kind::Number, format!("(0D + {})", all('n', " + "))),
            ("MAX", [_, _, ..]) => (Kind::Number, format!("double(greatest({}))", all('n', ", "))),
            ("MIN", [_, _, ..]) => (Kind::Number, format!("double(least({}))", all('n', ", "))),
            ("ISBLANK", [value]) if value.is_cell && (self.has_blanks || !self.is_hop) => {
                (Kind::Boolean, format!("(empty_to_null({}) is null)", value.term.sql))
            }
            ("ISNA" | "ISERROR", [value]) if self.has_blanks && value.is_cell => (Kind::Boolean, "false".to_owned()),
            ("ISNA" | "ISERROR", [value]) => (Kind::Boolean, format!("({} is null)", value.term.sql)),
            ("DATEDIF", [start, end, unit]) => {
                let units = [("'d'", "day"), ("'m'", "month"), ("'y'", "year")];
                let (_, unit) =
                    units.iter().find(|(letter, _)| letter.eq_ignore_ascii_case(&unit.term.sql)).ok_or(name)?;
                let [start, end] = [start, end].map(|side| self.argument(side, 'd'));
                (Kind::Integer, format!("timestampdiff({unit}, date({start}), date({end}))"))
            }
            _ => {
                let found =
                    FUNCTIONS.iter().find(|(known, letters, ..)| *known == name && letters.len() == operands.len());
                let (_, letters, kind, formula) = found.ok_or(name)?;
                let arguments =
                    operands.iter().zip(letters.chars()).map(|(operand, letter)| self.argument(operand, letter));
                (*kind, filled(formula, &Vec::from_iter(arguments)))
            }
        };
        Term::new(kind, sql)
    }
}

/// Outside quotes a variable is a number, unless its value is known to be more of the formula.
fn with_variables(flow: &mut Flow, formula: &str) -> String {
    let declared = flow.servers.root.all("info/parameters/parameter").into_iter();
    let given = flow.origin.given.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let mut parts = Vec::from_iter(varying(formula).split('"').map(str::to_owned));
    for (name, value) in given.chain(declared.map(|xml| (xml.text("name"), xml.text("default_value")))) {
        let (reference, is_code) = (format!("${{{name}}}"), !value.is_empty() && value.trim().parse::<f64>().is_err());
        for part in
            parts.iter_mut().step_by(2).filter(|part| is_code && !secrets::is_secret(name) && part.contains(&reference))
        {
            *part = part.replace(&reference, value);
            flow.notes.push(Problem::new(codes::VARIABLE_WRITTEN_IN).arg("name", name));
        }
    }
    parts.join("\"")
}

pub fn convert(flow: &mut Flow) -> Converted<()> {
    let (mut aliases, is_hop) = (Vec::new(), is_hop(flow));
    for xml in flow.xml.all("formula|formulas/formula") {
        let (mut field, replaced) = (Field::declared(xml.text("field_name"), xml)?, xml.text("replace_field"));
        let written = with_variables(flow, xml.needed("formula_string|formula")?.trim().trim_start_matches('='));
        let sheet = Sheet { rows: &flow.rows, aliases: &aliases, is_hop, has_blanks: is_hop && !xml.flag("set_na") };
        let term = GRAMMAR.parse(&written).and_then(|node| sheet.operand(&node)).map(|operand| sheet.value(&operand));
        let term = term.map_err(|part| expressions::lacking(&field.name, &part))?;
        if replaced.is_empty() {
            field.name = flow.rows.free(xml.needed("field_name")?);
        } else {
            let old = flow.rows.field(replaced);
            aliases.push((field.name.clone(), old.name.clone()));
            field = Field { kind: field.kind.or(old.kind), length: field.length, precision: field.precision, ..old };
        }
        let formula = match (term.kind, field.kind) {
            (_, Kind::Date | Kind::Timestamp) if term.kind != Kind::Text => as_time(&term),
            // Kettle computes in decimals, and cuts the fraction off.
            (Kind::Number, Kind::Integer) if !is_hop => format!("bigint(round({}, 9))", term.sql),
            (Kind::Number, Kind::Number | Kind::Unknown) => format!("double({})", term.sql),
            _ => Field::new("", term.kind).converted(&term.sql, field.kind)?,
        };
        let field = field.of_kind(field.kind.or(term.kind));
        if replaced.is_empty() { flow.append(field, formula) } else { flow.set(field, formula) }
    }
    Ok(())
}
