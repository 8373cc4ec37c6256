//! The nodes of a plan. Each table in the SQL has a name of its own, and each column is spelled with it, so that no
//! name is ever ambiguous, in a correlated subquery either.

use std::collections::HashSet;

use datafusion::common::tree_node::TreeNode;
use datafusion::common::{DFSchemaRef, NullEquality};
use datafusion::logical_expr::utils::grouping_set_to_exprlist;
use datafusion::logical_expr::{
    Aggregate, Distinct, Expr, FetchType, GroupingSet, Join, JoinType, Limit, LogicalPlan, Projection, SkipType,
    TableScan, Unnest,
};
use samovar_model::Result;
use samovar_step::codes::planning;
use samovar_step::rows::InputTable;
use samovar_step::spark::lacking;

use super::expressions::{is_name, unaliased};
use super::{Column, Order, Writer, columns_of, totals};

/// It grows with each row, while the rows are in an order.
pub const NUMBER: &str = "monotonically_increasing_id()";

/// A SELECT whose list may still change.
pub struct Relation {
    from: String,
    /// The clauses after FROM.
    clauses: String,
    pub columns: Vec<Column>,
    /// Whether a column is more than a name.
    pub is_computed: bool,
    is_distinct: bool,
    /// Whether FROM has more than one table.
    is_joined: bool,
    pub order: Order,
}

fn plain(sql: String) -> Column {
    Column { sql, counts: None }
}

fn has_subquery(expr: &Expr) -> bool {
    expr.exists(|part| Ok(matches!(part, Expr::Exists(_) | Expr::InSubquery(_) | Expr::ScalarSubquery(_))))
        .unwrap_or(true)
}

impl Relation {
    fn new(from: String, columns: Vec<Column>, order: Order) -> Self {
        Self { from, clauses: String::new(), columns, is_computed: false, is_distinct: false, is_joined: false, order }
    }

    pub fn select(&self, names: &[String]) -> String {
        let item = |(column, name): (&Column, &String)| match column.sql.split_once('.') {
            Some((_, own)) if own == name => column.sql.clone(),
            _ => format!("{} AS {name}", column.sql),
        };
        let items = Some(Vec::from_iter(self.columns.iter().zip(names).map(item)).join(",\n  "))
            .filter(|items| !items.is_empty());
        let distinct = if self.is_distinct { "DISTINCT " } else { "" };
        format!("SELECT {distinct}{}\nFROM {}{}", items.as_deref().unwrap_or("1"), self.from, self.clauses)
    }
}

impl Writer<'_> {
    fn table(&mut self) -> String {
        self.tables += 1;
        format!("t{}", self.tables)
    }

    /// As a table in a FROM. A column beyond `schema` is the rows' number.
    fn closed(&mut self, relation: Relation, schema: &DFSchemaRef) -> Relation {
        let (mut names, table) = (columns_of(schema.as_arrow()), self.table());
        names.push("`#`".to_owned());
        let column = |(column, name): (&Column, &String)| Column { sql: format!("{table}.{name}"), ..*column };
        let columns = relation.columns.iter().zip(&names).map(column).collect();
        Relation::new(format!("({}) {table}", relation.select(&names)), columns, relation.order)
    }

    /// With nothing but names in its list, and no clause; or with `may_filter` none but WHERE.
    fn open(&mut self, plan: &LogicalPlan, may_filter: bool) -> Result<Relation> {
        let relation = self.relation(plan)?;
        let has_room = relation.clauses.is_empty() || (may_filter && matches!(plan, LogicalPlan::Filter(_)));
        Ok(if has_room && !relation.is_computed && !relation.is_distinct {
            relation
        } else {
            self.closed(relation, plan.schema())
        })
    }

    /// Also gives the rows' number, if it is `wanted` and they have an order.
    fn numbered(&mut self, plan: &LogicalPlan, is_wanted: bool) -> Result<(Relation, Option<String>)> {
        let mut input = self.open(plan, true)?;
        if !is_wanted || input.order != Order::Kept {
            return Ok((input, None));
        }
        input.columns.push(plain(NUMBER.to_owned()));
        let mut input = self.closed(input, plan.schema());
        let number = input.columns.pop().map(|column| column.sql);
        Ok((input, number))
    }

    fn within<T>(
        &mut self,
        plan: &LogicalPlan,
        input: &Relation,
        write: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.scopes.push((plan.schema().clone(), input.columns.clone()));
        let written = write(self);
        self.scopes.pop();
        written
    }

    /// As a whole query, such as a subquery.
    pub fn select(&mut self, plan: &LogicalPlan) -> Result<String> {
        Ok(self.relation(plan)?.select(&columns_of(plan.schema().as_arrow())))
    }

    pub fn relation(&mut self, plan: &LogicalPlan) -> Result<Relation> {
        Ok(match plan {
            LogicalPlan::TableScan(scan) => self.scan(scan)?,
            LogicalPlan::SubqueryAlias(alias) => self.relation(&alias.input)?,
            LogicalPlan::Subquery(query) => self.relation(&query.subquery)?,
            LogicalPlan::Projection(node) => self.project(node)?,
            LogicalPlan::Filter(node) => {
                let input = self.open(&node.input, false)?;
                let condition = self.within(&node.input, &input, |this| this.expr(&node.predicate))?;
                Relation { clauses: format!("\nWHERE {condition}"), ..input }
            }
            LogicalPlan::Sort(node) => {
                let (input, number) = self.numbered(&node.input, true)?;
                // Rows that are put back in an order which was lost are in none.
                let (keys, is_lost) = self.within(&node.input, &input, |this| this.sort_keys(&node.expr))?;
                let limit = node.fetch.map(|count| format!(" LIMIT {count}")).unwrap_or_default();
                let clauses = format!(
                    "{}\nORDER BY {}{limit}",
                    input.clauses,
                    [keys, Vec::from_iter(number)].concat().join(", ")
                );
                Relation { clauses, order: if is_lost { Order::Lost } else { Order::Kept }, ..input }
            }
            LogicalPlan::Limit(node) => self.limit(node)?,
            LogicalPlan::Aggregate(node) => self.aggregate(node)?,
            LogicalPlan::Window(node) => {
                let (mut input, number) = self.numbered(&node.input, true)?;
                let (order, all) = (input.order, &node.window_expr);
                let added: Vec<_> = self.within(&node.input, &input, |this| {
                    all.iter().map(|call| this.window(call, number.as_deref(), order)).collect::<Result<_>>()
                })?;
                input.columns.extend(added.into_iter().map(plain));
                Relation { is_computed: true, order: Order::Free, ..input }
            }
            LogicalPlan::Join(node) => self.join(node)?,
            LogicalPlan::Distinct(Distinct::All(input)) => {
                Relation { is_distinct: true, order: Order::Free, ..self.open(input, true)? }
            }
            LogicalPlan::Union(node) => {
                let (names, mut order, mut parts) = (columns_of(node.schema.as_arrow()), Order::Kept, Vec::new());
                for input in &node.inputs {
                    let relation = self.relation(input)?;
                    order = if relation.order > order { relation.order } else { order };
                    parts.push(format!("({})", relation.select(&names)));
                }
                self.listed(&format!("({})", parts.join("\nUNION ALL\n")), &names, order)
            }
            LogicalPlan::Values(node) => {
                let names = columns_of(node.schema.as_arrow());
                let none = Relation::new(String::new(), Vec::new(), Order::Kept);
                let rows = self.within(plan, &none, |this| {
                    node.values.iter().map(|row| this.exprs(row)).collect::<Result<Vec<_>>>()
                })?;
                let rows = Vec::from_iter(rows.iter().map(|row| format!("({})", row.join(", "))));
                self.listed(
                    &format!("(SELECT * FROM VALUES {} AS t({}))", rows.join(", "), names.join(", ")),
                    &names,
                    Order::Kept,
                )
            }
            LogicalPlan::EmptyRelation(node) if node.produce_one_row && node.schema.fields().is_empty() => {
                self.listed("(SELECT 1)", &[], Order::Kept)
            }
            LogicalPlan::Unnest(node) => self.unnest(node)?,
            other => return Err(lacking(other.display()).into()),
        })
    }

    fn listed(&mut self, source: &str, names: &[String], order: Order) -> Relation {
        let table = self.table();
        Relation::new(
            format!("{source} {table}"),
            names.iter().map(|name| plain(format!("{table}.{name}"))).collect(),
            order,
        )
    }

    /// A step adds its fields one by one, and Spark takes minutes over a hundred SELECTs within each other. So a list
    /// takes the place of the one before, unless it would compute something of that anew.
    fn project(&mut self, node: &Projection) -> Result<Relation> {
        let is_list = matches!(*node.input, LogicalPlan::Projection(_));
        let mut input = if is_list { self.relation(&node.input)? } else { self.open(&node.input, true)? };
        let is_computed = |column: &&datafusion::common::Column| {
            node.input.schema().maybe_index_of_column(column).is_some_and(|index| !is_name(&input.columns[index].sql))
        };
        let mut passed = HashSet::new();
        let fits = |expr| match unaliased(expr) {
            Expr::Column(column) => passed.insert(column),
            other => !other.column_refs().iter().any(is_computed) && !has_subquery(other),
        };
        if input.is_computed && !node.expr.iter().all(fits) {
            input = self.closed(input, node.input.schema());
        }
        let columns: Vec<Column> =
            self.within(&node.input, &input, |this| node.expr.iter().map(|expr| this.passed(expr)).collect())?;
        Ok(Relation { is_computed: !columns.iter().all(|column| is_name(&column.sql)), columns, ..input })
    }

    fn scan(&mut self, scan: &TableScan) -> Result<Relation> {
        let Some(InputTable { index, schema, numbered }) = scan.source.downcast_ref() else {
            let plan = scan.source.get_logical_plan().ok_or_else(|| lacking(&scan.table_name))?;
            return self.relation(&plan);
        };
        let (view, mut names) = (&self.inputs[*index], columns_of(schema));
        names.truncate(names.len() - usize::from(*numbered));
        let mut relation = self.listed(&view.name, &names, view.order);
        let is_real = *numbered && self.numbers_rows && view.order == Order::Kept;
        let number = Column { sql: if is_real { NUMBER } else { "0L" }.to_owned(), counts: Some(view.order) };
        relation.columns.extend(numbered.then_some(number));
        Ok(Relation { is_computed: is_real, ..relation })
    }

    fn limit(&mut self, node: &Limit) -> Result<Relation> {
        let (SkipType::Literal(skip), FetchType::Literal(fetch)) =
            (node.get_skip_type().map_err(planning)?, node.get_fetch_type().map_err(planning)?)
        else {
            return Err(lacking("limit").into());
        };
        let count = fetch.filter(|count| count + skip < i32::MAX as usize).ok_or_else(|| lacking("offset"))?;
        // Spark takes the first rows only of a sort. Of other rows it takes any.
        let mut input = if matches!(&*node.input, LogicalPlan::Sort(sort) if sort.fetch.is_none()) {
            self.relation(&node.input)?
        } else {
            let (mut input, number) = self.numbered(&node.input, true)?;
            input.clauses.extend(number.map(|number| format!("\nORDER BY {number}")));
            input
        };
        self.needs_lost_order |= input.order == Order::Lost;
        input.clauses += &format!(" LIMIT {count}");
        input.clauses.extend((skip > 0).then(|| format!(" OFFSET {skip}")));
        Ok(input)
    }

    fn aggregate(&mut self, node: &Aggregate) -> Result<Relation> {
        let (input, number) = self.numbered(&node.input, node.aggr_expr.iter().any(totals::follows_order))?;
        let (columns, grouping) = self.within(&node.input, &input, |this| {
            let keys = grouping_set_to_exprlist(&node.group_expr).map_err(planning)?;
            let mut columns = Vec::from_iter(this.keys(keys)?.into_iter().map(plain));
            let grouping = match node.group_expr.as_slice() {
                [Expr::GroupingSet(sets)] => {
                    columns.push(plain("grouping_id()".to_owned()));
                    match sets {
                        GroupingSet::Rollup(keys) => format!("ROLLUP({})", this.keys(keys)?.join(", ")),
                        GroupingSet::Cube(keys) => format!("CUBE({})", this.keys(keys)?.join(", ")),
                        GroupingSet::GroupingSets(sets) => {
                            let sets = sets.iter().map(|keys| Ok(format!("({})", this.keys(keys)?.join(", "))));
                            format!("GROUPING SETS({})", sets.collect::<Result<Vec<_>>>()?.join(", "))
                        }
                    }
                }
                keys => this.keys(keys)?.join(", "),
            };
            for call in &node.aggr_expr {
                columns.push(this.total(call, number.as_deref(), input.order)?);
            }
            Ok((columns, grouping))
        })?;
        let (clauses, order) = match grouping.as_str() {
            "" => (input.clauses.clone(), Order::Kept),
            keys => (format!("{}\nGROUP BY {keys}", input.clauses), Order::Free),
        };
        Ok(Relation { clauses, columns, is_computed: true, order, ..input })
    }

    fn join(&mut self, node: &Join) -> Result<Relation> {
        let side = |this: &mut Self, plan: &LogicalPlan| {
            let relation = this.open(plan, false)?;
            Ok::<_, samovar_model::Problems>(if relation.is_joined {
                this.closed(relation, plan.schema())
            } else {
                relation
            })
        };
        let (left, right) = (side(self, &node.left)?, side(self, &node.right)?);
        let (mut conditions, equals) =
            (Vec::new(), if node.null_equality == NullEquality::NullEqualsNull { "<=>" } else { "=" });
        for (first, second) in &node.on {
            let first = self.within(&node.left, &left, |this| this.expr(first))?;
            conditions
                .push(format!("{first} {equals} {}", self.within(&node.right, &right, |this| this.expr(second))?));
        }
        let both = [left.columns.clone(), right.columns.clone()].concat();
        if let Some(filter) = &node.filter {
            self.scopes.push((node.left.schema().join(node.right.schema()).map_err(planning)?.into(), both.clone()));
            conditions.push(self.expr(filter)?);
            self.scopes.pop();
        }
        let (words, columns) = match node.join_type {
            JoinType::Inner => ("JOIN", both),
            JoinType::Left => ("LEFT JOIN", both),
            JoinType::Right => ("RIGHT JOIN", both),
            JoinType::Full => ("FULL JOIN", both),
            JoinType::LeftSemi => ("LEFT SEMI JOIN", left.columns),
            JoinType::LeftAnti => ("LEFT ANTI JOIN", left.columns),
            other => return Err(lacking(format!("{other} join")).into()),
        };
        let on = if conditions.is_empty() { "true".to_owned() } else { conditions.join(" AND ") };
        Ok(Relation {
            is_joined: true,
            ..Relation::new(format!("{}\n{words} {} ON {on}", left.from, right.from), columns, Order::Free)
        })
    }

    fn unnest(&mut self, node: &Unnest) -> Result<Relation> {
        let (mut input, table) = (self.open(&node.input, false)?, self.table());
        if !node.struct_type_columns.is_empty() || node.schema.fields().len() != input.columns.len() {
            return Err(lacking("unnest").into());
        }
        let (mut lists, mut names) = (Vec::new(), Vec::new());
        for (index, _) in &node.list_type_columns {
            lists.push(std::mem::replace(&mut input.columns[*index], plain(format!("{table}.item{index}"))).sql);
            names.push(format!("item{index}"));
        }
        let from = format!(
            "{} LATERAL VIEW inline(arrays_zip({})) {table} AS {}",
            input.from,
            lists.join(", "),
            names.join(", ")
        );
        Ok(Relation { from, is_joined: true, ..input })
    }
}
