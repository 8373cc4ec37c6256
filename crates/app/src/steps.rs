//! Every step, in the palette's order.

use std::sync::{Arc, LazyLock};

use samovar_model::Code;
use samovar_step::{Category, StepKind};
use {
    samovar_databases as databases, samovar_documents as documents, samovar_files as files,
    samovar_transforms as transforms, samovar_warehouse as warehouse,
};

static KINDS: LazyLock<Arc<[StepKind]>> = LazyLock::new(|| {
    let others = vec![
        StepKind::of::<warehouse::HiveInput>(),
        StepKind::of::<warehouse::HiveOutput>(),
        StepKind::of::<samovar_kafka::KafkaInput>(),
        StepKind::of::<samovar_kafka::KafkaOutput>(),
        StepKind::of::<samovar_hbase::HbaseInput>(),
        StepKind::of::<samovar_hbase::HbaseStatistics>(),
        StepKind::of::<samovar_hbase::HbaseOutput>(),
        StepKind::of::<samovar_geo::SpatialInput>(),
        StepKind::of::<samovar_geo::ConverterInput>(),
        StepKind::of::<samovar_geo::SpatialOutput>(),
        StepKind::of::<samovar_geo::SpatialExport>(),
    ];
    let own = [transforms::kinds(), vec![StepKind::of::<samovar_script::Script>()], samovar_workflow::steps::kinds()]
        .concat();
    let (ends, middle) = own.into_iter().partition(|kind| matches!(kind.category, Category::Input | Category::Output));
    [middle, databases::kinds(), files::kinds(), documents::kinds(), others, ends].concat().into()
});

pub fn kinds() -> Arc<[StepKind]> {
    KINDS.clone()
}

pub fn codes() -> impl Iterator<Item = &'static Code> {
    CODES.iter().chain(samovar_import::KETTLE_CODES).copied().flatten().copied()
}

const CODES: &[&[&Code]] = &[
    samovar_model::codes::ALL,
    samovar_step::codes::ALL,
    samovar_engine::codes::ALL,
    transforms::codes::ALL,
    files::codes::ALL,
    documents::codes::ALL,
    databases::codes::ALL,
    warehouse::codes::ALL,
    samovar_hive::codes::ALL,
    samovar_kafka::codes::ALL,
    samovar_hbase::codes::ALL,
    samovar_geo::codes::ALL,
    samovar_import::codes::ALL,
    samovar_storage::codes::ALL,
    samovar_spark::codes::ALL,
    samovar_script::codes::ALL,
    samovar_workflow::codes::ALL,
    crate::codes::ALL,
];
