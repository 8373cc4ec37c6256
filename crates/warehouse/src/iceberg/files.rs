//! The data files of a load, as a manifest describes them.

use std::collections::HashMap;

use arrow::array::ArrayRef;
use iceberg::arrow::{arrow_primitive_to_literal, type_to_arrow_type};
use iceberg::spec::{
    DataContentType, DataFile, DataFileBuilder, DataFileFormat, Datum, FormatVersion, Literal, PrimitiveType, Struct,
    Type, write_data_files_to_avro,
};
use parquet::file::metadata::RowGroupMetaData;
use samovar_model::{Problem, Result};
use samovar_storage::Place;

use super::snapshot::{self, NewSnapshot};
use super::{Iceberg, failed};
use crate::write::Target;

pub fn literal(value: &ArrayRef, kind: &Type) -> Result<Option<Literal>> {
    let value =
        arrow::compute::cast(value, &type_to_arrow_type(kind).map_err(failed)?).map_err(samovar_step::codes::arrow)?;
    Ok(arrow_primitive_to_literal(&value, kind).map_err(failed)?.pop().flatten())
}

impl Iceberg {
    pub(super) fn partition(&self, values: &[ArrayRef]) -> Result<Struct> {
        self.metadata
            .default_partition_type()
            .fields()
            .iter()
            .zip(values)
            .map(|(level, value)| literal(value, &level.field_type))
            .collect()
    }
}

/// The least and the greatest value of a column, if every row group that has values states them. Parquet and Iceberg
/// spell these types alike.
fn bounds(groups: &[RowGroupMetaData], leaf: usize, kind: &PrimitiveType) -> Option<[Datum; 2]> {
    use PrimitiveType::{Date, Int, Long, String, Timestamp, Timestamptz};
    let chunks = groups
        .iter()
        .map(|group| group.column(leaf))
        .filter(|_| matches!(kind, Int | Long | Date | Timestamp | Timestamptz | String));
    let of_values = chunks
        .filter(|chunk| chunk.statistics().and_then(|known| known.null_count_opt()) != Some(chunk.num_values() as u64));
    let each = of_values.map(|chunk| {
        let datum = |bytes: Option<&[u8]>| Datum::try_from_bytes(bytes?, kind.clone()).ok();
        chunk.statistics().and_then(|known| Some([datum(known.min_bytes_opt())?, datum(known.max_bytes_opt())?]))
    });
    let wider = |[least, most]: [Datum; 2], [low, high]: [Datum; 2]| {
        [if low < least { low } else { least }, if high > most { high } else { most }]
    };
    each.collect::<Option<Vec<_>>>()?.into_iter().reduce(wider)
}

#[derive(Default)]
pub struct NewFiles(Vec<DataFile>);

impl NewFiles {
    pub fn add(
        &mut self,
        table: &Iceberg,
        (partition, name): (&str, &str),
        values: &[ArrayRef],
        (groups, bytes): (Vec<RowGroupMetaData>, u64),
    ) -> Result<()> {
        let rows = groups.iter().map(|group| group.num_rows() as u64).sum();
        let (mut counts, mut nulls, mut lower, mut upper) =
            (HashMap::new(), HashMap::new(), HashMap::new(), HashMap::new());
        let leaves = groups.first().into_iter().flat_map(|group| group.schema_descr().columns()).enumerate();
        for (leaf, column) in leaves.filter(|(_, column)| column.path().parts().len() == 1) {
            let Some(field) = table.metadata.current_schema().field_by_name(column.name()) else { continue };
            counts.insert(field.id, rows);
            let null_count =
                groups.iter().map(|group| group.column(leaf).statistics()?.null_count_opt()).sum::<Option<u64>>();
            nulls.extend(null_count.map(|count| (field.id, count)));
            if let Some([least, most]) =
                field.field_type.as_primitive_type().and_then(|kind| bounds(&groups, leaf, kind))
            {
                lower.insert(field.id, least);
                upper.insert(field.id, most);
            }
        }
        let path = [table.url().as_str(), "data", partition, name]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("/");
        let mut file = DataFileBuilder::default();
        file.content(DataContentType::Data)
            .file_format(DataFileFormat::Parquet)
            .file_path(path)
            .file_size_in_bytes(bytes)
            .record_count(rows);
        file.partition_spec_id(table.metadata.default_partition_spec_id()).partition(table.partition(values)?);
        file.value_counts(counts).null_value_counts(nulls).lower_bounds(lower).upper_bounds(upper);
        file.build().map(|file| self.0.push(file)).map_err(|cause| Problem::internal(cause).into())
    }

    /// The descriptions wait beside the files, since the journal would be swollen by them.
    pub fn stage(self, table: &Iceberg, target: Target, staging: &Place) -> Result<NewSnapshot> {
        let (mut bytes, file) = (Vec::new(), staging.join(snapshot::DESCRIPTIONS));
        write_data_files_to_avro(&mut bytes, self.0, table.metadata.default_partition_type(), FormatVersion::V2)
            .map_err(failed)?;
        file.write(&bytes).and_then(|()| staging.sync()).map_err(|cause| file.cannot_write(cause))?;
        Ok(NewSnapshot::new(table, target))
    }
}
