//! Runs a pipeline's plans on Spark, as SQL. The engine still runs the rest, and commits: to it the cluster's work is
//! the reading of a source, or the preparing of a sink.

pub mod codes;
mod ends;
mod placing;
mod rewrite;
mod sql;
mod views;
mod work;

use std::sync::Arc;

use samovar_engine::Context;
use samovar_hive::Cluster;
use samovar_model::controls::SparkControls;
use samovar_model::parameters::Parameters;
use samovar_model::{Problem, Result, names};
use samovar_step::spark::Spark;

pub(crate) struct Server {
    cluster: Cluster,
    spark: Spark,
    controls: SparkControls,
    project: samovar_model::project::Project,
}

/// For [`Context::cluster`]. It asks no server.
pub fn cluster(
    controls: &SparkControls,
    parameters: &Parameters,
    cx: &Context,
) -> Result<Arc<dyn samovar_engine::Cluster>> {
    let able = cx.project.connections.iter().filter(|(_, connection)| connection.spark.is_some());
    let able = Vec::from_iter(able.map(|(name, _)| name.as_str()));
    let name = match (controls.connection.as_deref(), able.as_slice()) {
        (Some(name), _) | (None, &[name]) => name,
        (None, []) => return Err(Problem::new(codes::NO_SPARK).into()),
        (None, _) => {
            return Err(Problem::new(codes::SEVERAL_SPARKS).arg("known", names::list(able.into_iter())).into());
        }
    };
    let connection = cx.project.connection(name).map_err(|problems| problems.at("spark/connection"))?;
    connection.spark.as_ref().ok_or_else(|| Problem::new(samovar_hive::codes::NEEDS_SPARK).at("spark/connection"))?;
    let cluster = Cluster::named(name, connection, &cx.project, parameters)?;
    let spark = Spark { identity: cluster.identity(), zone: cluster.zone() };
    let own = work::settings(cx.project.zone);
    let is_odd = |name: &&String| {
        own.iter().any(|(own, _)| own == *name)
            || !name.chars().all(|sign| sign.is_ascii_alphanumeric() || "._-".contains(sign))
    };
    if let Some(name) = controls.settings.keys().find(is_odd) {
        return Err(Problem::new(codes::SETTING_IS_FIXED)
            .arg("name", name)
            .at(format!("spark/settings/{name}"))
            .into());
    }
    Ok(Arc::new(Server { cluster, spark, controls: controls.clone(), project: cx.project.clone() }))
}
