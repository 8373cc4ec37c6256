//! SQL on HiveServer2.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryArray, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use chrono_tz::Tz;
pub use samovar_hive::script::{filled, statements};
use samovar_hive::wire::Value;
use samovar_hive::{Cluster, Engine, ResultColumn, Results, Session, script};
use samovar_model::names::Unique;
use samovar_model::{Problem, Problems, Result};
use samovar_step::convert::{Conversion, Rules};
use samovar_step::source::{self, Chunk, Chunks, Origin, ReadContext, Source};
use samovar_step::types::{self, FieldType};
use samovar_step::{Plan, PlanContext};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use crate::codes;

/// Statements in Hive's own SQL, separated by semicolons.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("format" = "sql", "x-template" = true), description = "")]
pub struct Hql(pub String);

/// Whether it changes only the session.
pub(crate) fn is_setting(statement: &str) -> bool {
    ["set", "reset", "use", "add"].contains(&script::verb(statement).as_str())
}

/// Says which statement failed, where there are several.
pub(crate) fn numbered(problems: Problems, index: usize, statements: &[String]) -> Problems {
    let start: String = statements[index].split_whitespace().collect::<Vec<_>>().join(" ");
    problems
        .map(|problem| if statements.len() > 1 { problem.value(format!("#{} {start}", index + 1)) } else { problem })
}

fn schema(columns: &[ResultColumn]) -> SchemaRef {
    let mut names = Unique::default();
    let field = |column: &ResultColumn| {
        Field::new(
            names.take(&column.name),
            column.kind.parse::<FieldType>().map_or(DataType::Utf8, |kind| kind.0),
            true,
        )
    };
    Arc::new(Schema::new(columns.iter().map(field).collect::<Vec<_>>()))
}

/// As the server sends it, to be converted to `kind`.
fn raw(results: &Results, column: usize, kind: &DataType) -> ArrayRef {
    let values = results.values(column);
    match (kind, results.values(column).flatten().next()) {
        (_, Some(Value::Bool(_))) => {
            Arc::new(values.map(|value| Some(*value? == Value::Bool(true))).collect::<BooleanArray>())
        }
        (_, Some(Value::Number(..))) => Arc::new(
            values
                .map(|value| if let Value::Number(_, number) = value? { Some(*number) } else { None })
                .collect::<Int64Array>(),
        ),
        (_, Some(Value::Double(_))) => {
            let doubles: Float64Array =
                values.map(|value| if let Value::Double(number) = value? { Some(*number) } else { None }).collect();
            // A float comes as the double of its shortest digits.
            if *kind == DataType::Float32 {
                Arc::new(doubles.unary::<_, arrow::datatypes::Float32Type>(|number| number as f32))
            } else {
                Arc::new(doubles)
            }
        }
        (DataType::Binary, _) => Arc::new(values.map(|value| value.map(Value::bytes)).collect::<BinaryArray>()),
        _ => Arc::new(values.map(|value| value.map(Value::text)).collect::<StringArray>()),
    }
}

pub type Rows<'a> = &'a mut dyn Iterator<Item = Result<RecordBatch>>;

/// Runs `statements` in one session, and hands `show` the rows of each that has any. Timestamps come as text, with
/// all their digits.
pub fn run(
    cluster: &Cluster,
    engine: Engine,
    statements: &[String],
    stop: &CancellationToken,
    mut show: impl FnMut(SchemaRef, Rows) -> Result<()>,
) -> Result<()> {
    let mut session = cluster.session(engine, stop).map_err(|problems| problems.at("connection"))?;
    for (index, statement) in statements.iter().enumerate() {
        if stop.is_cancelled() {
            return Err(samovar_step::codes::stopped());
        }
        let mut columns = session.execute(statement).map_err(|problems| numbered(problems, index, statements))?;
        // Spark answers every statement with a column, and Hive an insert with those of its query.
        let verb = script::verb(statement);
        let is_shown =
            script::describing(statement).is_some() || verb == "explain" || (verb == "set" && !statement.contains('='));
        if columns.is_empty() || !is_shown {
            continue;
        }
        columns.iter_mut().filter(|column| column.kind == "timestamp").for_each(|column| column.kind = "string".into());
        let schema = schema(&columns);
        let batch = |results: Results| {
            let column = |(index, field): (usize, &Arc<Field>)| {
                Conversion::new(field.data_type().clone(), Rules::Exact, Tz::UTC).all(&raw(
                    &results,
                    index,
                    field.data_type(),
                ))
            };
            source::batch(
                schema.clone(),
                schema.fields().iter().enumerate().map(column).collect::<Result<_>>()?,
                results.rows(),
            )
        };
        show(schema.clone(), &mut std::iter::from_fn(|| session.fetch().transpose()).map(|results| batch(results?)))?;
    }
    Ok(())
}

pub fn execute(cluster: &Cluster, engine: Engine, statements: &[String], stop: &CancellationToken) -> Result<()> {
    run(cluster, engine, statements, stop, |_, _| Ok(()))
}

/// One column of a statement's rows, as text.
pub(crate) fn column(session: &mut Session, statement: &str, column: usize) -> Result<Vec<String>> {
    session.execute(statement)?;
    let mut texts = Vec::new();
    while let Some(results) = session.fetch()? {
        texts.extend(results.values(column).map(|value| value.map(Value::text).unwrap_or_default()));
    }
    Ok(texts)
}

struct Query {
    cluster: Cluster,
    /// The last is the query.
    statements: Vec<String>,
    schema: SchemaRef,
    cut_nanoseconds: bool,
}

fn start(cluster: &Cluster, statements: &[String], stop: &CancellationToken) -> Result<(Session, SchemaRef)> {
    let (mut session, mut columns) =
        (cluster.session(Engine::Hive, stop).map_err(|problems| problems.at("connection"))?, Vec::new());
    for statement in statements {
        columns = session.execute(statement).map_err(|problems| problems.at("sql"))?;
    }
    Ok((session, schema(&columns)))
}

pub(crate) fn plan(connection: Option<&str>, sql: &Hql, cut_nanoseconds: bool, cx: &PlanContext) -> Result<Plan> {
    let cluster = connection.ok_or_else(|| Problem::new(samovar_hive::codes::NEEDS_HIVESERVER).into());
    let cluster = cluster
        .and_then(|name| Cluster::of(name, cx.project, cx.parameters))
        .map_err(|problems| problems.at("connection"))?;
    let statements = script::filled(&sql.0, cx.parameters).map_err(|problems| problems.at("sql"))?;
    // Checking runs these, so none may write.
    let probe = statements.split_last().filter(|(_, before)| before.iter().all(|statement| is_setting(statement)));
    let probe = probe.and_then(|(last, before)| Some([before, &[script::describing(last)?]].concat()));
    let (_, schema) = start(
        &cluster,
        &probe.ok_or_else(|| Problem::new(codes::NOT_A_HIVE_QUERY).at("sql"))?,
        &CancellationToken::new(),
    )?;
    cx.for_spark(|spark, _| crate::remote::query(&cluster, &statements, &schema, spark, cx));
    Ok(Plan::Source(Arc::new(Query { cluster, statements, schema, cut_nanoseconds })))
}

impl Source for Query {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let (mut session, schema) = start(&self.cluster, &self.statements, &cx.stop)?;
        if schema.fields().len() != self.schema.fields().len() {
            return Err(Problem::new(codes::TABLE_CHANGED).arg("name", "sql").into());
        }
        let mut next = cx.origins.add(Origin::Step) + 1;
        Ok(Box::new(std::iter::from_fn(move || session.fetch().transpose()).map(move |results| {
            let (results, first, query, cx) = (results?, next, self.clone(), cx.clone());
            next += results.rows() as u64;
            let decode = move || {
                let column = |index: &usize| match (
                    raw(&results, *index, query.schema.field(*index).data_type()),
                    query.schema.field(*index).data_type(),
                ) {
                    (texts, kind) if query.cut_nanoseconds && *kind == types::TIMESTAMP => {
                        Conversion::new(kind.clone(), Rules::Spark, Tz::UTC).all(&texts)
                    }
                    (raw, _) => Ok(raw),
                };
                let columns = cx.columns.iter().map(column).collect::<Result<Vec<_>>>()?;
                Ok(vec![samovar_files::source::converted(
                    &columns,
                    results.rows(),
                    Vec::new(),
                    first,
                    query.cluster.zone(),
                    &cx,
                )?])
            };
            Ok(Box::new(decode) as Chunk)
        })))
    }
}
