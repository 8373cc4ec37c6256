//! From rows that are sorted by their keys to cells. Of rows with one key, the last counts.

use std::sync::Arc;

use arrow::array::{Array, AsArray, RecordBatch};
use arrow::datatypes::DataType;
use samovar_model::Result;
use samovar_step::sink::{Prepared, WriteContext, Writer};
use samovar_storage::Place;

use super::hfile::Cell;
use super::load::Load;
use super::pieces::Cutter;
use crate::client::Client;
use crate::columns::Column;

struct Slot {
    family: usize,
    qualifier: String,
    value: Vec<u8>,
    has_value: bool,
}

pub struct CellWriter {
    load: Load,
    staging: Place,
    cutter: Cutter,
    keeps_cells: bool,
    /// The row that is held back until another key comes. Empty before the first.
    key: Vec<u8>,
    slots: Vec<Slot>,
}

impl CellWriter {
    /// `columns` are in HBase's order.
    pub fn new(load: Load, columns: &[Column], keeps_cells: bool, cx: WriteContext) -> Result<Self> {
        let starts = Client::new(&load.hbase, &cx.stop)
            .patiently(|client| Ok(client.regions(&load.table)?.iter().map(|region| region.start.clone()).collect()))?;
        let slot = |column: &Column| Slot {
            family: load.families.iter().position(|family| *family == column.family).unwrap_or_default(),
            qualifier: column.qualifier.clone(),
            value: Vec::new(),
            has_value: false,
        };
        let (cutter, slots) = (
            Cutter::new(&cx.staging, &load.families, load.timestamp, starts, cx.bytes),
            columns.iter().map(slot).collect(),
        );
        Ok(Self { load, staging: cx.staging, cutter, keeps_cells, key: Vec::new(), slots })
    }

    fn end_row(&mut self) -> Result<()> {
        if self.key.is_empty() {
            return Ok(());
        }
        self.cutter.begin_row(&self.key)?;
        for Slot { family, qualifier, value, has_value } in &mut self.slots {
            let value = std::mem::take(has_value).then_some(value.as_slice());
            if value.is_some() || !self.keeps_cells {
                self.cutter.add(*family, Cell { row: &self.key, qualifier: qualifier.as_bytes(), value })?;
            }
        }
        Ok(())
    }
}

impl Writer for CellWriter {
    fn write(&mut self, rows: RecordBatch) -> Result<()> {
        let columns = rows
            .columns()
            .iter()
            .map(|column| Ok(arrow::compute::cast(column, &DataType::Binary)?.as_binary::<i32>().clone()));
        let columns = columns.collect::<Result<Vec<_>, _>>().map_err(samovar_step::codes::arrow)?;
        for row in 0..rows.num_rows() {
            if columns[0].value(row) != self.key {
                self.end_row()?;
                columns[0].value(row).clone_into(&mut self.key);
            }
            for (slot, column) in self.slots.iter_mut().zip(&columns[1..]) {
                if column.is_valid(row) {
                    column.value(row).clone_into(&mut slot.value);
                }
                slot.has_value = column.is_valid(row) || (slot.has_value && self.keeps_cells);
            }
        }
        Ok(())
    }

    fn prepare(mut self: Box<Self>) -> Result<Prepared> {
        self.end_row().and_then(|()| self.cutter.end_piece())?;
        Ok(Prepared { deeds: vec![(self.staging, Arc::new(self.load))], ..Prepared::default() })
    }
}
