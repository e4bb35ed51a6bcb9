//! The README and `docs/` against the command itself. `docs/examples.md` has the conventions.

#[cfg(unix)]
mod examples;
mod page;
mod reference;
#[cfg(unix)]
mod transcript;

use std::fs;

use page::{Page, root};

#[test]
fn every_rust_example_is_a_doctest() {
    let listed = fs::read_to_string(root().join("xtask/src/manual.rs")).unwrap();
    for page in Page::all() {
        let has_rust = page.blocks().iter().any(|block| block.language == "rust");
        let is_listed = listed.contains(&format!("\"../../{}\"", page.name));
        assert!(is_listed || !has_rust, "add {} to xtask/src/manual.rs", page.name);
    }
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for page in Page::all() {
        for link in page.links().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let here = root().join(&page.name);
            let target = if file.is_empty() { here } else { here.with_file_name(file) };
            let has_anchor = || fs::read_to_string(&target).is_ok_and(|text| has(&text, anchor));
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.name));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// Whether a heading of `text` has this anchor, as GitHub spells it.
fn has(text: &str, anchor: &str) -> bool {
    text.lines().filter(|line| line.starts_with('#')).any(|heading| {
        let mut spelt = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        spelt.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
        spelt == anchor
    })
}
