//! Where the engine's work runs. Each stage and each sink has a thread that mostly waits; decoding, formulas, sorting
//! and encoding are jobs on the shared pool; DataFusion's operators have a runtime that serves nothing else.

use std::sync::LazyLock;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use samovar_model::{Problem, Result};
use samovar_step::codes::stopped;
use samovar_step::jobs::{STACK_BYTES, guarded, on_same_cores};
use tokio::runtime::{Builder, Runtime};
use tokio_util::sync::CancellationToken;

static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread().thread_name("samovar-query").thread_stack_size(STACK_BYTES).enable_time().build()
});

/// Must not be called from within a runtime.
pub fn block_on<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    RUNTIME.as_ref().map_err(Problem::internal)?.block_on(future)
}

/// Fails as soon as the run is stopped.
pub fn sleep(time: Duration, stop: &CancellationToken) -> Result<()> {
    block_on(async { stop.run_until_cancelled(tokio::time::sleep(time)).await.ok_or_else(stopped) })
}

fn builder() -> thread::Builder {
    thread::Builder::new().name("samovar-step".into()).stack_size(STACK_BYTES)
}

pub fn spawn(work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    builder().spawn(on_same_cores(work)).map_err(|cause| Problem::internal(cause).into())
}

/// Runs `work` on a thread with a deep stack, whatever the caller's is, and waits for it.
pub fn apart<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let thread = builder().spawn_scoped(scope, on_same_cores(|| guarded(work))).map_err(Problem::internal)?;
        thread.join().map_err(|_| Problem::internal("a thread was lost"))?
    })
}
