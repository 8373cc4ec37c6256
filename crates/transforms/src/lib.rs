//! The relational steps. Each only plans.

pub mod codes;
mod filter;
mod formula;
mod generate;
mod group;
mod join;
mod log;
mod mask;
mod placeholder;
mod results;
mod rows;
mod select;
mod sequence;
mod sort;
mod sql;
mod time_spans;
mod union;
mod variables;

use samovar_step::StepKind;

pub use self::results::{ResultInput, ResultOutput};
pub use self::time_spans::TimeSpans;
pub use self::variables::{GetVariables, SetVariables};
pub use filter::Filter;
pub use formula::Formulas;
pub use generate::GenerateRows;
pub use group::Group;
pub use join::Join;
pub use log::LogRows;
pub use mask::Mask;
pub use placeholder::Placeholder;
pub use rows::TypedRows;
pub use select::Select;
pub use sequence::Sequence;
pub use sort::Sort;
pub use sql::Query;
pub use union::Union;

/// In the palette's order.
pub fn kinds() -> Vec<StepKind> {
    vec![
        StepKind::of::<TypedRows>(),
        StepKind::of::<GenerateRows>(),
        StepKind::of::<TimeSpans>(),
        StepKind::of::<ResultInput>(),
        StepKind::of::<GetVariables>(),
        StepKind::of::<Formulas>(),
        StepKind::of::<Select>(),
        StepKind::of::<Mask>(),
        StepKind::of::<Sort>(),
        StepKind::of::<Group>(),
        StepKind::of::<Query>(),
        StepKind::of::<Filter>(),
        StepKind::of::<Join>(),
        StepKind::of::<Union>(),
        StepKind::of::<Sequence>(),
        StepKind::of::<LogRows>(),
        StepKind::of::<Placeholder>(),
        StepKind::of::<ResultOutput>(),
        StepKind::of::<SetVariables>(),
    ]
}
