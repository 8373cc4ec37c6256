//! Requests to web servers, for the step and for the workflow's action.

mod client;
mod step;

pub use client::{Client, PLAIN_TEXT, Request, abandonable, address, fill_address, origin, refusal};
pub use step::HttpRequest;
