//! Games in a window beside the same scenes in LÖVE, and how even a busy game's frames are.

use std::process::Command;

use crate::contender::{can_run_love, without_driver};
use crate::table::Table;
use crate::timing::finish;
use crate::{Bench, Result};

pub fn report(bench: &Bench) -> Result<()> {
    let has_love = can_run_love();
    let table = Table::of_targets(&format!("Median milliseconds, best of {} runs:", bench.timer.runs));
    if has_love {
        tiles(bench, &table)?;
        sprites(bench, &table)?;
        effects(bench, &table)?;
    }
    for (name, scene) in [("entities", "10,000 entities"), ("linked", "100,000 linked objects")] {
        let mut headless = game(bench, name);
        headless.args(["--headless", "--frames", "4000"]);
        let [median, tail] = bench.timer.least(|| finish(&mut headless)?.figures("tick + draw"))?;
        table.target(&format!("{scene}: the 99.9th percentile frame, against the median"), [tail, median], 2.0);
    }
    Ok(())
}

fn tiles(bench: &Bench, table: &Table) -> Result<()> {
    let [own, theirs, whole, unbatched, batched, ready, built] = bench.timer.least(|| {
        let (ours, chunks) = (finish(&mut game(bench, "tiles"))?, love(bench, &["chunks"])?);
        Ok([
            own_time(bench, "tiles")?,
            love(bench, &["tiles", "noraster"])?.draw,
            ours.figure("whole frame")?,
            love(bench, &["tiles"])?.whole_frame,
            chunks.whole_frame,
            ours.figure("ready")?,
            chunks.build,
        ])
    })?;
    table.target("Tiles: own time, against LÖVE's `tiles noraster` draw", [own, theirs], 0.17);
    table.target("Tiles: a whole frame, against LÖVE's best mode", [whole, unbatched.min(batched)], 1.0);
    table.target("Tiles: making the map, against building LÖVE's chunks", [ready, built], 0.1);
    Ok(())
}

fn sprites(bench: &Bench, table: &Table) -> Result<()> {
    let [own, theirs, whole, unbatched, batched] = bench.timer.least(|| {
        let unpainted = love(bench, &["sprites", "noraster"])?;
        Ok([
            own_time(bench, "sprites")?,
            unpainted.update + unpainted.draw,
            finish(&mut game(bench, "sprites"))?.figure("whole frame")?,
            love(bench, &["sprites"])?.whole_frame,
            love(bench, &["spritebatch"])?.whole_frame,
        ])
    })?;
    table.target("Sprites: own time, against LÖVE's `sprites noraster` update and draw", [own, theirs], 0.11);
    table.target("Sprites: a whole frame, against LÖVE's best mode", [whole, unbatched.min(batched)], 1.0);
    Ok(())
}

fn effects(bench: &Bench, table: &Table) -> Result<()> {
    let [sorted, their_sorted, shader, their_shader, lights] = bench.timer.least(|| {
        let unpainted = love(bench, &["sorted", "noraster"])?;
        Ok([
            own_time(bench, "sorted")?,
            unpainted.update + unpainted.draw,
            finish(&mut game(bench, "ripple"))?.figure("whole frame")?,
            love(bench, &["ripple"])?.whole_frame,
            own_time(bench, "lights")?,
        ])
    })?;
    table.target("Sprites by depth: own time, against LÖVE's `sorted noraster`", [sorted, their_sorted], 0.2);
    table.target("A shader over the window: a whole frame, against the same in LÖVE", [shader, their_shader], 1.0);
    table.target("200 lights with shadows: own time, against a millisecond", [lights, 1.0], 1.0);
    Ok(())
}

fn game(bench: &Bench, name: &str) -> Command {
    let mut command = bench.run(&bench.folder.join(format!("games/{name}.chasm")));
    command.args(["--stats", "--seed", "1"]);
    command
}

/// The script, the draw list, and handing that to OpenGL.
fn own_time(bench: &Bench, name: &str) -> Result<f64> {
    let finished = finish(without_driver(&mut game(bench, name)))?;
    Ok(finished.figure("tick + draw")? + finished.figure("to the GPU")?)
}

/// In milliseconds.
struct LoveTimes {
    update: f64,
    draw: f64,
    whole_frame: f64,
    build: f64,
}

fn love(bench: &Bench, words: &[&str]) -> Result<LoveTimes> {
    let finished = finish(Command::new("love").arg(bench.folder.join("love")).args(words))?;
    let [update, draw, whole_frame, _, _, _, _, build] = finished.figures(words[0])?;
    Ok(LoveTimes { update, draw, whole_frame, build })
}
