//! A run's session on the cluster. Each port there is a temporary view, which is made when it is first needed and goes
//! with the session.

use std::collections::HashSet;
use std::time::Duration;

use chrono_tz::Tz;
use parking_lot::{Condvar, Mutex};
use samovar_hive::{Engine, Operation, Results, Session};
use samovar_model::{Problems, Result, secrets};
use samovar_step::codes::stopped;
use samovar_step::spark::Statement;
use tokio_util::sync::CancellationToken;

use crate::Server;

/// Those that make Spark's results ours.
pub fn settings(zone: Tz) -> [(&'static str, String); 9] {
    [
        ("spark.sql.ansi.enabled", "true"),
        ("spark.sql.storeAssignmentPolicy", "ANSI"),
        ("spark.sql.session.timeZone", zone.name()),
        ("spark.sql.legacy.timeParserPolicy", "CORRECTED"),
        ("spark.sql.caseSensitive", "false"),
        ("spark.sql.parser.escapedStringLiterals", "false"),
        // A view that is kept as text gets new random seeds at each use, and so misses its cache.
        ("spark.sql.legacy.storeAnalyzedPlanForView", "true"),
        ("spark.sql.analyzer.maxIterations", "1000"),
        ("spark.sql.view.maxNestedViewDepth", "5000"),
    ]
    .map(|(name, value)| (name, value.to_owned()))
}

/// What makes one view.
#[derive(Default)]
pub struct Recipe {
    pub step: String,
    /// The views that it reads, by their places among the recipes.
    pub needs: Vec<usize>,
    /// None while its rows are being staged.
    pub statements: Option<Vec<Statement>>,
}

pub struct Work {
    pub server: std::sync::Arc<Server>,
    recipes: Mutex<Vec<Recipe>>,
    staged: Condvar,
    /// With the views that it has.
    session: Mutex<Option<(Session, HashSet<usize>)>>,
}

/// The server may repeat a part of the statement.
fn masked(problems: Problems, Statement { text, shown }: &Statement) -> Problems {
    let hidden = Vec::from_iter(text.split('\'').filter(|part| !shown.contains(part)));
    problems.map(|mut problem| {
        for words in problem.args.values_mut() {
            hidden.iter().for_each(|secret| *words = words.replace(secret, secrets::MASK));
        }
        problem
    })
}

impl Work {
    pub fn new(server: std::sync::Arc<Server>, recipes: Vec<Recipe>) -> Self {
        Self { server, recipes: recipes.into(), staged: Condvar::new(), session: Mutex::default() }
    }

    pub fn has_staged(&self, view: usize, statement: String) {
        self.recipes.lock()[view].statements = Some(vec![statement.into()]);
        self.staged.notify_all();
    }

    /// Those of `view` and of all that it reads, in an order in which they can run. It waits for the rows that are staged.
    fn statements(&self, view: usize, stop: &CancellationToken) -> Result<Vec<(usize, String, Vec<Statement>)>> {
        let (mut recipes, mut needed) = (self.recipes.lock(), HashSet::from([view]));
        // A view's recipe comes after those that it needs.
        for next in (0..=view).rev() {
            if needed.contains(&next) {
                needed.extend(&recipes[next].needs);
            }
        }
        while needed.iter().any(|view| recipes[*view].statements.is_none()) {
            if stop.is_cancelled() {
                return Err(stopped());
            }
            self.staged.wait_for(&mut recipes, Duration::from_millis(50));
        }
        let own =
            |view: usize| (view, recipes[view].step.clone(), recipes[view].statements.clone().unwrap_or_default());
        Ok((0..=view).filter(|view| needed.contains(view)).map(own).collect())
    }

    fn open(&self, stop: &CancellationToken) -> Result<Session> {
        let Server { cluster, controls, project, .. } = &*self.server;
        let mut session = cluster.session(Engine::Spark, stop)?;
        for (name, value) in
            controls.settings.iter().map(|(name, value)| (name.as_str(), value.clone())).chain(settings(project.zone))
        {
            session.execute(&format!("SET `{name}`=`{}`", value.replace('`', "``")))?;
        }
        Ok(session)
    }

    /// Does `work` in the session, once that has `view`. Statements take turns, and each has the whole cluster.
    pub fn with<T>(
        &self,
        view: usize,
        stop: &CancellationToken,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let recipes = self.statements(view, stop)?;
        let mut held = self.session.lock();
        let (session, made) = match &mut *held {
            Some(open) => open,
            None => held.insert((self.open(stop)?, HashSet::new())),
        };
        for (view, step, statements) in
            recipes.into_iter().filter(|(view, ..)| !made.contains(view)).collect::<Vec<_>>()
        {
            for statement in statements {
                if stop.is_cancelled() {
                    return Err(stopped());
                }
                session.execute(&statement.text).map_err(|problems| masked(problems, &statement).step(&step))?;
            }
            made.insert(view);
        }
        if stop.is_cancelled() { Err(stopped()) } else { work(session) }
    }

    pub fn fetch(&self, operation: &Operation) -> Result<Option<Results>> {
        self.session.lock().as_mut().map_or(Ok(None), |(session, _)| session.fetch_from(operation))
    }
}
