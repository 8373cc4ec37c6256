//! The files of a path. A reader drives its own loop, so it has a thread, which waits while two batches lie ready.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{SyncSender, sync_channel};

use arrow::datatypes::SchemaRef;
use samovar_files::paths::{self, Named};
use samovar_model::{Problem, Result};
use samovar_step::Plan;
use samovar_step::codes::stopped;
use samovar_step::source::{Chunk, Chunks, Origin, ReadContext, Source};
use samovar_storage::{Place, Wildcard};

use super::found::Texts;
use super::{Found, Reading};

struct FileSource {
    reading: Reading,
    files: Vec<Named>,
    wildcard: Wildcard,
}

pub(super) fn plan(reading: Reading, (files, wildcard): (Vec<Named>, Wildcard)) -> Plan {
    Plan::Source(Arc::new(FileSource { reading, files, wildcard }))
}

impl FileSource {
    fn send(self: &Arc<Self>, cx: &ReadContext, sender: &SyncSender<Result<Chunk>>) -> Result<()> {
        let fetched = Arc::<AtomicU64>::default();
        let mut take = |texts: Texts| {
            cx.gauge.advance(fetched.swap(0, Relaxed));
            let (source, columns) = (self.clone(), cx.columns.clone());
            let decode = move || Ok(vec![texts.decode(&source.reading, &columns)?]);
            sender.send(Ok(Box::new(decode))).map_err(|_| stopped())
        };
        let mut found = Found::new(&self.reading, Some(cx.origins.clone()), cx.batch_rows, &mut take);
        for file in &self.files {
            if cx.stop.is_cancelled() {
                return Err(stopped());
            }
            cx.gauge.begin_file();
            found.enter(Origin::Lines(file.shown.clone()));
            self.reading.read_file(file, fetched.clone(), &mut found)?;
        }
        found.pass()
    }
}

impl Source for FileSource {
    fn schema(&self) -> SchemaRef {
        self.reading.schema.clone()
    }

    fn would_find(&self, place: &Place) -> bool {
        self.wildcard.matches(place)
    }

    fn read(self: Arc<Self>, cx: ReadContext) -> Result<Chunks> {
        paths::measure(self.files.iter(), &cx.gauge);
        let (sender, chunks) = sync_channel(2);
        let send = move || self.send(&cx, &sender).unwrap_or_else(|problems| drop(sender.send(Err(problems))));
        std::thread::Builder::new()
            .stack_size(samovar_step::jobs::STACK_BYTES)
            .spawn(send)
            .map_err(Problem::internal)?;
        Ok(Box::new(chunks.into_iter()))
    }
}
