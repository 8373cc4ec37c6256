//! From checked steps to stages, queues and sinks. It is one pass from the last step to the first, so each
//! step knows which of its columns any later step reads, down to the sources.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use chrono_tz::Tz;
use datafusion::logical_expr::{Expr, LogicalPlan};
use samovar_model::graph::{ERRORS, MAIN, Port};
use samovar_model::{Problem, Result};
use samovar_step::operator::Operator;
use samovar_step::rows::InputTable;
use samovar_step::sink::Sink;
use samovar_step::source::Source;
use samovar_step::{Plan, Rows, codes};

use crate::bad_rows;
use crate::check::{Checked, Planned};
use crate::meters::{HopMeter, StepMeter};
use crate::operate::{Input, Operated, Slot};
use crate::query::{self, Query, Resources};
use crate::rowwise::{self, Rowwise, places};
use crate::stage::{Errors, Fused, Outlet, Ports, Reader, Tap};

pub enum Head {
    Source(Arc<dyn Source>),
    Query(Query),
    Operator(Operated),
}

pub struct Stage {
    pub step: usize,
    pub head: Head,
    pub ports: Arc<Ports>,
}

pub struct Output {
    /// Its number among the queues' ends. It is not the step's, which may head a stage that sorts for the sink.
    pub node: usize,
    pub sink: Arc<dyn Sink>,
    pub queue: usize,
    pub meter: Arc<StepMeter>,
}

#[derive(Default)]
pub struct Wired {
    pub stages: Vec<Stage>,
    pub outputs: Vec<Output>,
    pub hops: Vec<Arc<HopMeter>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose<'a> {
    Run,
    /// The sinks get their rows, but the operators that write are left out, and no bad row is saved.
    Rehearsal,
    /// As a rehearsal with no sinks, in which this port is read.
    Preview(&'a Port, &'a SchemaRef),
}

pub struct Wiring<'a> {
    checked: &'a Checked,
    meters: &'a [Arc<StepMeter>],
    resources: &'a Arc<Resources>,
    zone: Tz,
    /// The readers found so far. Their columns are still indices into the port's whole schema.
    taps: HashMap<Port, Vec<Tap>>,
    wired: Wired,
}

fn all(schema: &SchemaRef) -> Vec<usize> {
    (0..schema.fields().len()).collect()
}

fn project(schema: &SchemaRef, columns: &[usize]) -> Result<SchemaRef> {
    schema.project(columns).map(Arc::new).map_err(codes::arrow)
}

fn tap(schema: &SchemaRef, columns: Vec<usize>, reader: Reader) -> Result<Tap> {
    Ok(Tap { schema: project(schema, &columns)?, columns, numbered: false, positioned: false, counted: None, reader })
}

fn outlet(schema: &SchemaRef, columns: Vec<usize>, mut taps: Vec<Tap>) -> Result<Outlet> {
    taps.iter_mut().for_each(|tap| tap.columns = places(&tap.columns, &columns));
    Ok(Outlet { schema: project(schema, &columns)?, columns, taps })
}

fn read_by<'a>(taps: impl IntoIterator<Item = &'a Tap>) -> Vec<usize> {
    ascending(taps.into_iter().flat_map(|tap| &tap.columns))
}

fn ascending<'a>(columns: impl Iterator<Item = &'a usize>) -> Vec<usize> {
    columns.copied().collect::<BTreeSet<_>>().into_iter().collect()
}

fn only_input(plan: &LogicalPlan) -> Result<InputTable> {
    rowwise::only_input(plan).ok_or_else(|| Problem::internal("a row-by-row plan without one input").into())
}

/// What one step's ports must give.
struct Demand {
    columns: Vec<usize>,
    main: Vec<Tap>,
    rest: Vec<Tap>,
    errors: Option<Errors>,
}

impl<'a> Wiring<'a> {
    pub fn new(checked: &'a Checked, meters: &'a [Arc<StepMeter>], resources: &'a Arc<Resources>, zone: Tz) -> Self {
        Self { checked, meters, resources, zone, taps: HashMap::new(), wired: Wired::default() }
    }

    pub fn wire(mut self, purpose: Purpose) -> Result<Wired> {
        if let Purpose::Preview(port, schema) = purpose {
            self.taps.insert(port.clone(), vec![tap(schema, all(schema), Reader::Preview)?]);
        }
        for &step in self.checked.graph.order.iter().rev() {
            if let Some(planned) = &self.checked.steps[step] {
                self.step(step, planned, purpose).map_err(|problems| problems.step(&self.checked.names[step]))?;
            }
        }
        let mut producers = Vec::new();
        for stage in &self.wired.stages {
            stage.ports.each_reader(&mut |reader| {
                if let Reader::Queue(queue) = reader {
                    producers.push((*queue, stage.step));
                }
            });
        }
        self.resources.queues.connect(producers.into_iter(), 2 * self.checked.names.len());
        self.wired.hops.reverse();
        Ok(self.wired)
    }

    fn demand(&mut self, step: usize, planned: &Planned, purpose: Purpose) -> Result<Demand> {
        let port = |name: &str| Port { step, name: name.to_owned() };
        let rest = if let Plan::Split { rest, .. } = planned.plan { self.taps.remove(&port(rest)) } else { None };
        let (main, rest) = (self.taps.remove(&port(MAIN)).unwrap_or_default(), rest.unwrap_or_default());
        // In a preview the step that takes the bad rows may be left out. They still do not count against the limit.
        let is_drawn = self.checked.graph.inputs.iter().flatten().flatten().any(|input| *input == port(ERRORS));
        let is_saved = !is_drawn && purpose == Purpose::Run && self.checked.controls.dirty.is_some();
        let errors = self.taps.remove(&port(ERRORS)).or((is_drawn || is_saved).then(Vec::new));
        let errors = errors.zip(planned.ports.get(ERRORS)).map(|(taps, schema)| {
            let width = bad_rows::row_width(schema);
            let columns = if is_saved { (0..width).collect() } else { read_by(&taps) };
            outlet(schema, columns, taps).map(|outlet| Errors { outlet, width, is_saved })
        });
        // A step that is there for its bad rows, or that nothing follows, is there to check every field.
        let checks_all = errors.is_some() || (main.is_empty() && rest.is_empty());
        let columns = if checks_all { all(&planned.ports[MAIN]) } else { read_by(main.iter().chain(&rest)) };
        Ok(Demand { columns, main, rest, errors: errors.transpose()? })
    }

    fn step(&mut self, step: usize, planned: &Planned, purpose: Purpose) -> Result<()> {
        let is_preview = matches!(purpose, Purpose::Preview(..));
        let (meter, schema) = (self.meters[step].clone(), &planned.ports[MAIN]);
        let Demand { columns, mut main, rest, errors } = self.demand(step, planned, purpose)?;
        let (rows, split) = match &planned.plan {
            Plan::Source(source) => {
                let ports = Arc::new(Ports { meter, is_last: true, main: outlet(schema, columns, main)?, errors });
                self.wired.stages.push(Stage { step, head: Head::Source(source.clone()), ports });
                return Ok(());
            }
            Plan::Operate { arguments, operator } if purpose != Purpose::Run && operator.target().is_some() => {
                match arguments {
                    Some(written) => (written.clone(), None),
                    None => return Ok(()),
                }
            }
            Plan::Operate { arguments, operator } => {
                let columns = if operator.target().is_some() { Vec::new() } else { columns };
                let ports = Ports { meter, is_last: true, main: outlet(schema, columns, main)?, errors };
                return self.operate(step, planned, arguments.as_ref(), operator.clone(), ports);
            }
            Plan::Split { input, condition, .. } => (input.clone(), Some(condition)),
            Plan::Sink { rows, clustered_by, sink } if !is_preview => {
                let node = self.checked.names.len() + step;
                let queue = self.resources.queues.add(node, meter.clone());
                self.wired.outputs.push(Output { node, sink: sink.clone(), queue, meter: meter.clone() });
                main.push(tap(schema, all(schema), Reader::Queue(queue))?);
                let keys = clustered_by.iter().map(|index| rows.column(*index).sort(true, true));
                (
                    if clustered_by.is_empty() {
                        rows.clone()
                    } else {
                        Rows::build(rows.clone().builder().sort(keys))?
                    },
                    None,
                )
            }
            Plan::Rows(rows) | Plan::Sink { rows, .. } => (rows.clone(), None),
        };
        let (plan, is_last) = (&rows.0, is_preview || !matches!(planned.plan, Plan::Sink { .. }));
        let rest = (!rest.is_empty()).then(|| outlet(schema, columns.clone(), rest)).transpose()?;
        let main = outlet(schema, columns, main)?;
        if rowwise::is_rowwise(plan) {
            return self.fuse(step, planned, plan, split, rest, Ports { meter, is_last, main, errors });
        }

        let (plan, first_part) = query::split_off_rowwise(plan)?;
        let (query, scans) = Query::new(plan, &main.columns, step, &meter, self.resources)?;
        let scan_taps = scans
            .into_iter()
            .map(|scan| Ok((tap(&scan.table.schema, scan.columns, Reader::Queue(scan.queue))?, scan.table)));
        let scan_taps = scan_taps.collect::<Result<Vec<_>>>()?;
        match first_part {
            Some((first_part, schema)) => {
                let taps: Vec<_> = scan_taps.into_iter().map(|(tap, _)| tap).collect();
                let columns = if errors.is_some() { all(&schema) } else { read_by(&taps) };
                let ports =
                    Ports { meter: meter.clone(), is_last: false, main: outlet(&schema, columns, taps)?, errors };
                self.fuse(step, planned, &first_part, None, None, ports)?;
            }
            None => scan_taps.into_iter().for_each(|(tap, table)| self.read(step, planned, &table, tap)),
        }
        self.wired.stages.push(Stage {
            step,
            head: Head::Query(query),
            ports: Arc::new(Ports { meter, is_last, main, errors: None }),
        });
        Ok(())
    }

    /// Makes a row-by-row plan part of the stage that feeds it.
    fn fuse(
        &mut self,
        step: usize,
        planned: &Planned,
        plan: &LogicalPlan,
        split: Option<&Expr>,
        rest: Option<Outlet>,
        ports: Ports,
    ) -> Result<()> {
        let table = only_input(plan)?;
        let rowwise = Rowwise::new(plan, split, &ports.main.columns, self.zone)?;
        let of_bad_rows = ports.errors.as_ref().map(Errors::reads).unwrap_or_default();
        let columns = ascending(rowwise.reads.iter().chain(&of_bad_rows));
        let fused = Fused {
            reads: places(&rowwise.reads, &columns),
            bad_row_reads: places(&of_bad_rows, &columns),
            rowwise,
            rest,
            ports,
        };
        let tap = tap(&table.schema, columns, Reader::Rowwise(Box::new(fused)))?;
        self.read(step, planned, &table, tap);
        Ok(())
    }

    /// Makes an operator the head of a stage, behind a queue whose rows keep their positions.
    fn operate(
        &mut self,
        step: usize,
        planned: &Planned,
        arguments: Option<&Rows>,
        operator: Arc<dyn Operator>,
        ports: Ports,
    ) -> Result<()> {
        let mut slots: Vec<_> = ports.main.columns.iter().map(|column| planned.slots[*column]).collect();
        let mut input = None;
        if let Some(Rows(plan)) = arguments {
            let table = only_input(plan)?;
            let arguments = Rowwise::new(plan, None, &Vec::from_iter(0..plan.schema().fields().len()), self.zone)?;
            let of_bad_rows = ports.errors.as_ref().map(Errors::reads).unwrap_or_default();
            let passed =
                slots.iter().filter_map(|slot| if let Slot::Input(column) = slot { Some(column) } else { None });
            let columns = ascending(passed.chain(&arguments.reads).chain(&of_bad_rows));
            for slot in &mut slots {
                if let Slot::Input(column) = slot {
                    *column = places(&[*column], &columns)[0];
                }
            }
            let (reads, bad_row_reads) = (places(&arguments.reads, &columns), places(&of_bad_rows, &columns));
            let queue = self.resources.queues.add(step, ports.meter.clone());
            let tap = tap(&table.schema, columns, Reader::Queue(queue))?;
            let fields = tap.schema.fields().iter().cloned().chain([Arc::new(Field::new("", DataType::UInt64, false))]);
            let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
            self.read(step, planned, &table, Tap { positioned: true, schema, ..tap });
            input = Some(Arc::new(Input { queue, arguments, reads, bad_row_reads }));
        }
        let head = Head::Operator(Operated { operator, input, slots });
        self.wired.stages.push(Stage { step, head, ports: Arc::new(ports) });
        Ok(())
    }

    /// Hangs `tap`, whose columns are those of `table`, on the port that feeds that input of `step`.
    fn read(&mut self, step: usize, planned: &Planned, table: &InputTable, mut tap: Tap) {
        let port = &planned.inputs[table.index];
        tap.numbered = table.numbered && tap.columns.pop_if(|last| *last + 1 == table.schema.fields().len()).is_some();
        let (from, to) = (self.checked.names[port.step].clone(), self.checked.names[step].clone());
        if !self.wired.hops.iter().any(|hop| hop.from == from && hop.port == port.name && hop.to == to) {
            let queue = if let Reader::Queue(queue) = tap.reader { Some(queue) } else { None };
            let hop = Arc::new(HopMeter { from, port: port.name.clone(), to, rows: 0.into(), queue });
            self.wired.hops.push(hop.clone());
            tap.counted = Some((hop, self.meters[step].clone()));
        }
        self.taps.entry(port.clone()).or_default().push(tap);
    }
}
