//! A message that is one line of CSV.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use samovar_model::Problem;

use crate::codes;

pub struct Splitter(Reader);

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        Self(ReaderBuilder::new().delimiter(delimiter).build())
    }

    pub fn split(&mut self, message: &str) -> Result<Vec<String>, Problem> {
        let (mut input, mut output, mut cells) = (message.as_bytes(), vec![0; message.len() + 1], Vec::new());
        // The library takes any quoting, and would run a cell on to the end.
        if message.matches('"').count() % 2 == 1 && message.starts_with('"') {
            return Err(Problem::new(codes::NOT_ONE_LINE));
        }
        self.0.reset();
        let mut length = 0;
        loop {
            let (result, read, written) = self.0.read_field(input, &mut output[length..]);
            (input, length) = (&input[read..], length + written);
            if let ReadFieldResult::Field { .. } = result {
                cells.push(String::from_utf8_lossy(&output[..std::mem::take(&mut length)]).into_owned());
            }
            if matches!(result, ReadFieldResult::Field { record_end: true } | ReadFieldResult::End) {
                return if input.trim_ascii().is_empty() { Ok(cells) } else { Err(Problem::new(codes::NOT_ONE_LINE)) };
            }
        }
    }
}
