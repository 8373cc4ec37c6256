//! The steps that join documents together.

mod sub_pipeline;
mod validate;

use samovar_step::StepKind;

/// In the palette's order.
pub fn kinds() -> Vec<StepKind> {
    vec![
        StepKind::of::<validate::Validate>(),
        StepKind::of::<sub_pipeline::SubPipeline>(),
        StepKind::of::<sub_pipeline::PipelineInput>(),
        StepKind::of::<sub_pipeline::PipelineOutput>(),
    ]
}
