use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use samovar_model::{Problems, Result, names};
use samovar_step::source::{Chunk, Chunks, Decoded, Origin, ReadContext, Source};
use samovar_step::{Category, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::client::Client;
use crate::messages::{ClusterStatus, Named, RegionLoad, Scan, TableName};
use crate::scanner::Scanner;
use crate::{Hbase, codes};

const COUNTS: [&str; 5] = ["rows", "regions", "store_files", "store_mb", "memstore_mb"];

/// Gives a row for each HBase table: its `families`, and its counts of `rows`, `regions` and `store_files`, with `store_mb` and `memstore_mb`. A disabled table has no counts.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct HbaseStatistics {
    /// A name from `samovar.yaml`, or a URL such as `hbase://zookeeper:2181`.
    #[schemars(extend("format" = "hbase-connection"))]
    connection: String,
    /// If unset, all of them.
    #[serde(default)]
    #[schemars(extend("items" = { "type": "string", "format": "database-table" }))]
    tables: Vec<String>,
    /// Leaves `rows` NULL. HBase keeps no such count, so it takes a scan of each table.
    #[serde(default)]
    skip_rows: bool,
}

struct Counting {
    hbase: Hbase,
    /// Each with its families.
    tables: Vec<(String, Vec<String>)>,
    skips_rows: bool,
}

impl Step for HbaseStatistics {
    const TYPE: &str = "hbase-statistics";
    const TITLE: &str = "HBase statistics";
    const CATEGORY: Category = Category::Input;
    const PORTS: &[&str] = &[];
    const ALIASES: &[&str] = &["RowCounter", "HBase统计"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let hbase = Hbase::of(&self.connection, cx.project, cx.parameters)?;
        let all = Vec::from_iter(
            Client::new(&hbase, &Default::default()).tables().map_err(|problems| problems.at("connection"))?,
        );
        let find = |name: &String| {
            Ok(all[names::find(
                &TableName::of(name).spelled(),
                all.iter().map(|(name, _)| name.as_str()),
                codes::NO_HBASE_TABLE,
            )?]
            .clone())
        };
        let chosen = Problems::gather(self.tables.iter().map(find)).map_err(|problems| problems.at("tables"))?;
        Ok(Plan::Source(Arc::new(Counting {
            hbase,
            tables: if chosen.is_empty() { all } else { chosen },
            skips_rows: self.skip_rows,
        })))
    }
}

impl Counting {
    fn rows(&self, table: &str, cx: &ReadContext) -> Result<usize> {
        let filter = Some(Named { name: "org.apache.hadoop.hbase.filter.FirstKeyOnlyFilter".to_owned() });
        let mut scanner = Scanner::new(Client::new(&self.hbase, &cx.stop), table, Scan { filter, ..Scan::default() });
        std::iter::from_fn(|| scanner.next().transpose()).map(|rows| Ok(rows?.len())).sum()
    }

    fn row(
        &self,
        (table, families): &(String, Vec<String>),
        status: &ClusterStatus,
        client: &mut Client,
        cx: &ReadContext,
    ) -> Result<RecordBatch> {
        let mut counts = [None; COUNTS.len()];
        if client.is_enabled(table)? {
            let regions = client.patiently(|client| client.regions(table).map(<[_]>::to_vec))?;
            let loads = status.servers.iter().flat_map(|server| &server.load.regions);
            let loads = loads.filter(|load| {
                load.region.name.strip_prefix(table.as_bytes()).is_some_and(|rest| rest.starts_with(b","))
            });
            let sum = |part: fn(&RegionLoad) -> u32| Some(loads.clone().map(|load| part(load) as usize).sum());
            let rows = (!self.skips_rows).then(|| self.rows(table, cx)).transpose()?;
            counts = [
                rows,
                Some(regions.len()),
                sum(|load| load.files),
                sum(|load| load.file_megabytes),
                sum(|load| load.memory_megabytes),
            ];
        }
        let texts = [table.clone(), families.join(",")].map(|text| Arc::new(StringArray::from(vec![text])) as ArrayRef);
        let counts = counts.map(|count| Arc::new(Int64Array::from(vec![count.map(|count| count as i64)])) as ArrayRef);
        let row = RecordBatch::try_new(self.schema(), texts.into_iter().chain(counts).collect());
        row.and_then(|row| row.project(&cx.columns)).map_err(samovar_step::codes::arrow)
    }
}

impl Source for Counting {
    fn schema(&self) -> SchemaRef {
        let texts = ["table", "families"].map(|name| Field::new(name, DataType::Utf8, true));
        Arc::new(Schema::new(Vec::from_iter(
            texts.into_iter().chain(COUNTS.map(|name| Field::new(name, DataType::Int64, true))),
        )))
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let mut client = Client::new(&self.hbase, &cx.stop);
        let (status, first) = (client.status()?, cx.origins.add(Origin::Step) + 1);
        Ok(Box::new((0..self.tables.len()).map(move |index| {
            let row = self.row(&self.tables[index], &status, &mut client, &cx)?;
            Ok(Box::new(move || Ok(vec![Decoded::numbered(row, first + index as u64)])) as Chunk)
        })))
    }
}
