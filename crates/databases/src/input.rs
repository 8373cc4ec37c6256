use std::sync::Arc;

use arrow::datatypes::{Field, Schema};
use indexmap::IndexMap;
use samovar_model::names::{self, Unique};
use samovar_model::{Problem, Problems, Result};
use samovar_step::codes::{UNKNOWN_FIELD, UNKNOWN_TABLE};
use samovar_step::types::Cast;
use samovar_step::{Category, Plan, PlanContext, Step, jobs};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::address::Address;
use crate::codes;
use crate::ranges::Split;
use crate::session::{Column, Session};
use crate::source::{DatabaseSource, Relation};
use crate::wire::Wire;

/// More would load a production server for little gain.
const USUAL_READERS: usize = 4;
const MAX_READERS: usize = 64;

/// Reads a table or a query from MySQL, MariaDB, PostgreSQL or SQLite.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TableInput {
    /// A name from `samovar.yaml`, or a URL such as `mysql://user@host/db`, `postgresql://user@host/db` or `sqlite:file.db`.
    connection: String,
    /// A table or a view, as `table` or `schema.table`. Only the columns that later steps use are read, in no promised order.
    table: Option<String>,
    /// A condition on the table's rows, in the database's own SQL.
    #[schemars(extend("format" = "formula", "x-template" = true))]
    r#where: Option<String>,
    /// Instead of a table, one SELECT in the database's own SQL. Its order is kept.
    #[schemars(extend("format" = "sql", "x-template" = true))]
    sql: Option<String>,
    /// Other types for some of the fields, such as `string` for a date column that holds `0000-00-00`.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "own-field" }))]
    fields: IndexMap<String, Cast>,
    /// The integer column whose ranges are read at once. If unset, the first column of the primary key.
    #[schemars(extend("format" = "own-field"))]
    split_key: Option<String>,
    /// How many connections read a table at once. If unset, a large one gets one for each core, up to 4.
    readers: Option<usize>,
}

impl Step for TableInput {
    const TYPE: &str = "table-input";
    const TITLE: &str = "Table input";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["database", "MySQL", "MariaDB", "PostgreSQL", "SQLite", "JDBC", "表输入", "数据库"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let address = Address::of(&self.connection, cx).map_err(|problems| problems.at("connection"))?;
        let fill = |sql: &Option<String>, at| {
            let filled = sql.as_ref().map(|sql| {
                cx.parameters
                    .fill(sql.trim_end_matches(|c: char| c == ';' || c.is_whitespace()), address.dialect.quoting())
            });
            filled.transpose().map_err(|problems| problems.at(at))
        };
        let (sql, condition) = (fill(&self.sql, "sql")?, fill(&self.r#where, "where")?);
        let open = || Session::open(&address, cx.project.zone).map_err(|problems| problems.at("connection"));
        let (relation, mut columns) = match (&self.table, sql) {
            (Some(table), None) => self.table(table, condition, &mut open()?)?,
            (None, Some(sql)) if condition.is_none() && self.split_key.is_none() => {
                let columns = open()?.describe(&sql).map_err(|problems| problems.at("sql"))?;
                (Relation::Query(sql), columns)
            }
            _ => return Err(Problem::new(codes::TABLE_OR_SQL).at("table").into()),
        };
        if matches!(relation, Relation::Query(_)) {
            let mut names = Unique::default();
            columns.iter_mut().for_each(|column| column.name = names.take(&column.name));
        }
        samovar_step::rows::unique(columns.iter().map(|column| column.name.as_str()))
            .map_err(|problems| problems.at("sql"))?;

        let mut casts: Vec<Cast> =
            columns.iter().map(|column| cx.widened(&column.name).unwrap_or(&column.natural).clone().into()).collect();
        for (name, cast) in &self.fields {
            let index = find(name, &columns).map_err(|problems| problems.at(&format!("fields/{name}")))?;
            (casts[index], columns[index].is_guessed) = (cast.clone(), false);
        }
        let conversions = casts.iter().map(|cast| cx.conversion_from_text(cast));
        let conversions = Problems::gather(conversions).map_err(|problems| problems.at("fields"))?;
        let fields = columns.iter().zip(casts).map(|(column, cast)| Field::new(&column.name, cast.to.0, true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        Ok(Plan::Source(Arc::new(DatabaseSource {
            address,
            relation,
            columns,
            conversions,
            schema,
            zone: cx.project.zone,
        })))
    }
}

fn find(name: &str, columns: &[Column]) -> Result<usize> {
    names::find(name, columns.iter().map(|column| column.name.as_str()), UNKNOWN_FIELD)
}

impl TableInput {
    fn table(
        &self,
        written: &str,
        condition: Option<String>,
        session: &mut Session,
    ) -> Result<(Relation, Vec<Column>)> {
        let dialect = session.address.dialect;
        let quoted = |table: &str| table.splitn(2, '.').map(|part| dialect.name(part)).collect::<Vec<_>>().join(".");
        let mut table = written.to_owned();
        let mut columns = session.describe(&format!("select * from {}", quoted(&table)));
        if columns.is_err() {
            let mut known = session.tables()?;
            let index = names::find(written, known.iter().map(String::as_str), UNKNOWN_TABLE)
                .map_err(|problems| problems.at("table"))?;
            table = known.swap_remove(index);
            columns = session.describe(&format!("select * from {}", quoted(&table)));
        }
        let (name, mut columns) = (quoted(&table), columns.map_err(|problems| problems.at("table"))?);
        // The driver formats an unused error message for every date that it receives, which costs more than the rest of a row.
        for column in
            columns.iter_mut().filter(|column| matches!(column.wire, Wire::MyDateTime { offset: None } | Wire::MyTime))
        {
            column.wire = Wire::Cast;
        }
        if let Some(condition) = &condition {
            session
                .describe(&format!("select 1 as one from {name} where (\n{condition}\n)"))
                .map_err(|problems| problems.at("where"))?;
        }

        let is_integer = |column: &&Column| {
            column.natural.is_integer() || (matches!(column.wire, Wire::Integer { .. }) && column.natural.is_numeric())
        };
        let key = match &self.split_key {
            Some(key) => {
                let column = Some(&columns[find(key, &columns).map_err(|problems| problems.at("split-key"))?])
                    .filter(is_integer);
                Some(column.ok_or_else(|| Problem::new(codes::NOT_A_SPLIT_KEY).arg("name", key).at("split-key"))?)
            }
            None => session
                .first_key(&table.splitn(2, '.').collect::<Vec<_>>())?
                .and_then(|key| columns.iter().find(|column| column.name == key))
                .filter(is_integer),
        };
        let readers = self.readers.unwrap_or(jobs::cores().min(USUAL_READERS)).min(MAX_READERS);
        let split = key.filter(|_| readers > 1).map(|key| Split {
            key: dialect.name(&key.name),
            readers,
            is_asked_for: self.readers.is_some(),
        });
        Ok((Relation::Table { name, condition, split }, columns))
    }
}
