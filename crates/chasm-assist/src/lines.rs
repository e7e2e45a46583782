//! Bytes to lines and back.

/// Where each line of a text with LF line ends starts.
#[derive(Debug)]
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn new(text: &str) -> Lines {
        Lines([0].into_iter().chain(text.match_indices('\n').map(|(newline, _)| newline + 1)).collect())
    }

    /// The line that a byte is on, from 0, and that line's text before it. Callers count columns in their own units.
    pub fn locate<'t>(&self, text: &'t str, offset: usize) -> (usize, &'t str) {
        let offset = text.floor_char_boundary(offset);
        let line = self.0.partition_point(|&start| start <= offset) - 1;
        (line, &text[self.0[line]..offset])
    }

    /// Where a line starts, and its text without the line end. A line past the last is the empty one at the end.
    pub fn line<'t>(&self, text: &'t str, line: usize) -> (usize, &'t str) {
        let start = self.0.get(line).copied().unwrap_or(text.len());
        (start, &text[start..crate::line_end(text, start)])
    }
}
