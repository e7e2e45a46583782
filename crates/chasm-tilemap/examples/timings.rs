//! Times searches, repairs and frames: `cargo run --release -p chasm-tilemap --example timings`.
//! `bench/tilemap/libtcod.py` does the same searches on the same maps.

use std::hint::black_box;
use std::iter;
use std::time::Instant;

use chasm_tilemap::rules::{FieldName, Route, Ways};
use chasm_tilemap::view::{Area, Painter, Point, Sprite, View};
use chasm_tilemap::{Cell, CellRange, Rgba, Tilemap};

const TERRAIN: usize = 1;
const FIELD: FieldName = FieldName::Number(0);

/// One cell in `sparseness` is a wall, except near the middle and two corners.
fn scattered(side: i64, sparseness: u64, is_endless: bool) -> Tilemap {
    let (mut map, mut seed) = (Tilemap::with_standard_layers(side, side, [16; 2]).unwrap(), 1_u64);
    if is_endless {
        map.make_endless();
    }
    for place in CellRange::new([0; 2], [side; 2]).places() {
        seed = seed * 16807 % 2_147_483_647;
        map.fill(TERRAIN, CellRange::one(place), Cell((seed % sparseness == 0).into())).unwrap();
    }
    for corner in [0, side / 2 - 2, side - 5] {
        map.fill(TERRAIN, CellRange::new([corner; 2], [5; 2]), Cell(0)).unwrap();
    }
    map
}

/// The microseconds of each of some runs, quickest first.
fn times(runs: i64, mut run: impl FnMut(i64)) -> Vec<f64> {
    let time = |number| {
        let start = Instant::now();
        run(number);
        start.elapsed().as_secs_f64() * 1e6
    };
    let mut times: Vec<f64> = (0..runs).map(time).collect();
    times.sort_by(f64::total_cmp);
    times
}

struct Unseen;

impl Painter for Unseen {
    type Error = ();

    fn set_space(&mut self, _: f64, _: Point) {}

    fn paint(&mut self, sprite: &Sprite, around: Point, tint: Rgba) -> Result<(), ()> {
        black_box((sprite, around, tint));
        Ok(())
    }
}

fn main() {
    for side in [256, 1000] {
        let (mut map, middle) = (scattered(side, 5, false), [side / 2; 2]);
        for ways in [Ways::Four, Ways::Eight] {
            let route = Route { ways, max_cost: f64::INFINITY };
            let field = times(20, |_| map.measure_field(FIELD, iter::once(middle), route).unwrap());
            let path = times(20, |_| _ = map.find_path([[0; 2], [side - 1; 2]], route, iter::empty()).unwrap());
            let (mut dug, walls) = (map.clone(), map.layers[TERRAIN].grid.places_of(1));
            let repair = times(200, |number| {
                dug.fill(TERRAIN, CellRange::one(walls[number as usize * 7919 % walls.len()]), Cell(0)).unwrap();
                dug.read_field(FIELD, |field| field.distance([0; 2])).unwrap();
            });
            println!("{side} {ways:?}: field {:.0}, path {:.0} us", field[0], path[0]);
            println!("{side} {ways:?}: repair {:.1} us at the median, {:.1} for nine in ten", repair[100], repair[180]);
        }
        let mut open = scattered(side, 100, false);
        for radius in [20, side] {
            println!(
                "{side}: sight of {radius} {:.1} us",
                times(50, |_| _ = open.field_of_view(middle, radius).unwrap())[0]
            );
        }
    }
    for is_endless in [false, true] {
        let mut map = scattered(256, 2, is_endless);
        map.set_autotile(TERRAIN, 1, (2..18).collect()).unwrap();
        let area = Area::new([1000.0; 2], [1280.0, 720.0]);
        let view = View { area, milliseconds: 0.0, has_parallax: true, most_cells: usize::MAX, is_sorted: false };
        let frame = times(500, |_| map.draw_layer(TERRAIN, view, &mut Unseen).unwrap());
        println!("endless {is_endless}: an autotiled layer, without its quads, {:.1} us", frame[0]);
    }
}
