use std::sync::Arc;

use arrow::datatypes::DataType;
use indexmap::IndexMap;
use samovar_model::names::Unique;
use samovar_model::{Problem, Problems, Result};
use samovar_step::types::{self, Cast};
use samovar_step::{Category, Plan, PlanContext, Step, jobs};
use schemars::JsonSchema;
use serde::Deserialize;

use super::decoder::{Decoder, ask_for_dates_as_text, find};
use super::ranges::Split;
use super::source::{DatabaseSource, Relation, Selection};
use super::window::Tracker;
use crate::address::Address;
use crate::catalog::Table;
use crate::codes;
use crate::dialect::Dialect;
use crate::drivers::Column;
use crate::session::Session;
use crate::settings::{ColumnName, Sql, tables_after};
use crate::wire::Wire;

/// More would load a production server for little gain.
const USUAL_READERS: usize = 4;
const MAX_READERS: usize = 64;

/// Reads a table or a query from a database.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TableInput {
    /// A name from `samovar.yaml`, or a URL such as `mysql://user@host/db`, `postgresql://user@host/db` or `sqlite:file.db`.
    #[schemars(extend("format" = "connection"))]
    connection: String,
    /// A table or a view, as `table` or `schema.table`. Only the columns that later steps use are read, in no promised order.
    #[schemars(extend("format" = "database-table"))]
    table: Option<String>,
    /// A condition on the table's rows, in the database's own SQL.
    #[schemars(extend("format" = "formula"))]
    r#where: Option<Sql>,
    /// Instead of a table, one SELECT in the database's own SQL. Its order is kept, unless it is read incrementally or in epochs.
    sql: Option<Sql>,
    /// Reads only the rows that earlier runs have not.
    incremental: Option<Incremental>,
    /// Other types for some of the fields, such as `string` for a date column that holds `0000-00-00`.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    fields: IndexMap<String, Cast>,
    /// The integer column whose ranges are read at once. If unset, the first column of the primary key.
    #[schemars(extend("format" = "own-field"))]
    split_key: Option<String>,
    /// How many connections read a table at once. If unset, as the pipeline's `speed` says.
    readers: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Incremental {
    /// A column whose values only grow, such as an id or the time of the last change.
    column: ColumnName,
    /// The columns that tell rows with the same value apart. If unset all do, so such a row that has changed is read again.
    keys: Option<Vec<ColumnName>>,
}

impl Step for TableInput {
    const TYPE: &str = "table-input";
    const TITLE: &str = "Table input";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] =
        &["database", "MySQL", "MariaDB", "PostgreSQL", "SQLite", "JDBC", "ODBC", "表输入", "数据库"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let address = Address::of_step(&self.connection, cx)?;
        let fill = |sql: &Option<Sql>, at| sql.as_ref().map(|sql| sql.fill(address.dialect, at, cx)).transpose();
        let (sql, condition) = (fill(&self.sql, "sql")?, fill(&self.r#where, "where")?);
        let (relation, columns) = match (&self.table, sql) {
            (Some(table), None) => self.table(table, condition, &mut Session::look(&address)?, cx)?,
            (None, Some(sql)) if condition.is_none() && self.split_key.is_none() => {
                let mut columns = Session::look(&address)?.describe(&sql).map_err(|problems| problems.at("sql"))?;
                let mut names = Unique::default();
                columns.iter_mut().for_each(|column| column.name = names.take(&column.name));
                let lasting = fill(&self.sql.as_ref().map(Sql::on_any_day), "sql")?.unwrap_or_default();
                if lasting != sql
                    && self
                        .incremental
                        .as_ref()
                        .is_some_and(|incremental| incremental.keys.as_ref().is_none_or(Vec::is_empty))
                {
                    return Err(Problem::new(codes::DAY_NEEDS_KEYS).at("incremental/keys").into());
                }
                let source = format!("{} ({lasting})", address.identity());
                tables_after(&["from", "join"], &sql).iter().for_each(|table| note_reading(table, &address, cx));
                let selection = |tracker| Selection {
                    from: format!("(\n{sql}\n) q"),
                    condition,
                    split: None,
                    tracker: Some(tracker),
                };
                (
                    self.tracker(source, &columns, None, cx)?
                        .map(selection)
                        .map_or(Relation::Query(sql.clone()), Relation::Table),
                    columns,
                )
            }
            _ => return Err(Problem::new(codes::TABLE_OR_SQL).at("table").into()),
        };
        samovar_step::rows::unique(columns.iter().map(|column| column.name.as_str()))
            .map_err(|problems| problems.at("sql"))?;
        cx.being_read.lock().insert(address.identity());
        let decoder = Decoder::new(columns, &self.fields, "fields", cx)?;
        let source = DatabaseSource { address, relation, decoder };
        cx.for_spark(|spark, word| source.remote(spark, word));
        Ok(Plan::Source(Arc::new(source)))
    }
}

fn note_reading(table: &str, address: &Address, cx: &PlanContext) {
    cx.being_read.lock().extend(address.server_identity_of(table).into_iter().chain([address.identity_of(table)]));
}

impl TableInput {
    fn table(
        &self,
        written: &str,
        condition: Option<String>,
        session: &mut Session,
        cx: &PlanContext,
    ) -> Result<(Relation, Vec<Column>)> {
        let at_table = |problems: Problems| problems.at("table");
        let table = session.find_table(written).flatten().map_err(at_table)?;
        let mut columns = session.describe(&format!("select * from {}", table.quoted)).map_err(at_table)?;
        ask_for_dates_as_text(&mut columns);
        // A driver gives an instant as a local time, which is ambiguous when clocks go back.
        for (column, known) in columns.iter_mut().zip(&table.columns) {
            if column.natural == types::TIMESTAMP
                && known.kind(&column.natural) == types::instant()
                && session.dialect.is_odbc()
            {
                (column.wire, column.natural) = (Wire::Cast, types::instant());
            }
        }
        note_reading(&table.name, &session.address, cx);
        let comments =
            table.columns.iter().filter_map(|column| Some((column.name.to_lowercase(), column.comment.clone()?)));
        cx.comments.lock().extend(comments);
        if let Some(condition) = &condition {
            let sql = format!("select 1 as one from {} where (\n{condition}\n)", table.quoted);
            session.describe(&sql).map_err(|problems| problems.at("where"))?;
        }

        let is_integer = |column: &&Column| {
            column.natural.is_integer()
                || (matches!(column.wire, Wire::Integer { .. }) && column.natural.is_numeric())
                || matches!(column.natural, DataType::Decimal128(_, 0) if session.dialect.is_odbc())
        };
        let key = match &self.split_key {
            Some(key) => {
                let column = Some(&columns[find(key, &columns).map_err(|problems| problems.at("split-key"))?]);
                Some(
                    column
                        .filter(is_integer)
                        .ok_or_else(|| Problem::new(codes::NOT_A_SPLIT_KEY).arg("name", key).at("split-key"))?,
                )
            }
            // So that one reader sees one state of the file.
            None if session.dialect == Dialect::Sqlite => None,
            None => {
                first_key(&table).and_then(|key| columns.iter().find(|column| column.name == key)).filter(is_integer)
            }
        };
        let speed = cx.controls.speed();
        let asked = self.readers.or(speed.readers).or(speed.channels);
        let readers = asked.unwrap_or(jobs::cores().min(USUAL_READERS)).min(MAX_READERS);
        let split = key.filter(|_| readers > 1).map(|key| Split {
            key: session.dialect.name(&key.name),
            readers,
            is_asked_for: asked.is_some(),
        });

        // Editing a condition keeps the watermark, but each value of a parameter in it selects other rows.
        let varying =
            condition.as_ref().filter(|_| self.r#where.as_ref().is_some_and(|written| written.0.contains("${")));
        let source = format!("{} {}", session.address.identity(), table.name);
        let source = varying.map_or(source.clone(), |condition| format!("{source} where {condition}"));
        let tracker = self.tracker(source, &columns, Some(&table), cx)?;
        Ok((Relation::Table(Selection { from: table.quoted, condition, split, tracker }), columns))
    }

    /// For a read that is incremental, or that `restore` cuts into epochs.
    fn tracker(
        &self,
        source: String,
        columns: &[Column],
        table: Option<&Table>,
        cx: &PlanContext,
    ) -> Result<Option<Tracker>> {
        let restore = cx.controls.restore.as_ref();
        let restored = restore.and_then(|restore| restore.column.as_deref());
        let (name, at) = match (&self.incremental, restore) {
            (Some(incremental), _) => (incremental.column.0.as_str(), "incremental/column"),
            (None, Some(_)) => {
                let name = restored.or(table.and_then(first_key));
                (name.ok_or_else(|| Problem::new(codes::NO_RESTORE_COLUMN).at("table"))?, "table")
            }
            (None, None) => return Ok(None),
        };
        let column = find(name, columns).map_err(|problems| problems.at(at))?;
        let Column { name, natural, .. } = &columns[column];
        if restored.is_some_and(|restored| find(restored, columns).ok() != Some(column)) {
            return Err(Problem::new(codes::TWO_TRACKED_COLUMNS).arg("name", name).at(at).into());
        }
        if natural.is_floating() || [DataType::Binary, DataType::Boolean].contains(natural) {
            return Err(Problem::new(codes::NOT_TRACKABLE)
                .arg("name", name)
                .arg("type", types::name(natural))
                .at(at)
                .into());
        }
        let known = table.and_then(|table| Some((table, table.column(name).ok()?)));
        if known.is_some_and(|(table, index)| restore.is_some() && table.is_scanned_for(&[index])) {
            cx.warn(Problem::new(codes::NO_INDEX).arg("columns", name).at(at));
        }
        let keys =
            self.incremental.as_ref().and_then(|incremental| incremental.keys.as_ref()).filter(|keys| !keys.is_empty());
        let keys = keys.map(|keys| Problems::gather(keys.iter().map(|key| find(&key.0, columns))));
        Ok(Some(Tracker {
            column,
            source: format!("{source} by {name}"),
            is_watermark: self.incremental.is_some() || cx.controls.is_stream(),
            is_unique: known.is_some_and(|(table, index)| table.is_unique(&[index])),
            is_nullable: known.is_none_or(|(table, index)| !table.columns[index].is_not_null),
            keys: keys.transpose().map_err(|problems| problems.at("incremental/keys"))?,
        }))
    }
}

fn first_key(table: &Table) -> Option<&str> {
    table.primary.first().map(|index| table.columns[*index].name.as_str())
}
