//! The relational steps. Each only plans.

mod abort;
mod ancestors;
pub mod codes;
mod compare;
mod delay;
mod emitting;
mod empty;
mod filter;
mod formula;
mod generate;
mod group;
mod join;
mod log;
mod mask;
mod placeholder;
mod repeat;
mod results;
mod rows;
mod sample;
mod select;
mod sequence;
mod sort;
mod split;
mod sql;
mod time_spans;
mod union;
mod unique;
mod unpivot;
mod validate;
mod variables;

use samovar_step::StepKind;

pub use self::results::{ResultInput, ResultOutput};
pub use self::time_spans::TimeSpans;
pub use self::variables::{GetVariables, SetVariables};
pub use abort::Abort;
pub use ancestors::Ancestors;
pub use compare::Compare;
pub use delay::Delay;
pub use empty::IfEmpty;
pub use filter::Filter;
pub use formula::{Formulas, free_name};
pub use generate::GenerateRows;
pub use group::Group;
pub use join::Join;
pub use log::LogRows;
pub use mask::Mask;
pub use placeholder::Placeholder;
pub use repeat::RepeatRows;
pub use rows::{SEED, TypedRows, in_memory, no_rows};
pub use sample::Sample;
pub use select::Select;
pub use sequence::Sequence;
pub use sort::Sort;
pub use split::SplitRows;
pub use sql::Query;
pub use union::Union;
pub use unique::UniqueRows;
pub use unpivot::Unpivot;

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
        StepKind::of::<UniqueRows>(),
        StepKind::of::<Unpivot>(),
        StepKind::of::<SplitRows>(),
        StepKind::of::<RepeatRows>(),
        StepKind::of::<Ancestors>(),
        StepKind::of::<Query>(),
        StepKind::of::<Filter>(),
        StepKind::of::<validate::Validate>(),
        StepKind::of::<Join>(),
        StepKind::of::<Union>(),
        StepKind::of::<Compare>(),
        StepKind::of::<Sample>(),
        StepKind::of::<Sequence>(),
        StepKind::of::<LogRows>(),
        StepKind::of::<IfEmpty>(),
        StepKind::of::<Delay>(),
        StepKind::of::<Abort>(),
        StepKind::of::<Placeholder>(),
        StepKind::of::<ResultOutput>(),
        StepKind::of::<SetVariables>(),
    ]
}
