//! A program as the game loop sees it.

use chasm::{Instance, Stopped};
use chasm_game::{Game, Script};

pub struct GameScript {
    pub instance: Instance,
}

impl Script for GameScript {
    type Error = Stopped;

    fn game(&mut self) -> &mut Game {
        self.instance.host()
    }

    fn start(&mut self) -> Result<(), Stopped> {
        self.instance.start().and_then(|()| self.instance.init())
    }

    fn tick(&mut self, dt: f64) -> Result<(), Stopped> {
        self.instance.tick(dt)
    }

    fn draw(&mut self) -> Result<(), Stopped> {
        self.instance.draw()
    }

    fn unload(&mut self) -> Result<(), Stopped> {
        self.instance.unload()
    }

    fn stats_lines(&mut self) -> Vec<String> {
        stats_lines(&self.instance)
    }
}

pub fn stats_lines(instance: &Instance) -> Vec<String> {
    let memory = instance.memory().map(|(lifetime, bytes)| format!("{bytes} {}", lifetime.name()));
    let back_end = if instance.program().has_machine_code() { "jit" } else { "vm" };
    vec![format!("bytes held: {}", memory.join(", ")), format!("back end: {back_end}")]
}
