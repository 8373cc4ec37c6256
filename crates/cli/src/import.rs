//! `samovar import`.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use samovar_app::import::{FileReport, Import};
use samovar_model::{Language, Result};

use crate::arguments::Given;
use crate::{FAILED, print};

#[derive(Args)]
pub struct ImportArguments {
    /// A Kettle transformation or job, a Hop pipeline or workflow, a job of ChunJun, DataX or Addax, or a folder of them
    source: PathBuf,
    /// The project that gets the documents and their connections
    #[arg(long, value_name = "DIR")]
    to: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Put the jobs' passwords in the system's keyring
    #[arg(long)]
    keyring: bool,
    /// Which tool the jobs are of, where their keys mislead
    #[arg(long)]
    dialect: Option<Dialect>,
    #[command(flatten)]
    given: Given,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "lower")]
enum Dialect {
    ChunJun,
    #[value(alias = "addax")]
    DataX,
}

fn lines(file: &FileReport, language: Language) -> Vec<String> {
    let head = file.document.as_ref().map_or(file.source.clone(), |document| format!("{} -> {document}", file.source));
    let errors = file.error.iter().map(|error| format!("  {}{error}", language.pick("error: ", "错误：")));
    let unsupported = file.unsupported.iter().map(|part| {
        format!("  {}{} ({}): {}", language.pick("not imported: ", "未导入："), part.step, part.kind, part.reason)
    });
    [head]
        .into_iter()
        .chain(errors)
        .chain(unsupported)
        .chain(file.notes.iter().map(|note| format!("  {}{note}", language.pick("note: ", "说明："))))
        .collect()
}

pub fn import(
    ImportArguments { source, to, json, keyring, dialect, given }: ImportArguments,
    language: Language,
) -> Result<u8> {
    let dialect = dialect.map(|dialect| {
        if matches!(dialect, Dialect::ChunJun) {
            samovar_import::Dialect::ChunJun
        } else {
            samovar_import::Dialect::DataX
        }
    });
    let files = Import { given: given.into(), dialect, keeps_passwords: keyring, language }.run(&source, &to)?;
    if json {
        print::text(&format!("{:#}\n", serde_json::json!({ "files": files })))?;
    } else {
        print::text(&String::from_iter(
            files.iter().flat_map(|file| lines(file, language)).map(|line| print::harmless(&line) + "\n"),
        ))?;
    }
    let (whole, all) =
        (files.iter().filter(|file| file.error.is_none() && file.unsupported.is_empty()).count(), files.len());
    let _ = writeln!(
        std::io::stderr(),
        "{}",
        language.pick(format!("{whole} of {all} converted whole."), format!("共 {all} 个任务，{whole} 个完整转换。"))
    );
    Ok(if files.iter().any(|file| file.error.is_some()) { FAILED } else { 0 })
}
