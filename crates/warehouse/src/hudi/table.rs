//! One table: what it is, and where.

use std::sync::Arc;

use arrow::datatypes::{Field, Fields};
use chrono_tz::Tz;
use samovar_hive::wire::Properties;
use samovar_model::{Problem, Result, names};
use samovar_step::codes::UNKNOWN_COLUMN;
use samovar_step::progress::Checkpoints;
use samovar_storage::Place;
use serde_json::Value;

use super::config::{CREATE_SCHEMA, Config};
use super::timeline::Timeline;
use super::{broken, list, schema};
use crate::codes;
use crate::table::{Column, Format, Table, TableName};

#[derive(Clone)]
pub struct Hudi {
    pub folder: Place,
    pub(super) config: Config,
    /// In Avro, without the columns that start every file.
    pub(super) schema: Arc<Value>,
    /// In the order of the files.
    pub fields: Fields,
    foreign_type: Option<String>,
    /// The catalog's properties, which are its writers' usual options.
    pub properties: Properties,
    /// Whether its logs are left unread.
    pub is_read_optimized: bool,
}

impl Hudi {
    /// `None` if the folder holds no table.
    pub fn stored(folder: &Place, properties: Properties) -> Result<Option<Self>> {
        let Some(config) = Config::read(folder)? else { return Ok(None) };
        config.refuse_to_read()?;
        // Its columns may have been renamed, which only ids kept apart from the files tell.
        if !list(&folder.join(".hoodie/.schema"))?.is_empty() {
            return Err(Problem::because(codes::HUDI_UNKNOWN, "hoodie.schema.on.read.enable=true").into());
        }
        let timeline = Timeline::read(folder, &config)?;
        let latest =
            timeline.newest(|commit| commit.extra("schema").filter(|text| text.contains("fields")).cloned())?;
        let text = latest.unwrap_or_else(|| config.get(CREATE_SCHEMA).to_owned());
        let schema = serde_json::from_str(&text).map_err(|cause| broken(folder, format!("its schema: {cause}")))?;
        Self::new(folder, config, schema::without_meta(schema), properties).map(Some)
    }

    /// The table in `folder`, or else the one that `table` defines.
    pub fn open(folder: &Place, name: &TableName, table: &Table) -> Result<Self> {
        if let Some(stored) = Self::stored(folder, table.hudi.clone())? {
            return Ok(stored);
        }
        let columns = table.all_columns().filter(|column| !super::META.contains(&column.name()));
        let comments: Vec<_> = columns.clone().map(|column| column.comment.as_deref()).collect();
        let schema = schema::avro(&name.table, &columns.map(|column| column.field.clone()).collect(), &comments)?;
        let config = Config::new(name, table, &schema.to_string())?;
        config.refuse_to_read()?;
        Self::new(folder, config, schema, table.hudi.clone())
    }

    fn new(folder: &Place, config: Config, schema: Value, properties: Properties) -> Result<Self> {
        let mut reading = schema::Reading::default();
        let fields = reading.fields(&schema)?;
        let (folder, schema, foreign_type) = (folder.clone(), schema.into(), reading.foreign);
        Ok(Self { folder, config, schema, fields, foreign_type, properties, is_read_optimized: false })
    }

    /// Makes its `.hoodie` folder, unless it has one.
    pub fn store(&self) -> Result<()> {
        if Config::read(&self.folder)?.is_none() { self.config.store(&self.folder) } else { Ok(()) }
    }

    pub fn is_merge_on_read(&self) -> bool {
        self.config.is_merge_on_read()
    }

    /// The places of some of the [`Self::fields`].
    pub fn places(&self, names: Vec<&str>) -> Result<Vec<usize>> {
        let known = self.fields.iter().map(|field| field.name().as_str());
        names.into_iter().map(|name| names::find(name, known.clone(), UNKNOWN_COLUMN)).collect()
    }

    /// The columns that decide which of two rows with one key stays.
    pub(super) fn ordering(&self) -> Result<Vec<Field>> {
        Ok(self.places(self.config.ordering())?.into_iter().map(|place| Field::clone(&self.fields[place])).collect())
    }

    /// With its partition keys last.
    pub fn table(&self) -> Result<Table> {
        let keys = self.places(self.config.partitions())?;
        let column = |place: usize| {
            let comment = schema::members(&self.schema)[place]["doc"].as_str().filter(|text| !text.is_empty());
            Column { field: Field::clone(&self.fields[place]), comment: comment.map(str::to_owned) }
        };
        let columns = (0..self.fields.len()).filter(|place| !keys.contains(place)).map(column).collect();
        let mut properties = self.properties.clone();
        properties.extend([
            ("type".to_owned(), if self.is_merge_on_read() { "mor" } else { "cow" }.to_owned()),
            ("primaryKey".to_owned(), self.config.keys().join(",")),
            ("preCombineField".to_owned(), self.config.ordering().join(",")),
        ]);
        properties.retain(|_, value| !value.is_empty());
        Table::new(Format::Hudi, columns, keys.into_iter().map(column).collect(), &properties)
    }

    /// What it has for a key of a definition, unless that is `value`.
    pub fn contradicts(&self, key: &str, value: &str) -> Result<Option<String>> {
        Ok((!self.config.says(key, value)).then_some(self.table()?.hudi.remove(key).unwrap_or_default()))
    }

    pub fn refuse_to_write(&self) -> Result<()> {
        self.config.refuse_to_write()?;
        let bucket = self.properties.get("hoodie.index.type").filter(|kind| kind.eq_ignore_ascii_case("bucket"));
        let cause = self.foreign_type.clone().or(bucket.map(|kind| format!("hoodie.index.type={kind}")));
        cause.map_or(Ok(()), |cause| Err(Problem::because(codes::HUDI_NOT_WRITTEN, cause).into()))
    }

    /// Whether files written for one fit the other.
    pub(super) fn shape(&self) -> String {
        let Self { config, fields, .. } = self;
        let styles = (config.is_merge_on_read(), config.is_hive_style(), config.escapes_partitions());
        let columns = fields.iter().map(|field| (field.name(), samovar_step::types::name(field.data_type())));
        format!("{:?}", (Vec::from_iter(columns), config.keys(), config.partitions(), config.ordering(), styles))
    }

    /// The zone of its instants, where its writers are in `local`.
    pub(super) fn timeline_zone(&self, local: Tz) -> Tz {
        if self.config.get("hoodie.table.timeline.timezone") == "UTC" { Tz::UTC } else { local }
    }

    /// What its commits keep of the sources' places. `None` if it has no commit.
    pub fn checkpoints(&self, names: &[String]) -> Result<Option<Checkpoints>> {
        Timeline::read(&self.folder, &self.config)?.checkpoints(names)
    }
}
