use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};

use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, Field, Fields};
use chrono_tz::Tz;
use indexmap::IndexMap;
use samovar_model::{Problem, Problems, Result, names};
use samovar_step::codes::UNKNOWN_FIELD;
use samovar_step::convert::{Conversion, Rules};
use samovar_step::jobs::{self, guarded, timed};
use samovar_step::operator::{Operator, Outlet, Work, WorkContext, Worker};
use samovar_step::types::Cast;
use samovar_step::{Category, Plan, PlanContext, Rows, Step};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::Code;
use crate::analysis::Scripts;
use crate::codes;
use crate::interpreter::{self, Host, time_limit};
use crate::program::{Given, Named, Program};
use crate::rows::{Machine, Made};

const RESERVED: &str = "await break case catch class const continue debugger default delete do else enum export extends false finally \
    for function if import in instanceof let new null return super switch this throw true try typeof var void while with yield";

/// Runs JavaScript for each row. Its fields are variables, and variables keep their values from row to row.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Script {
    /// `skipRow()` leaves the row out, and `putRow({ ... })` gives a further one. An exception makes a bad row.
    code: Code,
    /// The variables that become fields, and their types. One with the name of an incoming field replaces it.
    #[serde(default)]
    fields: IndexMap<String, Cast>,
    /// Those of `fields` that never replace an incoming field. If the name is taken, they get a number, as in `name_1`.
    #[serde(default)]
    added: Vec<String>,
    /// For a field whose variable has another name, that name.
    #[serde(default)]
    variables: IndexMap<String, String>,
    /// Cuts off the fraction of a number for a field of whole numbers, and takes a number for a time as milliseconds.
    #[serde(default)]
    lenient: bool,
    /// Gives each field as an object with methods such as `getString()` and `setValue(x)`, which changes the field.
    #[serde(default)]
    field_objects: bool,
    /// Runs once before the first row.
    start: Option<Code>,
    /// Runs once after the last row.
    end: Option<Code>,
    /// How long the script may take for one row.
    #[serde(default = "time_limit")]
    time_limit_seconds: f64,
}

/// A field's name as JavaScript can spell it.
fn variable(field: &str) -> String {
    let name = field.replace(|c: char| !c.is_alphanumeric() && c != '$', "_");
    let needs_more =
        name.starts_with(char::is_numeric) || name.is_empty() || RESERVED.split_whitespace().any(|word| word == name);
    if needs_more { format!("_{name}") } else { name }
}

/// Whether it has a statement such as `row[i] = x`.
fn sets_row(code: &str) -> bool {
    code.split("row[").skip(1).filter_map(|rest| rest.split_once(']')).any(|(_, after)| {
        after.trim_start_matches([' ', ']', '+']).strip_prefix('=').is_some_and(|value| !value.starts_with('='))
    })
}

impl Script {
    fn outputs(&self, input: &Rows, mentioned: &HashSet<String>, cx: &PlanContext) -> Result<Vec<Given>> {
        let output = |(name, cast): (&String, &Cast)| {
            let (at, own) = (format!("fields/{name}"), variable(self.variables.get(name).unwrap_or(name)));
            if !mentioned.contains(&own) && !mentioned.contains("putRow") && !mentioned.contains("eval") {
                return Err(names::unknown(codes::NEVER_SET, &own, mentioned.iter().map(String::as_str)).at(at).into());
            }
            let field = match input.find(name) {
                Ok(_) if self.added.contains(name) => &samovar_transforms::free_name(name, input.names()),
                Ok(replaced) => input.field(replaced).name(),
                Err(_) => name,
            };
            let conversion = cx.conversion_from_text(cast).map_err(|problems| problems.at(&at))?;
            Ok(Given { field: Named::new(field, own, &conversion.to), conversion, place: None })
        };
        let outputs = Problems::gather(self.fields.iter().map(output))?;
        let mut named =
            self.variables.keys().map(|name| (name, "variables")).chain(self.added.iter().map(|name| (name, "added")));
        if let Some((name, at)) = named.find(|(name, _)| !self.fields.contains_key(*name)) {
            return Err(names::unknown(UNKNOWN_FIELD, name, self.fields.keys().map(String::as_str)).at(at).into());
        } else if !outputs.is_empty() {
            samovar_step::rows::unique(outputs.iter().map(|output| output.field.name.as_str()))
                .map_err(|problems| problems.at("fields"))?;
        }
        Ok(outputs)
    }
}

impl Step for Script {
    const TYPE: &str = "script";
    const TITLE: &str = "Script";
    const CATEGORY: Category = Category::Transform;
    const ALIASES: &[&str] = &["JavaScript", "Modified JavaScript value", "JavaScript代码", "脚本"];

    fn plan(&self, cx: &PlanContext) -> Result<Plan> {
        let (input, mut scripts) = (cx.input(0)?, Scripts::default());
        let text = |code: &Option<Code>| code.as_ref().map(|code| code.0.clone()).unwrap_or_default();
        let texts = [("start", text(&self.start)), ("code", self.code.0.clone()), ("end", text(&self.end))];
        let parsed =
            Problems::gather(texts.iter().map(|(at, text)| scripts.parse(text).map_err(|problems| problems.at(at))))?;
        let mentioned: HashSet<_> = parsed.iter().flat_map(|script| scripts.mentioned(script)).collect();
        let declared = [0, 1].map(|part| scripts.declared(&parsed[part]));

        let mut outputs = self.outputs(&input, &mentioned, cx)?;
        let variables = Vec::from_iter(outputs.iter().map(|output| output.field.variable.clone()));
        let named = |(index, name)| Named::new(name, variable(name), input.field(index).data_type());
        let (all_inputs, code) = (Vec::from_iter(input.names().enumerate().map(named)), &self.code.0);
        // A script's own `row` is left alone, unless it first reads Kettle's.
        let has_row = mentioned.contains("row")
            && (code.contains("row[") || code.contains("row."))
            && !all_inputs.iter().map(|input| &input.variable).chain(&variables).any(|name| name == "row")
            && !scripts.mentioned(&parsed[0]).contains("row")
            && (!declared[1].contains("row") || mentioned.contains("getInputRowMeta"));

        // Only the fields that it names are converted.
        let takes_all =
            has_row || ["eval", "Function", "globalThis", "createRowCopy"].iter().any(|name| mentioned.contains(*name));
        let (arguments, inputs): (Vec<_>, Vec<_>) = (input.columns().into_iter().zip(all_inputs.clone()))
            .filter(|(_, field)| takes_all || mentioned.contains(&field.variable))
            .unzip();
        if !inputs.is_empty() {
            samovar_step::rows::unique(inputs.iter().map(|input| input.variable.as_str()))
                .map_err(|problems| problems.at("code"))?;
        }
        if self.field_objects || (has_row && !declared[1].contains("row") && sets_row(code)) {
            for (place, field) in inputs.iter().enumerate() {
                let to = input.field(input.find(&field.name)?).data_type().clone();
                let conversion = Conversion::new(to, Rules::Exact, cx.project.zone);
                if conversion.check(&DataType::Utf8).is_ok() && outputs.iter().all(|own| own.field.name != field.name) {
                    outputs.push(Given { field: field.clone(), conversion, place: Some(place) });
                }
            }
        }
        let stands_alone = scripts.parse(&format!("{{ {code}\n}}")).is_err();
        let is_stateless = !(stands_alone || has_row || self.field_objects)
            && parsed[2].statements().is_empty()
            && scripts.is_stateless(
                &parsed[0],
                &parsed[1],
                &inputs.iter().map(|input| input.variable.clone()).collect(),
                &variables,
            );
        let wanted = mentioned
            .into_iter()
            .filter(|name| !declared.iter().any(|names| names.contains(name)) && !variables.contains(name))
            .collect();
        let [(_, start), (_, code), (_, end)] = texts;
        let operator = Arc::new(Scripted {
            program: Arc::new(Program {
                start,
                code,
                end,
                inputs,
                all_inputs,
                outputs,
                wanted,
                declared,
                is_stateless,
                stands_alone,
                has_row,
                has_objects: self.field_objects,
                is_lenient: self.lenient,
            }),
            variables: Arc::new(cx.parameters.all()),
            zone: cx.project.zone,
            seconds: self.time_limit_seconds,
        });
        Ok(Plan::Operate { arguments: Some(input.arguments(arguments)?), operator })
    }
}

struct Scripted {
    program: Arc<Program>,
    variables: Arc<BTreeMap<String, String>>,
    zone: Tz,
    seconds: f64,
}

enum Task {
    Start,
    Rows(RecordBatch),
    End,
}

/// A thread with an interpreter, which ends when this is dropped.
struct Lane {
    tasks: Sender<(Task, SyncSender<Result<Made>>)>,
    progress: Arc<AtomicU64>,
}

struct Scripting {
    scripted: Arc<Scripted>,
    host: Host,
    cx: WorkContext,
    /// Each but the first is started by the first batch that it gets.
    lanes: Vec<std::sync::OnceLock<Result<Lane>>>,
    turn: AtomicUsize,
}

impl Operator for Scripted {
    fn fields(&self) -> Fields {
        self.program
            .outputs
            .iter()
            .map(|output| Field::new(&output.field.name, output.conversion.to.clone(), true))
            .collect()
    }

    fn needs_all_rows(&self) -> bool {
        !self.program.is_stateless
    }

    fn open(self: Arc<Self>, cx: &WorkContext) -> Result<Arc<dyn Worker>> {
        let (variables, handover, say) = (self.variables.clone(), cx.handover.clone(), cx.say.clone());
        let host = Host { zone: self.zone, variables, handover, say, stop: cx.stop.child_token() };
        let lanes =
            (0..if self.program.is_stateless { jobs::cores() } else { 1 }).map(|_| Default::default()).collect();
        Ok(Arc::new(Scripting { scripted: self, host, cx: cx.clone(), lanes, turn: 0.into() }))
    }
}

/// An answer to come, and what shows that its thread is not stuck.
type Ticket = (Receiver<Result<Made>>, Arc<AtomicU64>);

impl Scripting {
    fn start_lane(&self, runs_start: bool) -> Result<Lane> {
        let (tasks, queue) = channel::<(Task, SyncSender<Result<Made>>)>();
        let (program, host, progress) = (self.scripted.program.clone(), self.host.clone(), Arc::<AtomicU64>::default());
        let (lane, busy) = (Lane { tasks, progress: progress.clone() }, self.cx.busy_nanos.clone());
        interpreter::spawn(move || {
            let mut machine = guarded(|| {
                let mut machine = Machine::new(program.clone(), &host, progress)?;
                runs_start.then(|| machine.run_once("start", &program.start)).transpose().map(|_| machine)
            });
            for (task, answer) in queue {
                let made = timed(&busy, || {
                    guarded(|| match (machine.as_mut().map_err(|problems| problems.clone())?, task) {
                        (machine, Task::Start) => machine.run_once("start", &program.start),
                        (machine, Task::Rows(rows)) => machine.run(&rows),
                        (machine, Task::End) => machine.run_once("end", &program.end),
                    })
                });
                // After a failure the interpreter is in no state to go on.
                made.as_ref().err().into_iter().for_each(|problems| machine = Err(problems.clone()));
                drop(answer.send(made));
            }
        })?;
        Ok(lane)
    }

    fn submit(&self, index: usize, task: Task) -> Result<Ticket> {
        let lane = self.lanes[index].get_or_init(|| self.start_lane(index > 0)).as_ref().map_err(Clone::clone)?;
        let (answer, answered) = sync_channel(1);
        lane.tasks.send((task, answer)).map_err(|_| Problem::internal("a script's thread was lost"))?;
        Ok((answered, lane.progress.clone()))
    }

    fn pass(&self, (answer, progress): Ticket, outlet: &mut dyn Outlet) -> Result<()> {
        let Made { owners, fields, bad } =
            interpreter::watch(&answer, &progress, self.scripted.seconds, &self.host.stop)?;
        for (row, problem) in bad {
            // A row of the start or the end script has no input row to be set aside.
            outlet.reject(row.ok_or_else(|| problem.clone())? as usize, problem);
        }
        if owners.is_empty() { Ok(()) } else { outlet.emit(&owners, fields).map(drop) }
    }
}

impl Worker for Scripting {
    fn times_itself(&self) -> bool {
        true
    }

    fn start(&self, outlet: &mut dyn Outlet) -> Result<()> {
        self.pass(self.submit(0, Task::Start)?, outlet)
    }

    /// Jobs run in any order, so a script that carries state gets its batch only when its turn has come.
    fn work(self: Arc<Self>, rows: RecordBatch) -> Result<Work> {
        if !self.scripted.program.is_stateless {
            return Ok(Box::new(move |outlet| self.pass(self.submit(0, Task::Rows(rows))?, outlet)));
        }
        let ticket = self.submit(self.turn.fetch_add(1, Ordering::Relaxed) % self.lanes.len(), Task::Rows(rows))?;
        Ok(Box::new(move |outlet| self.pass(ticket, outlet)))
    }

    fn finish(&self, outlet: &mut dyn Outlet) -> Result<()> {
        self.pass(self.submit(0, Task::End)?, outlet)
    }
}

impl Drop for Scripting {
    fn drop(&mut self) {
        self.host.stop.cancel();
    }
}
