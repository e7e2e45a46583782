use super::buttons::Buttons;
use super::mouse::Mouse;

pub const FINGERS: usize = 10;

const LEFT_BUTTON: usize = 0;

#[derive(Clone, Default)]
pub struct Touches {
    pub fingers: Buttons<FINGERS>,
    /// In the window's pixels.
    pub positions: [[f64; 2]; FINGERS],
    /// The finger that acts as the mouse, until it is lifted.
    leader: Option<usize>,
}

impl Touches {
    pub fn put(&mut self, finger: usize, position: [f64; 2], mouse: &mut Mouse) {
        self.positions[finger] = position;
        if self.fingers.set(finger, true) && self.leader.is_none() {
            self.leader = Some(finger);
            // Landing elsewhere is no movement, or each drag would begin with a jump.
            mouse.previous = position;
            mouse.buttons.set(LEFT_BUTTON, true);
        }
        if self.leader == Some(finger) {
            mouse.position = position;
        }
    }

    pub fn lift(&mut self, finger: usize, mouse: &mut Mouse) {
        self.fingers.set(finger, false);
        if self.leader.take_if(|leader| *leader == finger).is_some() {
            mouse.buttons.set(LEFT_BUTTON, false);
        }
    }
}
