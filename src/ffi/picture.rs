//! A picture of a world's skins, for a preview that has no renderer of its own.

use super::guard::{Failure, guard};
use super::pointers::{ArrayOut, buffer};
use super::poses::Matrices;
use super::registry::with_world;
use super::spc_status::{SPC_ERROR_LIMIT, SPC_ERROR_POSE};
use super::{spc_status, spc_world};
use crate::error::try_filled;

/// In pixels. This bounds the depth buffer.
const MAX_SIDE: usize = 4096;

/// Draws the skins, thinned as for a bake, as shaded surfaces. The world needs no setup.
///
/// `pose` and `colours` have an entry for every node that was added, in that order. A matrix takes
/// its node into the picture: X right, Y down and Z away, all in pixels. A colour is 0xRRGGBB, and
/// a vertex mixes those of its joints. `pixels` gets `height` rows of `width`, each at most 4096,
/// as premultiplied 0xAARRGGBB, and 0 where there is no skin. The shading may change in any release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spc_world_draw_skins(
    world: spc_world,
    pose: *const f64,
    pose_count: usize,
    pose_stride: usize,
    colours: *const u32,
    width: usize,
    height: usize,
    pixels: *mut u32,
    capacity: usize,
) -> spc_status {
    guard(|| {
        // SAFETY: the pointer rule.
        let (pose, out) = unsafe {
            (
                Matrices::new(pose, pose_count, pose_stride, "pose")?,
                ArrayOut::new(pixels, capacity, std::ptr::null_mut(), "pixels")?,
            )
        };
        if width.max(height) > MAX_SIDE {
            let message = format!("{width} by {height} pixels exceeds the limit of {MAX_SIDE}");
            return Err(Failure::new(SPC_ERROR_LIMIT, message));
        }
        let picture = with_world(world, |state| {
            let skeleton = state.skeleton();
            pose.check_count(1, skeleton.len())?;
            // SAFETY: the pointer rule, and the count is the skeleton's.
            let colours = unsafe { buffer(colours, skeleton.len(), "colours") }?;
            let pose = pose.to_vec()?;
            if let Some(node) = pose.iter().position(|own| !own.iter().all(|v| v.is_finite())) {
                let message = format!("the matrix of \"{}\" is not finite", skeleton.name(node));
                return Err(Failure::new(SPC_ERROR_POSE, message));
            }
            let mut picture = try_filled(0, width * height, "pixels")?;
            skeleton.surface().draw(&pose, &colours, width, &mut picture);
            Ok(picture)
        })?;
        out.write(picture.into_iter())
    })
}
