//! Steps that Kettle runs in several copies.

use super::KettleStep;
use super::xml::Xml;

/// The steps that give the same rows whether one copy of them gets all, or several get some each.
#[rustfmt::skip]
const SHARING: [&str; 26] = [
    "formula", "select", "filter", "sort", "sequence", "script", "validate", "log-rows", "delay", "split-rows", "repeat-rows", "unpivot",
    "sub-pipeline", "http-request", "xml-input", "parse-json", "yaml-input", "file-content", "to-xml", "kafka-output",
    "table-output", "table-change", "table-lookup", "table-join", "table-exists", "execute-sql",
];

/// Whether it numbers or limits its rows, which each copy would do by itself.
fn counts_rows(own: Xml) -> bool {
    let has_number =
        if own.word("type") == "csvinput" { !own.text("rownum_field").is_empty() } else { own.flag("rownum") };
    let starts_anew = own.flag("resetrownumber");
    (has_number && !starts_anew) || !["", "0"].contains(&own.word("limit|linesrange").as_str())
}

/// Whether its copies, if it has several, give the rows that one would. Each of `feeding` comes with the number of its targets.
pub fn act_as_one(own: Xml, feeding: &[(Xml, usize)]) -> bool {
    let (copies, becomes) = (own.word("copies"), KettleStep::of(own).map_or("", |known| known.becomes));
    let deals = |(input, targets): &(Xml, usize)| {
        // An input that the step names is one that each copy looks values up in.
        own.settings().contains(&format!(": {}\n", input.text("name")))
            || input.word("copies") == copies
            || (*targets == 1 && input.word("distribute") != "n")
    };
    let shares = || match feeding {
        [] => becomes == "text-input" && own.flag("parallel"),
        _ => SHARING.contains(&becomes) && feeding.iter().all(deals),
    };
    ["", "1"].contains(&copies.as_str()) || (shares() && !counts_rows(own))
}
