//! Meets all rows at once, with the smoothest turn of the bones that will do.
//!
//! Turning bone j moves a row's point at the rate Jⱼ = leverⱼ × n. Turning each bone by its own J
//! would put a kink at the contact, so tension spreads it along the chain:
//!
//! ```text
//! (I + ℓ²K)·W = J,   ℓ = bones·t/(4(1 − t))
//! ```
//!
//! K is the second difference along the chain, with the root clamped, and t is `tension`. The
//! bones then turn by Σλ·W, with the least λ ≥ 0 that meets every row.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use super::island::MAX_PARTNERS;
use super::lcp::Lcp;
use super::rows::{Demand, Point, Row};
use super::strand::{Strand, Strands};
use crate::lanes::{TINY, Vec3};

/// The most that one round turns a bone, in radians. Beyond it the rows are no longer linear.
const MAX_TURN: f64 = 0.25;
/// The share of a push that a linked chain takes at strength 1. From a half on, two neighbours
/// could cancel a chain's own push.
const PARTNER_SHARE: f64 = 0.4;
/// A row gives way by this share of the largest depth, squared, as in Levenberg-Marquardt. That
/// bounds the turn when rows conflict, and vanishes when they do not.
const DAMPING: f64 = 0.5;
/// A limit gives way this much more, relative to its own response.
const LIMIT_SOFTNESS: f64 = 0.02;
/// The most chains that one row moves: those of its two points, and their partners.
const MAX_PIECES: usize = 2 * (1 + MAX_PARTNERS);

/// How one bone answers a row.
#[derive(Clone, Copy, Debug, Default)]
struct Response {
    /// W, a rotation vector.
    turn: Vec3,
    /// How far that moves its joint.
    shift: Vec3,
}

/// The part of a row's response that lies on one chain.
#[derive(Clone, Copy, Debug)]
struct Piece {
    strand: usize,
    /// Where the response of the chain's first bone is stored.
    first: usize,
}

/// W for the rows that needed it.
struct Responses {
    bones: Vec<Response>,
    pieces: Vec<Piece>,
    /// For each row, its pieces.
    spans: Vec<Range<usize>>,
}

pub(super) struct Pusher {
    responses: Responses,
    lcp: Lcp,
    turns: Vec<Vec3>,
}

impl Pusher {
    /// Room for islands of up to `bones`, whose chains have up to `longest`.
    pub(super) fn new(rows: usize, bones: usize, longest: usize) -> Self {
        let responses = Responses {
            bones: Vec::with_capacity(rows * bones.min(MAX_PIECES * longest)),
            pieces: Vec::with_capacity(rows * MAX_PIECES),
            spans: Vec::with_capacity(rows),
        };
        Self { responses, lcp: Lcp::new(rows), turns: Vec::with_capacity(bones) }
    }

    /// Factors I + ℓ²K for each chain, from its tips to its root.
    #[inline(always)]
    pub(super) fn factor(shape: &mut Strands, tension: impl Fn(&Strand, usize) -> f64) {
        shape.bones.iter_mut().for_each(|bone| bone.factors[1] = 1.0);
        for strand in &mut shape.strands {
            let count = strand.bones.len() as f64;
            let mut coupling = 0.0;
            for index in strand.bones.clone().rev() {
                let t = tension(strand, index - strand.bones.start).clamp(0.05, 0.99);
                coupling = (count * t / (4.0 * (1.0 - t))).powi(2);
                let bone = &mut shape.bones[index];
                // The root's clamp is half a bone away, so it is twice as stiff as a joint.
                let own = if bone.parent.is_some() { coupling } else { 2.0 * coupling };
                let inverse = (bone.factors[1] + own).recip();
                bone.factors = [coupling * inverse, inverse];
                if let Some(parent) = bone.parent {
                    shape.bones[parent].factors[1] += coupling * (1.0 - coupling * inverse);
                }
            }
            strand.gain = 1.0 + coupling * (FRAC_PI_2 / count).powi(2);
        }
    }

    /// Turns the bones' axes toward meeting the rows.
    #[inline(always)]
    pub(super) fn push(&mut self, shape: &mut Strands, rows: &[Row]) {
        let responses = &mut self.responses;
        responses.clear(rows.len());
        let depths = rows.iter().map(|row| row.depth);
        let deepest = depths.clone().fold(0.0, f64::max);
        self.lcp.solve(depths, 1e-6 * deepest, |k, column| {
            responses.respond(shape, k, &rows[k]);
            for (entry, row) in column.iter_mut().zip(rows) {
                *entry = responses.measure(shape, k, row);
            }
            let is_limit = matches!(rows[k].demand, Demand::Turn { .. });
            let softness = if is_limit { LIMIT_SOFTNESS } else { 1e-9 };
            column[k] += column[k].abs() * softness + (DAMPING * deepest).powi(2) + TINY;
        });

        self.turns.clear();
        self.turns.resize(shape.bones.len(), Vec3::ZERO);
        for (row, lambda) in self.lcp.lambdas() {
            for piece in responses.pieces_of(row) {
                let turns = &mut self.turns[shape.strands[piece.strand].bones.clone()];
                for (turn, response) in turns.iter_mut().zip(&responses.bones[piece.first..]) {
                    *turn += response.turn * lambda;
                }
            }
        }
        let largest =
            self.turns.iter().map(|turn| turn.length_squared()).fold(0.0, f64::max).sqrt();
        let scale = (MAX_TURN / largest).min(1.0);
        for (bone, &turn) in
            shape.bones.iter_mut().zip(&self.turns).filter(|(_, t)| **t != Vec3::ZERO)
        {
            bone.axis = (bone.axis + turn.cross(bone.axis) * scale).unit_or(bone.axis);
        }
    }
}

impl Responses {
    #[inline(always)]
    fn clear(&mut self, rows: usize) {
        self.bones.clear();
        self.pieces.clear();
        self.spans.resize(rows, 0..0);
    }

    #[inline(always)]
    fn pieces_of(&self, index: usize) -> &[Piece] {
        &self.pieces[self.spans[index].clone()]
    }

    /// Works out W for the row at `index`, on every chain that it moves.
    #[inline(always)]
    fn respond(&mut self, shape: &Strands, index: usize, row: &Row) {
        let start = self.pieces.len();
        match row.demand {
            Demand::Move { points, normal } => {
                let points = points.into_iter().flatten();
                let is_own = |bone: usize| {
                    points
                        .clone()
                        .any(|point| shape.bones[point.bone].strand == shape.bones[bone].strand)
                };
                for point in points.clone() {
                    self.load(shape, start, point, normal);
                    let partners = &shape.bones[point.bone].partners;
                    let share = PARTNER_SHARE * (2.0 / partners.len() as f64).min(1.0);
                    for &(bone, tie) in partners.iter().filter(|(bone, _)| !is_own(*bone)) {
                        let weight = point.weight * share * shape.ties[tie].strength;
                        self.load(shape, start, Point { bone, along: point.along, weight }, normal);
                    }
                }
            }
            Demand::Turn { bone, axis } => {
                let (responses, first) = self.piece(shape, start, bone);
                responses[bone - first].turn = axis;
                if let Some(parent) = shape.bones[bone].parent {
                    responses[parent - first].turn = -axis;
                }
            }
        }
        for piece in &self.pieces[start..] {
            let strand = &shape.strands[piece.strand];
            spread(shape, strand, &mut self.bones[piece.first..][..strand.bones.len()]);
        }
        self.spans[index] = start..self.pieces.len();
    }

    /// Adds J for a push on a point.
    #[inline(always)]
    fn load(&mut self, shape: &Strands, start: usize, point: Point, normal: Vec3) {
        let (responses, first) = self.piece(shape, start, point.bone);
        let (force, mut carried) =
            (normal * point.weight, shape.segments[point.bone].at(point.along));
        for bone in shape.upward(point.bone) {
            let joint = shape.segments[bone].start;
            responses[bone - first].turn += (carried - joint).cross(force);
            carried = joint;
        }
    }

    /// The responses on a bone's chain, among the pieces from `start`, and the chain's first bone.
    #[inline(always)]
    fn piece(&mut self, shape: &Strands, start: usize, bone: usize) -> (&mut [Response], usize) {
        let strand = shape.bones[bone].strand;
        let bones = &shape.strands[strand].bones;
        let first = match self.pieces[start..].iter().find(|piece| piece.strand == strand) {
            Some(piece) => piece.first,
            None => {
                let first = self.bones.len();
                self.pieces.push(Piece { strand, first });
                self.bones.resize(first + bones.len(), Response::default());
                first
            }
        };
        (&mut self.bones[first..], bones.start)
    }

    /// J·W: how far the response to the row at `index` moves another.
    #[inline(always)]
    fn measure(&self, shape: &Strands, index: usize, row: &Row) -> f64 {
        let pieces = self.pieces_of(index);
        let response = |bone: usize| {
            let strand = shape.bones[bone].strand;
            let piece = pieces.iter().find(|piece| piece.strand == strand)?;
            Some(self.bones[piece.first + bone - shape.strands[strand].bones.start])
        };
        match row.demand {
            Demand::Move { ref points, normal } => {
                let mut moved = 0.0;
                for &Point { bone, along, weight } in points.iter().flatten() {
                    if let Some(Response { turn, shift }) = response(bone) {
                        let lever = (shape.segments[bone].end - shape.segments[bone].start) * along;
                        moved += (shift + turn.cross(lever)).dot(normal) * weight;
                    }
                }
                moved
            }
            Demand::Turn { bone, axis } => {
                let turned =
                    |bone: Option<usize>| bone.and_then(response).map_or(0.0, |r| r.turn.dot(axis));
                turned(Some(bone)) - turned(shape.bones[bone].parent)
            }
        }
    }
}

/// Replaces J by W, and finds how far that moves each joint.
#[inline(always)]
fn spread(shape: &Strands, strand: &Strand, responses: &mut [Response]) {
    let first = strand.bones.start;
    let (bones, segments) =
        (&shape.bones[strand.bones.clone()], &shape.segments[strand.bones.clone()]);
    for (index, bone) in bones.iter().enumerate().rev() {
        if let Some(parent) = bone.parent {
            let passed = responses[index].turn * bone.factors[0];
            responses[parent - first].turn += passed;
        }
    }
    for (index, bone) in bones.iter().enumerate() {
        let mut response = Response {
            turn: responses[index].turn * (bone.factors[1] * strand.gain),
            shift: Vec3::ZERO,
        };
        if let Some(parent) = bone.parent.map(|parent| parent - first) {
            let Response { turn, shift } = responses[parent];
            response.turn += turn * bone.factors[0];
            response.shift = shift + turn.cross(segments[index].start - segments[parent].start);
        }
        responses[index] = response;
    }
}
