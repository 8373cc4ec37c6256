//! Checks and runs a pipeline. The engine knows no step by name.

mod bad_rows;
mod check;
pub mod codes;
mod commit;
mod dirty;
mod execute;
mod lineage;
mod log;
mod meters;
mod operate;
mod preview;
mod progress;
mod publish;
mod query;
mod queues;
mod rehearsal;
mod rowwise;
mod run;
mod spill;
mod stage;
mod state;
mod tally;
mod threads;
mod throttle;
mod wiring;

pub use check::{Context, Mode, Outline, outline};
pub use commit::recover;
pub use log::{Logs, RunLog};
pub use preview::Previewed;
pub use progress::{Interrupted, Progress, Watermark, forget, progress, set_watermark};
pub use run::{Options, Run};
pub use state::{make_state_folder, open_lock};
pub use threads::{apart, sleep};
