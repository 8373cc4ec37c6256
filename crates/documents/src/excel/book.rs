//! The rows of a workbook's sheets. Those of an xlsx are read as they are asked for; of the other kinds, a sheet is held whole.

use std::io::Cursor;

use bytes::Bytes;
use calamine::{Data, Reader, Sheet, SheetType, SheetVisible, Sheets};
use samovar_files::archive;
use samovar_files::paths::Named;
use samovar_model::{Problem, Problems, Result, names};

use super::cell::Cell;
use crate::codes;

pub const MAX_ROWS: u32 = 1 << 20;
pub const MAX_COLUMNS: usize = 1 << 14;

/// Real workbooks unpack to some tens of times their size.
const MAX_RATIO: u128 = 200;
const FREE_MEGABYTES: u128 = 256;

/// Its number from 1, and its cells from the first column on.
pub type Row = (u64, Vec<Cell>);
pub type Rows<'a> = Box<dyn Iterator<Item = Result<Row>> + 'a>;

pub struct Book(Sheets<Cursor<Bytes>>);

fn broken(cause: impl std::fmt::Display) -> Problems {
    Problem::because(codes::NOT_A_WORKBOOK, cause).into()
}

impl Book {
    /// Its kind is found from its bytes.
    pub fn open(file: &Named) -> Result<Self> {
        let bytes = file.place.read().map_err(|cause| file.cannot_read(cause))?;
        let most = (bytes.len() as u128 * MAX_RATIO).max(FREE_MEGABYTES << 20);
        if archive::unpacked_bytes(&bytes).is_some_and(|unpacked| unpacked > most) {
            return Err(Problem::new(codes::WORKBOOK_SWELLS)
                .arg("limit", FREE_MEGABYTES)
                .arg("ratio", MAX_RATIO)
                .into());
        }
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map(Self).map_err(broken)
    }

    /// Those that are visible and have a row.
    pub fn filled_sheets(&mut self) -> Result<Vec<String>> {
        let (all, mut filled) = (self.0.sheets_metadata().to_vec(), Vec::new());
        for Sheet { name, typ, visible } in all {
            if (typ, visible) == (SheetType::WorkSheet, SheetVisible::Visible) && self.rows(&name)?.next().is_some() {
                filled.push(name);
            }
        }
        Ok(filled)
    }

    /// `*` stands for all. With none `wanted`, the first that is filled.
    pub fn sheets(&mut self, wanted: &[String], is_optional: bool) -> Result<Vec<String>> {
        if wanted.is_empty() {
            return Ok(self.filled_sheets()?.into_iter().take(1).collect());
        }
        let mut all = self.0.sheets_metadata().to_vec();
        all.retain(|sheet| sheet.typ == SheetType::WorkSheet);
        let (names, mut found) = (all.iter().map(|sheet| sheet.name.as_str()), Vec::new());
        for name in wanted {
            match names::position(name, names.clone())? {
                Some(place) => found.push(all[place].name.clone()),
                None if name == "*" => found.extend(names.clone().map(str::to_owned)),
                None if is_optional => {}
                None => return Err(names::unknown(codes::UNKNOWN_SHEET, name, names).at("sheets").into()),
            }
        }
        Ok(found)
    }

    /// Only those that have a value.
    pub fn rows(&mut self, sheet: &str) -> Result<Rows<'_>> {
        type Cells<'a> = Box<dyn Iterator<Item = Result<((u32, u32), Data)>> + 'a>;
        let cells: Cells = match &mut self.0 {
            Sheets::Xlsx(book) => {
                let mut reader = book.worksheet_cells_reader(sheet).map_err(broken)?;
                let cells = std::iter::from_fn(move || reader.next_cell().map_err(broken).transpose()).fuse();
                Box::new(cells.map(|cell| cell.map(|cell| (cell.get_position(), cell.get_value().clone().into()))))
            }
            other => {
                let range = other.worksheet_range(sheet).map_err(broken)?;
                let (top, left) = range.start().unwrap_or_default();
                let placed = |(row, column, data): (usize, usize, &Data)| {
                    Ok(((top + row as u32, left + column as u32), data.clone()))
                };
                Box::new(Vec::from_iter(range.used_cells().map(placed)).into_iter())
            }
        };
        let mut cells = cells.filter(|cell| !matches!(cell, Ok((_, Data::Empty)))).peekable();
        let mut next_row = move || {
            let (mut number, mut row) = (None, Vec::new());
            while let Some(cell) =
                cells.next_if(|cell| cell.iter().all(|((own, _), _)| number.is_none_or(|number| number == *own)))
            {
                let ((own, column), data) = cell?;
                if own >= MAX_ROWS || column as usize >= MAX_COLUMNS {
                    return Err(broken("a cell lies outside its sheet"));
                }
                row.resize_with(row.len().max(column as usize + 1), || Cell::Blank);
                (row[column as usize], number) = (data.into(), Some(own));
            }
            Ok(number.map(|number| (u64::from(number) + 1, row)))
        };
        let rows = std::iter::from_fn(move || next_row().transpose());
        Ok(Box::new(rows.filter(|row| row.iter().all(|(_, cells)| cells.iter().any(Cell::is_filled)))))
    }
}
