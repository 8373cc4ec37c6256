//! The checkpoints in the commits of a Hudi or an Iceberg table.

use samovar_hive::Cluster;
use samovar_model::Result;
use samovar_model::project::Project;
use samovar_step::progress::{Checkpoints, Keeper};

use crate::catalog::{Catalog, Found};
use crate::table::TableName;

pub struct TableKeeper {
    pub project: Project,
    pub cluster: Option<Cluster>,
    pub name: TableName,
}

impl Keeper for TableKeeper {
    /// It is looked up anew, since a commit that a crash cut short may just have been finished.
    fn kept(&self, names: &[String]) -> Result<Option<Checkpoints>> {
        match Catalog::open(self.cluster.as_ref(), &self.project)?.find(&self.name)? {
            Some(Found { hudi: Some(hudi), .. }) => hudi.checkpoints(names),
            Some(Found { iceberg: Some(iceberg), .. }) => Ok(iceberg
                .checkpoints()
                .map(|all| names.iter().filter_map(|name| Some((name.clone(), all.get(name)?.clone()))).collect())),
            _ => Ok(None),
        }
    }
}
