//! The clauses of a query that DataFusion lacks or reads differently. Each is rewritten as one that it reads as
//! Spark does, or refused.

use datafusion::sql::sqlparser::ast::{
    ExceptSelectItem, Expr, GroupByExpr, GroupByWithModifier, Ident, JoinConstraint, JoinOperator, ObjectName, Select,
    SelectItem, SelectItemQualifiedWildcardKind, SetExpr, SetOperator, SetQuantifier, TableFactor, TableWithJoins,
    WildcardAdditionalOptions,
};
use samovar_model::{Problem, Result};

use crate::codes;

pub fn set_operations(body: &mut SetExpr) -> Result<()> {
    let SetExpr::SetOperation { op, set_quantifier, left, right } = body else { return Ok(()) };
    if *op == SetOperator::Minus {
        *op = SetOperator::Except;
    }
    // DataFusion does not count the copies of a row.
    if *op != SetOperator::Union && *set_quantifier == SetQuantifier::All {
        return Err(Problem::new(codes::COPIES_NOT_COUNTED).arg("operator", op.to_string()).into());
    }
    set_operations(left).and_then(|()| set_operations(right))
}

/// Hive's `group by a, b with rollup` and `group by a, b grouping sets (...)`.
pub fn grouping(group_by: &mut GroupByExpr) {
    let GroupByExpr::Expressions(keys, modifiers) = group_by else { return };
    let each = || keys.iter().map(|key| vec![key.clone()]).collect();
    *keys = vec![match modifiers.as_slice() {
        [GroupByWithModifier::Rollup] => Expr::Rollup(each()),
        [GroupByWithModifier::Cube] => Expr::Cube(each()),
        [GroupByWithModifier::GroupingSets(sets)] => sets.clone(),
        _ => return,
    }];
    modifiers.clear();
}

/// The condition of a join that gives the fields of both sides, and whether it keeps unmatched right rows.
pub fn constraint(operator: &mut JoinOperator) -> Option<(&mut JoinConstraint, bool)> {
    use JoinOperator::{FullOuter, Inner, Join, Left, LeftOuter, Right, RightOuter};
    match operator {
        Join(constraint) | Inner(constraint) | Left(constraint) | LeftOuter(constraint) => Some((constraint, false)),
        Right(constraint) | RightOuter(constraint) | FullOuter(constraint) => Some((constraint, true)),
        _ => None,
    }
}

/// After `using`, DataFusion takes a bare key from the left side, and that of `*` from either. Spark takes it from
/// the side that has the row, and puts it first.
pub fn shared_keys(select: &mut Select) -> Result<()> {
    let refused = || Problem::new(codes::JOIN_NEEDS_ON);
    let mut shares_keys = false;
    for join in select.from.iter_mut().flat_map(|from| &mut from.joins) {
        match constraint(&mut join.join_operator) {
            Some((JoinConstraint::Using(_) | JoinConstraint::Natural, true)) => return Err(refused().into()),
            Some((JoinConstraint::Using(_) | JoinConstraint::Natural, false)) => shares_keys = true,
            _ => {}
        }
    }
    let is_star = |item: &SelectItem| matches!(item, SelectItem::Wildcard(_));
    while let Some(star) = select.projection.iter().position(is_star).filter(|_| shares_keys) {
        let items = match (select.from.as_mut_slice(), &select.projection[star]) {
            ([from], SelectItem::Wildcard(options)) if options.opt_except.is_none() => keys_first(from),
            _ => None,
        };
        select.projection.splice(star..=star, items.ok_or_else(refused)?);
    }
    Ok(())
}

/// What `*` means, if every join uses the same keys.
fn keys_first(from: &mut TableWithJoins) -> Option<Vec<SelectItem>> {
    let keys = from.joins.iter_mut().map(|join| match constraint(&mut join.join_operator)? {
        (JoinConstraint::Using(keys), _) => keys.iter().map(|key| key.0.last()?.as_ident().cloned()).collect(),
        _ => None,
    });
    let keys: Vec<Vec<Ident>> = keys.collect::<Option<_>>()?;
    let keys = keys.first().filter(|first| keys.iter().all(|other| other == *first))?;
    let tables = [&from.relation].into_iter().chain(from.joins.iter().map(|join| &join.relation));
    let tables = tables.map(|table| match table {
        TableFactor::Table { alias: Some(alias), .. } | TableFactor::Derived { alias: Some(alias), .. } => {
            Some(alias.name.clone())
        }
        TableFactor::Table { name, .. } => name.0.last()?.as_ident().cloned(),
        _ => None,
    });
    let tables: Vec<_> = tables.collect::<Option<_>>()?;
    let (first, others) = keys.split_first()?;
    let except = ExceptSelectItem { first_element: first.clone(), additional_elements: others.to_vec() };
    let options = WildcardAdditionalOptions { opt_except: Some(except), ..WildcardAdditionalOptions::default() };
    let key = |key: &Ident| SelectItem::UnnamedExpr(Expr::CompoundIdentifier(vec![tables[0].clone(), key.clone()]));
    let rest = |table: &Ident| {
        let table = SelectItemQualifiedWildcardKind::ObjectName(ObjectName::from(vec![table.clone()]));
        SelectItem::QualifiedWildcard(table, options.clone())
    };
    Some(keys.iter().map(key).chain(tables.iter().map(rest)).collect())
}
