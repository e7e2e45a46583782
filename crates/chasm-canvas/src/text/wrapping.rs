//! Breaks text into lines where Unicode's rules allow (UAX #14).

use std::ops::Range;

use unicode_linebreak::{BreakOpportunity, linebreaks};

use super::shaping::{is_attached, is_leftward};
use super::{Font, Style};

const SHORT_WORD_BYTES: usize = 8;

pub struct Line {
    /// Without the spaces at which it breaks.
    pub range: Range<usize>,
    pub is_leftward: bool,
}

/// Keeps its memory from one text to the next.
#[derive(Default)]
pub struct Wrapper {
    /// Where a line of the current paragraph may start.
    breaks: Vec<usize>,
    pub lines: Vec<Line>,
}

impl Wrapper {
    pub fn wrap(&mut self, font: &mut Font, text: &str, width: f64, style: Style) {
        self.lines.clear();
        self.breaks.clear();
        let mut start = 0;
        for (at, opportunity) in linebreaks(text).filter(|_| !text.is_empty()) {
            self.breaks.push(at);
            if opportunity == BreakOpportunity::Mandatory {
                let is_leftward = is_leftward(&text[start..at]);
                while start < at {
                    let fits = |end| font.line_width(trimmed(&text[start..end]), Some(is_leftward), style) <= width;
                    let end = self.line_end(&text[..at], start, fits);
                    self.lines.push(Line { range: start..start + trimmed(&text[start..end]).len(), is_leftward });
                    start = end;
                }
                self.breaks.clear();
            }
        }
    }

    /// Where the next line starts. `text` ends with the paragraph.
    fn line_end(&self, text: &str, start: usize, mut fits: impl FnMut(usize) -> bool) -> usize {
        // Doubling and then halving keeps the cost near that of the line, however long the paragraph is.
        let (mut reach, mut step, mut grows) = (start, 32, true);
        while step > 0 && reach < text.len() {
            let end = text.ceil_char_boundary(reach + step);
            let does_fit = fits(end);
            (reach, grows) = (if does_fit { end } else { reach }, grows && does_fit);
            step = if grows { step * 2 } else { step / 2 };
        }
        // In a joined script, a word that is cut short can be wider than all of it.
        let [first, last] =
            [start, reach + SHORT_WORD_BYTES].map(|place| self.breaks.partition_point(|&at| at <= place));
        // An indent alone is not a line.
        let has_words = |at: usize| at == text.len() || !trimmed(&text[start..at]).is_empty();
        if let Some(&at) = self.breaks[first..last].iter().rev().find(|&&at| has_words(at) && (at == reach || fits(at)))
        {
            return at;
        }
        // A word that is too long breaks between its letters, and a line has at least one.
        let is_letter = |&at: &usize| text.is_char_boundary(at) && !text[at..].starts_with(is_attached);
        let word = text.len() - text[start..].trim_start_matches(is_space).len();
        let end = (word + 1..=reach).rev().chain(word + 1..text.len()).find(is_letter).unwrap_or(text.len());
        text.len() - text[end..].trim_start_matches(is_space).len()
    }
}

fn trimmed(line: &str) -> &str {
    line.trim_end_matches(is_space)
}

fn is_space(letter: char) -> bool {
    letter.is_whitespace() && !matches!(letter, '\u{a0}' | '\u{2007}' | '\u{202f}')
}
