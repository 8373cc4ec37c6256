//! The steps that run other documents.

mod executors;
mod mappings;

use super::{KettleStep, after, apart};

pub const STEPS: &[KettleStep] = &[
    apart(&["Mapping", "SimpleMapping"], "sub-pipeline", mappings::call),
    apart(&["MappingInput"], "pipeline-input", mappings::input),
    after(&["MappingOutput"], "pipeline-output", mappings::output),
    after(&["TransExecutor", "PipelineExecutor"], "run-each", |flow| executors::convert(flow, false)),
    after(&["JobExecutor", "WorkflowExecutor"], "run-each", |flow| executors::convert(flow, true)),
];
