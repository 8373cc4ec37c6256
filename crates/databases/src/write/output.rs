use std::sync::Arc;

use arrow::datatypes::DataType;
use samovar_model::template::escaped;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::{COLUMN_NOT_MAPPED, UNKNOWN_COLUMN};
use samovar_step::mapping::{self, Mapping};
use samovar_step::{Category, Plan, PlanContext, Rows, Step, types};
use schemars::JsonSchema;
use serde::Deserialize;

use super::fit::{Easing, takes_zero_dates};
use super::load::Script;
use super::writer::TableTarget;
use crate::address::{Address, Place};
use crate::catalog::{Table, bare};
use crate::codes;
use crate::dialect::Dialect;
use crate::read::LOOKED_UP;
use crate::session::Session;
use crate::settings::{ColumnName, Sql, tables_after};

const MAX_WRITERS: usize = 64;

/// `utf8mb4_bin`, which old servers are left with, takes keys that differ by trailing spaces for one.
const EXACT_COLLATION: &str = "select collation_name from information_schema.collations where collation_name in ('utf8mb4_nopad_bin', 'utf8mb4_0900_bin') order by 1 desc";

/// Writes to a database table, in a transaction that is committed only when the whole run succeeds.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct TableOutput {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection"))]
    connection: String,
    /// As `table` or `schema.table`.
    #[schemars(extend("format" = "database-table"))]
    table: String,
    /// What each row does to the table. A row that the database rejects is a bad row.
    #[serde(default)]
    #[schemars(extend("default" = "insert"))]
    mode: Mode,
    /// The columns that find a row to upsert, update or delete. If unset, the primary key. A new table gets them as its primary key.
    #[serde(default)]
    keys: Vec<ColumnName>,
    /// Which field fills each column: `by-name`, `by-position`, or a map of `column: field`, whose other columns go by name. A column with no field keeps its value or takes its default.
    #[serde(default)]
    mapping: Mapping,
    /// Writes only the keys and the columns in the map of `mapping`.
    #[serde(default)]
    only_mapped: bool,
    /// The columns that an upsert writes only into new rows.
    #[serde(default)]
    insert_only: Vec<ColumnName>,
    /// In an upsert or an update, a NULL leaves the stored value as it is.
    #[serde(default)]
    null_keeps_value: bool,
    /// Counts an update that finds no row as filtered, and also an update or a delete with a NULL key.
    #[serde(default)]
    ignore_missing: bool,
    /// Writes empty text as NULL.
    #[serde(default)]
    empty_as_null: bool,
    /// Lets numbers and times be rounded to fit their columns. Otherwise such a value makes a bad row.
    #[serde(default)]
    round: bool,
    /// Creates the table if it is missing.
    create: Option<Create>,
    /// Statements to run before the first row, in the same transaction.
    #[serde(default)]
    pre_sql: Vec<Sql>,
    /// Statements to run after the last row, in the same transaction.
    #[serde(default)]
    post_sql: Vec<Sql>,
    #[serde(skip)]
    pub promises: Promises,
}

/// What a step that writes its own statements knows of them.
#[derive(Clone, Default)]
pub struct Promises {
    /// The closing statements leave one row for each key, and a second run would upsert.
    pub merges: bool,
    /// The columns whose fields hold PostgreSQL's binary form of their type.
    pub binary: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Create {
    /// The statement that creates it. If unset, one is made from the incoming fields.
    ddl: Option<Sql>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// It is added.
    #[default]
    Insert,
    /// It replaces the values of the row with its key, or else is added.
    Upsert,
    /// It replaces the values of the row with its key. With none it is a bad row.
    Update,
    /// It removes the row with its key. With none it counts as filtered.
    Delete,
    /// It is added, after all the table's rows have been removed.
    ReplaceAll,
}

impl Mode {
    pub fn has_keys(self) -> bool {
        !matches!(self, Self::Insert | Self::ReplaceAll)
    }
}

/// The columns that are written, with the keys first, each with its field.
struct Layout {
    columns: Vec<(String, usize)>,
    keys: usize,
}

impl Step for TableOutput {
    const TYPE: &str = "table-output";
    const TITLE: &str = "Table output";
    const CATEGORY: Category = Category::Output;
    const ALIASES: &[&str] = &[
        "Insert / update",
        "Update",
        "Delete",
        "bulk loader",
        "database",
        "表输出",
        "插入/更新",
        "更新",
        "删除",
        "数据库",
    ];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        self.writing(cx.input(0)?, cx)
    }
}

impl TableOutput {
    /// For a step that computes `input` from its own.
    pub fn writing(&self, input: Rows, cx: &PlanContext) -> Result<Plan> {
        let address = Address::of_step(&self.connection, cx)?;
        let (mut dialect, mut found, mut parents, mut collation) =
            (address.dialect, Err(Problems::default()), Vec::new(), None);
        // Checking makes no file.
        if !(self.create.is_some() && matches!(&address.place, Place::File(path) if !path.exists())) {
            let mut session = Session::look(&address)?;
            (dialect, found) =
                (session.dialect, session.find_table(&self.table).map_err(|problems| problems.at("table"))?);
            match &found {
                Ok(table) => parents = session.parents(&table.name)?,
                Err(_) if dialect == Dialect::MySql => collation = session.text(EXACT_COLLATION)?,
                Err(_) => {}
            }
        }
        let scripts = |all: &[Sql], at: &str| {
            Problems::gather(
                all.iter().enumerate().map(|(index, sql)| Script::written(sql, dialect, &format!("{at}/{index}"), cx)),
            )
        };
        let (mut before, after) = (scripts(&self.pre_sql, "pre-sql")?, scripts(&self.post_sql, "post-sql")?);
        let (layout, create) = match (&found, &self.create) {
            (Ok(table), _) => (self.layout(table, &input, cx)?, None),
            (Err(_), Some(create)) => {
                self.creation(create, &input, dialect, collation, cx).map(|(layout, ddl)| (layout, Some(ddl)))?
            }
            (Err(missing), None) => {
                return Err(missing
                    .clone()
                    .map(|problem| Problem { code: codes::NO_SUCH_TARGET, ..problem })
                    .at("table"));
            }
        };
        let table = found.as_ref().map_or(self.table.clone(), |table| table.name.clone());
        self.refuse_to_undermine(&address, &table, &before, dialect, cx)?;
        parents.extend(create.iter().flat_map(|create| tables_after(&["references"], &create.sql)));
        if self.mode == Mode::ReplaceAll {
            before.push(Script::emptying(&dialect.table(&table), cx));
        }

        let written = || layout.columns.iter().map(|(name, _)| name.as_str());
        let kept = self.insert_only.iter().map(|column| names::find(&column.0, written(), COLUMN_NOT_MAPPED));
        let mut insert_only = Problems::gather(kept).map_err(|problems| problems.at("insert-only"))?;
        insert_only.retain(|_| self.mode == Mode::Upsert);
        let easing = Easing { empty_as_null: self.empty_as_null, rounds: self.round };
        let argument = |(name, field): &(String, usize)| {
            let column = found.as_ref().ok().and_then(|table| table.columns.iter().find(|column| column.name == *name));
            let kind = input.field(*field).data_type();
            let kind = column
                .filter(|column| !takes_zero_dates(column, kind, dialect))
                .filter(|column| easing.rounding(kind, &column.kind(kind)).is_none())
                .map_or(kind.clone(), |column| column.kind(kind));
            Ok((name.clone(), cx.convert(&input, *field, &kind.into(), "mapping")?))
        };
        let arguments = input.clone().project(Problems::gather(layout.columns.iter().map(argument))?)?;

        let speed = cx.controls.speed();
        let mut writers = speed.writers.or(speed.channels).unwrap_or(1).clamp(1, MAX_WRITERS);
        // Writers that can meet on a row or a range would wait for each other's commit for ever.
        let keeps_apart = found.as_ref().is_ok_and(|table| {
            let keys: Vec<_> = layout.columns[..layout.keys].iter().flat_map(|(name, _)| table.column(name)).collect();
            let locks_ranges = dialect == Dialect::MySql && matches!(self.mode, Mode::Update | Mode::Delete);
            table.uniques.len() <= 1 && !locks_ranges && (keys.is_empty() || table.is_unique(&keys))
        });
        if writers > 1 && (dialect == Dialect::Sqlite || !keeps_apart || !before.is_empty() || !after.is_empty()) {
            cx.warn(Problem::new(codes::ONE_WRITER));
            writers = 1;
        }
        let operator = Arc::new(TableTarget {
            columns: layout.columns.into_iter().map(|(name, _)| name).collect(),
            keys: layout.keys,
            insert_only,
            null_keeps_value: self.null_keeps_value,
            ignores_missing: self.ignore_missing && matches!(self.mode, Mode::Update | Mode::Delete),
            easing,
            mode: self.mode,
            promises: self.promises.clone(),
            has_own_start: !self.pre_sql.is_empty(),
            rebalances: speed.rebalance,
            being_read: cx.being_read.clone(),
            step: cx.step.to_owned(),
            parents: parents.iter().map(|parent| bare(parent)).collect(),
            address,
            table,
            create,
            before,
            after,
            writers,
        });
        Ok(Plan::Operate { arguments: Some(arguments), operator })
    }

    /// Refuses what would change a table under the steps that still read it.
    fn refuse_to_undermine(
        &self,
        address: &Address,
        table: &str,
        before: &[Script],
        dialect: Dialect,
        cx: &PlanContext,
    ) -> Result<()> {
        let is_read = |table: &str, how: &str| cx.being_read.lock().contains(&(address.identity_of(table) + how));
        if cx.controls.restore.is_some() && !self.mode.has_keys() && is_read(table, "") {
            return Err(Problem::new(codes::WRITES_ITS_SOURCE).at("table").into());
        }
        // Whoever picks another database for the target does not mean the source.
        if address.server_identity_of(table).is_some_and(|it| cx.being_read.lock().contains(&it)) && !is_read(table, "")
        {
            return Err(Problem::new(codes::TARGET_IS_SOURCE).arg("table", table).at("table").into());
        }
        let locked = before.iter().flat_map(|script| tables_after(&["truncate", "drop", "alter", "lock"], &script.sql));
        match locked
            .filter(|_| dialect != Dialect::Sqlite)
            .find(|table| is_read(table, "") || is_read(table, LOOKED_UP))
        {
            Some(table) => Err(Problem::new(codes::LOCKS_ITS_SOURCE).arg("table", table).at("pre-sql").into()),
            None => Ok(()),
        }
    }

    fn layout(&self, table: &Table, input: &Rows, cx: &PlanContext) -> Result<Layout> {
        table.refuse_without_transactions().map_err(|problems| problems.at("table"))?;
        let named = Problems::gather(self.keys.iter().map(|key| table.column(&key.0)))
            .map_err(|problems| problems.at("keys"))?;
        let keys = match named {
            _ if !self.mode.has_keys() => Vec::new(),
            named if named.is_empty() => table.primary.clone(),
            named => named,
        };
        if self.mode.has_keys() && keys.is_empty() {
            return Err(Problem::new(codes::NO_KEYS).at("keys").into());
        }
        if self.mode.has_keys() && table.is_scanned_for(&keys) {
            let columns = names::list(keys.iter().map(|key| table.columns[*key].name.as_str()));
            cx.warn(Problem::new(codes::NO_INDEX).arg("columns", columns).at("keys"));
        }

        let writable: Vec<_> = (0..table.columns.len())
            .filter(|index| {
                let column = &table.columns[*index];
                keys.contains(index) || (!column.is_generated && self.is_written(&column.name))
            })
            .collect();
        let names: Vec<_> = writable.iter().map(|index| table.columns[*index].name.as_str()).collect();
        let (adds, column) =
            (!matches!(self.mode, Mode::Update | Mode::Delete), |place: usize| &table.columns[writable[place]]);
        let required = |place| {
            keys.contains(&writable[place]) || (adds && column(place).is_not_null && !column(place).has_default)
        };
        let target = |place| mapping::Column {
            name: names[place],
            declared: column(place).declared.clone(),
            holds: Some(column(place).kind(&DataType::Null)).filter(|kind| *kind != DataType::Null),
            is_required: required(place),
        };
        let fields = self.mapping.fields_for(input, &Vec::from_iter((0..names.len()).map(target)), 0, cx)?;
        let left = (0..names.len()).filter(|place| adds && fields[*place].is_none() && !column(*place).has_default);
        let left = names::list(left.map(|place| names[place]));
        if !left.is_empty() {
            cx.warn(Problem::new(codes::COLUMNS_LEFT_NULL).arg("columns", left).at("mapping"));
        }
        let filled = names.iter().zip(fields).filter_map(|(name, field)| Some((name.to_string(), field?))).collect();
        self.keys_first(filled, keys.iter().map(|key| table.columns[*key].name.as_str()))
    }

    fn is_written(&self, column: &str) -> bool {
        let is_mapped = matches!(&self.mapping, Mapping::ByHand(map) if map.keys().any(|key| names::same(key, column)));
        is_mapped || !self.only_mapped || self.keys.iter().any(|key| names::same(&key.0, column))
    }

    fn keys_first<'a>(&self, mut columns: Vec<(String, usize)>, keys: impl Iterator<Item = &'a str>) -> Result<Layout> {
        let mut first = Vec::new();
        for key in keys.filter(|_| self.mode.has_keys()) {
            let found = names::find(key, columns.iter().map(|(name, _)| name.as_str()), COLUMN_NOT_MAPPED);
            first.push(columns.remove(found.map_err(|problems| problems.at("keys"))?));
        }
        let keys = first.len();
        first.extend(columns.into_iter().filter(|_| self.mode != Mode::Delete));
        if first.is_empty() || (self.mode == Mode::Update && first.len() == keys) {
            return Err(Problem::new(codes::NOTHING_TO_WRITE).at("mapping").into());
        }
        Ok(Layout { columns: first, keys })
    }

    /// With the user's own statement, the columns' types are known only once it has run.
    fn creation(
        &self,
        create: &Create,
        input: &Rows,
        dialect: Dialect,
        collation: Option<String>,
        cx: &PlanContext,
    ) -> Result<(Layout, Script)> {
        let mut columns = self.mapping.columns_for(input)?;
        columns.retain(|(name, _)| self.is_written(name));
        let key = |key: &ColumnName| names::find(&key.0, columns.iter().map(|(name, _)| name.as_str()), UNKNOWN_COLUMN);
        let keys = Problems::gather(self.keys.iter().map(key)).map_err(|problems| problems.at("keys"))?;
        if self.mode.has_keys() && keys.is_empty() && create.ddl.is_none() {
            return Err(Problem::new(codes::NO_KEYS).at("keys").into());
        }
        let targets = columns.iter().enumerate().map(|(index, (name, field))| {
            let kind = input.field(*field).data_type();
            let declared = dialect.column_type(kind, keys.contains(&index)).unwrap_or_else(|| types::name(kind));
            mapping::Column { name, declared, holds: None, is_required: true }
        });
        mapping::show(input, Vec::from_iter(targets).iter().zip(columns.iter().map(|(_, field)| Some(*field))), cx);
        let line = |(index, (name, field)): (usize, &(String, usize))| {
            let kind = input.field(*field).data_type();
            let declared = dialect
                .column_type(if *kind == DataType::Null { &DataType::Utf8 } else { kind }, keys.contains(&index));
            let declared = declared.ok_or_else(|| {
                Problem::new(codes::NO_COLUMN_TYPE).arg("type", types::name(kind)).field(name).at("create")
            })?;
            let declared = collation.as_ref().map_or(declared.clone(), |exact| declared.replace("utf8mb4_bin", exact));
            Ok(format!(
                "  {} {}",
                dialect.name(name),
                if keys.contains(&index) { declared.replace(" null", "") + " not null" } else { declared }
            ))
        };
        let ddl = match &create.ddl {
            Some(ddl) => ddl.fill(dialect, "create/ddl", cx)?,
            None => {
                let mut lines = Problems::gather(columns.iter().enumerate().map(line))?;
                let primary: Vec<_> = keys.iter().map(|key| dialect.name(&columns[*key].0)).collect();
                lines.extend((!keys.is_empty()).then(|| format!("  primary key ({})", primary.join(", "))));
                let options = if dialect == Dialect::MySql { " engine = InnoDB character set utf8mb4" } else { "" };
                let ddl = format!("create table {} (\n{}\n){options}", dialect.table(&self.table), lines.join(",\n"));
                cx.propose("create/ddl", &escaped(&ddl));
                ddl
            }
        };
        let layout = match keys.is_empty() && self.mode.has_keys() {
            true => Layout { columns, keys: 0 },
            false => self.keys_first(columns.clone(), keys.iter().map(|key| columns[*key].0.as_str()))?,
        };
        Ok((layout, Script::new(ddl, "create/ddl", cx)))
    }
}
