//! A file's text as UTF-8 bytes. What is not valid in its encoding stays invalid, so that its row, and only its
//! row, is reported.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use flate2::bufread::MultiGzDecoder;

pub type Text = Box<dyn Read + Send>;

pub fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// A byte-order mark overrides `encoding`.
pub fn open(path: &Path, encoding: &'static Encoding) -> io::Result<Text> {
    let file = File::open(path)?;
    let mut bytes = BufReader::new(if is_gzip(path) {
        Box::new(MultiGzDecoder::new(BufReader::new(file))) as Text
    } else {
        Box::new(file)
    });
    let (encoding, mark) = Encoding::for_bom(bytes.fill_buf()?).unwrap_or((encoding, 0));
    bytes.consume(mark);
    if encoding == UTF_8 {
        return Ok(Box::new(bytes));
    }
    // The buffer gives the decoder room for a whole character, however few bytes are asked for.
    Ok(Box::new(BufReader::new(Transcoded { bytes, decoder: Some(encoding.new_decoder_without_bom_handling()) })))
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
