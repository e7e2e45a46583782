//! arboard's clipboard, because miniquad's, on X11, throws key events away while it waits for an answer.

pub struct Clipboard(arboard::Clipboard);

impl Clipboard {
    pub fn open() -> Option<Clipboard> {
        arboard::Clipboard::new().ok().map(Clipboard)
    }

    pub fn text(&mut self) -> String {
        self.0.get_text().unwrap_or_default()
    }

    pub fn set_text(&mut self, text: &str) {
        _ = self.0.set_text(text);
    }
}
