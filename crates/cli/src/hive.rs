//! `samovar sql` on HiveServer2, which runs a script's statements in one session and prints each result.

use samovar_model::parameters::Parameters;
use samovar_model::project::Project;
use samovar_model::{Language, Result};
use samovar_warehouse::{Cluster, Engine, query};

use crate::arguments::Format;
use crate::{FAILED, print, tell};

/// `None` unless the connection is to Hive.
pub fn cluster(connection: Option<&str>, project: &Project) -> Result<Option<Cluster>> {
    let parameters = Parameters::of_project(project);
    let named = connection.filter(|name| Cluster::is_named_by(name, project, &parameters));
    named.map(|name| Cluster::of(name, project, &parameters)).transpose()
}

pub fn script(cluster: &Cluster, sql: &str, limit: usize, format: Format, language: Language) -> u8 {
    let ran = query::run(cluster, Engine::Hive, &query::statements(sql), &Default::default(), |schema, batches| {
        let mut missing = limit;
        let wanted = std::iter::from_fn(|| {
            let batch = (missing > 0).then(|| batches.next())??;
            Some(
                batch
                    .map(|batch| batch.slice(0, batch.num_rows().min(missing)))
                    .inspect(|batch| missing -= batch.num_rows()),
            )
        });
        print::rows(&schema, wanted, format, cluster.zone())
    });
    ran.map_or_else(
        |problems| {
            tell(&problems.map(|problem| samovar_model::Problem { at: None, ..problem }).problems, language);
            FAILED
        },
        |()| 0,
    )
}
