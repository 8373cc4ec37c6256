//! The definition of a table that is missing, and the tables that cannot be written.

use arrow::datatypes::{DataType, Field};
use indexmap::IndexMap;
use samovar_hive::Engine;
use samovar_hive::wire::Properties;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::mapping::Mapping;
use samovar_step::{FieldName, PlanContext, Rows, declared, types};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::catalog::{Found, descriptor};
use crate::codes;
use crate::ddl::Creation;
use crate::hudi::{self, Kind};
use crate::partition::Key;
use crate::query::Hql;
use crate::table::{Column, Compression, Format, Table, word};
use crate::text::TextSettings;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Create {
    /// The format of the table's files.
    #[serde(default)]
    format: Format,
    /// For Hudi, how updates are stored. If unset, merge-on-read.
    kind: Option<Kind>,
    /// For Hudi, the fields that tell one row from another. An update needs them.
    #[serde(default)]
    keys: Vec<FieldName>,
    /// For Hudi: of two rows with one key, that with the larger value here stays. If unset, the later.
    ordering: Option<FieldName>,
    /// For Hudi, further table properties, such as `hoodie.cleaner.commits.retained`. They hold for every load.
    #[serde(default)]
    pub properties: IndexMap<String, String>,
    /// How they are compressed. If unset, with snappy, and text not at all.
    compression: Option<Compression>,
    /// The table's comment. A column gets that of the source's column of its name.
    comment: Option<String>,
    /// Whose SQL the statement is in, and who runs it.
    #[serde(default)]
    #[schemars(extend("default" = "hive"))]
    pub engine: Engine,
    /// The statement that creates it. If unset, the table is made from the incoming fields when the run commits.
    pub ddl: Option<Hql>,
}

impl Create {
    /// The settings that only Hudi has, each with its key in a definition and its value there.
    pub fn of_hudi(&self) -> impl Iterator<Item = (&'static str, &'static str, String)> {
        let kind = self.kind.map(|kind| if kind == Kind::CopyOnWrite { "cow" } else { "mor" }.to_owned());
        let keys = Vec::from_iter(self.keys.iter().map(|key| key.0.as_str())).join(",");
        let ordering = self.ordering.as_ref().map(|field| field.0.clone());
        let all = [
            ("create/kind", "type", kind),
            ("create/keys", "primaryKey", Some(keys)),
            ("create/ordering", "preCombineField", ordering),
        ];
        all.into_iter().filter_map(|(at, key, value)| Some((at, key, value.filter(|value| !value.is_empty())?)))
    }

    /// A load's `parameters` may define the table too, as those of Spark's writer do.
    fn properties(&self, parameters: &IndexMap<String, String>) -> Result<Properties> {
        let mut set =
            self.of_hudi().map(|(at, ..)| at).chain((!self.properties.is_empty()).then_some("create/properties"));
        if self.format != Format::Hudi {
            let refusal = |at| Problem::new(codes::ONLY_FOR_HUDI).arg("format", word(self.format)).at(at).into();
            return set.next().map_or(Ok(Properties::new()), |at| Err(refusal(at)));
        }
        let own: Properties = self.of_hudi().map(|(_, key, value)| (key.to_owned(), value)).collect();
        let defining = parameters
            .iter()
            .filter(|(key, _)| key.starts_with("hoodie.datasource.write.") && !key.ends_with(".operation"));
        Ok(hudi::definition(defining.chain(&self.properties).chain(&own)))
    }

    pub fn table(
        &self,
        input: &Rows,
        (mapping, text, parameters): (&Mapping, &TextSettings, &IndexMap<String, String>),
        keys: &[Key],
        is_on_cluster: bool,
        cx: &PlanContext,
    ) -> Result<Table> {
        // Hive's timestamp has no zone, and the only one that all of Hudi's readers know is an instant. Neither Iceberg nor Hudi has small integers.
        let stored = |kind: &DataType| match types::canonical(kind) {
            DataType::Int8 | DataType::Int16 if [Format::Iceberg, Format::Hudi].contains(&self.format) => {
                DataType::Int32
            }
            DataType::Timestamp(..) if self.format == Format::Hudi => types::instant(),
            DataType::Timestamp(..) if is_on_cluster && self.format != Format::Iceberg => types::TIMESTAMP,
            other => other,
        };
        let column = |(name, field): (String, usize)| Column {
            field: Field::new(name.to_lowercase(), declared::map_leaves(input.field(field).data_type(), &stored), true),
            comment: cx.comments.lock().get(&input.field(field).name().to_lowercase()).cloned(),
        };
        let (mut columns, mut partitions) =
            (mapping.columns_for(input)?.into_iter().map(column).collect::<Vec<_>>(), Vec::new());
        for key in keys {
            partitions.push(match key.value {
                Some(_) => Column { field: Field::new(&key.name, DataType::Utf8, true), comment: None },
                None => {
                    let found = names::find(&key.name, columns.iter().map(Column::name), UNKNOWN_FIELD);
                    columns.remove(found.map_err(|problems| problems.at("partition"))?)
                }
            });
        }
        let mut table = Table::new(self.format, columns, partitions, &self.properties(parameters)?)?;
        if let Some(compression) = self.compression {
            table.compression =
                self.format.allows(compression).map_err(|problems| problems.at("create/compression"))?;
        }
        if self.format == Format::Text {
            table.text = text.for_new_table()?;
        }
        sound(Table { comment: self.comment.clone(), ..table })
    }
}

fn sound(table: Table) -> Result<Table> {
    if table.columns.is_empty() {
        return Err(Problem::new(codes::NO_DATA_COLUMNS).at("partition").into());
    }
    samovar_step::rows::unique(table.all_columns().map(Column::name))?;
    let is_no_key = |kind: &DataType| kind.is_nested() || [DataType::Binary, types::instant()].contains(kind);
    let unnamed = table.columns.iter().filter(|column| !declared::is_storable(&column.field));
    let refused = unnamed.chain(table.partitions.iter().filter(|column| is_no_key(column.field.data_type())));
    let refused = refused.map(|column| {
        Problem::new(samovar_files::codes::TYPE_NOT_STORED).arg("type", column.declared()).field(column.name())
    });
    Problems::from(refused.collect::<Vec<_>>()).or(table)
}

/// What one CREATE TABLE defines.
pub fn defined(statements: &[String]) -> Result<Table> {
    let creation = if let [statement] = statements { Creation::of(statement) } else { None };
    sound(creation.ok_or_else(|| Problem::new(codes::NOT_A_CREATE))?.table()?)
}

/// Fails for a table that can be read, but not written.
pub fn refuse(found: &Found) -> Result<()> {
    let Table { format, columns, .. } = &found.table;
    found.described.iter().filter(|_| *format != Format::Iceberg).try_for_each(descriptor::refuse_to_write)?;
    found.hudi.iter().try_for_each(|hudi| hudi.refuse_to_write())?;
    found.iceberg.iter().try_for_each(|iceberg| iceberg.refuse_to_write())?;
    // Hive has no form of an instant in Parquet that Spark shares.
    let is_lost = |field: &Field| {
        declared::is_union(field)
            || (*format == Format::Parquet && found.described.is_some() && *field.data_type() == types::instant())
    };
    match columns.iter().find(|column| *format != Format::Orc && declared::any(&column.field, &is_lost)) {
        Some(column) => Err(Problem::new(codes::TYPE_NOT_IN_FORMAT)
            .arg("type", column.declared())
            .arg("format", word(format))
            .field(column.name())
            .into()),
        None => Ok(()),
    }
}
