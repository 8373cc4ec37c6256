//! The settings of `hive-output` that concern Hudi.

use samovar_model::{Problem, Problems, Result};
use samovar_step::PlanContext;

use super::output::{HiveOutput, Load};
use crate::catalog::Found;
use crate::codes;
use crate::hudi::{IS_DELETED, Index, Loading, Operation, Options};
use crate::table::word;

const OPERATION: &str = "hoodie.datasource.write.operation";

impl HiveOutput {
    /// `None` for another kind of table. Also gives the parameters that it has heeded.
    pub(super) fn loading(
        &self,
        found: &Found,
        zone: chrono_tz::Tz,
        cx: &PlanContext,
    ) -> Result<(Option<Loading>, Vec<&str>)> {
        let is_update = self.load == Load::Update;
        let Some(table) = &found.hudi else {
            let set =
                [("load", is_update), ("index", self.index.is_some()), ("bulk-insert", self.bulk_insert.is_some())];
            let refusal = |(at, _)| Problem::new(codes::ONLY_FOR_HUDI).arg("format", word(found.table.format)).at(at);
            return Problems::from(Vec::from_iter(set.into_iter().filter(|(_, is_set)| *is_set).map(refusal)))
                .or((None, Vec::new()));
        };
        let marks_deletes = cx.input(0)?.find(IS_DELETED).is_ok();
        let refusals = [
            (codes::DELETES_NEED_COLUMN, "load", is_update && marks_deletes && table.places(vec![IS_DELETED]).is_err()),
            (codes::NOT_FOR_HUDI, "load", self.load == Load::OverwriteOwn),
            (codes::UPDATE_NEEDS_KEYS, "load", is_update && !table.has_keys()),
            (codes::UPDATE_NOT_IN_BULK, "bulk-insert", is_update && self.bulk_insert == Some(true)),
        ];
        let mut problems = Problems::from(Vec::from_iter(
            refusals.into_iter().filter(|(.., is)| *is).map(|(code, at, _)| Problem::new(code).at(at)),
        ));
        for (at, key, value) in self.create.iter().flat_map(|create| create.of_hudi()) {
            table
                .contradicts(key, &value)?
                .inspect(|known| cx.warn(Problem::new(codes::OTHER_HUDI_DEFINITION).arg("known", known).at(at)));
        }
        let operation = match self.bulk_insert {
            _ if is_update => Some(Operation::Upsert),
            bulk => bulk.map(|is_bulk| if is_bulk { Operation::BulkInsert } else { Operation::Insert }),
        };
        let (mut options, mut heeded) = (Options::of(table), Vec::new());
        for (key, value) in self.create.iter().flat_map(|create| &create.properties) {
            let at = format!("create/properties/{key}");
            let is_heeded = problems.keep(options.heed(key, value, table).map_err(|problems| problems.at(&at)));
            if is_heeded == Some(false) && key != found.table.format.compression_key() {
                cx.warn(Problem::new(codes::PARAMETER_IGNORED).arg("name", key).at(at));
            }
        }
        for (key, value) in &self.hadoop_parameters {
            let name = operation.unwrap_or(Operation::BulkInsert).name();
            let is_heeded =
                if key == OPERATION { Ok(value.eq_ignore_ascii_case(name)) } else { options.heed(key, value, table) };
            heeded.extend(
                problems
                    .keep(is_heeded.map_err(|problems| problems.at(&format!("hadoop-parameters/{key}"))))
                    .filter(|is| *is)
                    .map(|_| key.as_str()),
            );
        }
        options.index = self.index.unwrap_or(options.index);
        if options.index == Index::Hbase {
            cx.warn(Problem::new(codes::HBASE_INDEX).at("index"));
        }
        problems.or((Some(Loading { operation, options, unmapped: Vec::new(), zone }), heeded))
    }
}
