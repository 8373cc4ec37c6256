//! Spark writes finished files into the staging folder.

use std::sync::Arc;

use arrow::datatypes::Field;
use samovar_model::{Problem, Result};
use samovar_step::sink::{Prepared, WriteContext};
use samovar_step::spark::{Ask, Remote, SparkSink, lacking, name, type_name};
use samovar_step::{Rows, declared};
use samovar_storage::Place;

use super::{Clock, reach, view};
use crate::codec::Codec;
use crate::fit::Times;
use crate::orc::{self, OrcOptions};
use crate::parquet::{self, ParquetOptions};
use crate::sink::Placing;

const FILES: &str = "samovar_files";

#[derive(Clone, Copy)]
pub enum Format {
    Parquet(ParquetOptions),
    Orc(OrcOptions),
    /// Of one column, the line.
    Text(Codec),
}

pub struct Writing {
    format: Format,
    options: Vec<(&'static str, String)>,
    /// Each with its name and type in the files, and its value.
    columns: Vec<(String, String)>,
    /// The values of `k0`, `k1` and so on, which name the levels of folders.
    pub keys: Vec<String>,
}

impl Writing {
    fn new(format: Format, columns: Vec<(String, String)>) -> Result<Self> {
        let compression = match format {
            Format::Parquet(options) => match options.compression {
                parquet::Compression::Snappy => "snappy",
                parquet::Compression::Zstd => "zstd",
                parquet::Compression::Gzip => "gzip",
                parquet::Compression::None => "none",
            },
            Format::Orc(options) => match options.compression {
                orc::Compression::Snappy => "snappy",
                orc::Compression::Zlib => "zlib",
                orc::Compression::Zstd => "zstd",
                orc::Compression::None => "none",
            },
            Format::Text(Codec::None) => "none",
            Format::Text(Codec::Gzip) => "gzip",
            Format::Text(Codec::Bzip2) => "bzip2",
            Format::Text(Codec::Zlib) => "deflate",
            Format::Text(other) => return Err(lacking(other.suffix()).into()),
        };
        let mut options = vec![("compression", compression.to_owned())];
        if let Format::Orc(OrcOptions { chunk_bytes, stripe_bytes, group_rows, .. }) = format {
            let keys = ["orc.compress.size", "orc.stripe.size", "orc.row.index.stride"];
            options.extend(keys.into_iter().zip([chunk_bytes, stripe_bytes, group_rows].map(|size| size.to_string())));
        }
        Ok(Self { format, options, columns, keys: Vec::new() })
    }

    /// Parquet or ORC files, whose `columns` are the first of the rows.
    pub fn of_columns(format: Format, columns: &[Field], clock: Clock) -> Result<Self> {
        let times = match format {
            Format::Parquet(options) => options.for_hive.map_or(Times::Exactly, Times::In),
            _ => Times::Orc,
        };
        let column = |(index, column): (usize, &Field)| {
            let kind = match times {
                Times::Exactly => type_name(&declared::plain(column.data_type()))?,
                _ => Clock::type_name(column)?,
            };
            Ok((format!("{} {kind}", name(column.name())), clock.stored(&format!("c{index}"), column, times)?))
        };
        Self::new(format, columns.iter().enumerate().map(column).collect::<Result<_>>()?)
    }

    pub fn of_lines(line: String, codec: Codec) -> Result<Self> {
        Self::new(Format::Text(codec), vec![("value string".to_owned(), line)])
    }

    /// Adds a last column, whose numbers grow with the rows.
    pub fn numbered(mut self, column: &str) -> Self {
        self.columns.push((format!("{column} bigint"), "monotonically_increasing_id()".to_owned()));
        self
    }

    fn values(&self) -> String {
        let values = self.columns.iter().enumerate().map(|(index, (_, value))| format!("{value} v{index}"));
        let keys = self.keys.iter().enumerate().map(|(index, value)| format!("cast({value} as string) k{index}"));
        Vec::from_iter(values.chain(keys)).join(", ")
    }

    /// Otherwise each task would leave a file in each folder.
    pub fn statement(&self, view: &str) -> String {
        let keys = Vec::from_iter((0..self.keys.len()).map(|index| format!("k{index}"))).join(", ");
        let hint = if keys.is_empty() { keys } else { format!("/*+ rebalance({keys}) */ ") };
        format!("insert into {FILES} select {hint}{} from {view}", self.values())
    }

    /// Runs a `statement` that fills [`FILES`]. The session's settings are as before afterwards.
    pub fn run(&self, statement: &str, folder: &Place, ask: Ask) -> Result<()> {
        // A view has the partition keys that it finds in its folder. Spark skips empty files.
        let levels =
            String::from_iter((0..self.keys.len()).map(|index| format!("k{index}=__HIVE_DEFAULT_PARTITION__/")));
        let seed = folder.join(&format!("{levels}empty"));
        seed.write(b"").map_err(|cause| seed.cannot_write(cause))?;
        let (format, values): (_, &[_]) = match self.format {
            Format::Parquet(ParquetOptions { for_hive: Some(_), .. }) => {
                ("parquet", &["INT96", "true", "LEGACY", "LEGACY"])
            }
            Format::Parquet(_) => ("parquet", &["TIMESTAMP_MICROS", "false", "CORRECTED"]),
            Format::Orc(_) => ("orc", &[]),
            Format::Text(_) => ("text", &[]),
        };
        let keys = (0..self.keys.len()).map(|index| format!("k{index} string"));
        let columns = Vec::from_iter(self.columns.iter().map(|(column, _)| column.clone()).chain(keys));
        ask(&view(FILES, &columns.join(", "), format, &[folder], &self.options))?;
        let mut restoring = Vec::new();
        let keys = ["outputTimestampType", "writeLegacyFormat", "datetimeRebaseModeInWrite", "int96RebaseModeInWrite"];
        for (key, value) in keys.into_iter().zip(values) {
            let set = format!("set spark.sql.parquet.{key}");
            restoring.push(format!("{set}={}", last_cell(ask(&set)?)));
            ask(&format!("{set}={value}"))?;
        }
        ask(statement)?;
        restoring.iter().try_for_each(|statement| ask(statement).map(drop))?;
        Ok(seed.remove().map_err(|cause| seed.cannot_write(cause))?)
    }

    /// Writes the rows of `view` into `folder`, and counts them there.
    pub fn write(&self, view: &str, folder: &Place, ask: Ask) -> Result<u64> {
        self.run(&self.statement(view), folder, ask)?;
        count(FILES, ask)
    }
}

fn last_cell(rows: Vec<Vec<Option<String>>>) -> String {
    rows.concat().pop().flatten().unwrap_or_default()
}

fn count(view: &str, ask: Ask) -> Result<u64> {
    // A folder is listed anew.
    (view == FILES).then(|| ask(&format!("refresh table {view}"))).transpose()?;
    Ok(last_cell(ask(&format!("select count(*) from {view}"))?).parse().map_err(Problem::internal)?)
}

/// The file of an output step. One task writes it, with the rows in their order.
pub(crate) struct OneFile {
    pub placing: Placing,
    pub writing: Writing,
    /// Of text, the first line.
    pub header: Option<String>,
}

impl OneFile {
    pub fn remote(mut self, rows: Rows) -> Result<Remote> {
        reach(&self.placing.target)?;
        self.writing.options.push(("maxRecordsPerFile", "0".to_owned()));
        Ok(Remote::Writing { rows, sink: Arc::new(self) })
    }

    fn statement(&self, view: &str) -> String {
        let header =
            self.header.as_ref().map(|line| format!(" union all select -1, {}", samovar_step::spark::text(line)));
        let rows = format!("select monotonically_increasing_id() n, {} from {view}", self.writing.values());
        let columns = Vec::from_iter((0..self.writing.columns.len()).map(|index| format!("v{index}"))).join(", ");
        let gathered = format!("select /*+ repartition(1) */ * from ({rows}{})", header.unwrap_or_default());
        format!("insert into {FILES} select {columns} from ({gathered}) sort by n")
    }
}

impl SparkSink for OneFile {
    fn shown(&self, view: &str) -> Vec<String> {
        vec![self.statement(view)]
    }

    fn write(&self, view: &str, ask: Ask, cx: WriteContext) -> Result<(Prepared, u64)> {
        let folder = cx.staging.join("rows");
        self.writing.run(&self.statement(view), &folder, ask)?;
        // A value may hold line breaks.
        let rows = count(if matches!(self.writing.format, Format::Text(_)) { view } else { FILES }, ask)?;
        let mut files = folder.list().map_err(|cause| folder.cannot_read(cause))?;
        files.retain(|file| file.place.name().starts_with("part-"));
        let [file] = files.as_slice() else { return Err(Problem::internal("Spark did not write one file").into()) };
        cx.bytes.fetch_add(file.stat.bytes, std::sync::atomic::Ordering::Relaxed);
        Ok((self.placing.prepared(file.place.clone(), &cx.staging), rows))
    }
}
