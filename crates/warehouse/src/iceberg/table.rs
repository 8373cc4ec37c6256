//! One version of an Iceberg table's metadata. A metastore points at the current one. An embedded table numbers them,
//! as Iceberg's Hadoop tables do, so that any reader can open its folder.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use arrow::datatypes::{DataType, Field, FieldRef, Int32Type, Schema, TimestampMicrosecondType};
use iceberg::arrow::{arrow_schema_to_schema_auto_assign_ids, schema_to_arrow_schema, type_to_arrow_type};
use iceberg::spec::{
    FormatVersion, NestedField, PartitionSpec, SortOrder, TableMetadata, TableMetadataBuilder, Transform,
};
use iceberg::transform::create_transform_function;
use samovar_hive::Engine;
use samovar_model::{Problem, Result};
use samovar_step::convert::times::DAY;
use samovar_step::formula::kernel::{self, Kernel};
use samovar_step::plan::Expr;
use samovar_step::{declared, types};
use samovar_storage::Place;

use super::io::Files;
use super::{failed, wait};
use crate::table::{Column, Format, Table};
use crate::{catalog, codes};

const HINT: &str = "metadata/version-hint.text";

#[derive(Clone)]
pub struct Iceberg {
    pub(super) files: Files,
    pub(super) metadata: Arc<TableMetadata>,
    /// Of its file. `None` until there is one.
    pub(super) location: Option<String>,
}

/// A level of a partition: its name, and its fixed value or else its column.
pub type Level = (String, Result<ArrayRef, usize>);

/// Each with its column's name.
type Values = Vec<(String, Expr)>;

impl Iceberg {
    pub fn at(folder: &Place, location: &str) -> Result<Self> {
        Self::read(Files { folder: folder.clone(), is_embedded: false }, location.to_owned())
    }

    fn read(files: Files, location: String) -> Result<Self> {
        let metadata = wait(TableMetadata::read_from(&files.io(), &location))?;
        Ok(Self { files, metadata: metadata.into(), location: Some(location) })
    }

    /// An embedded table as it stands, or any table as it is before its first commit.
    pub fn in_folder(folder: &Place, table: &Table, is_embedded: bool) -> Result<Self> {
        let files = Files { folder: folder.clone(), is_embedded };
        let numbered = |version: u64| folder.join(&format!("metadata/v{version}.metadata.json"));
        let hint = is_embedded.then(|| folder.join(HINT).read().ok()).flatten();
        let hint = hint.and_then(|text| std::str::from_utf8(&text).ok()?.trim().parse().ok()).unwrap_or(1);
        // A crash may have come before the hint was written.
        let exists = |file: &Place| is_embedded && file.exists().unwrap_or(true);
        if let Some(file) = (hint..).map(numbered).take_while(exists).last() {
            return Self::read(files, file.url());
        }
        let first = || {
            let fields = table.all_columns().map(|column| declared::plain_field(&column.field));
            let schema = arrow_schema_to_schema_auto_assign_ids(&Schema::new(fields.collect::<Vec<_>>()))?;
            let documented = schema.as_struct().fields().iter().zip(table.all_columns());
            let documented = documented
                .map(|(field, column)| NestedField { doc: column.comment.clone(), ..NestedField::clone(field) }.into());
            let schema = iceberg::spec::Schema::builder().with_fields(documented).build()?;
            let add = |spec: iceberg::spec::PartitionSpecBuilder, key: &Column| {
                spec.add_partition_field(key.name(), avro_name(key.name()), Transform::Identity)
            };
            let spec = table.partitions.iter().try_fold(PartitionSpec::builder(schema.clone()), add)?.build()?;
            let properties =
                table.properties().into_iter().chain(table.comment.clone().map(|text| ("comment".to_owned(), text)));
            TableMetadataBuilder::new(
                schema,
                spec,
                SortOrder::unsorted_order(),
                folder.url(),
                FormatVersion::V2,
                properties.collect(),
            )?
            .build()
        };
        Ok(Self { files, metadata: first().map_err(failed)?.metadata.into(), location: None })
    }

    pub fn folder(&self) -> Result<Place> {
        if self.files.is_embedded { Ok(self.files.folder.clone()) } else { self.files.place(self.metadata.location()) }
    }

    /// That of the table's folder, as new paths start.
    pub(super) fn url(&self) -> String {
        if self.files.is_embedded {
            self.files.folder.url()
        } else {
            self.metadata.location().trim_end_matches('/').to_owned()
        }
    }

    /// Writes the next version. For an embedded table that is the commit. Gives its location.
    pub(super) fn store(&self, metadata: &TableMetadata) -> Result<String> {
        let name = self.location.as_deref().and_then(|location| location.rsplit('/').next()).unwrap_or_default();
        let digits: String = name.trim_start_matches('v').chars().take_while(char::is_ascii_digit).collect();
        let version = digits.parse::<u64>().map_or(self.files.is_embedded.into(), |version| version + 1);
        let name = if self.files.is_embedded {
            format!("v{version}")
        } else {
            format!("{version:05}-{}", uuid::Uuid::new_v4())
        };
        let (url, bytes) = (
            format!("{}/metadata/{name}.metadata.json", self.url()),
            serde_json::to_vec(metadata).map_err(Problem::internal)?,
        );
        let file = self.files.place(&url)?;
        if self.files.is_embedded {
            catalog::replace(&file, &bytes)?
        } else {
            file.write(&bytes).map_err(|cause| file.cannot_write(cause))?
        }
        self.write_hint(&url).map(|()| url)
    }

    pub(super) fn write_hint(&self, location: &str) -> Result<()> {
        let version =
            location.rsplit_once("/v").and_then(|(_, name)| name.split('.').next()).filter(|_| self.files.is_embedded);
        version.map_or(Ok(()), |version| catalog::replace(&self.files.folder.join(HINT), version.as_bytes()))
    }

    /// For a new table.
    pub fn store_first(&self, engine: Engine) -> Result<String> {
        // Without it, Spark's next commit would hide the table from Hive.
        let properties = (engine == Engine::Hive).then(|| ("engine.hive.enabled".to_owned(), "true".to_owned()));
        let builder =
            TableMetadata::clone(&self.metadata).into_builder(None).set_properties(properties.into_iter().collect());
        self.store(&builder.and_then(TableMetadataBuilder::build).map_err(failed)?.metadata)
    }

    pub(super) fn fields(&self) -> Result<Vec<FieldRef>> {
        Ok(schema_to_arrow_schema(self.metadata.current_schema()).map_err(failed)?.fields().to_vec())
    }

    pub fn table(&self) -> Result<Table> {
        let (schema, spec) =
            (self.metadata.current_schema().as_struct().fields(), self.metadata.default_partition_spec().fields());
        let (mut columns, mut keys) = (Vec::new(), Vec::new());
        for (field, own) in self.fields()?.iter().zip(schema) {
            let column = Column { field: stored(field, false), comment: own.doc.clone() };
            match spec.iter().position(|level| level.source_id == own.id && level.transform == Transform::Identity) {
                Some(level) => keys.push((level, column)),
                None => columns.push(column),
            }
        }
        keys.sort_by_key(|(level, _)| *level);
        let properties = self.metadata.properties().clone().into_iter().collect();
        Table::new(Format::Iceberg, columns, keys.into_iter().map(|(_, key)| key).collect(), &properties)
    }

    /// Readers answer for these with facts about the row's file.
    pub(super) fn refuse_reserved_names(&self) -> Result<()> {
        let mut columns = self.metadata.current_schema().as_struct().fields().iter();
        let reserved = columns.find(|column| iceberg::metadata_columns::is_metadata_column_name(&column.name));
        reserved.map_or(Ok(()), |column| Err(Problem::new(codes::RESERVED_NAME).field(&column.name).into()))
    }

    /// Spark lacks them too, or takes them for others.
    pub fn refuse_foreign_types(&self) -> Result<()> {
        self.refuse_reserved_names()?;
        let schema = self.metadata.current_schema();
        let is_foreign = |field: &Field| {
            matches!(
                field.data_type(),
                DataType::Time64(_)
                    | DataType::FixedSizeBinary(_)
                    | DataType::Timestamp(arrow::datatypes::TimeUnit::Nanosecond, _)
            )
        };
        let Some(field) = self.fields()?.into_iter().find(|field| declared::any(field, &is_foreign)) else {
            return Ok(());
        };
        let kind = schema.field_by_name(field.name()).map(|own| own.field_type.to_string()).unwrap_or_default();
        Err(Problem::because(codes::ICEBERG_NOT_WRITTEN, format!("{} {kind}", field.name())).into())
    }

    /// Whether a level of its partitions is computed.
    pub fn has_transforms(&self) -> bool {
        let mut levels = self.metadata.default_partition_spec().fields().iter();
        levels.any(|level| ![Transform::Identity, Transform::Void].contains(&level.transform))
    }

    /// Whether the summary of a snapshot has this property.
    pub fn has_snapshot(&self, key: &str, value: &str) -> bool {
        self.metadata
            .snapshots()
            .any(|own| own.summary().additional_properties.get(key).is_some_and(|own| own == value))
    }

    pub fn refuse_to_write(&self) -> Result<()> {
        self.refuse_foreign_types()?;
        let refuse = |cause: String| Err(Problem::because(codes::ICEBERG_NOT_WRITTEN, cause).into());
        let (schema, version) = (self.metadata.current_schema(), self.metadata.format_version());
        let is_of_column = |id: i32| schema.as_struct().fields().iter().any(|field| field.id == id);
        if version > FormatVersion::V2 {
            return refuse(format!("format-version {version}"));
        }
        let mut levels = self.metadata.default_partition_spec().fields().iter();
        levels
            .find(|level| {
                level.transform == Transform::Unknown
                    || level.name != avro_name(&level.name)
                    || !is_of_column(level.source_id)
            })
            .map_or(Ok(()), |level| refuse(level.name.clone()))
    }

    /// With the ids by which readers find the columns.
    pub fn file_schema(&self) -> Result<Schema> {
        Ok(Schema::new(self.fields()?.iter().map(|field| stored(field, true)).collect::<Vec<_>>()))
    }

    /// Every column in the table's order, and after them the levels of a partition that are computed.
    pub fn arrange(&self, mut values: Values, fixed: Vec<(String, ArrayRef)>) -> Result<(Values, Vec<Level>)> {
        let (schema, spec) = (self.metadata.current_schema(), self.metadata.default_partition_spec());
        let columns = schema.as_struct().fields();
        for (name, value) in &fixed {
            values.push((name.clone(), samovar_step::plan::literal(value)?));
        }
        values.sort_by_key(|(name, _)| columns.iter().position(|column| column.name == *name));
        let mut levels = Vec::new();
        for (level, typed) in spec.fields().iter().zip(spec.partition_type(schema).map_err(failed)?.fields()) {
            let place = columns.iter().position(|column| column.id == level.source_id).unwrap_or_default();
            let source = match fixed.iter().find(|(name, _)| *name == columns[place].name) {
                Some((_, value)) if level.transform == Transform::Identity => Ok(value.clone()),
                None if level.transform == Transform::Identity => Err(place),
                _ => {
                    let kind = types::canonical(&type_to_arrow_type(&typed.field_type).map_err(failed)?);
                    values.push((
                        level.name.clone(),
                        kernel::function(Transformed(level.transform, kind)).call(vec![values[place].1.clone()]),
                    ));
                    Err(values.len() - 1)
                }
            };
            levels.push((
                if level.transform == Transform::Identity { &columns[place].name } else { &level.name }.clone(),
                source,
            ));
        }
        Ok((values, levels))
    }
}

/// Manifests are Avro, whose names are ASCII. Java respells the others so, and the library does not.
fn avro_name(name: &str) -> String {
    let spell = |(at, character): (usize, char)| match character {
        '0'..='9' if at == 0 => format!("_{character}"),
        _ if character.is_ascii_alphanumeric() || character == '_' => character.to_string(),
        _ => format!("_x{:X}", u32::from(character)),
    };
    name.char_indices().map(spell).collect()
}

/// With our types at its leaves. In a file every field but a map's key is optional.
fn stored(field: &Field, is_in_file: bool) -> Field {
    let inner = |child: &FieldRef| stored(child, is_in_file);
    let kind = match field.data_type() {
        DataType::List(item) => DataType::List(inner(item).into()),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(inner).collect()),
        DataType::Map(entries, _) => {
            let pair = declared::children(field.data_type());
            let pair = vec![inner(&pair[0]).with_nullable(false), inner(&pair[1])];
            DataType::Map(Field::new_struct(entries.name(), pair, false).into(), false)
        }
        other => types::canonical(other),
    };
    field.clone().with_data_type(kind).with_nullable(field.is_nullable() || is_in_file)
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Transformed(Transform, DataType);

impl Kernel for Transformed {
    fn name(&self) -> &str {
        "partition"
    }

    fn result(&self, _: &[DataType]) -> Result<DataType> {
        Ok(self.1.clone())
    }

    fn run(&self, arguments: &[ArrayRef], _: usize) -> Result<ArrayRef> {
        // The library rounds some times before 1970 up.
        let unit = match self.0 {
            Transform::Day => Some(DAY),
            Transform::Hour => Some(DAY / 24),
            _ => None,
        };
        if let Some((times, unit)) = arguments[0].as_primitive_opt::<TimestampMicrosecondType>().zip(unit) {
            let counts = times.unary::<_, Int32Type>(|micros| micros.div_euclid(unit) as i32);
            return arrow::compute::cast(&counts, &self.1).map_err(samovar_step::codes::arrow);
        }
        let values = create_transform_function(&self.0)
            .and_then(|function| function.transform(arguments[0].clone()))
            .map_err(failed)?;
        arrow::compute::cast(&values, &self.1).map_err(samovar_step::codes::arrow)
    }
}
