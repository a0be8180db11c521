//! Runs the real binary, and reads what it writes with code that it does not share.
#![cfg(feature = "cli")]

mod bad_input;
mod clips;
mod collisions;
mod containers;
mod demo;
mod fbx;
mod fit;
mod flags;
mod frozen;
mod inspect;
mod manual;
mod many_files;
mod one_bake;
mod outputs;
mod preview;
mod ranges;
mod real_files;
mod reduce;
mod support;
mod tracks;
mod transforms;
