//! Every step, in the palette's order.

use std::sync::{Arc, LazyLock};

use samovar_step::StepKind;
use {
    samovar_databases as databases, samovar_files as files, samovar_transforms as transforms,
    samovar_warehouse as warehouse,
};

static KINDS: LazyLock<Arc<[StepKind]>> = LazyLock::new(|| {
    Arc::new([
        StepKind::of::<databases::TableInput>(),
        StepKind::of::<files::CsvInput>(),
        StepKind::of::<files::ParquetInput>(),
        StepKind::of::<files::OrcInput>(),
        StepKind::of::<files::JsonInput>(),
        StepKind::of::<warehouse::HiveInput>(),
        StepKind::of::<samovar_kafka::KafkaInput>(),
        StepKind::of::<samovar_hbase::HbaseInput>(),
        StepKind::of::<samovar_hbase::HbaseStatistics>(),
        StepKind::of::<samovar_geo::SpatialInput>(),
        StepKind::of::<samovar_geo::ConverterInput>(),
        StepKind::of::<transforms::TypedRows>(),
        StepKind::of::<transforms::GenerateRows>(),
        StepKind::of::<files::BadRowsInput>(),
        StepKind::of::<transforms::TimeSpans>(),
        StepKind::of::<transforms::ResultInput>(),
        StepKind::of::<transforms::GetVariables>(),
        StepKind::of::<transforms::Formulas>(),
        StepKind::of::<transforms::Select>(),
        StepKind::of::<transforms::Mask>(),
        StepKind::of::<transforms::Sort>(),
        StepKind::of::<transforms::Group>(),
        StepKind::of::<transforms::Query>(),
        StepKind::of::<samovar_script::Script>(),
        StepKind::of::<databases::TableLookup>(),
        StepKind::of::<databases::TableJoin>(),
        StepKind::of::<transforms::Filter>(),
        StepKind::of::<transforms::Join>(),
        StepKind::of::<transforms::Union>(),
        StepKind::of::<transforms::Sequence>(),
        StepKind::of::<transforms::LogRows>(),
        StepKind::of::<transforms::Placeholder>(),
        StepKind::of::<databases::TableOutput>(),
        StepKind::of::<warehouse::HiveOutput>(),
        StepKind::of::<samovar_kafka::KafkaOutput>(),
        StepKind::of::<samovar_hbase::HbaseOutput>(),
        StepKind::of::<samovar_geo::SpatialOutput>(),
        StepKind::of::<files::CsvOutput>(),
        StepKind::of::<files::JsonOutput>(),
        StepKind::of::<files::ParquetOutput>(),
        StepKind::of::<files::OrcOutput>(),
        StepKind::of::<samovar_geo::SpatialExport>(),
        StepKind::of::<databases::ExecuteSql>(),
        StepKind::of::<transforms::ResultOutput>(),
        StepKind::of::<transforms::SetVariables>(),
    ])
});

pub fn kinds() -> Arc<[StepKind]> {
    KINDS.clone()
}

pub const CODES: &[&[&samovar_model::Code]] = &[
    samovar_model::codes::ALL,
    samovar_step::codes::ALL,
    samovar_engine::codes::ALL,
    transforms::codes::ALL,
    files::codes::ALL,
    databases::codes::ALL,
    warehouse::codes::ALL,
    samovar_hive::codes::ALL,
    samovar_kafka::codes::ALL,
    samovar_hbase::codes::ALL,
    samovar_geo::codes::ALL,
    samovar_import::codes::ALL,
    samovar_storage::codes::ALL,
    samovar_script::codes::ALL,
    samovar_workflow::codes::ALL,
    crate::codes::ALL,
];
