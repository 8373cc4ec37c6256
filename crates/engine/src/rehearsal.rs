//! A run that reads every row and writes nothing, and says what a real one would do.

use std::sync::Arc;

use samovar_model::report::{Intent, Report};
use samovar_step::Plan;

use crate::cluster::Wanted;
use crate::execute::Attempt;
use crate::run::Run;
use crate::wiring::Purpose;
use crate::{progress, threads};

impl Run {
    pub(crate) fn rehearse(&self) -> Report {
        let rehearse = || {
            self.widening(&self.cx, &Wanted::Rehearsal, &mut Default::default(), |checked| {
                let attempt = Arc::new(Attempt {
                    cursors: progress::marks(&self.pipeline, checked, &self.cx)?,
                    rehearsal: Some((self.cx.project.clone(), Default::default())),
                    ..self.attempt(checked, &std::env::temp_dir())
                });
                attempt.execute(self.wire(checked, &attempt, Purpose::Rehearsal)?, Vec::new())?;
                let mut of_sinks =
                    attempt.rehearsal.as_ref().map(|(_, found)| found.lock().clone()).unwrap_or_default();
                let mut intents = Vec::new();
                for (step, plan) in checked.plans() {
                    let name = &checked.names[step];
                    let own = match plan {
                        Plan::Operate { operator, .. } => operator.intents(),
                        _ => of_sinks.remove(name).unwrap_or_default(),
                    };
                    intents.extend(own.into_iter().map(|intent| Intent { step: name.clone(), ..intent }));
                }
                self.tally.lock().rehearsal = Some(intents);
                attempt.error_limit.judge(self.rows_read(checked))?;
                Ok(attempt.error_limit.warnings())
            })
        };
        self.end(threads::apart(|| Ok(rehearse())), false)
    }
}
