//! A file's text as UTF-8 bytes. What is not valid in its encoding stays invalid, so that its row, and only its
//! row, is reported.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use samovar_storage::Place;

use crate::archive;
use crate::codec::Codec;

pub type Text = Box<dyn Read + Send>;

/// It is unpacked as its suffix says. A byte-order mark overrides `encoding`. `fetched` counts the file's own bytes.
pub fn open(file: &Place, encoding: &'static Encoding, fetched: Arc<AtomicU64>) -> io::Result<Text> {
    decoded(unpacked(file, fetched)?, encoding)
}

pub fn unpacked(file: &Place, fetched: Arc<AtomicU64>) -> io::Result<Text> {
    let counted = |bytes| Box::new(Counted(bytes, fetched)) as Text;
    match archive::stem(&file.name()) {
        Some(_) => archive::unpack(file, counted),
        None => Codec::of(&file.name()).unpack(counted(file.stream()?)),
    }
}

pub fn decoded(bytes: Text, encoding: &'static Encoding) -> io::Result<Text> {
    let mut bytes = BufReader::new(bytes);
    let (encoding, mark) = Encoding::for_bom(bytes.fill_buf()?).unwrap_or((encoding, 0));
    bytes.consume(mark);
    if encoding == UTF_8 {
        return Ok(Box::new(bytes));
    }
    // The buffer gives the decoder room for a whole character, however few bytes are asked for.
    Ok(Box::new(BufReader::new(Transcoded { bytes, decoder: Some(encoding.new_decoder_without_bom_handling()) })))
}

struct Counted(Text, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read(out).inspect(|count| _ = self.1.fetch_add(*count as u64, Ordering::Relaxed))
    }
}

struct Transcoded {
    bytes: BufReader<Text>,
    /// `None` after the end.
    decoder: Option<Decoder>,
}

impl Read for Transcoded {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let input = self.bytes.fill_buf()?;
            let (is_end, room) = (input.is_empty(), out.len() - 1);
            let (result, read, written) = decoder.decode_to_utf8_without_replacement(input, &mut out[..room], is_end);
            self.bytes.consume(read);
            match result {
                DecoderResult::Malformed(..) => {
                    out[written] = 0xff;
                    return Ok(written + 1);
                }
                DecoderResult::InputEmpty if is_end => self.decoder = None,
                _ => {}
            }
            if written > 0 {
                return Ok(written);
            }
        }
        Ok(0)
    }
}
