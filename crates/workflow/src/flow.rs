//! Runs a workflow's actions, each on a thread as soon as its hops allow. An action runs at most once a round, when all
//! that lead to it have ended or are known never to run. A hop that goes back waits for the round to end, and then starts
//! everything after its target anew.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};

use samovar_engine::{Context, Logs};
use samovar_model::handover::{self, Handover, ResultRows};
use samovar_model::parameters::{BIZDATE, Parameters};
use samovar_model::workflow::Workflow;
use samovar_model::{Problem, Problems, Result, names, secrets};
use samovar_step::codes::stopped;
use samovar_step::jobs::guarded;
use tokio_util::sync::CancellationToken;

use crate::action::{ActionCategory, ActionContext, Common, Outcome, Role, When};
use crate::check::{ERROR, checked};
use crate::codes;
use crate::graph::{Graph, Hop, Port};
use crate::ledger::{Entry, State};
use crate::perform::{self, Performed, WholeRun};

const MAX_DEPTH: usize = 32;

/// How many failures a workflow spells out. Its ledger has them all.
const REPORTED: usize = 10;

/// One workflow within a run.
pub struct Scope<'a> {
    pub run: &'a WholeRun,
    pub workflow: &'a Workflow,
    /// With its path, and the connections that it has brought.
    pub cx: &'a Context,
    pub logs: Logs,
    /// The action or iteration that calls it.
    pub caller: Option<&'a Entry>,
    pub depth: usize,
    graph: Graph,
    parameters: Parameters,
}

/// How a workflow is called.
pub struct Call<'a> {
    pub run: &'a WholeRun,
    pub caller: Option<&'a Entry>,
    pub depth: usize,
    pub inherited: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Waiting,
    Running,
    Done,
    False,
    Failed,
    /// A condition that failed to answer.
    Undecided,
    /// On a branch that was not taken.
    Skipped,
    /// After a failure.
    Blocked,
}

#[derive(Clone)]
struct Place {
    mark: Mark,
    round: u64,
    rows: Arc<ResultRows>,
    /// Whether it ran now, and was not taken from the ledger.
    is_fresh: bool,
}

struct Flow<'a> {
    scope: &'a Scope<'a>,
    places: Vec<Place>,
    /// Hops that have fired, and wait to go back.
    turning: Vec<Hop>,
    variables: BTreeMap<String, String>,
    /// What the workflow passes on, and its counts.
    outcome: Outcome,
    failures: Vec<(usize, Problems)>,
    received: Arc<ResultRows>,
    stop: CancellationToken,
}

/// `cx` has the workflow's document, its given values and the rows that it receives.
pub fn run(workflow: &Workflow, cx: &Context, Call { run, caller, depth, inherited }: Call) -> Result<Outcome> {
    if depth > MAX_DEPTH {
        return Err(Problem::new(codes::NESTED_TOO_DEEP).arg("limit", MAX_DEPTH).into());
    }
    let mut problems = Problems::default();
    let workflow = &workflow.enabled(&mut problems).0;
    let (graph, parameters, found) = samovar_engine::apart(|| checked(workflow, cx, &inherited))?;
    problems.add(found);
    problems.or(())?;
    // The project's variables are left out, since a called document's defaults go before them.
    let own =
        workflow.parameters.keys().chain(cx.given.keys()).chain(inherited.keys()).map(String::as_str).chain([BIZDATE]);
    let mut variables = BTreeMap::new();
    own.filter_map(|name| Some((name, parameters.get(name).ok()?)))
        .for_each(|(name, value)| handover::set(&mut variables, name, value));
    let scope = Scope { run, workflow, cx, logs: Logs::of(cx), caller, depth, graph, parameters };
    let places =
        vec![Place { mark: Mark::Waiting, round: 0, rows: Arc::default(), is_fresh: false }; workflow.actions.len()];
    let (turning, outcome, failures) = Default::default();
    Flow {
        scope: &scope,
        places,
        turning,
        variables,
        outcome,
        failures,
        received: cx.received.clone(),
        stop: cx.stop.child_token(),
    }
    .run(&cx.stop)
}

impl<'a> Flow<'a> {
    fn run(mut self, outer: &CancellationToken) -> Result<Outcome> {
        let (scope, (sender, ended)) = (self.scope, mpsc::channel());
        std::thread::scope(|threads| {
            loop {
                while let Some((action, fired)) = self.next().filter(|_| !self.stop.is_cancelled()) {
                    let (cx, sender) = (self.begin(action, &fired), sender.clone());
                    let is_due = self.is_due(action, &fired);
                    threads.spawn(move || {
                        sender
                            .send((action, guarded(|| perform::action(action, scope.graph.kinds[action], is_due, cx))))
                    });
                }
                let is_running = self.places.iter().any(|place| place.mark == Mark::Running);
                let Some((action, performed)) = is_running.then(|| ended.recv().ok()).flatten() else { break };
                self.end(action, performed);
            }
        });
        if outer.is_cancelled() {
            return Err(stopped());
        }
        let is_private = |name: &str| scope.workflow.private_variables.iter().any(|own| names::same(own, name));
        self.outcome.handover.variables.retain(|name, _| !is_private(name));
        let problems = self.failures.into_iter().take(REPORTED).flat_map(|(_, problems)| problems);
        Problems::from(problems.collect::<Vec<_>>()).or(self.outcome)
    }

    /// Whether an action runs again although the run that this one resumes has done it. What runs a document never does.
    fn is_due(&self, action: usize, fired: &[Hop]) -> bool {
        let Scope { graph, run, .. } = self.scope;
        match graph.kinds[action].map(|kind| kind.category) {
            // A handler deals with the failure that has just happened.
            Some(ActionCategory::Task) => fired.iter().any(|hop| {
                hop.port != Port::Success && self.places[hop.from].is_fresh && self.places[hop.from].mark != Mark::False
            }),
            // An answer that led to an abort would otherwise do so for ever.
            Some(ActionCategory::Condition) => {
                let later = (0..self.places.len()).filter(|later| graph.reaches[action][*later]);
                let begun: Vec<_> = later
                    .filter_map(|later| {
                        let entry = run.ledger.earlier(&self.entry(later, self.places[later].round + 1).key)?;
                        graph.kinds[later].filter(|_| entry.state != State::Skipped)
                    })
                    .collect();
                begun.iter().any(|kind| kind.role == Role::Aborts)
                    && begun.iter().all(|kind| kind.category != ActionCategory::Run)
            }
            _ => false,
        }
    }

    fn fires(&self, hop: &Hop) -> bool {
        match self.places[hop.from].mark {
            Mark::Done => hop.port != Port::Failure,
            Mark::False | Mark::Failed => hop.port != Port::Success,
            Mark::Undecided => hop.port == Port::Always,
            _ => false,
        }
    }

    fn has_ended(&self, action: usize) -> bool {
        !matches!(self.places[action].mark, Mark::Waiting | Mark::Running)
    }

    /// Whether `hop` leaves a cycle that may still come round and fire it.
    fn is_open(&self, hop: &Hop) -> bool {
        let graph = &self.scope.graph;
        let left = graph
            .back
            .iter()
            .map(|back| back.to)
            .filter(|head| graph.is_in_cycle(*head, hop.from) && !graph.is_in_cycle(*head, hop.to));
        left.into_iter().any(|head| {
            self.turning.iter().any(|back| back.to == head)
                || (0..self.places.len()).any(|action| !self.has_ended(action) && graph.is_in_cycle(head, action))
        })
    }

    /// The next action to start, with the hops that lead there. On the way it marks those that will not run.
    fn next(&mut self) -> Option<(usize, Vec<Hop>)> {
        let graph = &self.scope.graph;
        if self.scope.workflow.one_at_a_time && self.places.iter().any(|place| place.mark == Mark::Running) {
            return None;
        } else if self.scope.workflow.one_at_a_time && !self.turning.is_empty() {
            return self.turn();
        }
        let mut action = 0;
        while let Some(hops) = graph.into.get(action) {
            let (fired, others): (Vec<Hop>, Vec<Hop>) = hops.iter().partition(|hop| self.fires(hop));
            let silent: Vec<_> =
                others.into_iter().filter(|hop| fired.iter().all(|other| other.from != hop.from)).collect();
            if self.places[action].mark != Mark::Waiting
                || silent.iter().any(|hop| !self.has_ended(hop.from) || self.is_open(hop))
            {
                action += 1;
                continue;
            }
            let is_blocked = silent.iter().any(|hop| {
                hop.port == Port::Success
                    && matches!(self.places[hop.from].mark, Mark::Failed | Mark::Undecided | Mark::Blocked)
            });
            // A condition that says no holds it back, unless its other branch is what has arrived.
            let is_denied = silent.iter().any(|hop| {
                let has_answered = graph.kinds[hop.from].is_some_and(|kind| kind.role == Role::Asks)
                    && matches!(self.places[hop.from].mark, Mark::Done | Mark::False);
                has_answered && fired.iter().all(|other| !graph.reaches[hop.from][other.from])
            });
            let when =
                Common::of(&self.scope.workflow.actions[action].settings, &self.scope.parameters.with(&self.variables))
                    .unwrap_or_default()
                    .when;
            if hops.is_empty() || (!fired.is_empty() && (when == When::Any || !(is_blocked || is_denied))) {
                return Some((action, fired));
            }
            self.places[action].mark = if is_blocked { Mark::Blocked } else { Mark::Skipped };
            if self.places[action].round == 0 {
                // Only the canvas needs it.
                let _ = self.scope.run.ledger.write(&[Entry { state: State::Skipped, ..self.entry(action, 1) }]);
            }
            action = 0;
        }
        self.turn()
    }

    fn turn(&mut self) -> Option<(usize, Vec<Hop>)> {
        let reaches = &self.scope.graph.reaches;
        let is_over = |hop: &Hop| {
            (0..self.places.len()).all(|action| !reaches[hop.to][action] || self.places[action].mark != Mark::Running)
        };
        let hop = self.turning.iter().copied().find(is_over)?;
        self.turning.retain(|other| !reaches[hop.to][other.to]);
        let limit = self.scope.workflow.rounds();
        if self.places[hop.to].round > limit {
            let problem = Problem::new(codes::TOO_MANY_ROUNDS)
                .arg("limit", limit)
                .step(&self.scope.workflow.actions[hop.to].name);
            self.failures.insert(0, (usize::MAX, problem.into()));
            self.stop.cancel();
            return None;
        }
        Some((hop.to, vec![hop]))
    }

    fn entry(&self, action: usize, round: u64) -> Entry {
        Entry::of_action(self.scope.caller, &self.scope.workflow.actions[action].name, round)
    }

    fn begin(&mut self, action: usize, fired: &[Hop]) -> ActionContext<'a> {
        let sources = || fired.iter().map(|hop| &self.places[hop.from]);
        let rows = sources().map(|place| &place.rows).rfind(|rows| !rows.fields.is_empty());
        let received = rows.or(fired.is_empty().then_some(&self.received)).cloned().unwrap_or_default();
        let has_failed = sources().any(|place| place.mark != Mark::Done);
        if fired.iter().any(|hop| self.scope.graph.reaches[action][hop.from]) {
            let later =
                self.places.iter_mut().zip(&self.scope.graph.reaches[action]).filter(|(_, is_later)| **is_later);
            later.for_each(|(place, _)| place.mark = Mark::Waiting);
        }
        let round = self.places[action].round + 1;
        self.places[action] = Place { mark: Mark::Running, round, rows: received.clone(), is_fresh: true };
        let (variables, parameters) = (self.variables.clone(), self.scope.parameters.with(&self.variables));
        ActionContext {
            options: self.scope.run.options,
            scope: self.scope,
            entry: self.entry(action, round),
            variables,
            parameters,
            received,
            has_failed,
            stop: self.stop.clone(),
        }
    }

    fn end(&mut self, action: usize, performed: Result<Performed>) {
        let (graph, name) = (&self.scope.graph, &self.scope.workflow.actions[action].name);
        let role = graph.kinds[action].map_or(Role::Acts, |kind| kind.role);
        self.places[action].mark = match performed {
            Ok(Performed {
                outcome: Outcome { is_false, handover: Handover { rows, variables }, rows: count, bad_rows, commits },
                is_fresh,
            }) => {
                for (name, value) in variables {
                    handover::set(&mut self.variables, &name, value.clone());
                    handover::set(&mut self.outcome.handover.variables, &name, value);
                }
                rows.into_iter().for_each(|rows| {
                    (self.places[action].rows, self.outcome.handover.rows) = (rows.clone(), Some(rows))
                });
                self.outcome = Outcome {
                    rows: self.outcome.rows + count,
                    bad_rows: self.outcome.bad_rows + bad_rows,
                    commits: self.outcome.commits + commits,
                    ..std::mem::take(&mut self.outcome)
                };
                self.places[action].is_fresh = is_fresh;
                if role == Role::Forgives {
                    self.failures
                        .retain(|(failed, _)| !graph.reaches.get(*failed).is_some_and(|reached| reached[action]));
                }
                // A script that says no has failed, unless a hop takes that as its answer.
                let is_asked = graph
                    .into
                    .iter()
                    .flatten()
                    .chain(&graph.back)
                    .any(|hop| hop.from == action && hop.port != Port::Success);
                if is_false && role == Role::Scripts && !is_asked {
                    self.failures.push((action, Problem::new(codes::SCRIPT_FALSE).step(name).into()));
                }
                if is_false { Mark::False } else { Mark::Done }
            }
            Err(problems) if perform::is_stop(&problems) => Mark::Blocked,
            Err(problems) => {
                let problems = problems.step(name);
                let errors: Vec<_> =
                    problems.problems.iter().filter(|problem| problem.is_error()).map(Problem::to_string).collect();
                handover::set(&mut self.variables, ERROR, secrets::masked(&errors.join("\n")));
                if self.failures.iter().filter(|(failed, _)| *failed == action).count() < REPORTED {
                    self.failures.push((action, problems));
                }
                if role == Role::Aborts {
                    self.stop.cancel();
                }
                if role == Role::Asks { Mark::Undecided } else { Mark::Failed }
            }
        };
        self.turning.extend(graph.back.iter().filter(|hop| hop.from == action && self.fires(hop)).collect::<Vec<_>>());
    }
}
