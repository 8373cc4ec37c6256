use std::sync::Arc;

use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::{Category, FieldName, Formula, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use super::members::{Members, OnChange};
use super::passing::Destination;
use crate::codes;
use crate::settings::ColumnName;

/// Finds each row in a dimension table, adds or updates it there in the run's transaction, and gives the row its technical key. A preview changes nothing, and gives NULL where the key would be new.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Dimension {
    /// A name from `samovar.yaml`, or a URL.
    #[schemars(extend("format" = "connection"))]
    connection: String,
    /// As `table` or `schema.table`.
    #[schemars(extend("format" = "database-table"))]
    pub(super) table: String,
    /// Each column of the natural key, and its field. NULL matches NULL, except with `history`, where it makes a bad row.
    #[schemars(extend("propertyNames" = { "format": "database-column" }))]
    pub(super) keys: IndexMap<String, FieldName>,
    /// The integer column that tells the table's rows apart.
    pub(super) technical_key: ColumnName,
    /// The new field for the technical key. If unset, it is named as its column.
    pub(super) field: Option<String>,
    /// Whether the database numbers new rows itself. Otherwise a new key is one more than the largest, or comes from `sequence`.
    #[serde(default)]
    pub(super) auto_increment: bool,
    /// The database's sequence that gives new keys.
    pub(super) sequence: Option<String>,
    /// Each column whose change makes a new version (type 2), and its field. It needs `history`.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "database-column" }))]
    versioned: IndexMap<String, FieldName>,
    /// Each column that is overwritten in the version that is found (type 1), and its field.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "database-column" }))]
    overwritten: IndexMap<String, FieldName>,
    /// Each column that is overwritten in all versions, and its field.
    #[serde(default)]
    #[schemars(extend("propertyNames" = { "format": "database-column" }))]
    punched_through: IndexMap<String, FieldName>,
    /// Keeps versions of each row, each valid for a span of time.
    pub(super) history: Option<History>,
    /// The columns that get the run's time when a row is added.
    #[serde(default)]
    pub(super) inserted_at: Vec<ColumnName>,
    /// The columns that get the run's time when a row is changed.
    #[serde(default)]
    pub(super) updated_at: Vec<ColumnName>,
    /// The technical key of a row that stands for the unknown, such as 0. It is added if it is missing.
    pub(super) unknown_key: Option<u32>,
    /// Takes empty text for NULL.
    #[serde(default)]
    pub(super) empty_as_null: bool,
    /// Lets numbers and times be rounded to fit their columns. Otherwise such a value makes a bad row.
    #[serde(default)]
    pub(super) round: bool,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct History {
    /// The column with the time from which a version is valid.
    pub valid_from: ColumnName,
    /// The column with the time from which it no longer is.
    pub valid_to: ColumnName,
    /// The column that counts the versions from 1.
    pub version: Option<ColumnName>,
    /// The column that is true, or `Y` if it is text, only in the last version.
    pub current: Option<ColumnName>,
    /// A field or a formula for the time that a row speaks of. If unset, the run's. A change to a version that is not the last makes a bad row.
    at: Option<Formula>,
    /// When a new version starts, and the one before it ends. If unset, `at`.
    starts: Option<Formula>,
    /// When a first version starts. If unset, `'1900-01-01'`.
    earliest: Option<Formula>,
    /// When the last version ends. If unset, `'2199-12-31 23:59:59.999'`.
    latest: Option<Formula>,
}

impl Step for Dimension {
    const TYPE: &str = "dimension";
    const TITLE: &str = "Dimension";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &[
        "Dimension lookup/update",
        "Combination lookup/update",
        "slowly changing dimension",
        "SCD",
        "surrogate key",
        "维度查询/更新",
        "联合查询/更新",
        "缓慢变化维",
    ];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, destination) = (cx.input(0)?, Destination::new(&self.connection, cx)?);
        let (table, dialect) = destination.table(&self.table)?;
        if self.keys.is_empty() {
            return Err(Problem::new(codes::NO_KEYS).at("keys").into());
        } else if self.history.is_none() && !self.versioned.is_empty() {
            return Err(Problem::new(samovar_model::codes::MISSING_SETTING)
                .arg("name", "history")
                .at("history")
                .into());
        } else if self.auto_increment && dialect.is_odbc() {
            return Err(Problem::new(codes::NO_GENERATED_KEY).at("auto-increment").into());
        }
        let own = self.own_columns().map(|(column, at)| table.column(&column.0).map_err(|problems| problems.at(at)));
        Problems::gather(own)?;

        let (mut arguments, mut attributes) = (Vec::new(), Vec::new());
        for (pairs, on_change, setting) in [
            (&self.keys, None, "keys"),
            (&self.versioned, Some(OnChange::Version), "versioned"),
            (&self.overwritten, Some(OnChange::Overwrite), "overwritten"),
            (&self.punched_through, Some(OnChange::PunchThrough), "punched-through"),
        ] {
            arguments.extend(Problems::gather(pairs.iter().map(|(column, field)| {
                let found = table.column(column).and_then(|_| input.find(&field.0));
                Ok((
                    column.clone(),
                    input.column(found.map_err(|problems| problems.at(&format!("{setting}/{column}")))?),
                ))
            }))?);
            attributes.extend(pairs.keys().filter_map(|column| Some((column.clone(), on_change?))));
        }
        if table.is_scanned_for(&Vec::from_iter(self.keys.keys().flat_map(|key| table.column(key)))) {
            let columns = names::list(self.keys.keys().map(String::as_str));
            cx.warn(Problem::new(codes::NO_INDEX).arg("columns", columns).at("keys"));
        }
        for (formula, at) in self.times() {
            let time = cx.sql.formula(&input, &format!("cast(({formula}\n) as timestamp)"));
            arguments.push((at.to_owned(), time.map_err(|problems| problems.at(at))?));
        }
        let operator = Arc::new(Members { settings: self.clone(), destination, table, attributes });
        Ok(Plan::Operate { arguments: Some(input.arguments(arguments)?), operator })
    }
}

impl Dimension {
    /// Those that no field fills, each with its setting.
    fn own_columns(&self) -> impl Iterator<Item = (&ColumnName, &'static str)> {
        let history = self.history.iter().flat_map(|history| {
            [&history.valid_from, &history.valid_to].into_iter().chain(&history.version).chain(&history.current)
        });
        std::iter::once((&self.technical_key, "technical-key"))
            .chain(history.map(|column| (column, "history")))
            .chain(self.inserted_at.iter().map(|column| (column, "inserted-at")))
            .chain(self.updated_at.iter().map(|column| (column, "updated-at")))
    }

    /// The last arguments, each with its setting.
    fn times(&self) -> [(&str, &'static str); 5] {
        let given =
            |formula: fn(&History) -> &Option<Formula>| Some(formula(self.history.as_ref()?).as_ref()?.0.as_str());
        let at = given(|history| &history.at).unwrap_or("now()");
        [
            ("now()", "history"),
            (at, "history/at"),
            (given(|history| &history.starts).unwrap_or(at), "history/starts"),
            (given(|history| &history.earliest).unwrap_or("'1900-01-01'"), "history/earliest"),
            (given(|history| &history.latest).unwrap_or("'2199-12-31 23:59:59.999'"), "history/latest"),
        ]
    }
}
