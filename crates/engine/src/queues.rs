//! Queues between stages. A producer never waits on a full queue while another of its readers is starving:
//! a join may read one branch to its end before it touches the other. It overflows to disk instead.
//!
//! That suffices. A deadlock is a circle of waits, so its queues lie on a cycle of the undirected graph, and its
//! most upstream member waits on a full queue while a second reader waits on it. Queues on no cycle never
//! overflow, so a plain fan-out slows to its slowest reader.

use std::collections::{HashSet, VecDeque};
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Poll, Waker};
use std::time::Instant;

use arrow::array::RecordBatch;
use parking_lot::{Condvar, Mutex};
use petgraph::graph::UnGraph;
use petgraph::visit::EdgeRef;
use samovar_model::Result;
use samovar_step::codes::stopped;
use samovar_step::jobs::timed;

use crate::meters::{self, StepMeter};
use crate::spill::{Parked, Spill};

pub struct Queues {
    state: Mutex<State>,
    changed: Condvar,
    capacity: usize,
    spill: Spill,
}

#[derive(Default)]
struct State {
    queues: Vec<Queue>,
    aborted: bool,
}

struct Queue {
    /// The step that heads the producing stage, and the step that reads.
    ends: (usize, usize),
    reader: Arc<StepMeter>,
    batches: VecDeque<Parked>,
    in_memory: usize,
    /// Not empty exactly while the reader is starving.
    waiting: Vec<Waker>,
    waiting_since: Instant,
    on_cycle: bool,
    closed: bool,
    abandoned: bool,
}

impl Queue {
    fn wake(&mut self) {
        if !self.waiting.is_empty() {
            meters::add(&self.reader.wait_input_nanos, self.waiting_since.elapsed().as_nanos() as usize);
        }
        self.waiting.drain(..).for_each(Waker::wake);
    }
}

impl Queues {
    pub fn new(capacity: usize, spill: Spill) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), capacity, spill }
    }

    pub fn add(&self, step: usize, reader: Arc<StepMeter>) -> usize {
        let queues = &mut self.state.lock().queues;
        queues.push(Queue {
            ends: (step, step),
            reader,
            batches: VecDeque::new(),
            in_memory: 0,
            waiting: Vec::new(),
            waiting_since: Instant::now(),
            on_cycle: false,
            closed: false,
            abandoned: false,
        });
        queues.len() - 1
    }

    /// Tells each queue the step that heads its producer, and finds those on a cycle.
    pub fn connect(&self, producers: impl Iterator<Item = (usize, usize)>, steps: usize) {
        let queues = &mut self.state.lock().queues;
        producers.for_each(|(queue, head)| queues[queue].ends.0 = head);
        // Each queue is a node too, so that two queues between the same steps make a cycle.
        let edges = queues
            .iter()
            .enumerate()
            .flat_map(|(index, queue)| [queue.ends.0, queue.ends.1].map(|step| ((steps + index) as u32, step as u32)));
        let graph = UnGraph::<(), ()>::from_edges(edges);
        let bridges: HashSet<_> = petgraph::algo::bridges(&graph).map(|edge| edge.id().index() / 2).collect();
        queues.iter_mut().enumerate().for_each(|(index, queue)| queue.on_cycle = !bridges.contains(&index));
    }

    pub fn push(&self, index: usize, batch: RecordBatch, producer: &StepMeter) -> Result<()> {
        let mut state = self.state.lock();
        let parked = loop {
            let queue = &state.queues[index];
            let is_starving_sibling =
                |other: &Queue| other.ends.0 == queue.ends.0 && other.on_cycle && !other.waiting.is_empty();
            if state.aborted {
                return Err(stopped());
            } else if queue.abandoned {
                return Ok(());
            } else if queue.in_memory < self.capacity {
                state.queues[index].in_memory += 1;
                break Parked::Memory(batch);
            } else if queue.on_cycle && state.queues.iter().any(is_starving_sibling) {
                break parking_lot::MutexGuard::unlocked(&mut state, || self.spill.park(&batch, producer))?;
            }
            timed(&producer.wait_output_nanos, || self.changed.wait(&mut state));
        };
        state.queues[index].batches.push_back(parked);
        state.queues[index].wake();
        Ok(())
    }

    /// The next batch, or `None` after the last. A failed run is an error here, never a short result.
    pub async fn pop(&self, index: usize) -> Result<Option<RecordBatch>> {
        let parked = poll_fn(|task| {
            let mut state = self.state.lock();
            if state.aborted {
                return Poll::Ready(Err(stopped()));
            }
            let queue = &mut state.queues[index];
            let next = queue.batches.pop_front();
            queue.in_memory -= usize::from(matches!(next, Some(Parked::Memory(_))));
            // A producer that wakes for every free slot costs a thread switch per batch.
            if queue.in_memory <= self.capacity / 2 {
                self.changed.notify_all();
            }
            if next.is_some() || queue.closed {
                return Poll::Ready(Ok(next));
            }
            if queue.waiting.is_empty() {
                queue.waiting_since = Instant::now();
            }
            if !queue.waiting.iter().any(|waker| waker.will_wake(task.waker())) {
                queue.waiting.push(task.waker().clone());
            }
            Poll::Pending
        });
        parked.await?.map(Parked::take).transpose()
    }

    pub fn has_batch(&self, index: usize) -> bool {
        !self.state.lock().queues[index].batches.is_empty()
    }

    /// The stage that `step` heads has ended well: it writes and reads no more.
    pub fn finish(&self, step: usize) {
        for queue in &mut self.state.lock().queues {
            queue.closed |= queue.ends.0 == step;
            queue.abandoned |= queue.ends.1 == step;
            if queue.abandoned {
                queue.batches.clear();
            }
            if queue.closed || queue.abandoned {
                queue.wake();
            }
        }
        self.changed.notify_all();
    }

    /// Whether anything still reads from the stage that `step` heads.
    pub fn is_wanted(&self, step: usize) -> bool {
        self.state.lock().queues.iter().any(|queue| queue.ends.0 == step && !queue.abandoned)
    }

    /// How full the queue `index` is, or else the last one that `step` reads.
    pub fn fill(&self, step: &str, index: Option<usize>) -> Option<f64> {
        let queues = &self.state.lock().queues;
        let queue = &queues[index.or_else(|| queues.iter().rposition(|queue| queue.reader.name == step))?];
        Some((queue.batches.len() as f64 / self.capacity as f64).min(1.0))
    }

    pub fn abort(&self) {
        let mut state = self.state.lock();
        state.aborted = true;
        state.queues.iter_mut().for_each(Queue::wake);
        self.changed.notify_all();
    }
}
