//! Each release's Rust program, which must build and pass with every later one. Never edit them.
#![allow(warnings, clippy::all, reason = "a later lint must not ask for an edit")]

#[rustfmt::skip]
#[path = "1.0/program.rs"]
mod release_1_0;

#[rustfmt::skip]
#[path = "1.1/program.rs"]
mod release_1_1;
