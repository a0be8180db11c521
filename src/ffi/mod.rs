//! The C API, and the only global state and `unsafe` code in the library.
//!
//! `include/springchain.h` is generated from this module, so the names and doc comments of its
//! public items are written for C. It is no part of the Rust API.
//!
//! An export runs its body in [`guard`](guard::guard). It first turns every pointer into a checked
//! type from [`pointers`] or [`poses`], then does its work, and writes its results last.
//!
//! # Safety
//!
//! Every export has one contract, *the pointer rule*: each pointer is null, or is valid for the
//! size that the call documents and is left alone by other code until the call returns.
#![allow(unsafe_code, non_camel_case_types, clippy::missing_safety_doc)]

mod guard;
mod pointers;
mod poses;
mod registry;
mod state;
#[cfg(test)]
mod tests;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod unloading;

// The header follows this order, which the blank lines keep from rustfmt.
mod library;

mod world;

mod skin;

mod setup;

mod fit;

mod entries;

mod values;

mod names;

mod request;

mod motion;

mod bake;

mod join;

mod clips;

mod outline;

mod picture;

mod channel_types;

mod channels;

mod keys;

pub use self::{
    bake::*, channel_types::*, channels::*, clips::*, entries::*, fit::*, join::*, keys::*,
    library::*, motion::*, names::*, outline::*, picture::*, request::*, setup::*, skin::*,
    values::*, world::*,
};
