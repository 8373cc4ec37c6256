//! Checks and runs a pipeline. The engine knows no step by name.

mod bad_rows;
mod check;
mod cluster;
pub mod codes;
mod commit;
mod context;
mod dirty;
mod execute;
mod lineage;
pub mod links;
mod log;
mod meters;
pub mod nesting;
mod operate;
mod pins;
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
mod trace;
mod wiring;

pub use check::{Checked, Outline, Planned, outline};
pub use cluster::{Cluster, Placement, Wanted};
pub use commit::recover;
pub use context::{Context, Mode};
pub use log::{Logs, RunLog};
pub use pins::{Pin, Pins};
pub use preview::Previewed;
pub use progress::{
    Interrupted, Progress, Watermark, forget, hold_saved_rows, move_watermark, progress, set_watermark,
};
pub use rowwise::is_rowwise;
pub use run::{Options, Run};
pub use state::{make_state_folder, open_lock};
pub use threads::{apart, sleep};
pub use trace::{Trace, trace};
