//! Seeded property tests of autotiling, collision and searches, and what a map's file can say about its tiles.

mod autotiles;
mod collision;
mod endless;
mod properties;
mod searches;
mod shapes;

use chasm_tilemap::rules::Place;
use chasm_tilemap::{Cell, CellRange, Orientation, Stagger, Tilemap};
use fastrand::Rng;

const TERRAIN: usize = 1;

fn empty_map(width: i64, height: i64) -> Tilemap {
    Tilemap::with_standard_layers(width, height, [16, 16]).unwrap()
}

fn places(map: &Tilemap) -> impl Iterator<Item = Place> + use<> {
    let (width, height) = (i64::from(map.width), i64::from(map.height));
    (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
}

fn set(map: &mut Tilemap, [x, y]: Place, cell: u32) {
    map.fill(TERRAIN, CellRange::one([x, y]), Cell(cell)).unwrap();
}

/// A map of any size up to `most` cells a side, with each cell picked from `cells`.
fn random_map(random: &mut Rng, most: i64, cells: &[u32]) -> Tilemap {
    let mut map = empty_map(random.i64(1..=most), random.i64(1..=most));
    places(&map).for_each(|place| set(&mut map, place, *random.choice(cells).unwrap()));
    map
}

fn random_orientation(random: &mut Rng) -> Orientation {
    let stagger = Stagger { columns: random.bool(), even: random.bool() };
    let others = [Orientation::Staggered(stagger), Orientation::Hexagonal { stagger, side: 8 }];
    if random.bool() { Orientation::Orthogonal } else { others[random.usize(..2)] }
}

fn random_place(random: &mut Rng, map: &Tilemap) -> Place {
    [map.width, map.height].map(|side| random.i64(0..side.into()))
}
