//! SVG elements, and the room that text takes.

use unicode_width::UnicodeWidthChar;

use crate::printable;
use crate::text::escaped;

/// The size of ordinary text, in pixels.
pub(super) const FONT: f64 = 13.0;
/// The distance between lines of ordinary text.
pub(super) const LINE: f64 = 18.0;

pub(super) const START: &str = r#"text-anchor="start""#;
pub(super) const MIDDLE: &str = r#"text-anchor="middle""#;
pub(super) const END: &str = r#"text-anchor="end""#;

/// The elements of a picture. None has an id, so pictures can share a page.
#[derive(Default)]
pub(super) struct Canvas(String);

impl Canvas {
    pub(super) fn path(&mut self, outline: &str, style: &str) {
        if !outline.is_empty() {
            self.0 += &format!("<path d=\"{outline}\" {style}/>\n");
        }
    }

    /// Writes `text` with its middle at the height `y`.
    pub(super) fn text(&mut self, text: &str, at: [f64; 2], style: &str) {
        self.power(text, None, at, style);
    }

    pub(super) fn power(
        &mut self,
        text: &str,
        exponent: Option<i32>,
        [x, y]: [f64; 2],
        style: &str,
    ) {
        if text.is_empty() {
            return;
        }
        let raised = exponent.map_or_else(String::new, |exponent| {
            let exponent = exponent.to_string().replace('-', "−");
            format!(r#"<tspan dy="-5" font-size="10">{exponent}</tspan>"#)
        });
        let (baseline, text) = (y + 0.35 * FONT, escaped(text));
        self.0 +=
            &format!("<text x=\"{x:.1}\" y=\"{baseline:.1}\" {style}>{text}{raised}</text>\n");
    }

    /// Adds the part of `inner` that lies in a box.
    pub(super) fn clipped(
        &mut self,
        inner: &Self,
        [left, right]: [f64; 2],
        [top, bottom]: [f64; 2],
    ) {
        let (width, height) = (right - left, bottom - top);
        self.0 += &format!(
            "<svg x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"{left} {top} {width} {height}\">\n{}</svg>\n",
            inner.0
        );
    }

    pub(super) fn finish(self, title: &str, width: f64, height: f64) -> String {
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\" xml:space=\"preserve\" fill=\"#222\" \
             font-family=\"Helvetica, Arial, sans-serif\" font-size=\"{FONT}\">\n\
             <title>{}</title>\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n{}</svg>\n",
            escaped(title),
            self.0
        )
    }
}

/// The outline of a box.
pub(super) fn rectangle([left, right]: [f64; 2], [top, bottom]: [f64; 2]) -> String {
    format!("M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}z")
}

/// The width of ordinary text. The reader's font is unknown, so this errs on the wide side.
pub(super) fn width(text: &str) -> f64 {
    printable(text).chars().map(advance).sum()
}

fn advance(character: char) -> f64 {
    FONT * match character {
        ' ' | 'i' | 'j' | 'l' | 'I' | '.' | ',' | ':' | ';' | '\'' => 0.32,
        'f' | 'r' | 't' | '(' | ')' | '-' | '/' => 0.4,
        'm' | 'M' | 'W' | '@' | '%' | '…' => 1.0,
        'w' | '×' | '−' | '+' | '=' | '<' | '>' => 0.84,
        _ if character.is_uppercase() => 0.75,
        _ => 0.62 * character.width().unwrap_or(1) as f64,
    }
}

/// `text`, without its middle if it is wider than `room`: related names tend to differ at an end.
pub(super) fn shortened(text: &str, room: f64) -> String {
    let text = printable(text);
    if width(&text) <= room {
        return text;
    }
    let half = (room - advance('…')) / 2.0;
    let (head, tail) = (fitting(text.chars(), half), fitting(text.chars().rev(), half));
    format!("{}…{}", &text[..head], &text[text.len() - tail..])
}

/// `text` broken into lines no wider than `room`, at spaces where it has them.
pub(super) fn wrapped(text: &str, room: f64) -> Vec<String> {
    let text = printable(text);
    let (mut lines, mut rest) = (Vec::new(), text.as_str());
    while !rest.is_empty() {
        let end = fitting(rest.chars(), room);
        let space = rest[..end].rfind(' ').filter(|_| end < rest.len());
        lines.push(rest[..space.unwrap_or(end)].to_owned());
        rest = &rest[space.map_or(end, |space| space + 1)..];
    }
    lines
}

/// How many bytes of `characters` fit in `room`, which is wider than any one of them.
fn fitting(characters: impl Iterator<Item = char>, mut room: f64) -> usize {
    let fits = |&character: &char| {
        room -= advance(character);
        room >= 0.0
    };
    characters.take_while(fits).map(char::len_utf8).sum()
}
