//! Publishes staged files that are added to others, or that may go to another file system. Doing it again after a crash
//! goes on where it ended, and never cuts a file, to which another program may have added meanwhile.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use samovar_model::project::Project;
use samovar_model::{Problem, Problems, Result};
use samovar_step::sink::{Deed, DeedContext};
use samovar_storage::Place;
use serde::{Deserialize, Serialize};

use crate::{codes, paths};

#[derive(Serialize, Deserialize)]
pub struct Placing {
    /// As a setting has them.
    pub files: Vec<String>,
    pub appends: bool,
}

/// The header of a file that is added to, and the rest.
pub fn staged(staging: &Place, index: usize) -> [Place; 2] {
    ["header", "rows"].map(|part| staging.join(&format!("{part}-{index}")))
}

#[typetag::serde(name = "place-files")]
impl Deed for Placing {
    fn claims(&self, project: &Project) -> Vec<Place> {
        self.files.iter().filter_map(|file| Place::of(file, project).ok()).collect()
    }

    fn verify(&self, cx: &DeedContext) -> Result<()> {
        for file in self.claims(cx.project) {
            let stat = file.stat().map_err(|cause| file.cannot_write(cause))?;
            if stat.is_some_and(|stat| stat.is_folder) || paths::is_device(&file) {
                return Err(Problem::new(codes::NOT_A_TARGET).arg("path", file.shown(cx.project)).into());
            }
            let Some(path) = file.local() else { continue };
            let opened = stat.map(|_| File::options().append(true).open(path));
            let folder = path.ancestors().skip(1).find(|folder| folder.exists());
            let made = folder.filter(|_| !self.appends || stat.is_none()).map(tempfile::tempfile_in);
            opened
                .into_iter()
                .chain(made)
                .try_for_each(|tried| tried.map(drop).map_err(|cause| file.cannot_write(cause.kind())))?;
        }
        Ok(())
    }

    fn apply(&self, cx: &DeedContext) -> Result<Problems> {
        for (index, file) in self.files.iter().enumerate() {
            let (file, staged) = (Place::of(file, cx.project)?, staged(cx.staging, index));
            let placed = match file.local().filter(|_| self.appends) {
                Some(path) => append(&staged, path, &cx.notes.with_extension(index.to_string()).into()),
                None => replace(&staged[1], &file),
            };
            let synced = placed.and_then(|()| file.parent().map_or(Ok(()), |folder| folder.sync()));
            synced.map_err(|cause| file.cannot_write(cause))?;
        }
        Ok(Problems::default())
    }
}

fn replace(staged: &Place, file: &Place) -> io::Result<()> {
    if !staged.exists()? {
        return Ok(());
    }
    match staged.rename(file) {
        Err(cause) if cause.kind() == ErrorKind::CrossesDevices => {
            let near = file.with_name(&staged.parent().map(|staging| staging.name()).unwrap_or_default());
            let mut copy = near.create(Default::default())?;
            io::copy(&mut staged.stream()?, &mut copy)?;
            copy.finish()?;
            near.rename(file)?;
            staged.remove()
        }
        renamed => renamed,
    }
}

/// `note` says where in the file the text starts, before any of it is written.
fn append([header, rows]: &[Place; 2], path: &Path, note: &Place) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::options().append(true).create(true).open(path)?;
    let length = file.metadata()?.len();
    let text_at = |start: u64| {
        let header = header.stream()?.take(if start == 0 { u64::MAX } else { 0 });
        Ok::<_, io::Error>(BufReader::new(header.chain(rows.stream()?)))
    };
    let noted = note.read().ok().and_then(|noted| str::from_utf8(&noted).ok()?.strip_suffix('\n')?.parse().ok());
    let mut missing = None;
    if let Some(start) = noted.filter(|start| *start <= length) {
        let (mut text, mut written) = (text_at(start)?, File::open(path)?);
        written.seek(SeekFrom::Start(start))?;
        missing = agrees(BufReader::new(written), &mut text)?.then_some(text);
    }
    let mut missing = match missing {
        Some(text) => text,
        None => {
            note.write(format!("{length}\n").as_bytes())?;
            note.parent().map_or(Ok(()), |folder| folder.sync())?;
            text_at(length)?
        }
    };
    io::copy(&mut missing, &mut file)?;
    file.sync_all()
}

/// Whether the two are the same until one ends. `text` is left where `written` has ended.
fn agrees(written: BufReader<File>, text: &mut impl io::BufRead) -> io::Result<bool> {
    for (old, new) in written.bytes().zip(text.bytes()) {
        if old? != new? {
            return Ok(false);
        }
    }
    Ok(true)
}
