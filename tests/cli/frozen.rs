//! Each release's commands, flags and report fields, from its `tests/frozen/*/command_line.json`.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::support::{Builder, Folder};

#[derive(Deserialize)]
struct Release {
    /// By command, all of its flags.
    flags: Map<String, Value>,
    /// They run in turn, in a folder with in.glb, and with clips/Idle.glb and clips/Run.glb.
    runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    line: String,
    status: i32,
    /// Files that are there afterwards.
    writes: Vec<String>,
    /// By JSON pointer, a value of each field of the report.json that it writes.
    report: Map<String, Value>,
}

fn releases() -> Vec<Release> {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen")).unwrap();
    let folders = folder.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let texts = folders.map(|path| fs::read(path.join("command_line.json")).unwrap());
    let releases: Vec<_> = texts.map(|text| serde_json::from_slice(&text).unwrap()).collect();
    assert!(releases.len() >= 2);
    releases
}

/// Another release may move a little otherwise, and Windows spells paths otherwise.
fn agree(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Number(_), Value::Number(_)) => true,
        (Value::String(now), Value::String(then)) => now.replace('\\', "/") == *then,
        _ => now == then,
    }
}

#[test]
fn no_released_flag_is_gone() {
    for (command, flags) in releases().iter().flat_map(|release| &release.flags) {
        let help = Folder::new().run(&format!("{command} --help"));
        let declaring = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
        let listed: Vec<_> =
            declaring.flat_map(|line| line.split([' ', ',', '[']).take(3)).collect();
        for flag in flags.as_array().unwrap() {
            assert!(listed.contains(&flag.as_str().unwrap()), "{command} {flag}");
        }
    }
}

#[test]
fn released_command_lines_keep_their_status_files_and_report_fields() {
    for release in releases() {
        let folder = Folder::with(&Builder::tail());
        for clip in ["Idle", "Run"] {
            folder.write(&format!("clips/{clip}.glb"), Builder::tail().glb());
        }
        for Run { line, status, writes, report } in release.runs {
            let output = folder.command(&line).output().unwrap();
            assert_eq!(output.status.code(), Some(status), "{line}: {output:?}");
            assert!(writes.iter().all(|name| folder.path(name).is_file()), "{line}");
            for (pointer, then) in report {
                let now = folder.json("report.json").pointer(&pointer).cloned();
                assert!(now.as_ref().is_some_and(|now| agree(now, &then)), "{line}: {pointer}");
            }
        }
    }
}
