//! Numbered keys or buttons: which are held, and what has happened to them since the last frame.

#[derive(Clone)]
pub struct Buttons<const COUNT: usize>([Button; COUNT]);

#[derive(Clone, Copy, Default)]
pub struct Button {
    held: bool,
    pub pressed: bool,
    pub released: bool,
    /// Pressed, or pressed again while held, which is how a keyboard repeats.
    pub repeated: bool,
}

impl Button {
    /// A tap that began and ended since the last frame counts as down for this one.
    pub fn is_down(self) -> bool {
        self.held || self.pressed
    }
}

impl<const COUNT: usize> Default for Buttons<COUNT> {
    fn default() -> Self {
        Buttons([Button::default(); COUNT])
    }
}

impl<const COUNT: usize> Buttons<COUNT> {
    /// A number that is no button's gives one that is never touched.
    pub fn get(&self, number: i64) -> Button {
        usize::try_from(number).ok().and_then(|index| self.0.get(index)).copied().unwrap_or_default()
    }

    /// Says whether the button has moved.
    pub fn set(&mut self, index: usize, down: bool) -> bool {
        let button = &mut self.0[index];
        let has_moved = std::mem::replace(&mut button.held, down) != down;
        button.pressed |= has_moved && down;
        button.released |= has_moved && !down;
        button.repeated |= down;
        has_moved
    }

    pub fn release_all(&mut self) {
        (0..COUNT).for_each(|index| _ = self.set(index, false));
    }

    pub fn end_frame(&mut self) {
        self.0.iter_mut().for_each(|button| *button = Button { held: button.held, ..Button::default() });
    }
}
