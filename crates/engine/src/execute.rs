//! One attempt at a wired pipeline: a thread for each stage and each sink, until all have ended or one fails.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use arrow::array::RecordBatch;
use parking_lot::Mutex;
use samovar_model::{Problem, Result};
use samovar_step::jobs::{self, Jobs, guarded, timed};
use samovar_step::sink::{Change, WriteContext};
use samovar_step::source::{self, Chunk, Chunks, Decoded, Origin, Origins, ReadContext};
use tokio_util::sync::CancellationToken;

use crate::bad_rows::ErrorLimit;
use crate::meters::{self, StepMeter};
use crate::query::Resources;
use crate::queues::stopped;
use crate::spill::{Parked, Spill};
use crate::stage::{Harvest, Reader};
use crate::threads;
use crate::wiring::{Head, Output, Stage, Wired};

/// How long a stopped run waits for threads that are deep in a library call. They can publish nothing.
const PATIENCE: Duration = Duration::from_millis(500);

/// A preview keeps this much in memory and the rest on disk.
const PREVIEW_BYTES: usize = 32 << 20;

/// The rows that a preview has gathered. They are held back until the end, since the run may start again.
pub struct Gathered {
    pub batches: Vec<Parked>,
    missing: usize,
    bytes: usize,
    spill: Spill,
}

impl Gathered {
    pub fn new(limit: usize, spill: Spill) -> Self {
        Self { batches: Vec::new(), missing: limit, bytes: 0, spill }
    }

    fn add(&mut self, batch: &RecordBatch, from: &StepMeter) -> Result<()> {
        let batch = batch.slice(0, batch.num_rows().min(self.missing));
        self.missing -= batch.num_rows();
        self.bytes += source::bytes_of(&batch);
        self.batches.push(if self.bytes > PREVIEW_BYTES {
            self.spill.park(&batch, from)?
        } else {
            Parked::Memory(batch)
        });
        Ok(())
    }
}

/// What one thread does, and the changes that it has prepared.
type Work = Box<dyn FnOnce(&Attempt) -> Result<Vec<Change>> + Send>;

pub struct Attempt {
    pub resources: Arc<Resources>,
    pub origins: Arc<Origins>,
    pub error_limit: ErrorLimit,
    pub gathered: Mutex<Gathered>,
    /// Set by the user, or by the first failure.
    pub stop: CancellationToken,
}

impl Attempt {
    /// Gives what the sinks have prepared. `staging` holds a folder for each.
    pub fn execute(self: &Arc<Self>, wired: Wired, staging: Vec<PathBuf>) -> Result<Vec<Change>> {
        let (sender, ended) = mpsc::channel();
        let start = |meter: Arc<StepMeter>, work: Work| {
            let (attempt, ended) = (self.clone(), sender.clone());
            let started = threads::spawn(move || {
                drop(ended.send(guarded(|| work(&attempt)).map_err(|problems| problems.step(&meter.name))))
            });
            started.map_err(|problems| sender.send(Err(problems))).ok();
        };
        for stage in wired.stages {
            start(stage.ports.meter.clone(), Box::new(move |attempt| attempt.drive(stage).map(|()| Vec::new())));
        }
        for (output, staging) in wired.outputs.into_iter().zip(staging) {
            start(output.meter.clone(), Box::new(move |attempt| attempt.write(&output, staging)));
        }
        drop(sender);

        let mut changes = Vec::new();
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

    fn drive(&self, Stage { step, head, ports }: Stage) -> Result<()> {
        let (mut fused, mut has_preview, mut has_queue, mut has_dead_end) =
            (Vec::new(), false, false, ports.main.taps.is_empty());
        ports.each_reader(&mut |reader| match reader {
            Reader::Rowwise(step) => {
                has_dead_end |= step.ports.main.taps.is_empty() && step.rest.is_none() && step.ports.errors.is_none();
                fused.extend(step.ports.is_last.then(|| step.ports.meter.clone()));
            }
            Reader::Queue(_) => has_queue = true,
            Reader::Preview => has_preview = true,
        });
        // A `limit` or a preview may need only the first rows. A step that nothing follows is there to see them all.
        let is_wanted = || match has_preview {
            true => self.gathered.lock().missing > 0,
            false => has_dead_end || !has_queue || self.resources.queues.is_wanted(step),
        };

        let is_source = matches!(head, Head::Source(_));
        let mut chunks = match head {
            Head::Source(source) => source.read(ReadContext {
                columns: ports.main.columns.clone(),
                schema: ports.main.schema.clone(),
                batch_rows: self.resources.batch_rows,
                origins: self.origins.clone(),
            })?,
            Head::Query(query) => self.numbered(query.start(&ports.meter, &self.resources, self.stop.clone())?),
        };
        // More jobs than cores, so that none idles while this thread reads or delivers.
        let mut jobs = Jobs::new(2 * jobs::cores() + 1, Arc::default());
        let mut sequence = 0;
        while is_wanted() {
            if self.stop.is_cancelled() {
                return Err(stopped());
            }
            let harvest = match jobs.ready()? {
                Some(harvest) => harvest,
                None => {
                    match if is_source { timed(&ports.meter.busy_nanos, || chunks.next()) } else { chunks.next() } {
                        Some(chunk) => {
                            // A failure to read takes its turn too, so the problem reported is the first in the file.
                            if chunk.is_err() {
                                chunks = Box::new(std::iter::empty());
                            }
                            let (ports, origins) = (ports.clone(), self.origins.clone());
                            jobs.start(move || {
                                let decoded = timed(&ports.meter.busy_nanos, chunk?)?;
                                if is_source {
                                    meters::add(
                                        &ports.meter.rows_in,
                                        decoded.iter().map(|piece| piece.rows.num_rows() + piece.bad.len()).sum(),
                                    );
                                }
                                ports.pass(sequence, decoded, &origins)
                            });
                            sequence += 1;
                            continue;
                        }
                        None => {
                            chunks = Box::new(std::iter::empty());
                            let Some(harvest) = jobs.wait()? else { break };
                            harvest
                        }
                    }
                }
            };
            self.deliver(harvest)?;
        }
        ports.meter.watch(None);
        fused.iter().chain(ports.is_last.then_some(&ports.meter)).for_each(|meter| meter.finish());
        self.resources.queues.finish(step);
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

    fn deliver(&self, harvest: Harvest) -> Result<()> {
        let counted = self.error_limit.count(harvest.bad);
        for (queue, batch, from) in harvest.batches {
            match queue {
                Some(queue) if counted.is_ok() => self.resources.queues.push(queue, batch, &from)?,
                Some(_) => {}
                // A preview shows the good rows beside the problem.
                None => self.gathered.lock().add(&batch, &from)?,
            }
        }
        counted
    }

    fn write(&self, output: &Output, staging: PathBuf) -> Result<Vec<Change>> {
        let meter = &output.meter;
        let mut writer = output.sink.open(WriteContext {
            staging,
            busy_nanos: meter.busy_nanos.clone(),
            bytes: meter.bytes.clone(),
        })?;
        while let Some(rows) = futures::executor::block_on(self.resources.queues.pop(output.queue))? {
            let count = rows.num_rows();
            writer.write(rows)?;
            meters::add(&meter.rows_out, count);
        }
        let changes = writer.prepare()?;
        meter.finish();
        self.resources.queues.finish(output.node);
        Ok(changes)
    }
}

/// Whether `problem` only says that the run was stopped.
pub fn is_stop(problem: &Problem) -> bool {
    problem.code == crate::codes::STOPPED
}
