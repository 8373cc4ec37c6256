//! What the settings of `hive-output` mean where Spark has a part in the load.

use arrow::array::ArrayRef;
use samovar_hive::{Cluster, Engine};
use samovar_model::{Problem, Result};
use samovar_step::PlanContext;
use samovar_step::spark::lacking;

use super::create;
use super::handover::{self, Handover};
use super::output::{HiveOutput, Load};
use super::sink::Existence;
use crate::catalog::Found;
use crate::hudi::Loading;
use crate::table::{Column, word};

impl HiveOutput {
    /// Whether our own writer declines the table, and the connection's Spark takes it. Fails if neither does.
    pub(super) fn is_declined(&self, found: &Found, existence: &Existence, cluster: Option<&Cluster>) -> Result<bool> {
        let Err(mut refusal) = create::refuse(found) else { return Ok(false) };
        let may_suit =
            handover::suits(found) && !matches!(existence, Existence::New(_)) && self.load != Load::OverwriteOwn;
        match cluster.filter(|_| may_suit).map(|cluster| cluster.session(Engine::Spark, &Default::default())) {
            Some(Ok(_)) => return Ok(true),
            Some(Err(problems)) if problems.problems.iter().all(|own| own.code != samovar_hive::codes::NEEDS_SPARK) => {
                refusal.add(problems)
            }
            _ => {}
        }
        Err(refusal)
    }

    /// Whether a parameter is one of Hudi's options, and does not define the table or the load.
    pub(super) fn is_for_spark(key: &str) -> bool {
        let own = ["hoodie.table.", "hoodie.datasource.write.", "hoodie.index.type"];
        key.starts_with("hoodie.") && !own.iter().any(|start| key.starts_with(start))
    }

    /// For rows that fill `columns`. The parameters that `are_heeded` go to Spark.
    pub(super) fn handover(
        &self,
        (found, loading): (&Found, Option<&Loading>),
        (columns, fixed): (Vec<&Column>, &[Option<ArrayRef>]),
        are_heeded: &dyn Fn(&str) -> bool,
        cx: &PlanContext,
    ) -> Result<Handover> {
        let mut settings = Vec::new();
        if let Some((hudi, loading)) = found.hudi.as_ref().zip(loading) {
            settings = hudi.settings_for_spark(loading.options.index)?;
        }
        let parameters = self.hadoop_parameters.iter().filter(|(key, _)| Self::is_for_spark(key) && are_heeded(key));
        settings.extend(parameters.map(|(key, value)| (key.clone(), value.clone())));
        if let Some(compression) = self.compression {
            let keys = ["hoodie.parquet.compression.codec", "spark.sql.iceberg.compression-codec"];
            settings.extend(keys.map(|key| (key.to_owned(), word(compression).replace("none", "uncompressed"))));
        }
        let field = |column: &&Column| {
            let is_required = found.hudi.as_ref().is_some_and(|hudi| hudi.refuses_null(column.name()));
            column.field.clone().with_nullable(column.field.is_nullable() && !is_required)
        };
        let handover = Handover { columns: columns.iter().map(field).collect(), fixed: fixed.to_vec(), settings };
        // Spark cannot tell the files of one load from those of another.
        let is_in_epochs = cx.controls.restore.is_some() || cx.controls.is_stream();
        let refusal: Option<Problem> = match self.load {
            Load::OverwriteOwn => Some(lacking("overwrite-own")),
            Load::Overwrite if is_in_epochs && !handover.is_fixed(found) => Some(lacking("restore")),
            _ => None,
        };
        refusal.map_or(Ok(handover), |problem| Err(problem.at("load").into()))
    }
}
