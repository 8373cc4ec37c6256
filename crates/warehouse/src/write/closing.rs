//! The post-SQL. Each statement is noted once done, so that after a crash only the one that was under way can run twice.

use samovar_hive::{Cluster, Engine};
use samovar_model::{Problem, Problems, Result};
use samovar_step::sink::{Deed, DeedContext};
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::{catalog, codes, query};

#[derive(Serialize, Deserialize)]
pub struct Closing {
    pub cluster: Cluster,
    pub statements: Vec<String>,
}

#[typetag::serde(name = "hive-post-sql")]
impl Deed for Closing {
    fn is_closing(&self) -> bool {
        true
    }

    fn apply(&self, cx: &DeedContext) -> Result<Problems> {
        let mut done = std::fs::read_to_string(&cx.notes).ok().and_then(|count| count.parse().ok()).unwrap_or(0);
        let mut run = || {
            let mut session = self.cluster.session(Engine::Hive, &CancellationToken::new())?;
            for (index, statement) in self.statements.iter().enumerate() {
                if index >= done || query::is_setting(statement) {
                    session
                        .execute(statement)
                        .map_err(|problems| query::numbered(problems, index, &self.statements))?;
                    done = done.max(index + 1);
                    catalog::replace(&cx.notes.clone().into(), done.to_string().as_bytes())?;
                }
            }
            Ok::<_, Problems>(())
        };
        // The later statements may count on the one that failed, and must not surprise anyone days later.
        let Err(mut problems) = run() else { return Ok(Problems::default()) };
        problems.add(Problem::new(codes::POST_SQL_LEFT).arg("sql", self.statements[done..].join("; ")));
        Ok(problems.at("post-sql"))
    }
}
