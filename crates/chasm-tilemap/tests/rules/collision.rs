use chasm_tilemap::rules::{Form, Hitbox};

use super::*;

pub const SIZES: [f64; 8] = [0.0, 0.1, 1.0, 8.0, 13.7, 16.0, 32.0, 41.3];
const SPEEDS: [f64; 8] = [0.0, 1e-7, 0.3, 5.0, 16.0, 200.0, 1e15, f64::INFINITY];

pub fn pick(random: &mut Rng, values: &[f64]) -> f64 {
    *random.choice(values).unwrap()
}

pub fn random_move(random: &mut Rng) -> [f64; 2] {
    [(); 2].map(|()| {
        let part = random.f64();
        pick(random, &SPEEDS) * pick(random, &[1.0, -1.0, part + 0.01, -part - 0.01])
    })
}

/// Tiles 10 to 13 rise by halves and by thirds of a tile, 14 by a whole one, and 15 is flat.
fn add_slopes(map: &mut Tilemap) {
    let heights = [(0.0, 0.5), (0.5, 1.0), (0.0, 1.0 / 3.0), (1.0 / 3.0, 1.0), (0.0, 1.0), (0.25, 0.25)];
    for ((left, right), id) in heights.into_iter().zip(10..) {
        map.rules.kinds.set_form(id, Form::Slope { left, right });
    }
}

/// One solid, however far away, makes the map collide as one with shapes does.
fn maybe_leave_the_quick_way(random: &mut Rng, map: &mut Tilemap) {
    if random.u8(..3) == 0 {
        map.add_solid(Hitbox { position: [-9e5, 7e5], size: [1.0; 2] }, false).unwrap();
    }
}

/// Calls `check` with each move that boxes make around random maps.
fn wander(cells: &[u32], prepare: fn(&mut Tilemap), check: impl Fn(&Tilemap, Hitbox, [f64; 2], [f64; 2])) {
    let (random, mut moves) = (&mut Rng::with_seed(2), 0);
    for _ in 0..1500 {
        let mut map = random_map(random, 14, cells);
        map.layers[TERRAIN].offset = [(); 2].map(|()| pick(random, &[0.0, 0.0, -100.3, 7.0]));
        prepare(&mut map);
        maybe_leave_the_quick_way(random, &mut map);
        let position = map.tile_to_world(Some(TERRAIN), random_place(random, &map)).unwrap();
        let mut hitbox = Hitbox { position, size: [(); 2].map(|()| pick(random, &SIZES)) };
        for _ in 0..if map.overlaps(hitbox).unwrap() { 0 } else { 60 } {
            let by = random_move(random);
            let position = map.move_and_slide(hitbox, by, false).unwrap().position;
            assert!(!map.overlaps(Hitbox { position, ..hitbox }).unwrap(), "{hitbox:?} by {by:?} to {position:?}");
            check(&map, hitbox, by, position);
            hitbox.position = position;
            moves += 1;
        }
    }
    assert!(moves > 20_000);
}

#[test]
fn a_box_goes_as_far_as_it_can_and_never_through_a_tile() {
    wander(
        &[0, 0, 0, 0, 0, 1],
        |_| (),
        |map, mut hitbox, by, end| {
            for axis in 0..2 {
                let (start, mut swept) = (hitbox.position[axis], hitbox);
                swept.position[axis] = start.min(end[axis]);
                swept.size[axis] += (end[axis] - start).abs();
                assert!(!map.overlaps(swept).unwrap());
                hitbox.position[axis] = end[axis];
                let mut further = hitbox;
                further.position[axis] += 1e-6f64.copysign(by[axis]);
                assert!(end[axis] == start + by[axis] || map.overlaps(further).unwrap());
            }
        },
    );
}

#[test]
fn a_box_never_ends_in_a_slope_or_beyond_a_wall_among_slopes() {
    let flips = [0, 0, Cell::FLIP_X, Cell::FLIP_Y, Cell::FLIP_DIAGONAL, Cell::FLIP_DIAGONAL | Cell::FLIP_X];
    let slopes = (10..16).flat_map(|id| flips.map(|flips| id | flips));
    let cells: Vec<u32> = slopes.chain([0; 110]).chain([1; 8]).collect();
    let prepare = |map: &mut Tilemap| {
        add_slopes(map);
        map.layers[TERRAIN].grid.fill(CellRange::new([7, 0], [1, 99]), Cell(1));
        map.layers[TERRAIN].grid.fill(CellRange::new([0, 7], [99, 1]), Cell(1));
    };
    wander(&cells, prepare, |map, hitbox, _, end| {
        let middle = map.tile_to_world(Some(TERRAIN), [7, 7]).unwrap().map(|start| start + 8.0);
        assert!((0..2).all(|axis| (hitbox.position[axis] < middle[axis]) == (end[axis] < middle[axis])));
    });
}

#[test]
fn a_box_stops_exactly_flush() {
    let map = empty_map(9, 9);
    for size in [0.1, 13.7, 1.0 / 3.0, 100.9] {
        let hitbox = Hitbox { position: [3.3, 3.3], size: [size; 2] };
        assert_eq!(map.move_and_slide(hitbox, [999.0; 2], false).unwrap().position, [144.0 - size; 2]);
        assert_eq!(map.move_and_slide(hitbox, [-999.0; 2], false).unwrap().position, [0.0; 2]);
    }
}

#[test]
fn a_box_climbs_until_its_top_meets_a_ceiling() {
    let mut map = empty_map(4, 3);
    add_slopes(&mut map);
    set(&mut map, [1, 2], 14);
    set(&mut map, [1, 1], 1);
    let moved = map.move_and_slide(Hitbox { position: [0.0, 36.0], size: [8.0, 12.0] }, [50.0, 1.0], false).unwrap();
    assert_eq!((moved.position, moved.on_floor, moved.on_wall), ([12.0, 32.0], true, true));
}

/// Unbroken ground of flats and slopes, level at both ends.
fn hills(random: &mut Rng) -> Tilemap {
    let mut map = empty_map(60, 130);
    add_slopes(&mut map);
    let (mut x, mut level) = (0, 65);
    while x < 60 {
        let run: &[u32] =
            if (4..54).contains(&x) { random.choice([&[1][..], &[14], &[10, 11], &[12, 13]]).unwrap() } else { &[1] };
        let (is_flat, falls) = (run == [1], random.bool());
        let row = if is_flat || falls { level } else { level - 1 };
        for step in 0..run.len() {
            map.layers[TERRAIN].grid.fill(CellRange::new([x, row], [1, 999]), Cell(1));
            set(&mut map, [x, row], if falls { run[run.len() - 1 - step] | Cell::FLIP_X } else { run[step] });
            x += 1;
        }
        level = row + i64::from(falls && !is_flat);
    }
    map
}

#[test]
fn a_box_walks_over_hills_without_bouncing_or_sticking() {
    let random = &mut Rng::with_seed(3);
    for _ in 0..200 {
        let mut map = hills(random);
        maybe_leave_the_quick_way(random, &mut map);
        let (speed, gravity) = (pick(random, &[0.7, 1.0, 2.5, 4.0, 16.0, 77.7]), pick(random, &[0.0, 0.01, 0.3, 50.0]));
        let mut hitbox = Hitbox { position: [0.0; 2], size: [(); 2].map(|()| pick(random, &SIZES[1..])) };
        hitbox.position = map.move_and_slide(hitbox, [0.0, 1e9], false).unwrap().position;
        for dx in [speed, -speed] {
            for _ in 0..(900.0 / speed) as usize - 1 {
                let moved = map.move_and_slide(hitbox, [dx, gravity], false).unwrap();
                assert!(moved.on_floor && !moved.on_wall, "{hitbox:?} by {dx}, {gravity}: {moved:?}");
                assert_eq!(moved.position[0], hitbox.position[0] + dx);
                hitbox.position = moved.position;
            }
        }
    }
}

#[test]
fn a_ray_stops_where_it_first_meets_something_solid() {
    let random = &mut Rng::with_seed(4);
    let cells = [0, 0, 0, 0, 0, 0, 0, 0, 1, 14, 15, 10 | Cell::FLIP_X, 11 | Cell::FLIP_Y, 13 | Cell::FLIP_DIAGONAL];
    for _ in 0..3000 {
        let mut map = random_map(random, 9, &cells);
        add_slopes(&mut map);
        maybe_leave_the_quick_way(random, &mut map);
        map.rules.solid_edges = [[random.bool(); 2], [random.bool(), random.bool()]];
        let [from, to] = [(); 2].map(|()| [(); 2].map(|()| random.f64() * 160.0 - 10.0));
        let length = (to[0] - from[0]).hypot(to[1] - from[1]);
        let is_solid_at = |distance: f64| {
            let position = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * distance / length);
            map.overlaps(Hitbox { position, size: [0.0; 2] }).unwrap()
        };
        let hit = map.raycast(from, to).unwrap();
        let clear = hit.map_or(length, |hit| hit.distance);
        assert!(clear == 0.0 || (0..100).all(|part| !is_solid_at(clear * f64::from(part) / 100.0)));
        assert!(hit.is_none_or(|hit| is_solid_at(hit.distance + 1e-6) && map.is_solid(hit.place)), "{hit:?}");
    }
}
