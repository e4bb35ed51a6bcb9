//! A report as one HTML file.

use crate::text::escaped;
use crate::{Plot, Table};

/// One self-contained HTML file, with no scripts and no outside resources.
///
/// Parts appear in the order in which they are added. All text is plain text, never markup.
/// ```
/// use sparsebound_report::{Page, Table};
///
/// let mut table = Table::new(["term", "frequency"]);
/// table.push(["age<30".into(), 0.82.into()]);
/// let html = Page::new("Selection").heading("Terms").table(&table).to_html();
/// assert!(html.contains("<td>age&lt;30</td>"));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Page {
    title: String,
    body: String,
}

impl Page {
    /// A page with nothing but its title.
    pub fn new(title: impl AsRef<str>) -> Self {
        let title = escaped(title.as_ref());
        Self { body: format!("<h1>{title}</h1>\n"), title }
    }

    /// Starts a section.
    pub fn heading(self, text: impl AsRef<str>) -> Self {
        self.element("h2", &escaped(text.as_ref()))
    }

    /// Adds a paragraph.
    pub fn paragraph(self, text: impl AsRef<str>) -> Self {
        self.element("p", &escaped(text.as_ref()))
    }

    /// Adds a bulleted list, unless it is empty.
    pub fn list(self, items: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let items: String =
            items.into_iter().map(|item| format!("<li>{}</li>", escaped(item.as_ref()))).collect();
        if items.is_empty() { self } else { self.element("ul", &items) }
    }

    /// Adds a table, which scrolls sideways if it is wider than the page.
    pub fn table(self, table: &Table) -> Self {
        self.element("figure", &table.to_html())
    }

    /// Adds a plot.
    pub fn plot(self, plot: &Plot) -> Self {
        self.element("figure", &plot.to_svg())
    }

    /// The parts alone, without the style, to go inside another page.
    pub fn body(&self) -> &str {
        &self.body
    }

    /// The whole file.
    pub fn to_html(&self) -> String {
        let Self { title, body } = self;
        let style = include_str!("page.css");
        format!(
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
{body}</body>
</html>
"#
        )
    }

    fn element(mut self, tag: &str, markup: &str) -> Self {
        self.body += &format!("<{tag}>{markup}</{tag}>\n");
        self
    }
}
