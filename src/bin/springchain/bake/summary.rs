//! What a run found: as JSON for `--report`, and in a few lines for a person.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use springchain::{ChainReport, Conflict, ConflictKind, Loop, Report};

use super::describe_loop;
use crate::terminal::{counted, printable, rounded, say, warn};

/// The version of the report's layout. Fields may be added without a new one.
const VERSION: u32 = 1;
const MAX_WARNINGS: usize = 8;
/// Shares of a chain's length above which an input's gap, or a loop's spread, is worth a word.
const NOTABLE: f64 = 0.01;

/// One clip that was baked.
#[derive(Debug)]
pub(super) struct Outcome {
    /// Its file, if the run has several.
    pub file: Option<String>,
    pub name: String,
    pub fps: f64,
    /// Whether an end of its range was eased into the keys beside it.
    pub is_joined: bool,
    /// If not, skin that shows is only counted, since nothing was asked to clear it.
    pub clears_skin: bool,
    pub report: Report,
    /// The names of the joints whose whole rotation is locked.
    pub locked: Vec<String>,
}

impl Outcome {
    /// What messages call it.
    fn label(&self) -> String {
        let Self { file, name, .. } = self;
        file.as_ref().map_or_else(|| name.clone(), |file| format!("{file}, {name}"))
    }
}

/// One of several files. It has no output if it has an error, or none of its clips was asked for.
#[derive(Serialize)]
pub(super) struct FileEntry {
    pub file: String,
    pub output: Option<String>,
    pub error: Option<String>,
}

#[derive(Serialize)]
struct FileReport<'a> {
    version: u32,
    solve_seconds: f64,
    frames: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<FileEntry>,
    animations: Vec<ClipEntry<'a>>,
    chains: Vec<ChainEntry<'a>>,
}

#[derive(Serialize)]
struct ClipEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    name: &'a str,
    fps: f64,
    frames: usize,
    #[serde(rename = "loop")]
    looping: Loop,
    #[serde(skip_serializing_if = "Option::is_none")]
    suggested_loop: Option<Loop>,
    solve_seconds: f64,
}

#[derive(Serialize)]
struct ChainEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    animation: &'a str,
    #[serde(flatten)]
    chain: &'a ChainReport,
}

/// The text of the report file.
pub(super) fn to_json<'a>(
    outcomes: impl IntoIterator<Item = &'a Outcome>,
    files: Vec<FileEntry>,
) -> serde_json::Result<String> {
    let mut all = FileReport {
        version: VERSION,
        solve_seconds: 0.0,
        frames: 0,
        files,
        animations: Vec::new(),
        chains: Vec::new(),
    };
    for &Outcome { ref file, ref name, fps, ref report, .. } in outcomes {
        let file = file.as_deref();
        let Report { solve_seconds, frames, looping, suggested_loop, .. } = *report;
        all.solve_seconds += solve_seconds;
        all.frames += frames;
        all.animations.push(ClipEntry {
            file,
            name,
            fps,
            frames,
            looping,
            suggested_loop,
            solve_seconds,
        });
        all.chains.extend(report.chains.iter().map(|chain| ChainEntry {
            file,
            animation: name,
            chain,
        }));
    }
    Ok(serde_json::to_string_pretty(&all)? + "\n")
}

/// Prints a line for each clip, and then whatever needs a look, the worst conflict first.
/// Skin that no bone can cover comes last, and is no warning.
pub(super) fn print(outcomes: &[Outcome]) {
    for outcome in outcomes {
        say(&describe(outcome));
    }
    let mut conflicts: Vec<(&Outcome, Conflict)> = Vec::new();
    for outcome in outcomes {
        let others = conflicts_of(&outcome.report).filter(|own| own.kind != ConflictKind::Skin);
        let skin = skin_by_joint(&outcome.report).filter(|_| outcome.clears_skin);
        conflicts.extend(others.cloned().chain(skin).map(|conflict| (outcome, conflict)));
    }
    conflicts.sort_by(|(_, a), (_, b)| b.severity.total_cmp(&a.severity));
    warn_of(
        conflicts.iter().map(|(clip, conflict)| format!("{}: {}", clip.label(), explain(conflict))),
    );
    if conflicts.iter().any(|(outcome, _)| outcome.is_joined) {
        warn(
            "the range's ends are eased into the keys beside it, even where those are inside a \
             collider; bake a longer range, or give --fade 0",
        );
    }

    if let Some(outcome) = outcomes.iter().find(|outcome| !outcome.locked.is_empty()) {
        warn(&format!(
            "{}: the file locks the rotation of {}, such as \"{}\"; unlock what should turn, and \
             export again",
            outcome.label(),
            counted(outcome.locked.len(), "joint"),
            outcome.locked[0]
        ));
    }

    let idle = outcomes.iter().take(1).flat_map(idle_chains);
    warn_of(idle.chain(outcomes.iter().filter_map(loop_warning)));
    if let Some(note) = fixed_skin_note(outcomes) {
        say(&printable(&note));
    }
}

fn conflicts_of(report: &Report) -> impl Iterator<Item = &Conflict> {
    report.chains.iter().flat_map(|chain| &chain.conflicts)
}

fn is_free_skin(conflict: &&Conflict) -> bool {
    conflict.kind == ConflictKind::Skin && !conflict.fixed
}

fn is_fixed_skin(conflict: &&Conflict) -> bool {
    conflict.kind == ConflictKind::Skin && conflict.fixed
}

fn frames_of<'a>(conflicts: impl IntoIterator<Item = &'a Conflict>) -> BTreeSet<i64> {
    conflicts.into_iter().flat_map(|conflict| conflict.frames.iter().copied()).collect()
}

/// The chains of one mesh fail together. So this is the worst conflict of each joint whose skin
/// bones could cover, with the frames of them all.
fn skin_by_joint(report: &Report) -> impl Iterator<Item = Conflict> {
    let mut joints: BTreeMap<_, Vec<&Conflict>> = BTreeMap::new();
    for conflict in conflicts_of(report).filter(is_free_skin) {
        joints.entry(&conflict.collider).or_default().push(conflict);
    }
    joints.into_values().filter_map(|all| {
        let mut worst = (*all.iter().max_by(|a, b| a.amount.total_cmp(&b.amount))?).clone();
        worst.frames = frames_of(all).into_iter().collect();
        Some(worst)
    })
}

/// One line for all clips.
fn fixed_skin_note(outcomes: &[Outcome]) -> Option<String> {
    let cleared = outcomes.iter().filter(|outcome| outcome.clears_skin);
    let clips = cleared.map(|outcome| conflicts_of(&outcome.report).filter(is_fixed_skin));
    let worst = clips.clone().flatten().max_by(|a, b| a.amount.total_cmp(&b.amount))?;
    let frames = clips.map(|conflicts| frames_of(conflicts).len()).sum();
    Some(format!(
        "Note: on {} the body overlaps the mesh where no bone can help, as at a waistband; most at \
         \"{}\". If that shows, change the skin weights there, or hide the skin under the mesh.",
        counted(frames, "frame"),
        worst.collider.as_deref().unwrap_or_default(),
    ))
}

/// Prints the first few warnings, and counts the rest.
fn warn_of(mut warnings: impl Iterator<Item = String>) {
    warnings.by_ref().take(MAX_WARNINGS).for_each(|warning| warn(&warning));
    match warnings.count() {
        0 => {}
        more => warn(&format!("and {more} more; --report lists them all")),
    }
}

fn describe(outcome @ Outcome { fps, report, .. }: &Outcome) -> String {
    let chains = &report.chains;
    let mut line = format!(
        "Baked {}: {} at {} fps, {} in {}",
        printable(&outcome.label()),
        counted(report.frames, "frame"),
        rounded(*fps),
        counted(chains.iter().map(|chain| chain.bones).sum(), "bone"),
        counted(chains.len(), "chain"),
    );
    let keys: usize = chains.iter().map(|chain| chain.keys).sum();
    if keys < report.frames * chains.len() {
        let share = keys as f64 / (report.frames * chains.len()) as f64;
        line += &format!(", keys on {:.0}% of the frames", 100.0 * share);
    }
    let seams = chains.iter().filter_map(|chain| Some(chain.looping?.loop_seam));
    if is_forced_loop(report) {
        line += ", looped although it is no cycle";
    } else if report.suggested_loop.is_some() {
        line += &format!(", as {}", describe_loop(report.looping));
        line.extend(seams.reduce(f64::max).map(|seam| format!(", loop seam {}", percent(seam))));
    }
    // A chain that is judged by its mesh has no conflict for a bone that is in a collider.
    let is_judged = |chain: &&ChainReport| {
        chain.skin_depth.is_none() || chain.conflicts.iter().any(|c| c.kind != ConflictKind::Skin)
    };
    let deepest =
        chains.iter().filter(is_judged).map(|chain| chain.penetration).fold(0.0, f64::max);
    if deepest > 0.0 {
        line += &format!(", deepest penetration {}", percent(deepest));
    }
    // With no note to follow, the count takes in what no bone can mend.
    let counts =
        |own: &&Conflict| is_free_skin(own) || (is_fixed_skin(own) && !outcome.clears_skin);
    let frames = frames_of(conflicts_of(report).filter(counts));
    if !frames.is_empty() {
        line += &format!(", skin shows on {}", counted(frames.len(), "frame"));
    }
    line
}

fn is_forced_loop(report: &Report) -> bool {
    report.looping != Loop::Off && report.suggested_loop == Some(Loop::Off)
}

fn idle_chains(outcome: &Outcome) -> impl Iterator<Item = String> {
    outcome.report.chains.iter().filter(|chain| chain.bones == 0).map(|chain| {
        format!(
            "\"{}\" has no child joint away from it, so nothing swings; give it a bone with --tip X,Y,Z",
            chain.root
        )
    })
}

fn loop_warning(outcome @ Outcome { report, .. }: &Outcome) -> Option<String> {
    let name = outcome.label();
    let loops = || report.chains.iter().filter_map(|chain| chain.looping);
    let gap = loops().map(|looping| looping.input_gap).fold(0.0, f64::max);
    let spread = loops().map(|looping| looping.loop_spread).fold(0.0, f64::max);
    if is_forced_loop(report) {
        Some(format!(
            "{name} is no cycle: it ends far from its first pose, so the loop leaves its chains out \
             of place; --loop=auto loops only the clips that are cycles"
        ))
    } else if loops().any(|looping| looping.suggest_open_loop) {
        Some(format!(
            "{name} stops about a frame short of its first pose (a gap of {}); --loop=open suits it better",
            percent(gap)
        ))
    } else if spread > NOTABLE {
        Some(format!(
            "{name}: the motion never repeats exactly, so {} of a chain's length was spread over the loop",
            percent(spread)
        ))
    } else {
        None
    }
}

fn explain(conflict: &Conflict) -> String {
    let Conflict { bone, amount, .. } = conflict;
    let collider = conflict.collider.as_deref().unwrap_or_default();
    let share = percent(*amount);
    let what = match conflict.kind {
        ConflictKind::RootInside => format!("the root \"{bone}\" is {share} inside \"{collider}\""),
        ConflictKind::Link => format!("a link at \"{bone}\" is {share} inside \"{collider}\""),
        ConflictKind::Hinge => format!("\"{bone}\" is {amount:.1}° off its hinge"),
        ConflictKind::Pop => format!("\"{bone}\" pops by {share} of its chain's length"),
        ConflictKind::Limit => format!("\"{bone}\" is pushed {amount:.1}° past its limit"),
        ConflictKind::Pin => format!("the pin of \"{bone}\" is out of reach by {share}"),
        ConflictKind::Through => format!("\"{collider}\" is through the cloth at \"{bone}\""),
        ConflictKind::Skin => {
            format!("\"{collider}\" shows through the mesh of \"{bone}\" by {amount:.3}")
        }
        _ => format!("\"{bone}\" is {share} inside \"{collider}\""),
    };
    format!("{what} on {}", frame_list(&conflict.frames))
}

/// Such as "frames 3-7, 12".
fn frame_list(frames: &[i64]) -> String {
    const MAX_RUNS: usize = 4;
    let mut runs: Vec<String> = frames
        .chunk_by(|a, b| a + 1 == *b)
        .map(|run| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        })
        .collect();
    if runs.len() > MAX_RUNS {
        runs.splice(MAX_RUNS.., ["...".to_owned()]);
    }
    format!("{} {}", if frames.len() == 1 { "frame" } else { "frames" }, runs.join(", "))
}

fn percent(share: f64) -> String {
    format!("{}%", rounded(100.0 * share))
}
