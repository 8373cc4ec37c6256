//! A table as a metastore shows it to Hive and Spark: under its name, and if it is merge-on-read also as `_ro`, which
//! leaves the logs unread, and `_rt`.

use arrow::datatypes::{DataType, Field};
use samovar_hive::Engine;
use samovar_hive::wire::{Properties, Struct};
use samovar_model::Result;

use crate::catalog::Catalog;
use crate::catalog::descriptor::{self, PARAMETERS, STORAGE};
use crate::hudi::slices::View;
use crate::hudi::{Hudi, META, schema};
use crate::table::{Column, Table, TableName};

const SYNCED: &str = "last_commit_time_sync";

/// A metastore's longest value.
const PART_CHARACTERS: usize = 4000;

fn described(hudi: &Hudi, name: &TableName, comment: Option<&str>, suffix: &str) -> Result<Struct> {
    let (own, url) = (hudi.table()?, hudi.folder.url());
    let meta = META.map(|name| Column { field: Field::new(name, DataType::Utf8, true), comment: None });
    let table = Table {
        columns: meta.into_iter().chain(own.columns.clone()).collect(),
        comment: comment.map(str::to_owned),
        ..own
    };
    let spark = schema::of_spark(&DataType::Struct(table.all_columns().map(|column| column.field.clone()).collect()));
    let spark: Vec<_> = spark.to_string().chars().collect();
    let parts: Vec<_> = spark.chunks(PART_CHARACTERS).map(String::from_iter).collect();
    let keys: Vec<_> = table.partitions.iter().map(|column| column.name().to_owned()).collect();
    let mut parameters = Properties::from([("spark.sql.sources.provider".into(), "hudi".into())]);
    for (count, item, values) in [("numParts", "part", parts), ("numPartCols", "partCol", keys)] {
        parameters.extend(
            (!values.is_empty()).then(|| (format!("spark.sql.sources.schema.{count}"), values.len().to_string())),
        );
        parameters.extend(
            values
                .into_iter()
                .enumerate()
                .map(|(index, value)| (format!("spark.sql.sources.schema.{item}.{index}"), value)),
        );
    }
    let name = TableName { table: format!("{}{suffix}", name.table), ..name.clone() };
    let described = descriptor::new_table(&name, &table, &url, Engine::Hive, parameters);
    let of_serde =
        Properties::from([("path".into(), url), (descriptor::READ_OPTIMIZED.into(), (suffix == "_ro").to_string())]);
    let mut storage = described.at(STORAGE).clone().with(7, described.at(STORAGE).at(7).clone().with(3, of_serde));
    if hudi.is_merge_on_read() && suffix != "_ro" {
        storage = storage.with(3, "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat");
    }
    // Dropping one of the further names must not remove the files.
    let mut parameters = described.properties(PARAMETERS);
    parameters.retain(|key, _| suffix.is_empty() || key != "external.table.purge");
    Ok(described.with(STORAGE, storage).with(PARAMETERS, parameters))
}

/// Creates what is missing, and adds `partitions`; or all of them, where the last sync was not of the commit before.
pub fn sync(
    table: &Hudi,
    name: &TableName,
    comment: Option<&str>,
    partitions: &[String],
    catalog: &mut Catalog,
) -> Result<()> {
    if catalog.cluster.is_none() {
        return Ok(());
    }
    let (view, paths) = (View::of(table)?, table.paths());
    // A compaction may follow the load.
    let recent: Vec<_> = view.timeline.commits().rev().take(3).map(|instant| &instant.time).collect();
    let bare =
        ["_rt", "_ro"].iter().find_map(|suffix| name.table.strip_suffix(suffix)).filter(|_| table.is_merge_on_read());
    let is_own_name = table.config.get("hoodie.table.name").eq_ignore_ascii_case(&name.table);
    let name = TableName { table: bare.filter(|_| !is_own_name).unwrap_or(&name.table).to_owned(), ..name.clone() };
    for suffix in if table.is_merge_on_read() { ["", "_ro", "_rt"].as_slice() } else { &[""] } {
        let (own, wanted) = (format!("{}{suffix}", name.table), described(table, &name, comment, suffix)?);
        let Some(metastore) = catalog.metastore() else { continue };
        let mut found = metastore.table(&name.database, &own)?;
        if found.is_none() {
            metastore.create_table(wanted)?;
            found = metastore.table(&name.database, &own)?;
        }
        let Some(found) = found else { continue };
        // A table of that name that lies elsewhere is another's.
        if catalog.place(&found.at(STORAGE).text(descriptor::LOCATION))?.identity() != table.folder.identity() {
            continue;
        }
        let mut parameters = descriptor::without_statistics(&found, PARAMETERS, None).properties(PARAMETERS);
        let is_recent = parameters.get(SYNCED).is_some_and(|time| recent.contains(&time));
        let added = if is_recent { partitions.to_vec() } else { view.partitions(&|_| true)? };
        let added = added.iter().filter(|path| !path.is_empty() && !found.list(8).is_empty());
        let added = added
            .map(|path| descriptor::new_partition(&found, paths.values(path), &table.folder.join(path).url()))
            .collect();
        let Some(metastore) = catalog.metastore() else { continue };
        metastore.keep_lock()?;
        metastore.add_partitions(&name.database, &own, added)?;
        parameters.extend(recent.first().map(|time| (SYNCED.to_owned(), (*time).clone())));
        metastore.alter_table(found.with(PARAMETERS, parameters), None)?;
    }
    Ok(())
}
