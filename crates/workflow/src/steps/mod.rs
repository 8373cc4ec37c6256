//! The steps that join documents together.

mod run_each;
mod sub_pipeline;

use samovar_step::StepKind;

pub use self::run_each::run;

/// In the palette's order.
pub fn kinds() -> Vec<StepKind> {
    vec![
        StepKind::of::<run_each::RunEach>(),
        StepKind::of::<sub_pipeline::SubPipeline>(),
        StepKind::of::<sub_pipeline::PipelineInput>(),
        StepKind::of::<sub_pipeline::PipelineOutput>(),
    ]
}
