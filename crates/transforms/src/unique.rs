use std::hash::BuildHasher;
use std::sync::Arc;

use arrow::array::{ArrayRef, Int64Array, RecordBatch, UInt32Array};
use arrow::compute::take_arrays;
use arrow::datatypes::{DataType, Fields};
use arrow::row::RowConverter;
use hashbrown::HashTable;
use parking_lot::Mutex;
use samovar_model::{Problem, Problems, Result};
use samovar_step::formula::comparable;
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::{Category, Formula, Plan, PlanContext, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{codes, emitting};

/// Leaves out each row that repeats an earlier one. A NULL equals a NULL.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UniqueRows {
    /// The fields or formulas that are compared. With none, all fields.
    #[serde(default)]
    by: Vec<Formula>,
    /// Compares a row only with the one before. Otherwise all distinct values stay in memory; a group step can spill them.
    #[serde(default)]
    neighbours: bool,
    /// With `neighbours`, a new field that tells how many rows each stands for.
    count: Option<String>,
    /// Makes the repeats bad rows.
    #[serde(default)]
    reject: bool,
    /// What those give as their reason.
    reason: Option<String>,
}

impl Step for UniqueRows {
    const TYPE: &str = "unique";
    const TITLE: &str = "Unique rows";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["Unique rows (HashSet)", "deduplicate", "去除重复记录", "唯一行 (哈希值)"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        if self.count.is_some() && !self.neighbours {
            return Err(Problem::new(codes::COUNT_NEEDS_NEIGHBOURS).at("count").into());
        }
        let input = cx.input(0)?;
        let key = |(index, key): (usize, &Formula)| {
            let value = cx.sql.formula(&input, &key.0).map_err(|problems| problems.at(&format!("by/{index}")))?;
            Ok((key.0.clone(), value))
        };
        let keys =
            if self.by.is_empty() { input.columns() } else { Problems::gather(self.by.iter().enumerate().map(key))? };
        let types = Problems::gather(keys.iter().map(|(_, key)| cx.sql.type_of(&input, key)))?;
        let mut arguments =
            Vec::from_iter(keys.into_iter().zip(&types).map(|((name, key), of)| (name, comparable(key, of))));
        let mut fields = Fields::empty();
        if let Some(count) = &self.count {
            fields =
                emitting::held(&input, [(count.clone(), DataType::Int64)]).map_err(|problems| problems.at("count"))?;
            arguments.extend(input.columns());
        }
        let finder =
            Finder { settings: self.clone(), keys: types.len(), converter: emitting::converter(types)?, fields };
        Ok(Plan::Operate { arguments: Some(input.arguments(arguments)?), operator: Arc::new(finder) })
    }
}

/// Its arguments are the keys and, if it counts, all fields.
struct Finder {
    settings: UniqueRows,
    keys: usize,
    converter: RowConverter,
    fields: Fields,
}

#[derive(Default)]
struct Seen {
    /// The hash of each key, and where it starts in `keys`. No key is the start of another, so none needs a length.
    table: HashTable<(u64, usize)>,
    keys: Vec<u8>,
    hasher: foldhash::fast::RandomState,
    last: Vec<u8>,
    /// The last row that was kept, whose count may yet grow.
    open: Option<(Vec<ArrayRef>, i64)>,
}

struct Finding(Arc<Finder>, Mutex<Seen>);

impl Operator for Finder {
    fn fields(&self) -> Fields {
        self.fields.clone()
    }

    fn needs_all_rows(&self) -> bool {
        true
    }

    fn open(self: Arc<Self>, _: &WorkContext) -> Result<Arc<dyn Worker>> {
        Ok(Arc::new(Finding(self, Mutex::default())))
    }
}

fn counted(mut columns: Vec<ArrayRef>, counts: Vec<i64>) -> Vec<ArrayRef> {
    columns.push(Arc::new(Int64Array::from(counts)));
    columns
}

impl Seen {
    fn is_new(&mut self, key: &[u8]) -> bool {
        let hash = self.hasher.hash_one(key);
        let is_same = |(known, start): &(u64, usize)| *known == hash && self.keys[*start..].starts_with(key);
        let is_new = self.table.find(hash, is_same).is_none();
        if is_new {
            self.table.insert_unique(hash, (hash, self.keys.len()), |(hash, _)| *hash);
            self.keys.extend_from_slice(key);
        }
        is_new
    }

    fn differs_from_last(&mut self, key: &[u8]) -> bool {
        let is_new = self.last != key;
        key.clone_into(&mut self.last);
        is_new
    }

    /// Emits the rows whose repeats have ended, and keeps the last open.
    fn count(&mut self, columns: &[ArrayRef], kept: &[u32], outlet: &mut dyn Outlet) -> Result<()> {
        let end = columns[0].len() as u32;
        if let Some((_, count)) = &mut self.open {
            *count += i64::from(*kept.first().unwrap_or(&end));
        }
        let Some((last, ended)) = kept.split_last() else { return Ok(()) };
        let open = (columns.iter().map(|column| column.slice(*last as usize, 1)).collect(), i64::from(end - last));
        if let Some((row, count)) = self.open.replace(open) {
            outlet.emit(&UInt32Array::from(vec![0]), counted(row, vec![count]))?;
        }
        let (ended, counts) =
            (UInt32Array::from(ended.to_vec()), kept.windows(2).map(|pair| i64::from(pair[1] - pair[0])));
        outlet
            .emit(
                &ended,
                counted(take_arrays(columns, &ended, None).map_err(samovar_step::codes::arrow)?, counts.collect()),
            )
            .map(drop)
    }
}

impl Worker for Finding {
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        let keys =
            self.0.converter.convert_columns(&rows.columns()[..self.0.keys]).map_err(samovar_step::codes::arrow)?;
        Ok(Box::new(move |outlet| {
            let (settings, mut seen, mut kept) = (&self.0.settings, self.1.lock(), Vec::new());
            let problem = match &settings.reason {
                Some(reason) => Problem::new(codes::OWN_REASON).arg("message", reason),
                None => Problem::new(codes::REPEATED_ROW),
            };
            for (row, key) in keys.iter().enumerate() {
                let key = key.data();
                let is_new = if settings.neighbours { seen.differs_from_last(key) } else { seen.is_new(key) };
                if is_new {
                    kept.push(row as u32);
                } else if settings.reject {
                    outlet.reject(row, problem.clone());
                }
            }
            match settings.count {
                Some(_) => seen.count(&rows.columns()[self.0.keys..], &kept, outlet),
                None => outlet.emit(&kept.into(), Vec::new()).map(drop),
            }
        }))
    }

    fn finish(&self, outlet: &mut dyn Outlet) -> Result<()> {
        let Some((row, count)) = self.1.lock().open.take() else { return Ok(()) };
        outlet.emit(&UInt32Array::new_null(1), counted(row, vec![count])).map(drop)
    }
}
