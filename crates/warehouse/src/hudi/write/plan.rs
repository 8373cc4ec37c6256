//! What a step's settings mean for a Hudi table, and the rows as its writer takes them.

use arrow::array::{ArrayRef, StringArray, new_null_array};
use arrow::datatypes::DataType;
use chrono_tz::Tz;
use samovar_files::fit::{self, Times};
use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::formula::kernel;
use samovar_step::plan::{Expr, literal};
use samovar_step::target::Part;
use samovar_step::{declared, types};

use super::files;
use super::keys::{self, Keys};
use crate::codes;
use crate::hudi::slices::View;
use crate::hudi::{Hudi, KEY, META, Options, bloom};

type Columns = Vec<(String, Expr)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    /// Fills small files first.
    Insert,
    /// Only writes new files.
    BulkInsert,
    Upsert,
}

impl Operation {
    /// As Hudi's options spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Upsert => "upsert",
            Self::Insert => "insert",
            Self::BulkInsert => "bulk_insert",
        }
    }
}

#[derive(Clone)]
pub struct Loading {
    /// Unset for a bulk insert that becomes an insert if it is committed in epochs.
    pub operation: Option<Operation>,
    pub options: Options,
    /// The places of the columns that no field fills. An update leaves them as they are.
    pub unmapped: Vec<usize>,
    pub zone: Tz,
}

impl Loading {
    pub fn operation_in(&self, part: Part) -> Operation {
        self.operation.unwrap_or(if matches!(part, Part::Epoch { .. }) {
            Operation::Insert
        } else {
            Operation::BulkInsert
        })
    }
}

impl Hudi {
    /// Whether a load must fill the column.
    pub fn needs(&self, column: &str) -> bool {
        let config = &self.config;
        [config.keys(), config.partitions(), config.ordering()].concat().iter().any(|name| names::same(name, column))
    }

    pub fn has_keys(&self) -> bool {
        !self.config.keys().is_empty()
    }

    /// Hudi's releases differ in whether the one field of a complex key has its name, so the table's own keys decide.
    fn names_single_key(&self, options: &Options) -> Result<bool> {
        let (view, label) = (View::of(self)?, format!("{}:", self.config.keys().concat()));
        for partition in view.partitions(&|_| true)? {
            for base in view.slices(&[partition])?.into_iter().filter_map(|slice| slice.base) {
                if let Some(key) = files::Footer::of(&base)?.get(bloom::LEAST) {
                    return Ok(key.starts_with(&label));
                }
            }
        }
        Ok(!options.has_bare_keys)
    }

    /// `values` are those of the columns that are filled, by name. Gives every column in the order of the files, then
    /// the record key if the table has one, then the partition path; and the places of the partition keys.
    pub fn arrange(&self, values: Columns, loading: &mut Loading) -> Result<(Columns, Vec<usize>)> {
        let (keys, partitions) = (self.places(self.config.keys())?, self.places(self.config.partitions())?);
        let is_unfit = |place: &&usize| match self.fields[**place].data_type() {
            DataType::Timestamp(..) => partitions.contains(place),
            kind => !keys::can_be_key(kind),
        };
        let unfit = keys.iter().chain(&partitions).filter(is_unfit).map(|place| &self.fields[*place]).map(|field| {
            Problem::new(codes::NOT_A_KEY_TYPE)
                .arg("type", types::name(field.data_type()))
                .field(field.name())
                .at("table")
        });
        Problems::from(unfit.collect::<Vec<_>>()).or(())?;

        let (ordering, mut columns) = (self.places(self.config.ordering())?, Vec::new());
        for (place, field) in self.fields.iter().enumerate() {
            let value = match values.iter().find(|(name, _)| name == field.name()) {
                // Spark's merge fails on a row without one.
                Some((_, value)) if ordering.contains(&place) => {
                    fit::checked(value.clone(), &field.as_ref().clone().with_nullable(false), Times::Exactly)
                }
                Some((_, value)) => value.clone(),
                None => {
                    loading.unmapped.push(place);
                    literal(&new_null_array(&declared::plain(field.data_type()), 1))?
                }
            };
            columns.push((field.name().clone(), value));
        }
        let arguments = |places: &[usize]| places.iter().map(|place| columns[*place].1.clone()).collect();
        let path = match partitions.is_empty() {
            true => literal(&StringArray::from(vec![""]))?,
            false => kernel::function(self.paths()).call(arguments(&partitions)),
        };
        if !keys.is_empty() {
            let is_named =
                keys.len() > 1 || (self.config.has_complex_keys() && self.names_single_key(&loading.options)?);
            let names = self.config.keys().into_iter().map(str::to_owned).collect();
            let key = kernel::function(Keys { names, is_named }).call(arguments(&keys));
            columns.push((KEY.to_owned(), key));
        }
        columns.push((META[3].to_owned(), path));
        Ok((columns, partitions))
    }

    /// For each of the partitions, the files that an overwrite would take out of the table.
    pub fn doomed<'a>(
        &self,
        partitions: impl Iterator<Item = &'a Vec<ArrayRef>>,
        project: &Project,
    ) -> Result<Vec<Vec<String>>> {
        let (view, paths) = (View::of(self)?, self.paths());
        let doomed = |values: &Vec<ArrayRef>| {
            let files = view
                .slices(&[paths.of(values)?])?
                .into_iter()
                .flat_map(|slice| slice.base.into_iter().chain(slice.logs));
            Ok(files.map(|file| file.place.shown(project)).collect())
        };
        partitions.map(doomed).collect()
    }
}
