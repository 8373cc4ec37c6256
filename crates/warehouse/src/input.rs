use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::datatypes::{Field, Schema};
use samovar_files::parquet::{ParquetSource, Part};
use samovar_files::paths::Named;
use samovar_model::{Problem, Result, names};
use samovar_step::codes::UNKNOWN_COLUMN;
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::catalog::{self, Table, TableName};
use crate::{codes, partition};

/// Reads a Hive table of the project's warehouse. The partition keys are its last fields.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HiveInput {
    /// As `database.table`.
    #[schemars(extend("format" = "table"))]
    table: String,
    /// Reads only the partitions that have these values, as in `dt=${bizdate}`. If unset, reads all.
    #[serde(default)]
    #[schemars(extend("x-template" = true))]
    partition: String,
}

impl Step for HiveInput {
    const TYPE: &str = "hive-input";
    const TITLE: &str = "Hive input";
    const CATEGORY: Category = Category::Input;
    const ALIASES: &[&str] = &["Hadoop file input", "warehouse", "Hive输入", "数仓"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let name = TableName::parse(&self.table).map_err(|problems| problems.at("table"))?;
        let table = Table::read(&name, cx.project)?
            .ok_or_else(|| name.unknown(codes::NO_SUCH_TABLE, cx.project).at("table"))?;
        let wanted = self.wanted(&table, cx).map_err(|problems| problems.at("partition"))?;

        let mut folders: Vec<(PathBuf, Vec<ArrayRef>)> = vec![(name.folder(cx.project), Vec::new())];
        for (key, wanted) in table.partitions.iter().zip(&wanted) {
            for (folder, values) in std::mem::take(&mut folders) {
                for child in catalog::visible(&folder)? {
                    let value = child
                        .file_name()
                        .and_then(|name| partition::value_of(name.to_str()?, &key.name))
                        .filter(|_| child.is_dir());
                    let value =
                        value.ok_or_else(|| Problem::new(codes::STRAY_FILE).arg("path", cx.project.shown(&child)))?;
                    let value = partition::typed(value.as_deref(), key, cx)?;
                    if wanted.as_ref().is_none_or(|wanted| *wanted == value.clone()) {
                        folders.push((child, values.iter().cloned().chain([value]).collect()));
                    }
                }
            }
        }
        // A partition that has not arrived must not pass for an empty one.
        if folders.is_empty() && wanted.iter().any(Option::is_some) {
            let partition = cx.parameters.fill(&self.partition, samovar_model::template::Quoting::Text)?;
            return Err(Problem::new(codes::NO_SUCH_PARTITION).arg("partition", partition).at("partition").into());
        }

        let mut parts = Vec::new();
        for (folder, constants) in folders {
            parts.extend(
                catalog::visible(&folder)?
                    .into_iter()
                    .map(|path| Part { file: Named::new(path, cx), constants: constants.clone() }),
            );
        }
        let fields = table
            .columns
            .iter()
            .chain(&table.partitions)
            .map(|column| Field::new(&column.name, column.kind.0.clone(), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        Ok(Plan::Source(Arc::new(ParquetSource {
            schema,
            parts,
            wildcard: Default::default(),
            cut_nanoseconds: false,
            zone: cx.project.zone,
        })))
    }
}

impl HiveInput {
    /// For each of the table's partition keys, the value that it must have.
    fn wanted(&self, table: &Table, cx: &PlanContext) -> Result<Vec<Option<ArrayRef>>> {
        let mut wanted = vec![None; table.partitions.len()];
        for key in partition::parse(&self.partition, cx)? {
            let index =
                names::find(&key.name, table.partitions.iter().map(|column| column.name.as_str()), UNKNOWN_COLUMN)?;
            wanted[index] =
                key.value.map(|value| partition::typed(Some(&value), &table.partitions[index], cx)).transpose()?;
        }
        Ok(wanted)
    }
}
