//! Aggregates and windows. Where ours follow the order of the rows, Spark's are told it by the rows' numbers.

use arrow::datatypes::DataType;
use datafusion::logical_expr::expr::{AggregateFunction, NullTreatment, WindowFunction};
use datafusion::logical_expr::{Expr, WindowFrameBound, WindowFrameUnits};
use datafusion::scalar::ScalarValue;
use samovar_model::Result;
use samovar_step::spark::lacking;

use super::expressions::{typed, unaliased};
use super::{Column, Order, Writer};

const ALIKE: &str = "avg bool_and bool_or collect_list collect_set corr count covar_pop covar_samp cume_dist dense_rank first_value grouping \
    lag last_value lead max median min nth_value ntile percent_rank rank row_number stddev stddev_pop sum var_pop";

/// Their values depend on the order of the rows.
const OF_ORDER: [&str; 4] = ["first_value", "last_value", "collect_list", "string_agg"];

/// These tell rows with equal keys apart.
const OF_PLACE: [&str; 4] = ["row_number", "ntile", "lag", "lead"];

fn name_of(ours: &str) -> Result<&str> {
    match ours {
        "var" | "var_sample" => Ok("var_samp"),
        _ => Ok(ALIKE.split_whitespace().find(|name| *name == ours).ok_or_else(|| lacking(ours))?),
    }
}

pub fn follows_order(expr: &Expr) -> bool {
    matches!(unaliased(expr), Expr::AggregateFunction(call) if OF_ORDER.contains(&call.func.name()) && call.params.order_by.is_empty())
}

/// `key` is the type of what the rows are ordered by.
fn bound(bound: &WindowFrameBound, key: Option<&DataType>) -> Result<String> {
    let (distance, way) = match bound {
        WindowFrameBound::CurrentRow => return Ok("CURRENT ROW".to_owned()),
        WindowFrameBound::Preceding(distance) => (distance, "PRECEDING"),
        WindowFrameBound::Following(distance) => (distance, "FOLLOWING"),
    };
    let distance = match distance {
        _ if distance.is_null() => "UNBOUNDED".to_owned(),
        ScalarValue::IntervalMonthDayNano(Some(span)) if key == Some(&DataType::Date32) => {
            match (span.months, span.nanoseconds) {
                (0, 0) => span.days.to_string(),
                _ => return Err(lacking(distance).into()),
            }
        }
        ScalarValue::IntervalMonthDayNano(Some(span)) if span.months == 0 => {
            format!("INTERVAL {} DAYS {} MICROSECONDS", span.days, span.nanoseconds / 1000)
        }
        _ if distance.data_type().is_integer() => distance.to_string(),
        _ => super::literals::literal(distance)?,
    };
    Ok(format!("{distance} {way}"))
}

impl Writer<'_> {
    /// `number` is that of each row, if they have the `order` that a local run has.
    pub fn total(&mut self, expr: &Expr, number: Option<&str>, order: Order) -> Result<Column> {
        let Expr::AggregateFunction(AggregateFunction { func, params }) = unaliased(expr) else {
            return Err(lacking(expr).into());
        };
        let (name, arguments) = (func.name(), self.exprs(&params.args)?);
        let mut conditions = self.exprs(params.filter.as_deref())?;
        let skips_nulls =
            params.null_treatment == Some(NullTreatment::IgnoreNulls) || ["collect_list", "string_agg"].contains(&name);
        conditions.extend(skips_nulls.then(|| format!("{} IS NOT NULL", arguments[0])));
        let filter =
            if conditions.is_empty() { String::new() } else { format!(" FILTER (WHERE {})", conditions.join(" AND ")) };
        self.needs_lost_order |= follows_order(expr) && order == Order::Lost;
        let key = match params.order_by.as_slice() {
            [] => number.map(str::to_owned),
            [key] if key.asc => Some(self.expr(&key.expr)?),
            _ => return Err(lacking(format!("{name}(… order by …)")).into()),
        };
        let sql = match (name, key) {
            ("first_value" | "last_value", Some(key)) => {
                format!(
                    "({}(struct({} AS v), {key}){filter}).v",
                    if name == "first_value" { "min_by" } else { "max_by" },
                    arguments[0]
                )
            }
            ("collect_list" | "string_agg", key) => {
                let list = match key {
                    Some(key) => {
                        format!("sort_array(collect_list(struct({key} AS k, {} AS v)){filter}).v", arguments[0])
                    }
                    None => format!("collect_list({}){filter}", arguments[0]),
                };
                let list = if params.distinct { format!("array_distinct({list})") } else { list };
                arguments.get(1).map_or(list.clone(), |between| {
                    format!("if(size({list}) = 0, NULL, array_join({list}, {between}))")
                })
            }
            _ => format!(
                "{}({}{}){filter}",
                name_of(name)?,
                if params.distinct { "DISTINCT " } else { "" },
                arguments.join(", ")
            ),
        };
        // The least number of a group's rows is the number of the group.
        let counts = params
            .args
            .first()
            .filter(|_| name == "min")
            .map(|value| self.passed(value))
            .transpose()?
            .and_then(|column| column.counts);
        Ok(Column { sql: typed(&sql, &self.type_of(expr)?)?, counts })
    }

    pub fn window(&mut self, expr: &Expr, number: Option<&str>, order: Order) -> Result<String> {
        let Expr::WindowFunction(call) = unaliased(expr) else { return Err(lacking(expr).into()) };
        let WindowFunction { fun, params } = &**call;
        let (name, frame) = (name_of(fun.name())?, &params.window_frame);
        if params.distinct || params.filter.is_some() || frame.units == WindowFrameUnits::Groups {
            return Err(lacking(format!("{name}(…) over")).into());
        }
        let mut arguments = self.exprs(&params.args)?;
        // Spark wants these counts as plain integers.
        let count = if name == "ntile" { 0 } else { 1 };
        if ["ntile", "lag", "lead", "nth_value"].contains(&name) && count < arguments.len() {
            arguments[count] = format!("int({})", arguments[count]);
        }
        let has_frame = !OF_PLACE.contains(&name) && !name.ends_with("rank") && name != "cume_dist";
        let is_whole = frame.start_bound.is_unbounded() && frame.end_bound.is_unbounded();
        let tells_apart = OF_PLACE.contains(&name)
            || (has_frame && is_whole && (OF_ORDER.contains(&name) || name == "nth_value"))
            || (has_frame && !is_whole && frame.units == WindowFrameUnits::Rows);
        let (mut keys, _) = self.sort_keys(&params.order_by)?;
        self.needs_lost_order |= tells_apart && keys.is_empty() && order == Order::Lost;
        keys.extend(number.filter(|_| tells_apart).map(str::to_owned));
        keys.extend((keys.is_empty() && !(has_frame && is_whole)).then(|| "0L".to_owned()));
        let mut clauses = Vec::new();
        clauses.extend(
            (!params.partition_by.is_empty())
                .then(|| self.keys(&params.partition_by))
                .transpose()?
                .map(|keys| format!("PARTITION BY {}", keys.join(", "))),
        );
        clauses.extend((!keys.is_empty()).then(|| format!("ORDER BY {}", keys.join(", "))));
        if has_frame {
            let key = params.order_by.first().map(|key| self.type_of(&key.expr)).transpose()?;
            let units = if is_whole { WindowFrameUnits::Rows } else { frame.units };
            clauses.push(format!(
                "{units} BETWEEN {} AND {}",
                bound(&frame.start_bound, key.as_ref())?,
                bound(&frame.end_bound, key.as_ref())?
            ));
        }
        let nulls = if params.null_treatment == Some(NullTreatment::IgnoreNulls) { " IGNORE NULLS" } else { "" };
        typed(&format!("{name}({}){nulls} OVER ({})", arguments.join(", "), clauses.join(" ")), &self.type_of(expr)?)
    }
}
