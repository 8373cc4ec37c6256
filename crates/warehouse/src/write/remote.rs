//! `hive-output` in a run on Spark. Of a Hive table Spark writes the very files, which the usual commit publishes.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::{ArrayRef, StringArray};
use indexmap::IndexMap;
use samovar_files::spark::{Clock, Format, Writing, reach};
use samovar_model::{Problem, Result};
use samovar_step::convert::{Conversion, Rules};
use samovar_step::declared;
use samovar_step::sink::{Prepared, WriteContext};
use samovar_step::spark::{Ask, SparkSink, lacking};
use samovar_storage::{Entry, Place};

use super::encoding::Encoding;
use super::handover::{self, Handover};
use super::load::{self, Staged};
use super::sink::{Source, TableSink, Values};
use crate::{catalog, partition};

pub struct RemoteSink {
    sink: TableSink,
    writing: Writing,
    handover: Option<Handover>,
}

impl RemoteSink {
    /// Without a `handover`, the rows are as the sink's own.
    pub fn new(sink: TableSink, handover: Option<Handover>, clock: Clock) -> Result<Self> {
        reach(&sink.found.folder)?;
        let table = &sink.found.table;
        if let Some(handover) = &handover {
            let named = handover
                .columns
                .iter()
                .enumerate()
                .map(|(index, column)| column.clone().with_name(format!("c{index}")));
            let writing = Writing::of_columns(Format::Parquet(handover::STAGED), &Vec::from_iter(named), clock)?;
            return Ok(Self { writing: writing.numbered(handover::NUMBER), handover: Some(handover.clone()), sink });
        }
        let columns = Vec::from_iter(table.columns.iter().map(|column| column.field.clone()));
        let mut writing = match &sink.encoding {
            Encoding::Parquet(options) => Writing::of_columns(Format::Parquet(*options), &columns, clock)?,
            Encoding::Orc(options) => Writing::of_columns(Format::Orc(*options), &columns, clock)?,
            Encoding::Text(speller, codec) => Writing::of_lines(speller.for_spark(&columns, clock)?, *codec)?,
        };
        for (level, key) in sink.levels.iter().zip(&table.partitions) {
            if let Source::Column(index) = level.source {
                writing.keys.push(clock.stored(
                    &format!("c{index}"),
                    &key.field,
                    samovar_files::fit::Times::Exactly,
                )?);
            }
        }
        Ok(Self { sink, writing, handover })
    }

    /// Adds the files below `folder` to their partitions. `values` are those of the levels above it.
    fn gather(&self, folder: &Place, values: Values, found: &mut IndexMap<String, Vec<Entry>>) -> Result<()> {
        let (levels, with) = (&self.sink.levels, |value: ArrayRef| [values.as_slice(), &[value]].concat());
        match levels.get(values.len()).map(|level| &level.source) {
            Some(Source::Fixed(value)) => self.gather(folder, with(value.clone()), found),
            Some(Source::Column(_)) => catalog::visible(folder)?.into_iter().try_for_each(|Entry { place, .. }| {
                let (name, key) = (place.name(), &self.sink.found.table.partitions[values.len()].field);
                let text = partition::value_of(&name, name.split('=').next().unwrap_or_default());
                let text: ArrayRef = Arc::new(StringArray::from(vec![text.ok_or_else(|| lacking(&place))?]));
                let conversion =
                    Conversion::new(declared::plain(key.data_type()), Rules::Exact, self.sink.project.zone);
                self.gather(&place, with(conversion.all(&text)?), found)
            }),
            None => {
                for file in catalog::visible(folder)? {
                    found.entry(self.sink.partition_name(&values)?).or_default().push(file);
                }
                Ok(())
            }
        }
    }
}

impl SparkSink for RemoteSink {
    fn shown(&self, view: &str) -> Vec<String> {
        let replaces = self.sink.replacing(samovar_step::target::Part::Whole).is_some();
        let commit = self.handover.as_ref().and_then(|handover| handover.statement(&self.sink, replaces).ok());
        std::iter::once(self.writing.statement(view)).chain(commit).collect()
    }

    fn write(&self, view: &str, ask: Ask, cx: WriteContext) -> Result<(Prepared, u64)> {
        let (sink, folder) = (&self.sink, cx.staging.join(handover::FOLDER));
        sink.refuse_awaited()?;
        let rows = self.writing.write(view, &folder, ask)?;
        if let Some(handover) = &self.handover {
            return Ok((handover.prepared(sink, rows, &cx)?, rows));
        }
        let mut found = IndexMap::new();
        sink.fixed_partition()
            .map(|values| sink.partition_name(&values))
            .transpose()?
            .map(|name| found.insert(name, Vec::new()));
        if rows > 0 {
            self.gather(&folder, Vec::new(), &mut found)?;
        }
        let (prefix, suffix) = (sink.prefix(cx.part), sink.encoding.suffix());
        let stage = |index: usize| {
            let (partition, files) = found.get_index(index).ok_or_else(|| Problem::internal("a partition was lost"))?;
            let names = Vec::from_iter((0..files.len()).map(|number| format!("{prefix}-{index}-{number}{suffix}")));
            for (file, name) in files.iter().zip(&names) {
                let to = cx.staging.join(&index.to_string()).join(name);
                file.place.rename(&to).map_err(|cause| to.cannot_write(cause))?;
                cx.bytes.fetch_add(file.stat.bytes, Relaxed);
            }
            Ok(Staged { partition: partition.clone(), files: names })
        };
        let target = sink.target_of(&prefix, load::each(0..found.len(), stage)?, sink.replacing(cx.part));
        Ok((sink.prepared(Prepared::default(), Arc::new(load::Load(target)), &cx), rows))
    }
}
