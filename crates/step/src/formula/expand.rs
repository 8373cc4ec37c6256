//! The pass over parsed SQL that needs no types: it gives each name its exact spelling, and replaces each
//! function by its meaning.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    self, CastKind, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, ObjectName, Select, SelectItem,
    Value, VisitMut, VisitorMut, visit_expressions, visit_expressions_mut,
};
use samovar_model::date_mask::DateMask;
use samovar_model::{Problem, Problems, Result, names};

use super::functions::OVERLOADS;
use super::spans::Span;
use super::{clauses, patterns, syntax, tokens};
use crate::codes;
use crate::convert::decimal_format::DecimalFormat;
use crate::convert::legacy_mask::LegacyMask;

/// A meaning may repeat an argument, so nested calls could otherwise grow without bound.
const MAX_NODES: usize = 200_000;

pub struct Expand<'a> {
    /// Every name that an identifier may mean: the inputs' fields, and in a query its aliases.
    /// Of names that differ only in case, it holds the one that is planned with.
    pub fields: Vec<String>,
    /// The names that a query gives its tables, which are planned in lower case.
    pub tables: Vec<String>,
    /// The run's start, as text.
    pub now: &'a str,
    pub problems: Problems,
}

impl Expand<'_> {
    pub fn run(mut self, sql: &mut impl VisitMut) -> Result<()> {
        let _ = sql.visit(&mut self);
        self.problems.or(())
    }

    fn resolve(&self, name: &mut Ident) -> Result<()> {
        let index = names::find(&name.value, self.fields.iter().map(String::as_str), codes::UNKNOWN_FIELD)?;
        *name = Ident::with_quote('`', &self.fields[index]);
        Ok(())
    }

    fn respell<'n>(&self, names: impl IntoIterator<Item = &'n mut Ident>) {
        names.into_iter().for_each(|name| drop(self.resolve(name)));
    }

    fn respell_alias(&self, alias: &mut ast::TableAlias) {
        lower_case([&mut alias.name]);
        self.respell(alias.columns.iter_mut().map(|column| &mut column.name));
    }

    fn expand(&self, expr: &mut Expr) -> Result<()> {
        match expr {
            Expr::Identifier(name) => match self.resolve(name) {
                Err(_) if ["current_date", "current_timestamp"].contains(&name.value.to_lowercase().as_str()) => {
                    *expr = self.call(&name.value.to_lowercase(), Vec::new())?;
                }
                resolved => resolved?,
            },
            // The later parts may be a struct's, so an unknown one is left for the planner.
            Expr::CompoundIdentifier(parts) => {
                let count = parts.len();
                let is_table = |name: &&Ident| self.tables.iter().any(|table| names::same(table, &name.value));
                let qualifiers = parts.iter().take(count - 1).take_while(is_table).count();
                lower_case(&mut parts[..qualifiers]);
                self.respell(parts.get_mut(qualifiers));
            }
            Expr::Value(literal) => *expr = self.literal(literal.value.clone())?,
            Expr::Function(function) => {
                if let Some(meaning) = self.function(function)? {
                    *expr = meaning;
                }
            }
            Expr::Substring { expr: text, substring_from, substring_for, .. } => {
                let bounds = [substring_from.take(), substring_for.take()].into_iter().flatten();
                *expr = self
                    .call("substring", [text.clone()].into_iter().chain(bounds).map(|argument| *argument).collect())?;
            }
            Expr::Position { expr: part, r#in } => *expr = self.call("locate", vec![*part.clone(), *r#in.clone()])?,
            Expr::Floor { expr: number, field } if has_no_unit(field) => {
                *expr = self.call("floor", vec![*number.clone()])?
            }
            Expr::Ceil { expr: number, field } if has_no_unit(field) => {
                *expr = self.call("ceil", vec![*number.clone()])?
            }
            Expr::Extract { field: ast::DateTimeField::Second, expr: time, .. } => {
                let meaning = "cast(our_date_format($1, 'ss.SSSSSS') as decimal(8,6))";
                *expr = self.instantiate(meaning, &[*time.clone()])?;
            }
            Expr::Extract { field, expr: time, .. } => {
                let name = match field.to_string().to_lowercase().as_str() {
                    "dow" => "dayofweek".to_owned(),
                    "doy" => "dayofyear".to_owned(),
                    "week" => "weekofyear".to_owned(),
                    other => other.to_owned(),
                };
                *expr = self.call(&name, vec![*time.clone()])?;
            }
            Expr::RLike { negated, expr: text, pattern, .. } => {
                let matches = self.call("regexp_like", vec![*text.clone(), *pattern.clone()])?;
                *expr = self.instantiate(if *negated { "not $1" } else { "$1" }, &[matches])?;
            }
            Expr::Trim { expr: text, .. } => cast(text, "string"),
            Expr::Like { expr: text, pattern, .. } | Expr::ILike { expr: text, pattern, .. } => {
                cast(text, "string");
                cast(pattern, "string");
            }
            Expr::UnaryOp { op: op @ ast::UnaryOperator::BangNot, .. } => *op = ast::UnaryOperator::Not,
            _ => {}
        }
        Ok(())
    }

    fn literal(&self, value: Value) -> Result<Expr> {
        let typed = |digits: &str, to: &str| {
            let mut text = Expr::value(Value::SingleQuotedString(digits.to_owned()));
            cast(&mut text, to);
            text
        };
        if let Value::Number(number, _) = &value
            && let Some((digits, to)) =
                tokens::SUFFIXES.iter().find_map(|(suffix, to)| Some((number.strip_suffix(suffix)?, *to)))
        {
            return Ok(match to {
                "" if digits.contains('.') => Expr::value(Value::Number(digits.to_owned(), false)),
                "" => typed(digits, &format!("decimal({},0)", digits.len())),
                _ => typed(digits, to),
            });
        }
        Ok(match value {
            Value::DoubleQuotedString(text) => Expr::value(Value::SingleQuotedString(text)),
            Value::Number(digits, true) => typed(&digits, "bigint"),
            Value::Number(digits, _) if digits.contains(['e', 'E']) => typed(&digits, "double"),
            Value::Number(digits, _) if !digits.contains('.') && digits.parse::<i64>().is_err() => {
                typed(&digits, &format!("decimal({},0)", digits.len()))
            }
            other => Expr::value(other),
        })
    }

    /// A function that is written as syntax, such as `extract`.
    fn call(&self, name: &str, arguments: Vec<Expr>) -> Result<Expr> {
        let holes: Vec<_> = (1..=arguments.len()).map(|number| format!("${number}")).collect();
        let mut call = self.instantiate(&format!("`{name}`({})", holes.join(", ")), &arguments)?;
        self.expand(&mut call)?;
        Ok(call)
    }

    /// Renames `function` in place, or gives the SQL that replaces it.
    fn function(&self, function: &mut ast::Function) -> Result<Option<Expr>> {
        let name = function.name.to_string().replace('`', "").to_lowercase();
        let mut none = Vec::new();
        let arguments = if let FunctionArguments::List(list) = &mut function.args { &mut list.args } else { &mut none };
        let named = OVERLOADS.iter().filter(|overload| overload.name == name);
        let Some(overload) = named.clone().find(|overload| overload.takes(arguments.len())) else {
            let usage: Vec<_> = named.map(|overload| overload.usage()).collect();
            return Err(match usage.as_slice() {
                [] => names::unknown(codes::UNKNOWN_FUNCTION, &name, OVERLOADS.iter().map(|overload| overload.name)),
                usage => Problem::new(codes::WRONG_ARGUMENTS).arg("name", name).arg("usage", usage.join(" / ")),
            }
            .into());
        };
        if ["first_value", "last_value"].contains(&overload.meaning) && arguments.len() == 2 {
            function.null_treatment = match arguments.remove(1).to_string().as_str() {
                "true" => Some(ast::NullTreatment::IgnoreNulls),
                "false" => None,
                _ => {
                    return Err(Problem::new(codes::WRONG_ARGUMENTS)
                        .arg("usage", format!("{name}(any, true)"))
                        .arg("name", name)
                        .into());
                }
            };
        }
        if let Some(ast::WindowType::WindowSpec(window)) = &mut function.over {
            window.partition_by.iter_mut().try_for_each(|key| self.tag_casts(key))?;
        }
        let is_of_rows = overload.is_of_rows();
        let mut values = Vec::new();
        for (index, argument) in arguments.iter_mut().enumerate() {
            if let FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) = argument {
                check_constant(overload.meaning, index, value)?;
                overload.cast(index).inspect(|to| cast(value, to));
                if is_of_rows && index == 0 && name != "grouping" {
                    self.tag_casts(value)?;
                }
                values.push(&*value);
            }
        }
        if overload.meaning.contains('$') {
            let mut meaning = self.instantiate(overload.meaning, &values.into_iter().cloned().collect::<Vec<_>>())?;
            if let (Expr::Function(aggregate), true) = (&mut meaning, is_of_rows) {
                self.carry_clauses(function, aggregate)?;
            }
            return Ok(Some(meaning));
        }
        let mut meaning = overload.meaning.to_owned();
        // The places decide the type of the result, so they are part of the function, not an argument.
        if meaning == "our_round" {
            let places = values.get(1).map_or(Some(0), |places| {
                places.to_string().parse::<i8>().ok().filter(|places| (-38..=38).contains(places))
            });
            meaning += &places.ok_or_else(|| Problem::new(codes::CONSTANT_PLACES))?.to_string();
            arguments.truncate(1);
        }
        function.name = ObjectName::from(vec![Ident::new(meaning)]);
        Ok(None)
    }

    /// DataFusion leaves casts out of the names that it tells aggregates apart by, so an argument spells them out.
    fn tag_casts(&self, value: &mut Expr) -> Result<()> {
        let mut casts = String::new();
        let _ = visit_expressions(value, |part| {
            if let Expr::Cast { kind, data_type, .. } = part {
                casts += &format!("{kind:?} {data_type};");
            }
            ControlFlow::<()>::Continue(())
        });
        if !casts.is_empty() {
            *value = self
                .instantiate("any_tagged($1, $2)", &[value.clone(), Expr::value(Value::SingleQuotedString(casts))])?;
        }
        Ok(())
    }

    /// Gives an aggregate's meaning the `distinct`, `filter` and `over` that it was written with.
    fn carry_clauses(&self, written: &ast::Function, meaning: &mut ast::Function) -> Result<()> {
        // A kernel of ours finishes the aggregate that is its first argument.
        if meaning.name.to_string().starts_with("our_")
            && let FunctionArguments::List(list) = &mut meaning.args
            && let Some(FunctionArg::Unnamed(FunctionArgExpr::Expr(Expr::Function(inner)))) = list.args.first_mut()
        {
            return self.carry_clauses(written, inner);
        }
        if let (FunctionArguments::List(from), FunctionArguments::List(to)) = (&written.args, &mut meaning.args) {
            to.duplicate_treatment = from.duplicate_treatment;
            // A window would ignore the order inside the call.
            if written.over.is_some() && !to.clauses.is_empty() {
                return Err(Problem::new(codes::NOT_A_WINDOW).arg("name", written.name.to_string()).into());
            }
        }
        meaning.over.clone_from(&written.over);
        meaning.filter = match (meaning.filter.take(), written.filter.clone()) {
            (Some(own), Some(given)) => Some(Box::new(self.instantiate("$1 and $2", &[*own, *given])?)),
            (own, given) => own.or(given),
        };
        Ok(())
    }

    fn instantiate(&self, meaning: &str, arguments: &[Expr]) -> Result<Expr> {
        let mut expr = syntax::expression(&meaning.replace("$now", &format!("'{}'", self.now)))?;
        let _ = visit_expressions_mut(&mut expr, |expr| {
            if let Expr::Value(ast::ValueWithSpan { value: Value::Placeholder(hole), .. }) = expr
                && let Some(argument) = hole[1..].parse::<usize>().ok().and_then(|number| arguments.get(number - 1))
            {
                *expr = argument.clone();
            }
            ControlFlow::<()>::Continue(())
        });
        let mut nodes = 0;
        let counted = visit_expressions(&expr, |_| {
            nodes += 1;
            if nodes > MAX_NODES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if counted.is_break() {
            return Err(Problem::new(codes::FORMULA_TOO_LARGE).into());
        }
        Ok(expr)
    }
}

/// A constant mask or pattern is checked now, not at the first row.
fn check_constant(meaning: &str, index: usize, argument: &Expr) -> Result<()> {
    let Expr::Value(ast::ValueWithSpan { value: Value::SingleQuotedString(text), .. }) = argument else {
        return Ok(());
    };
    match index {
        1 if meaning.contains("our_format_decimal") || meaning == "our_unformat_number" => {
            DecimalFormat::new(text, "").map(drop)
        }
        1 if meaning.starts_with("our_legacy") => LegacyMask::new(text).map(drop),
        1 if meaning.contains("our_date_format")
            || meaning.contains("our_parse_instant")
            || meaning.contains("our_parse_timestamp") =>
        {
            DateMask::new(text).map(drop)
        }
        1 if meaning.contains("regexp") || ["our_split", "our_rlike"].contains(&meaning) => {
            patterns::compile(text).map(drop)
        }
        _ => Ok(()),
    }
}

fn lower_case<'n>(names: impl IntoIterator<Item = &'n mut Ident>) {
    names.into_iter().for_each(|name| *name = Ident::with_quote('`', name.value.to_lowercase()));
}

fn parts(name: &mut ObjectName) -> impl Iterator<Item = &mut Ident> {
    name.0
        .iter_mut()
        .filter_map(|part| if let ast::ObjectNamePart::Identifier(name) = part { Some(name) } else { None })
}

fn has_no_unit(kind: &ast::CeilFloorKind) -> bool {
    *kind == ast::CeilFloorKind::DateTimeField(ast::DateTimeField::NoDateTime)
}

fn cast(value: &mut Expr, to: &str) {
    let data_type = ast::DataType::Custom(ObjectName::from(vec![Ident::new(to)]), Vec::new());
    let expr = Box::new(std::mem::replace(value, Expr::value(Value::Null)));
    *value = Expr::Cast { kind: CastKind::Cast, expr, data_type, array: false, format: None };
}

impl VisitorMut for Expand<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &mut ast::Query) -> ControlFlow<()> {
        query
            .with
            .iter_mut()
            .flat_map(|with| &mut with.cte_tables)
            .for_each(|table| self.respell_alias(&mut table.alias));
        self.problems.keep(clauses::set_operations(&mut query.body));
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, table: &mut ast::TableFactor) -> ControlFlow<()> {
        if let ast::TableFactor::Table { name, .. } = table {
            lower_case(parts(name));
        }
        if let ast::TableFactor::Table { alias: Some(alias), .. }
        | ast::TableFactor::Derived { alias: Some(alias), .. } = table
        {
            self.respell_alias(alias);
        }
        ControlFlow::Continue(())
    }

    /// A column without an alias is named by its text, as the user wrote it.
    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<()> {
        for join in select.from.iter_mut().flat_map(|from| &mut from.joins) {
            if let Some((ast::JoinConstraint::Using(keys), _)) = clauses::constraint(&mut join.join_operator) {
                self.respell(keys.iter_mut().flat_map(parts));
            }
        }
        clauses::grouping(&mut select.group_by);
        self.problems.keep(clauses::shared_keys(select));
        for item in &mut select.projection {
            if let SelectItem::QualifiedWildcard(ast::SelectItemQualifiedWildcardKind::ObjectName(table), _) = item {
                lower_case(parts(table));
            }
            match item {
                SelectItem::ExprWithAlias { alias, .. } => self.respell([alias]),
                SelectItem::Wildcard(options) | SelectItem::QualifiedWildcard(_, options) => {
                    if let Some(except) = &mut options.opt_except {
                        self.respell(except.additional_elements.iter_mut().chain([&mut except.first_element]));
                    }
                }
                _ => {}
            }
            if let SelectItem::UnnamedExpr(expr) = item
                && !matches!(expr, Expr::Identifier(_) | Expr::CompoundIdentifier(_))
            {
                *item =
                    SelectItem::ExprWithAlias { alias: Ident::with_quote('`', expr.to_string()), expr: expr.clone() };
            }
        }
        ControlFlow::Continue(())
    }

    /// The unit of `timestampadd(day, 1, at)` is no field.
    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
        if let Expr::Function(ast::Function { name, args: FunctionArguments::List(list), .. }) = expr
            && let Some(FunctionArg::Unnamed(FunctionArgExpr::Expr(unit))) = list.args.first_mut()
            && let Expr::Identifier(Ident { value, quote_style: None, .. }) = unit
            && Span::named(&name.to_string().to_lowercase()).is_some()
        {
            *unit = Expr::value(Value::SingleQuotedString(std::mem::take(value)));
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
        let expanded = self.expand(expr);
        self.problems.keep(expanded);
        ControlFlow::Continue(())
    }
}
