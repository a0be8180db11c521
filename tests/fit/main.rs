//! Fit and the clear pass, on generated characters whose parts are known.

mod chains;
mod clear;
mod colliders;
mod exposure;
mod given;
mod model;
mod panels;
mod person;
mod strands;
mod take;
