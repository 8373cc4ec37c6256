//! GeoMesa's converters: a HOCON file says how delimited text or JSON becomes features.

mod delimited;
mod file;
mod hocon;
mod input;
mod records;
mod transforms;

pub use file::Converter;
pub use input::ConverterInput;
