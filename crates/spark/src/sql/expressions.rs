//! Expressions. All that is more than a name, a constant or a call stands in brackets.

use arrow::datatypes::DataType;
use datafusion::logical_expr::{BinaryExpr, Case, Expr, ExprSchemable, Like, Operator, SortExpr};
use samovar_model::{Problem, Result};
use samovar_step::codes::planning;
use samovar_step::spark::{self, lacking, type_name};

use super::literals::literal;
use super::{Column, Order, Writer, bounded};

/// Whether it is only a column's, with its table's.
pub fn is_name(sql: &str) -> bool {
    sql.starts_with('t') && sql.contains('.') && !sql.contains([' ', '(', '['])
}

pub fn unaliased(expr: &Expr) -> &Expr {
    if let Expr::Alias(alias) = expr { unaliased(&alias.expr) } else { expr }
}

/// Spark's own choice of a number's or a time's type may be another.
pub fn typed(sql: &str, data_type: &DataType) -> Result<String> {
    let (name, is_plain) = (type_name(data_type)?, is_name(sql));
    let is_sure = matches!(data_type, DataType::Utf8 | DataType::Boolean) && sql != "NULL";
    Ok(match is_sure || is_plain || (sql.starts_with("CAST(") && sql.ends_with(&format!(" AS {name})"))) {
        true => sql.to_owned(),
        false => format!("CAST({sql} AS {name})"),
    })
}

impl Writer<'_> {
    fn column(&self, wanted: &datafusion::common::Column, is_outer: bool) -> Result<Column> {
        let mut scopes = self.scopes.iter().rev().skip(usize::from(is_outer));
        let found = scopes.find_map(|(schema, columns)| columns.get(schema.maybe_index_of_column(wanted)?));
        Ok(found.cloned().ok_or_else(|| lacking(wanted))?)
    }

    pub fn type_of(&self, expr: &Expr) -> Result<DataType> {
        let (schema, _) = self.scopes.last().ok_or_else(|| Problem::internal("an expression outside any plan"))?;
        expr.get_type(schema).map_err(planning)
    }

    /// As a column of a list. The number of a row stays that.
    pub fn passed(&mut self, expr: &Expr) -> Result<Column> {
        match unaliased(expr) {
            Expr::Column(column) => self.column(column, false),
            _ => Ok(Column { sql: self.expr(expr)?, counts: None }),
        }
    }

    pub fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<String>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    /// Of a group or a sort, where Spark would take a bare integer for a place in the list.
    pub fn keys<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<String>> {
        Ok(self
            .exprs(exprs)?
            .into_iter()
            .map(|sql| if sql.parse::<i32>().is_ok() { format!("int({sql})") } else { sql })
            .collect())
    }

    /// Also says whether one of them is the number of a row whose order is lost.
    pub fn sort_keys(&mut self, keys: &[SortExpr]) -> Result<(Vec<String>, bool)> {
        let (mut all, mut is_lost) = (Vec::new(), false);
        for key in keys {
            is_lost |= self.passed(&key.expr)?.counts == Some(Order::Lost);
            let way = match (key.asc, key.nulls_first) {
                (true, true) => "",
                (true, false) => " NULLS LAST",
                (false, false) => " DESC",
                (false, true) => " DESC NULLS FIRST",
            };
            all.push(self.keys([&key.expr])?.concat() + way);
        }
        Ok((all, is_lost))
    }

    pub fn expr(&mut self, expr: &Expr) -> Result<String> {
        let not = |is_negated: bool| if is_negated { "NOT " } else { "" };
        let test = |this: &mut Self, value: &Expr, words: &str| {
            Ok::<_, samovar_model::Problems>(format!("({} {words})", this.expr(value)?))
        };
        bounded(match expr {
            Expr::Alias(alias) => self.expr(&alias.expr)?,
            Expr::Column(column) => {
                let column = self.column(column, false)?;
                self.uses_numbers |= column.counts.is_some();
                column.sql
            }
            Expr::OuterReferenceColumn(_, column) => self.column(column, true)?.sql,
            Expr::Literal(value, _) => literal(value)?,
            Expr::BinaryExpr(binary) => self.binary(binary)?,
            Expr::Like(like) => self.like(like)?,
            Expr::Not(value) => format!("(NOT {})", self.expr(value)?),
            Expr::Negative(value) => format!("(- {})", self.expr(value)?),
            Expr::IsNull(value) | Expr::IsUnknown(value) => test(self, value, "IS NULL")?,
            Expr::IsNotNull(value) | Expr::IsNotUnknown(value) => test(self, value, "IS NOT NULL")?,
            Expr::IsTrue(value) => test(self, value, "IS TRUE")?,
            Expr::IsFalse(value) => test(self, value, "IS FALSE")?,
            Expr::IsNotTrue(value) => test(self, value, "IS NOT TRUE")?,
            Expr::IsNotFalse(value) => test(self, value, "IS NOT FALSE")?,
            Expr::Between(range) => {
                let words =
                    format!("{}BETWEEN {} AND {}", not(range.negated), self.expr(&range.low)?, self.expr(&range.high)?);
                test(self, &range.expr, &words)?
            }
            Expr::InList(list) => {
                let words = format!("{}IN ({})", not(list.negated), self.exprs(&list.list)?.join(", "));
                test(self, &list.expr, &words)?
            }
            Expr::Case(case) => self.case(case)?,
            Expr::Cast(cast) => format!("CAST({} AS {})", self.expr(&cast.expr)?, type_name(cast.field.data_type())?),
            Expr::TryCast(cast) => {
                format!("try_cast({} AS {})", self.expr(&cast.expr)?, type_name(cast.field.data_type())?)
            }
            Expr::ScalarFunction(call) => self.call(call, &self.type_of(expr)?)?,
            Expr::Exists(test) => format!("({}EXISTS ({}))", not(test.negated), self.select(&test.subquery.subquery)?),
            Expr::InSubquery(among) => {
                let words = format!("{}IN ({})", not(among.negated), self.select(&among.subquery.subquery)?);
                test(self, &among.expr, &words)?
            }
            Expr::ScalarSubquery(query) => format!("({})", self.select(&query.subquery)?),
            other => return Err(lacking(other.variant_name()).into()),
        })
    }

    fn binary(&mut self, BinaryExpr { left, op, right }: &BinaryExpr) -> Result<String> {
        use Operator::*;
        let (left, right) = (self.expr(left)?, self.expr(right)?);
        Ok(match op {
            Eq | NotEq | Lt | LtEq | Gt | GtEq | And | Or | Plus | Minus | Multiply | Modulo | StringConcat
            | BitwiseAnd | BitwiseOr => {
                format!("({left} {op} {right})")
            }
            IsNotDistinctFrom => format!("({left} <=> {right})"),
            IsDistinctFrom => format!("(NOT ({left} <=> {right}))"),
            BitwiseXor => format!("({left} ^ {right})"),
            BitwiseShiftLeft => format!("shiftleft({left}, {right})"),
            BitwiseShiftRight => format!("shiftright({left}, {right})"),
            other => return Err(lacking(other).into()),
        })
    }

    fn like(&mut self, Like { negated, expr, pattern, escape_char, case_insensitive }: &Like) -> Result<String> {
        let words = [("NOT ", *negated), ("I", *case_insensitive), ("LIKE", true)];
        let words = String::from_iter(words.into_iter().filter_map(|(word, is_there)| is_there.then_some(word)));
        let escape = escape_char.map(|sign| format!(" ESCAPE {}", spark::text(&sign.to_string()))).unwrap_or_default();
        Ok(format!("({} {words} {}{escape})", self.expr(expr)?, self.expr(pattern)?))
    }

    fn case(&mut self, Case { expr, when_then_expr, else_expr }: &Case) -> Result<String> {
        let mut words = [vec!["CASE".to_owned()], self.exprs(expr.as_deref())?].concat();
        for (when, then) in when_then_expr {
            words.push(format!("WHEN {} THEN {}", self.expr(when)?, self.expr(then)?));
        }
        words.extend(self.exprs(else_expr.as_deref())?.into_iter().map(|other| format!("ELSE {other}")));
        Ok(words.join(" ") + " END")
    }
}
