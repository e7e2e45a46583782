//! A host's message over the game, such as the error that stopped it.

use chasm_runtime::Stop;

use crate::text::{Pen, Style};
use crate::{Bounds, Canvas, Rgba};

const STYLE: Style = Style { size: 16.0, spacing: 0.0 };
const LINE_HEIGHT: f64 = 16.0;
const PADDING: f64 = 12.0;

const PANEL: Rgba = [24, 22, 30, 240];
const EDGE: Rgba = [230, 41, 55, 255];
const INK: Rgba = [240, 240, 240, 255];

impl Canvas {
    /// Shows text on a panel across the top of the window, in place of any earlier one, until the next frame begins.
    /// Long lines wrap. Empty text removes the panel.
    pub fn draw_overlay(&mut self, text: &str) {
        self.overlay.reset(None);
        // It fails only when the atlas is full, and there is nowhere else to say so. What did fit stays.
        _ = self.draw_panel(text.trim_end());
    }

    fn draw_panel(&mut self, text: &str) -> Result<(), Stop> {
        if text.is_empty() {
            return Ok(());
        }
        let window = self.window_size().bounds();
        // A second font would be a tenth of a page's download.
        let font = if cfg!(target_family = "wasm") { self.fonts.get(0) } else { self.fonts.monospaced() };
        let columns = ((window.right - 2.0 * PADDING) / font.measure(b"m", STYLE)).max(1.0) as usize;
        let rows = || text.lines().flat_map(|line| wrap(line, columns)).take((window.bottom / LINE_HEIGHT) as usize);
        let bottom = rows().count() as f64 * LINE_HEIGHT + 2.0 * PADDING;
        self.overlay.rectangle(Bounds { bottom, ..window }, PANEL)?;
        self.overlay.rectangle(Bounds::new(0.0, bottom, window.right, 2.0), EDGE)?;
        rows().enumerate().try_for_each(|(index, row)| {
            let top_left = [PADDING, PADDING + index as f64 * LINE_HEIGHT];
            font.draw(
                &mut Pen { list: &mut self.overlay, atlas: &mut self.atlas, top_left, style: STYLE, color: INK },
                row.as_bytes(),
            )
        })
    }
}

/// Breaks after a space where there is one in a row's second half.
fn wrap(line: &str, columns: usize) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let line = rest.take()?;
        let Some((full, _)) = line.char_indices().nth(columns) else { return Some(line) };
        let end = line[..full].rfind(' ').filter(|&space| space > full / 2).map_or(full, |space| space + 1);
        rest = Some(&line[end..]);
        Some(&line[..end])
    })
}
