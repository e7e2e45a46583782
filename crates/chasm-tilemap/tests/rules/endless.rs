//! An endless map answers as a walled one with edges does, wherever in the world the same cells lie.

use std::collections::BTreeMap;
use std::iter;

use chasm_tilemap::rules::{FieldName, Form, Hitbox, Route, Ways};

use super::*;

const SIDE: i64 = 70;

fn for_twins(check: impl Fn(&mut Rng, &mut Tilemap, &mut Tilemap, Place)) {
    let random = &mut Rng::with_seed(9);
    for _ in 0..12 {
        let mut bounded = Tilemap { orientation: random_orientation(random), ..empty_map(SIDE, SIDE) };
        bounded.rules.kinds.set_cost(2, 3);
        bounded.rules.kinds.set_form(3, Form::Slope { left: 0.0, right: 1.0 });
        let mut endless = bounded.clone();
        endless.make_endless();
        let corner = [(); 2].map(|()| 2 * random.i64(-40..0) + random.choice([0, 0, -1 << 20]).unwrap());
        for place in places(&bounded) {
            let is_wall = !bounded.bounds().widened(-2).contains(place);
            let cell = if is_wall { 1 } else { *random.choice(&[0, 0, 0, 0, 0, 0, 1, 2, 3]).unwrap() };
            set(&mut bounded, place, cell);
            set(&mut endless, moved(place, corner), cell);
        }
        check(random, &mut bounded, &mut endless, corner);
    }
}

fn moved([x, y]: Place, [dx, dy]: Place) -> Place {
    [x + dx, y + dy]
}

fn inner_place(random: &mut Rng) -> Place {
    [(); 2].map(|()| random.i64(4..SIDE - 4))
}

#[test]
fn searches_cross_chunks_unseen() {
    for_twins(|random, bounded, endless, corner| {
        let (name, there) = (FieldName::Number(0), |place| moved(place, corner));
        let route = Route { ways: bounded.ways(random.i64(1..3) * 4).unwrap_or(Ways::Six), max_cost: 60.0 };
        let goal = inner_place(random);
        bounded.measure_field(name, iter::once(goal), route).unwrap();
        endless.measure_field(name, iter::once(there(goal)), route).unwrap();
        for _ in 0..4 {
            let ends @ [start, end] = [(); 2].map(|()| inner_place(random));
            set(bounded, start, 0);
            set(endless, there(start), 0);
            let path = bounded.find_path(ends, route, iter::empty()).unwrap().map(there);
            assert!(path.eq(endless.find_path(ends.map(there), route, iter::empty()).unwrap()));
            assert!(bounded.reachable(start).unwrap().map(there).eq(endless.reachable(there(start)).unwrap()));
            let view = bounded.field_of_view(start, 40).unwrap().map(there);
            assert!(view.eq(endless.field_of_view(there(start), 40).unwrap()));
            assert_eq!(bounded.sees_cell(start, end), endless.sees_cell(there(start), there(end)));
            let distance = |map: &Tilemap, place| map.read_field(name, |field| field.distance(place));
            assert!(places(bounded).all(|place| distance(bounded, place) == distance(endless, there(place))));
        }
    });
}

#[test]
fn boxes_and_rays_cross_chunks_unseen() {
    for_twins(|random, bounded, endless, corner| {
        (bounded.orientation, endless.orientation) = (Orientation::Orthogonal, Orientation::Orthogonal);
        let there = |point: [f64; 2]| [0, 1].map(|axis| point[axis] + 16.0 * corner[axis] as f64);
        let is_near = |a: [f64; 2], b: [f64; 2]| (0..2).all(|axis| (a[axis] - b[axis]).abs() < 1e-3);
        for _ in 0..300 {
            let [from, to] = [(); 2].map(|()| inner_place(random).map(|index| 16.0 * (index as f64 + random.f64())));
            let (hitbox, by) = (Hitbox { position: from, size: [9.0, 13.0] }, [to[0] - from[0], to[1] - from[1]]);
            let twin = Hitbox { position: there(from), ..hitbox };
            assert_eq!(bounded.overlaps(hitbox), endless.overlaps(twin));
            let [own, other] = [bounded.move_and_slide(hitbox, by, false), endless.move_and_slide(twin, by, false)];
            assert!(is_near(there(own.unwrap().position), other.unwrap().position));
            let own = bounded.raycast(from, to).unwrap().map(|hit| moved(hit.place, corner));
            assert_eq!(own, endless.raycast(there(from), there(to)).unwrap().map(|hit| hit.place));
        }
    });
}

#[test]
fn cells_outlast_the_coming_and_going_of_other_chunks() {
    let (random, mut map, mut expected) = (&mut Rng::with_seed(10), empty_map(0, 0), BTreeMap::new());
    map.make_endless();
    let blank = map.memory();
    for turn in 1..3000 {
        let place = [(); 2].map(|()| random.i64(-300..300));
        if random.u8(..8) == 0 {
            let range = CellRange::new(place, [(); 2].map(|()| random.i64(1..150)));
            map.forget(range);
            expected.retain(|&place, _| !range.contains(place));
            assert_eq!(BTreeMap::from_iter(map.layers[TERRAIN].grid.filled()), expected);
            assert!(expected.iter().all(|(&[x, y], &cell)| map.layers[TERRAIN].grid.get(x, y) == cell));
        } else {
            set(&mut map, place, turn);
            expected.insert(place, Cell(turn));
        }
    }
    map.forget(map.bounds());
    assert_eq!(map.memory(), blank);
}
