//! Work that runs on all cores and comes back in the order that it was given.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use rayon_core::{ThreadPool, ThreadPoolBuilder};
use samovar_model::{Problem, Result};

/// Planning and evaluating recurse once per operator of a formula. Only the pages that are used cost memory.
pub const STACK_BYTES: usize = 64 << 20;

static CORES: LazyLock<usize> = LazyLock::new(|| {
    // This fails only if no thread can be started, which the first job then reports.
    let _ = pool().build_global();
    rayon_core::current_num_threads()
});

thread_local! {
    /// Set on the threads of a run that may not use all cores.
    static OWN_POOL: RefCell<Option<Arc<ThreadPool>>> = const { RefCell::new(None) };
}

fn pool() -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().stack_size(STACK_BYTES).thread_name(|_| "samovar-job".into())
}

pub fn cores() -> usize {
    OWN_POOL.with_borrow(|own| own.as_ref().map_or(*CORES, |own| own.current_num_threads()))
}

/// The jobs that `work` starts use at most `count` cores.
pub fn with_cores<T>(count: usize, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let own = (count < cores()).then(|| pool().num_threads(count).build()).transpose().map_err(Problem::internal)?;
    let before = OWN_POOL.replace(own.map(Arc::new).or_else(|| OWN_POOL.with_borrow(Clone::clone)));
    let result = guarded(work);
    OWN_POOL.set(before);
    result
}

/// For a new thread, which then has the cores of this one.
pub fn on_same_cores<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let own = OWN_POOL.with_borrow(Clone::clone);
    move || {
        OWN_POOL.set(own);
        work()
    }
}

/// Runs `work`, and adds the time that it took to `nanos`.
pub fn timed<T>(nanos: &AtomicU64, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    nanos.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
    result
}

/// Turns a library's panic into a problem, so that it fails one run and not the app.
pub fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Problem::internal(text.unwrap_or("a panic")).into())
    })
}

/// [`Jobs::ready`] or [`Jobs::wait`].
pub type Next<T> = fn(&mut Jobs<T>) -> Result<Option<T>>;

/// Jobs share one pool with a thread per core, so a job must never wait for another.
pub struct Jobs<T> {
    running: VecDeque<Receiver<Result<T>>>,
    limit: usize,
    busy_nanos: Arc<AtomicU64>,
}

impl<T: Send + 'static> Jobs<T> {
    /// [`Self::ready`] waits while `limit` or more results are outstanding, which bounds memory.
    pub fn new(limit: usize, busy_nanos: Arc<AtomicU64>) -> Self {
        LazyLock::force(&CORES);
        Self { running: VecDeque::new(), limit, busy_nanos }
    }

    pub fn start(&mut self, job: impl FnOnce() -> Result<T> + Send + 'static) {
        let (sender, receiver) = sync_channel(1);
        let busy_nanos = self.busy_nanos.clone();
        // Nobody receives if the run has failed meanwhile.
        let job = move || drop(sender.send(timed(&busy_nanos, || guarded(job))));
        OWN_POOL.with_borrow(|own| match own {
            Some(own) => own.spawn_fifo(job),
            None => rayon_core::spawn_fifo(job),
        });
        self.running.push_back(receiver);
    }

    /// As [`Self::start`], but on this thread: for a job that costs less than waking another.
    pub fn run_here(&mut self, job: impl FnOnce() -> Result<T>) {
        let (sender, receiver) = sync_channel(1);
        drop(sender.send(timed(&self.busy_nanos, || guarded(job))));
        self.running.push_back(receiver);
    }

    /// The oldest result, if it is there or must be waited for.
    pub fn ready(&mut self) -> Result<Option<T>> {
        match self.running.front().map(Receiver::try_recv) {
            Some(Ok(result)) => {
                self.running.pop_front();
                result.map(Some)
            }
            Some(Err(TryRecvError::Empty)) if self.running.len() < self.limit => Ok(None),
            _ => self.wait(),
        }
    }

    /// The oldest result, or `None` when all have been taken.
    pub fn wait(&mut self) -> Result<Option<T>> {
        self.running.pop_front().map(|receiver| receiver.recv().map_err(Problem::internal)?).transpose()
    }
}
