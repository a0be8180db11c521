//! The colours, as sRGB from 0 to 1.

use glam::{Vec3, vec3};

pub(super) type Colour = Vec3;

pub(super) const BACKGROUND: Colour = hex(0xE9EDF2);
pub(super) const DIVIDER: Colour = hex(0xC3CBD8);
pub(super) const SHADOW: Colour = hex(0xC8D0DD);
pub(super) const TEXT: Colour = hex(0x2B3040);
pub(super) const FAINT_TEXT: Colour = hex(0x6E778C);
/// A mesh with no colours of its own.
pub(super) const BODY: Colour = hex(0xBAC3D2);
/// The parts of such a mesh that the chains move.
pub(super) const CHAIN: Colour = hex(0xF59A4E);
pub(super) const BONE: Colour = hex(0xFFFFFF);
pub(super) const TRAIL: Colour = hex(0xE8702A);
pub(super) const COLLIDER: Colour = hex(0x4F7BE8);
pub(super) const HINGE: Colour = hex(0x8A4FD8);
pub(super) const PENETRATION: Colour = hex(0xEE2450);
/// Skin that shows where no bone can move the cloth.
pub(super) const FIXED_SKIN: Colour = hex(0xE0A800);
pub(super) const CLEAR: Colour = hex(0x1F8A70);
/// What multiplies a surface that faces away from the light.
pub(super) const SHADE: Colour = vec3(0.8, 0.71, 0.76);

const fn hex(code: u32) -> Colour {
    let [_, red, green, blue] = code.to_be_bytes();
    vec3(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0)
}

pub(super) fn to_bytes(colour: Colour) -> [u8; 3] {
    (colour * 255.0 + 0.5).to_array().map(|channel| channel as u8)
}

/// One channel, by the sRGB transfer function.
pub(crate) fn linear_from_srgb(channel: u8) -> f32 {
    let value = f32::from(channel) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(super) fn from_linear(linear: Vec3) -> Colour {
    let encode =
        |v: f32| if v <= 0.003_130_8 { 12.92 * v } else { 1.055 * v.powf(1.0 / 2.4) - 0.055 };
    linear.clamp(Vec3::ZERO, Vec3::ONE).map(encode)
}
