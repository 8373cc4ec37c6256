//! What the command line and the desktop app both set up when they start.

use tracing_subscriber::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// mimalloc's `mi_option_purge_delay`, which the bindings do not name.
const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;

/// Must come first in `main`. Logs go to standard error: warnings, or with `verbose` every step and bad row.
pub fn set_up_process(verbose: bool) {
    // Freed memory goes back to the system after 100 ms. The default of a second lets a run's size swing by a third.
    // SAFETY: this stores one integer, and no other thread has been started.
    #[expect(unsafe_code)]
    unsafe {
        libmimalloc_sys::mi_option_set(PURGE_DELAY, 100);
    }

    let level = if verbose { tracing::Level::DEBUG } else { tracing::Level::WARN };
    let ours = tracing_subscriber::filter::Targets::new().with_target("samovar", level);
    // The engine reports a panic as a problem of its run.
    std::panic::set_hook(Box::new(|panic| tracing::debug!(%panic)));
    // A second call leaves the first in force.
    let _ = tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(std::io::stderr))
        .with(ours)
        .try_init();
}
