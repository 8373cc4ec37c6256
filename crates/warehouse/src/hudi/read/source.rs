//! A table as the source of `hive-input`. Its files are listed only when it is read.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use arrow::array::ArrayRef;
use arrow::datatypes::{Schema, SchemaRef};
use samovar_model::Result;
use samovar_model::project::Project;
use samovar_step::declared;
use samovar_step::source::{self, Chunk, Chunks, Decoded, Origin, ReadContext, Source};

use super::Merged;
use crate::hudi::Hudi;
use crate::hudi::slices::{Slice, View};
use crate::table::Table;

pub struct Snapshot {
    table: Hudi,
    schema: SchemaRef,
    /// For each level of a partition, the folder that it must be.
    wanted: Vec<Option<String>>,
    project: Project,
}

impl Hudi {
    /// `wanted` has the value that each partition key of `table` must have.
    pub fn source(&self, table: &Table, wanted: &[Option<ArrayRef>], project: &Project) -> Result<Snapshot> {
        let paths = self.paths();
        let folder = |(level, value): (usize, &Option<ArrayRef>)| {
            value.as_ref().map(|value| paths.folder(level, value)).transpose()
        };
        let fields: Vec<_> = table.all_columns().map(|column| declared::plain_field(&column.field)).collect();
        Ok(Snapshot {
            table: self.clone(),
            schema: Schema::new(fields).into(),
            wanted: wanted.iter().enumerate().map(folder).collect::<Result<_>>()?,
            project: project.clone(),
        })
    }
}

impl Snapshot {
    fn slices(&self, view: &View) -> Result<Vec<Slice>> {
        let is_wanted = |path: &str| {
            path.split('/')
                .zip(&self.wanted)
                .all(|(folder, wanted)| wanted.as_ref().is_none_or(|wanted| wanted == folder))
        };
        let mut slices = view.slices(&view.partitions(&is_wanted)?)?;
        slices.iter_mut().filter(|_| self.table.is_read_optimized).for_each(|slice| slice.logs.clear());
        Ok(slices)
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.slices(&View::of(&self.table)?)?.is_empty())
    }
}

impl Source for Snapshot {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        let view = View::of(&self.table)?;
        let (slices, is_committed) = (self.slices(&view)?, view.timeline.completed());
        cx.gauge.expect(slices.iter().map(Slice::bytes).collect());
        Ok(source::one_after_another(slices, move |slice| {
            cx.gauge.begin_file();
            let file = slice.base.iter().chain(&slice.logs).next().map(|file| file.place.shown(&self.project));
            // A merged row has no place in any one file, so rows are only counted.
            let next = Arc::new(AtomicU64::new(cx.origins.add(Origin::Rows(file.unwrap_or_default())) + 1));
            Ok(Box::new(Merged::of(&self.table, &slice, &is_committed)?.pieces(&cx.schema)?.map(move |piece| {
                let (piece, next) = (piece?, next.clone());
                let numbered = move |rows: arrow::array::RecordBatch| {
                    let first = next.fetch_add(rows.num_rows() as u64, Relaxed);
                    Decoded::numbered(rows, first)
                };
                Ok(Box::new(move || Ok(piece()?.into_iter().map(numbered).collect())) as Chunk)
            })))
        }))
    }
}
