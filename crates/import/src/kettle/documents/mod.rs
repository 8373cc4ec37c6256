//! The steps for spreadsheets, JSON, XML and the web.

pub mod codes;
mod inputs;
mod outputs;
mod reading;
mod web;

use super::{KettleStep, after, apart};

pub const STEPS: &[KettleStep] = &[
    apart(&["ExcelInput"], "excel-input", inputs::excel),
    after(&["ExcelOutput", "TypeExitExcelWriterStep", "TypeExitExcelWriterTransform"], "excel-output", outputs::excel),
    apart(&["JsonInput"], "parse-json", inputs::json),
    apart(&["JsonNormalizeInput"], "parse-json", inputs::normalized_json),
    after(&["JsonOutput"], "to-json", outputs::json),
    apart(&["YamlInput"], "yaml-input", inputs::yaml),
    apart(&["getXMLData"], "xml-input", inputs::xml),
    apart(&["XMLInputStream"], "xml-events", inputs::xml_events),
    after(&["XMLOutput"], "xml-output", outputs::xml),
    after(&["AddXML"], "to-xml", outputs::added_xml),
    after(&["HTTP"], "http-request", web::get),
    after(&["HTTPPOST"], "http-request", web::post),
    after(&["Rest"], "http-request", web::rest),
];
