//! The READMEs and docs/: their links lead somewhere, and their setups and commands work.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Builder, Folder};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Page {
    path: PathBuf,
    /// The lines outside code blocks.
    prose: Vec<String>,
    /// Each code block's language and text.
    blocks: Vec<(String, String)>,
}

impl Page {
    fn open(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let mut page = Self { path, prose: Vec::new(), blocks: Vec::new() };
        for (index, part) in text.split("\n```").enumerate() {
            match part.split_once('\n').filter(|_| index % 2 == 1) {
                Some((language, code)) => page.blocks.push((language.into(), code.into())),
                None => page.prose.extend(part.lines().map(String::from)),
            }
        }
        page
    }

    /// The pages in the repository's root, and at any depth of docs/.
    fn all() -> Vec<Self> {
        let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|e| e.unwrap().path());
        let mut paths: BTreeSet<_> = entries(Path::new(ROOT)).collect();
        let mut folders = vec![Path::new(ROOT).join("docs")];
        while let Some(folder) = folders.pop() {
            folders.extend(entries(&folder).filter(|path| path.is_dir()));
            paths.extend(entries(&folder));
        }
        let is_page = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "md");
        paths.into_iter().filter(is_page).map(Self::open).collect()
    }

    fn relative_links(&self) -> impl Iterator<Item = &str> {
        let starts = self.prose.iter().flat_map(|line| line.split("](").skip(1));
        starts.filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
    }

    /// The anchors that GitHub gives the headings.
    fn anchors(&self) -> impl Iterator<Item = String> {
        self.prose.iter().filter(|line| line.starts_with('#')).map(|heading| {
            let words = heading.replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
            words.trim().to_lowercase().replace(' ', "-")
        })
    }

    fn code(&self, languages: &[&str]) -> impl Iterator<Item = &str> {
        let blocks = self.blocks.iter().filter(|(language, _)| languages.contains(&&**language));
        blocks.map(|(_, code)| code.as_str())
    }
}

/// A model with every node and clip that the examples name.
fn model() -> Builder {
    let mut model = Builder::tail();
    model.json["animations"][0]["name"] = "Run".into();
    let chains: [&[&str]; 10] = [
        &["tail_1", "tail_2"],
        &["Ponytail0", "Ponytail1"],
        &["Rope0", "Rope1", "Rope2"],
        &["Skirt_A0", "Skirt_A1", "Skirt_A2"],
        &["Skirt_B0", "Skirt_B1", "Skirt_B2"],
        &["Skirt_C0", "Skirt_C1", "Skirt_C2"],
        &["Thigh", "Knee"],
        &["Hook"],
        &["Bomb"],
        &["Floor"],
    ];
    for (index, names) in chains.into_iter().enumerate() {
        let (x, z) = (0.7 * index as f64).sin_cos();
        names.iter().fold(0, |parent, name| {
            model.node(Some(parent), json!({"name": name, "translation": [x / 9.0, -0.2, z / 9.0]}))
        });
    }
    for name in ["Idle_Loop", "Sit_Enter", "Sit_Loop", "Sit_Exit"] {
        model.clip(name);
        model.track(0, "translation", "LINEAR", &[0.0, 1.0], &[0.0, 1.0, 0.0, 0.0, 1.0, 0.1]);
    }
    model
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let (pages, mut broken) = (Page::all(), Vec::new());
    for page in &pages {
        for link in page.relative_links() {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let is_found = path.exists()
                && (anchor.is_empty() || Page::open(path).anchors().any(|own| own == anchor));
            if !is_found {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(pages.len() > 10 && broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_index_links_to_every_page_and_each_readme_to_the_index() {
    let docs = Path::new(ROOT).join("docs");
    let index = Page::open(docs.join("README.md"));
    for page in Page::all().iter().filter(|page| page.path != index.path) {
        if page.path.starts_with(&docs) {
            let is_listed = index.relative_links().any(|link| docs.join(link) == page.path);
            assert!(is_listed, "the index lacks {:?}", page.path);
        } else if page.path.file_name().unwrap().to_string_lossy().starts_with("README") {
            assert!(page.relative_links().any(|link| link == "docs/README.md"), "{:?}", page.path);
        }
    }
}

#[test]
fn every_setup_bakes() {
    let (folder, pages) = (Folder::with(&model()), Page::all());
    let is_report = |code: &str| code.contains("solve_seconds");
    let blocks = pages.iter().flat_map(|page| page.code(&["json"]));
    let setups: Vec<&str> = blocks.filter(|code| !is_report(code)).collect();
    assert!(setups.len() > 5);
    for setup in setups {
        folder.write("setup.json", setup);
        folder.bake("--setup setup.json --report report.json");
        let has_bones = |chain: &Value| chain["bones"].as_u64() > Some(0);
        let report = folder.json("report.json");
        assert!(report["chains"].as_array().unwrap().iter().all(has_bones), "{setup}");
    }
}

#[test]
fn every_command_runs() {
    let (folder, pages, mut seen) = (Folder::new(), Page::all(), BTreeSet::new());
    folder.write("horse.glb", model().glb());
    for name in ["fox.fbx", "exports/Run.fbx", "exports/Walk.fbx"] {
        folder.write(name, crate::fbx::Model::tail().bytes());
    }
    for line in pages.iter().flat_map(|page| page.code(&["sh", "text"])).flat_map(str::lines) {
        let starts = ["springchain ", "cargo run --release -- "];
        let Some(line) = starts.iter().find_map(|start| line.strip_prefix(start)) else { continue };
        if seen.insert(shlex::split(line)) {
            folder.run(line);
        }
    }
    assert!(seen.len() >= 5, "{seen:?}");
}
