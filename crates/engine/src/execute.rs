//! One attempt at a wired pipeline: a thread for each stage and each sink, until all have ended or one fails.

use std::collections::HashMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use arrow::array::RecordBatch;
use parking_lot::Mutex;
use samovar_model::Result;
use samovar_model::controls::Level;
use samovar_model::handover::Handover;
use samovar_model::project::Project;
use samovar_model::report::Intent;
use samovar_step::codes::stopped;
use samovar_step::jobs::{self, Jobs, guarded, timed};
use samovar_step::operator::{WorkContext, Worker};
use samovar_step::progress::Cursor;
use samovar_step::sink::{Prepared, WriteContext};
use samovar_step::source::{Chunk, Chunks, Decoded, Origin, Origins, ReadContext, Source};
use samovar_step::target::{Part, Remotes};
use samovar_step::turns::Turns;
use samovar_storage::Place;
use tokio_util::sync::CancellationToken;

use crate::bad_rows::ErrorLimit;
use crate::dirty::Saver;
use crate::log::Logs;
use crate::meters::{self, StepMeter};
use crate::operate::Operating;
use crate::preview::Gathered;
use crate::query::Resources;
use crate::spill::Spill;
use crate::stage::{Harvest, Ports, Reader};
use crate::threads;
use crate::throttle::Throttle;
use crate::wiring::{Head, Output, Stage, Wired};

/// How long a stopped run waits for threads that are deep in a library call. They can publish nothing.
const PATIENCE: Duration = Duration::from_millis(500);

/// What one thread does, and the changes that it has prepared.
type Work = Box<dyn FnOnce(&Attempt) -> Result<Prepared> + Send>;

type Intents = HashMap<String, Vec<Intent>>;

pub struct Attempt {
    pub resources: Arc<Resources>,
    pub origins: Arc<Origins>,
    pub spill: Spill,
    pub error_limit: ErrorLimit,
    pub gathered: Mutex<Gathered>,
    /// Set by the user, or by the first failure.
    pub stop: CancellationToken,
    pub part: Part,
    /// By step.
    pub cursors: HashMap<String, Arc<Cursor>>,
    pub remotes: Arc<Remotes>,
    /// That of the receipt, if there is one.
    pub job: Option<String>,
    pub has_checkpoints: bool,
    pub is_stream: bool,
    pub may_write: bool,
    pub turns: Arc<Turns>,
    pub memory: usize,
    pub throttle: Option<Arc<Throttle>>,
    /// Whether rows should go on at once, however few: in a preview, or under a speed limit.
    pub is_trickling: bool,
    pub saver: OnceLock<Saver>,
    /// In a rehearsal, what each sink would do.
    pub rehearsal: Option<(Project, Mutex<Intents>)>,
    pub logs: Logs,
    pub handover: Arc<Mutex<Handover>>,
}

impl Attempt {
    /// Gives what the sinks have prepared. `staging` holds a folder for each, unless this is a rehearsal.
    pub fn execute(self: &Arc<Self>, mut wired: Wired, staging: Vec<Place>) -> Result<Prepared> {
        wired.stages.sort_by_key(|stage| stage.step);
        let workers = wired.stages.iter().map(|stage| self.open(stage)).collect::<Result<Vec<_>>>()?;
        let (sender, ended) = mpsc::channel();
        let start = |meter: Arc<StepMeter>, work: Work| {
            let (attempt, ended) = (self.clone(), sender.clone());
            let started = threads::spawn(move || {
                drop(ended.send(guarded(|| work(&attempt)).map_err(|problems| problems.step(&meter.name))))
            });
            started.map_err(|problems| sender.send(Err(problems))).ok();
        };
        for (stage, worker) in wired.stages.into_iter().zip(workers) {
            start(
                stage.ports.meter.clone(),
                Box::new(move |attempt| attempt.drive(stage, worker).map(|()| Prepared::default())),
            );
        }
        let mut staging = staging.into_iter();
        for output in wired.outputs {
            let staging = staging.next();
            start(output.meter.clone(), Box::new(move |attempt| attempt.write(&output, staging)));
        }
        drop(sender);

        let mut changes = Prepared::default();
        let failure = loop {
            match ended.recv_timeout(Duration::from_millis(20)) {
                _ if self.stop.is_cancelled() => break stopped(),
                Ok(Ok(prepared)) => changes.extend(prepared),
                Ok(Err(problems)) => break problems,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(changes),
            }
        };
        self.stop.cancel();
        self.resources.queues.abort();
        let deadline = Instant::now() + PATIENCE;
        while ended.recv_timeout(deadline.saturating_duration_since(Instant::now())).is_ok() {}
        Err(failure)
    }

    fn open(&self, Stage { head, ports, .. }: &Stage) -> Result<Option<Arc<dyn Worker>>> {
        let Head::Operator(operated) = head else { return Ok(None) };
        let cx = WorkContext {
            part: self.part,
            remotes: self.remotes.clone(),
            job: self.job.clone(),
            has_checkpoints: self.has_checkpoints,
            is_stream: self.is_stream,
            may_write: self.may_write,
            bytes: ports.meter.bytes.clone(),
            busy_nanos: ports.meter.busy_nanos.clone(),
            handover: self.handover.clone(),
            say: self.logs.say(&ports.meter.name),
            stop: self.stop.clone(),
        };
        operated.operator.clone().open(&cx).map(Some).map_err(|problems| problems.step(&ports.meter.name))
    }

    fn drive(&self, Stage { step, head, ports }: Stage, worker: Option<Arc<dyn Worker>>) -> Result<()> {
        let (mut fused, mut has_preview, mut has_queue) = (Vec::new(), false, false);
        // A step that nothing follows is there to see all the rows, and a watermark moves past them all.
        let mut needs_all = ports.main.taps.is_empty() || self.cursors.contains_key(&ports.meter.name);
        ports.each_reader(&mut |reader| match reader {
            Reader::Rowwise(step) => {
                needs_all |= step.ports.main.taps.is_empty() && step.rest.is_none() && step.ports.counts_bad_rows();
                fused.extend(step.ports.is_last.then(|| step.ports.meter.clone()));
            }
            Reader::Queue(_) => has_queue = true,
            Reader::Preview => has_preview = true,
        });
        // A `limit` or a preview may need only the first rows.
        let is_wanted = || match has_preview {
            true => self.gathered.lock().missing > 0,
            false if self.gathered.lock().is_full() => false,
            false => needs_all || !has_queue || self.resources.queues.is_wanted(step),
        };
        match (head, worker) {
            (Head::Operator(operated), Some(worker)) => {
                Operating::new(self, &operated, &ports, &is_wanted).run(worker)?
            }
            (Head::Operator(_), None) => {}
            (Head::Source(source), _) => self.pump(self.read(source, &ports)?, true, &ports, &is_wanted)?,
            (Head::Query(query), _) => {
                let batches = query.start(&ports.meter, &self.resources, self.stop.clone())?;
                self.pump(self.numbered(batches), false, &ports, &is_wanted)?;
            }
        }
        ports.meter.watch(None);
        fused.iter().chain(ports.is_last.then_some(&ports.meter)).for_each(|meter| meter.finish());
        self.resources.queues.finish(step);
        Ok(())
    }

    fn read(&self, source: Arc<dyn Source>, ports: &Ports) -> Result<Chunks> {
        let mut chunks = source.read(ReadContext {
            columns: ports.main.columns.clone(),
            schema: ports.main.schema.clone(),
            batch_rows: self.resources.batch_rows,
            origins: self.origins.clone(),
            cursor: self.cursors.get(&ports.meter.name).cloned(),
            gauge: ports.meter.gauge.get_or_init(Arc::default).clone(),
            stop: self.stop.clone(),
        })?;
        let busy = ports.meter.busy_nanos.clone();
        let chunks = Box::new(std::iter::from_fn(move || timed(&busy, || chunks.next())));
        Ok(match self.throttle.clone() {
            Some(throttle) => throttle.slow(chunks, self.stop.clone()),
            None => chunks,
        })
    }

    /// Takes each chunk through the stage as a job, and delivers the results in order.
    fn pump(&self, chunks: Chunks, is_source: bool, ports: &Arc<Ports>, is_wanted: &dyn Fn() -> bool) -> Result<()> {
        // More jobs than cores, so that none idles while this thread reads or delivers.
        let mut jobs = Jobs::new(if self.throttle.is_some() { 1 } else { 2 * jobs::cores() + 1 }, Arc::default());
        let mut chunks = Some(chunks.zip(0..));
        while is_wanted() {
            if self.stop.is_cancelled() {
                return Err(stopped());
            }
            if let Some(harvest) = jobs.ready()? {
                self.deliver(harvest)?;
            } else if let Some((chunk, sequence)) = chunks.as_mut().and_then(Iterator::next) {
                // A failure to read takes its turn too, so the problem reported is the first in the file.
                chunks.take_if(|_| chunk.is_err());
                let (ports, origins) = (ports.clone(), self.origins.clone());
                jobs.start(move || {
                    let decoded = timed(&ports.meter.busy_nanos, chunk?)?;
                    let read =
                        decoded.iter().filter(|_| is_source).map(|piece| piece.rows.num_rows() + piece.bad.len());
                    meters::add(&ports.meter.rows_in, read.sum());
                    ports.pass(sequence, decoded, &origins)
                });
            } else {
                chunks = None;
                let Some(harvest) = jobs.wait()? else { break };
                self.deliver(harvest)?;
            }
        }
        Ok(())
    }

    /// The batches of a query as chunks, with the rows counted from 1.
    fn numbered(&self, batches: impl Iterator<Item = Result<RecordBatch>> + Send + 'static) -> Chunks {
        let mut next = self.origins.add(Origin::Step) + 1;
        Box::new(batches.map(move |rows| {
            let (rows, first) = (rows?, next);
            next += rows.num_rows() as u64;
            Ok(Box::new(move || Ok(vec![Decoded::numbered(rows, first)])) as Chunk)
        }))
    }

    pub fn deliver(&self, harvest: Harvest) -> Result<()> {
        harvest.bad.iter().for_each(|problem| self.logs.write(Level::Debug, problem.step.as_deref(), problem));
        for (saver, (from, rows, range)) in self.saver.get().into_iter().cycle().zip(&harvest.saved) {
            saver.save(&from.name, rows, &harvest.bad[range.clone()])?;
        }
        let counted = self.error_limit.count(harvest.bad);
        for (queue, batch, from) in harvest.batches {
            match queue {
                Some(queue) if counted.is_ok() => self.resources.queues.push(queue, batch, &from)?,
                Some(_) => {}
                // A preview shows the good rows beside the problem.
                None => self.gathered.lock().add(&batch, &from, &self.spill)?,
            }
        }
        counted
    }

    fn write(&self, output: &Output, staging: Option<Place>) -> Result<Prepared> {
        let (meter, mut changes) = (&output.meter, Prepared::default());
        let pop = || futures::executor::block_on(self.resources.queues.pop(output.queue)).transpose();
        let mut batches = std::iter::from_fn(pop).fuse();
        if let Some(staging) = staging {
            let mut writer = output.sink.open(WriteContext {
                staging,
                part: self.part,
                busy_nanos: meter.busy_nanos.clone(),
                bytes: meter.bytes.clone(),
                scratch: self.spill.folder.clone(),
                memory: self.memory,
                turns: self.turns.clone(),
                stop: self.stop.clone(),
            })?;
            for rows in batches {
                let (count, rows) = rows.map(|rows| (rows.num_rows(), rows))?;
                writer.write(rows)?;
                meters::add(&meter.rows_out, count);
            }
            changes = writer.prepare()?;
            [&meter.rows_in, &meter.rows_out]
                .iter()
                .for_each(|rows| meters::add(rows, output.sink.rows_from_elsewhere() as usize));
        } else if let Some((project, intents)) = &self.rehearsal {
            let count = |rows: &RecordBatch| meters::add(&meter.rows_out, rows.num_rows());
            let mut counted = batches.by_ref().map(|rows| rows.inspect(count));
            let own = output.sink.rehearse(&mut counted, project)?;
            intents.lock().insert(meter.name.clone(), own);
            counted.try_for_each(|rows| rows.map(drop))?;
        }
        meter.finish();
        self.resources.queues.finish(output.node);
        Ok(changes)
    }
}
