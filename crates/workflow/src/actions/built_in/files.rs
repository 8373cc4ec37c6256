//! Which step reads the file or the folder that a task is given.

use samovar_model::project::Project;
use samovar_model::{Problem, Result};
use samovar_storage::Place;

use crate::codes;

/// The step that reads a file: by its name, or else by its first bytes, as Spark and Flume leave files without a suffix.
fn reader_of(file: &Place) -> Result<&'static str> {
    let known = [
        ("parquet", "parquet-input"),
        ("orc", "orc-input"),
        ("json", "json-input"),
        ("jsonl", "json-input"),
        ("csv", "csv-input"),
    ];
    if let Some((_, step)) =
        file.name().to_lowercase().rsplit('.').take(2).find_map(|suffix| known.iter().find(|(own, _)| *own == suffix))
    {
        return Ok(step);
    }
    let start = file
        .open()
        .and_then(|file| file.read(0, file.bytes().min(64) as usize))
        .map_err(|cause| file.cannot_read(cause))?;
    Ok(match start.trim_ascii_start() {
        [b'P', b'A', b'R', b'1', ..] => "parquet-input",
        [b'O', b'R', b'C', next, ..] if !next.is_ascii_graphic() => "orc-input",
        [b'{' | b'[', ..] => "json-input",
        _ => "csv-input",
    })
}

/// The type of the input step, unless one is `chosen`, and its `path`. Of a folder, only the files whose names are `wanted` count.
pub fn reader_for(
    place: &Place,
    chosen: Option<&'static str>,
    wanted: &dyn Fn(&str) -> bool,
    project: &Project,
) -> Result<(&'static str, String)> {
    let reader_of = |file: &Place| chosen.map_or_else(|| reader_of(file), Ok);
    let stat = place.stat().map_err(|cause| place.cannot_read(cause))?;
    if !stat.ok_or_else(|| place.cannot_read("it does not exist"))?.is_folder {
        return Ok((reader_of(place)?, place.to_string()));
    }
    let mut entries = place.list().map_err(|cause| place.cannot_read(cause))?;
    entries.retain(|entry| {
        let name = entry.place.name();
        !name.starts_with(['.', '_']) && wanted(&name) && (entry.stat.is_folder || entry.stat.bytes > 0)
    });
    let readers = entries.iter().map(|entry| if entry.stat.is_folder { Ok("") } else { reader_of(&entry.place) });
    let mut readers = readers.collect::<Result<Vec<_>>>()?;
    readers.dedup();
    let code = match readers.as_slice() {
        [reader] if !reader.is_empty() => return Ok((reader, format!("{place}/[!_.]*"))),
        [] => codes::NO_FILE,
        _ => codes::NOT_ONE_FORMAT,
    };
    Err(Problem::new(code).arg("path", place.shown(project)).into())
}
