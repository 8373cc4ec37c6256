//! Text whose layout is laid down and not guessed: delimited, or of fixed widths. `lines` chooses the lines that `cells`
//! cuts; `render` makes lines, `files` stages them and `placing` publishes what a rename cannot.

mod cells;
mod files;
mod input;
mod lines;
mod output;
mod placing;
mod render;
mod units;

pub use input::TextInput;
pub use output::TextOutput;
