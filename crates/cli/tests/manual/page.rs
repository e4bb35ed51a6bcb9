//! The manual's pages, with their code blocks and links.

use std::fs;
use std::path::Path;

pub(crate) fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

pub(crate) struct Page {
    /// Its path from the root.
    pub(crate) name: String,
    text: String,
}

/// A fenced block.
#[cfg_attr(not(unix), expect(dead_code, reason = "the examples need bash"))]
pub(crate) struct Block<'a> {
    pub(crate) line: usize,
    pub(crate) language: &'a str,
    /// The key and value of a comment `<!-- key: value -->` on the line above.
    pub(crate) mark: Option<(&'a str, &'a str)>,
    pub(crate) lines: Vec<&'a str>,
}

impl Page {
    pub(crate) fn all() -> Vec<Self> {
        let in_folder = |folder: &'static str| {
            let entries = fs::read_dir(root().join(folder)).expect("the folder exists").flatten();
            entries.map(move |entry| format!("{folder}{}", entry.file_name().display()))
        };
        let names = ["", "docs/", "docs/guides/"].into_iter().flat_map(in_folder);
        let read = |name: String| Self {
            text: fs::read_to_string(root().join(&name)).expect("a page is text"),
            name,
        };
        names.filter(|name| name.ends_with(".md")).map(read).collect()
    }

    pub(crate) fn blocks(&self) -> Vec<Block<'_>> {
        let (mut blocks, mut above) = (Vec::new(), "");
        let mut rest = self.text.lines().zip(1..);
        while let Some((text, line)) = rest.next() {
            if let Some(language) = text.strip_prefix("```") {
                let comment = above.strip_prefix("<!-- ").and_then(|it| it.strip_suffix(" -->"));
                let mark = comment.and_then(|comment| comment.split_once(": "));
                let body = rest.by_ref().map(|(text, _)| text).take_while(|text| *text != "```");
                blocks.push(Block { line, language, mark, lines: body.collect() });
            }
            above = text;
        }
        blocks
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = &str> {
        let prose = self.text.split("```").step_by(2);
        let after_labels = prose.flat_map(|text| text.split("](").skip(1));
        after_labels.filter_map(|rest| Some(rest.split_once(')')?.0))
    }
}
