//! A stage is a step that makes rows, with all the row-by-row steps that follow it. One job takes one chunk through
//! all of them while it is in the cache; the results are then queued in the order of the chunks.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Int64Array, RecordBatch, StringArray, UInt32Array, UInt64Array};
use arrow::compute::take;
use arrow::datatypes::SchemaRef;
use samovar_model::{Problem, Result};
use samovar_step::codes;
use samovar_step::jobs::timed;
use samovar_step::source::{self, Decoded, Origins};

use crate::bad_rows;
use crate::meters::{self, HopMeter, StepMeter};
use crate::rowwise::{Part, Rowwise};

/// A port, with everything that reads from it.
pub struct Outlet {
    /// The port's columns that some reader needs, ascending. Batches hold only these.
    pub columns: Vec<usize>,
    pub schema: SchemaRef,
    pub taps: Vec<Tap>,
}

pub struct Tap {
    /// Which of the outlet's columns the reader takes.
    pub columns: Vec<usize>,
    pub schema: SchemaRef,
    /// Whether a row number follows them.
    pub numbered: bool,
    /// Whether the row's position follows them.
    pub positioned: bool,
    /// What counts these rows. `None` for the second scan of one hop, and within a step.
    pub counted: Option<(Arc<HopMeter>, Arc<StepMeter>)>,
    pub reader: Reader,
}

pub enum Reader {
    Rowwise(Box<Fused>),
    Queue(usize),
    Preview,
}

/// The row-by-row work of one step.
pub struct Fused {
    pub rowwise: Rowwise,
    /// Where its columns, and those of the bad rows, stand in the tap's batches.
    pub reads: Vec<usize>,
    pub bad_row_reads: Vec<usize>,
    pub rest: Option<Outlet>,
    pub ports: Ports,
}

pub struct Ports {
    pub meter: Arc<StepMeter>,
    /// False if the step goes on behind a queue, and these rows are not yet its result.
    pub is_last: bool,
    pub main: Outlet,
    /// `None` if bad rows are only counted.
    pub errors: Option<Errors>,
}

pub struct Errors {
    pub outlet: Outlet,
    /// The number of fields that the bad row itself has.
    pub width: usize,
    /// Whether no port takes them: they are counted, and saved whole.
    pub is_saved: bool,
}

impl Errors {
    /// The fields of the bad row itself that are needed.
    pub fn reads(&self) -> Vec<usize> {
        self.outlet.columns.iter().copied().filter(|column| *column < self.width).collect()
    }
}

/// What one chunk gave.
#[derive(Default)]
pub struct Harvest {
    /// For a queue, or with `None` for the preview; and the step that made them.
    pub batches: Vec<(Option<usize>, RecordBatch, Arc<StepMeter>)>,
    /// Bad rows that reach no `errors` port.
    pub bad: Vec<Problem>,
    /// Those to be saved: their step, their fields, and where their problems stand in `bad`.
    pub saved: Vec<(Arc<StepMeter>, RecordBatch, Range<usize>)>,
}

/// One chunk on its way through a stage.
pub struct Pass<'a> {
    origins: &'a Origins,
    /// The number of the next row at the head. It grows with the order of rows, but has gaps.
    number: i64,
    harvest: Harvest,
}

impl Ports {
    /// Takes the chunk with the given sequence number from the head of a stage to its queues.
    pub fn pass(&self, sequence: i64, chunk: Vec<Decoded>, origins: &Origins) -> Result<Harvest> {
        let mut pass = Pass { origins, number: sequence << 32, harvest: Harvest::default() };
        for Decoded { rows, positions, bad, bytes } in chunk {
            let count = rows.num_rows() + bad.len();
            if self.is_last {
                meters::add(&self.meter.rows_out, rows.num_rows());
                meters::add(&self.meter.bytes, bytes as usize);
            }
            let cells = |column: usize| {
                Ok(Arc::new(bad.iter().map(|row| row.cells.get(column)?.as_deref()).collect::<StringArray>()) as _)
            };
            let problems = bad.iter().map(|row| row.problem.clone());
            pass.reject(self, problems, bad.iter().map(|row| row.position).collect(), cells)?;
            pass.send(&self.main, &rows, &positions, &self.meter)?;
            pass.number += count as i64;
        }
        Ok(pass.harvest)
    }

    /// Takes the rows of `rows` that are `bad` to the errors port. `reads` are the columns that it needs.
    pub fn set_aside(
        &self,
        sequence: i64,
        rows: &RecordBatch,
        reads: &[usize],
        positions: &UInt64Array,
        bad: Vec<(u32, Problem)>,
        origins: &Origins,
    ) -> Result<Harvest> {
        let mut pass = Pass { origins, number: sequence << 32, harvest: Harvest::default() };
        pass.reject_some(self, rows, reads, positions, bad).map(|()| pass.harvest)
    }

    pub fn counts_bad_rows(&self) -> bool {
        self.errors.as_ref().is_none_or(|errors| errors.is_saved)
    }

    /// Calls `visit` with every reader that the stage reaches from here.
    pub fn each_reader(&self, visit: &mut impl FnMut(&Reader)) {
        self.main.each_reader(visit);
        self.errors.iter().for_each(|errors| errors.outlet.each_reader(visit));
    }
}

impl Outlet {
    fn each_reader(&self, visit: &mut impl FnMut(&Reader)) {
        for tap in &self.taps {
            visit(&tap.reader);
            if let Reader::Rowwise(fused) = &tap.reader {
                fused.ports.each_reader(visit);
                fused.rest.iter().for_each(|rest| rest.each_reader(visit));
            }
        }
    }
}

impl Pass<'_> {
    fn send(
        &mut self,
        outlet: &Outlet,
        rows: &RecordBatch,
        positions: &UInt64Array,
        from: &Arc<StepMeter>,
    ) -> Result<()> {
        let count = rows.num_rows();
        for tap in outlet.taps.iter().filter(|_| count > 0) {
            if let Some((hop, step)) = &tap.counted {
                meters::add(&hop.rows, count);
                meters::add(&step.rows_in, count);
            }
            let numbers = tap
                .numbered
                .then(|| Arc::new(Int64Array::from_iter_values(self.number..self.number + count as i64)) as ArrayRef);
            let places = tap.positioned.then(|| Arc::new(positions.clone()) as ArrayRef);
            let columns = tap.columns.iter().map(|index| rows.column(*index).clone()).chain(numbers).chain(places);
            let batch = source::batch(tap.schema.clone(), columns.collect(), count)?;
            match &tap.reader {
                Reader::Rowwise(fused) => {
                    self.apply(fused, &batch, positions).map_err(|problems| problems.step(&fused.ports.meter.name))?
                }
                Reader::Queue(queue) => self.harvest.batches.push((Some(*queue), batch, from.clone())),
                Reader::Preview => self.harvest.batches.push((None, batch, from.clone())),
            }
        }
        Ok(())
    }

    fn apply(&mut self, fused: &Fused, rows: &RecordBatch, positions: &UInt64Array) -> Result<()> {
        let meter = &fused.ports.meter;
        let read = rows.project(&fused.reads).map_err(codes::arrow)?;
        let applied = timed(&meter.busy_nanos, || fused.rowwise.apply(read, fused.rest.is_some()))?;
        if fused.ports.is_last {
            meters::add(&meter.rows_out, applied.main.rows.num_rows());
            meters::add(&meter.bytes, source::bytes_of(&applied.main.rows));
        }
        self.reject_some(&fused.ports, rows, &fused.bad_row_reads, positions, applied.bad)?;
        for (outlet, Part { rows, kept }) in
            [(&fused.ports.main, applied.main)].into_iter().chain(fused.rest.as_ref().zip(applied.rest))
        {
            self.send(
                outlet,
                &rows,
                &kept.map_or_else(|| Ok(positions.clone()), |kept| some_of(positions, &kept))?,
                meter,
            )?;
        }
        Ok(())
    }

    fn reject_some(
        &mut self,
        ports: &Ports,
        rows: &RecordBatch,
        reads: &[usize],
        positions: &UInt64Array,
        bad: Vec<(u32, Problem)>,
    ) -> Result<()> {
        let indices: UInt32Array = bad.iter().map(|(row, _)| *row).collect();
        let errors = ports.errors.as_ref().map_or(&[][..], |errors| &errors.outlet.columns);
        let column = |column: usize| {
            let place = reads[errors.partition_point(|other| *other < column)];
            take(rows.column(place), &indices, None).map_err(codes::arrow)
        };
        self.reject(ports, bad.into_iter().map(|(_, problem)| problem), some_of(positions, &indices)?, column)
    }

    /// Sends bad rows to their step's `errors` port. `column` gives one field of theirs.
    fn reject(
        &mut self,
        ports: &Ports,
        problems: impl Iterator<Item = Problem>,
        positions: UInt64Array,
        column: impl Fn(usize) -> Result<ArrayRef>,
    ) -> Result<()> {
        if positions.is_empty() {
            return Ok(());
        }
        let placed = problems.zip(positions.values()).map(|(problem, position)| self.origins.place(problem, *position));
        let problems: Vec<_> = placed.map(|problem| problem.step(&ports.meter.name)).collect();
        ports.meter.count_bad(&problems);
        let Some(Errors { outlet, width, is_saved }) = &ports.errors else {
            self.harvest.bad.extend(problems);
            return Ok(());
        };
        let columns = outlet.columns.iter().map(|index| match index.checked_sub(*width) {
            Some(added) => Ok(bad_rows::column(added, &problems)),
            None => column(*index),
        });
        let rows = source::batch(outlet.schema.clone(), columns.collect::<Result<_>>()?, problems.len())?;
        if *is_saved {
            let first = self.harvest.bad.len();
            self.harvest.saved.push((ports.meter.clone(), rows, first..first + problems.len()));
            self.harvest.bad.extend(problems);
            return Ok(());
        }
        self.send(outlet, &rows, &positions, &ports.meter)
    }
}

fn some_of(positions: &UInt64Array, indices: &UInt32Array) -> Result<UInt64Array> {
    take(positions, indices, None).map(|taken| taken.as_primitive().clone()).map_err(codes::arrow)
}
