//! Steps for spreadsheets, XML, JSON paths and the web.

pub mod codes;
mod excel;
mod json;
mod reading;
mod stamp;
mod values;
pub mod web;
mod xml;

use samovar_step::StepKind;

/// In the palette's order.
pub fn kinds() -> Vec<StepKind> {
    vec![
        StepKind::of::<excel::ExcelInput>(),
        StepKind::of::<xml::XmlInput>(),
        StepKind::of::<xml::XmlEvents>(),
        StepKind::of::<json::YamlInput>(),
        StepKind::of::<json::ParseJson>(),
        StepKind::of::<json::ToJson>(),
        StepKind::of::<xml::ToXml>(),
        StepKind::of::<web::HttpRequest>(),
        StepKind::of::<excel::ExcelOutput>(),
        StepKind::of::<xml::XmlOutput>(),
    ]
}
