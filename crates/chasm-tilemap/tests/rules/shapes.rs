//! Shapes from Tiled's collision editor, circles, and cells that are not squares.

use chasm_tilemap::rules::Hitbox;
use chasm_tilemap::{Image, Object, Shape, Tile, Tileset};

use super::collision::{SIZES, pick, random_move};
use super::*;

type Point = [f64; 2];

fn polygon(points: &[Point]) -> Object {
    Object { shape: Shape::Polygon(points.into()), ..Object::default() }
}

/// Tiles 1 and on have these shapes.
fn give_shapes(map: &mut Tilemap, shapes: impl IntoIterator<Item = Object>) {
    let tiles = (0..).zip(shapes).map(|(id, shape)| (id, Tile { shapes: vec![shape], ..Tile::default() })).collect();
    let atlas = Some(Image { size: [1600, 16], ..Image::default() });
    map.tilesets = [Tileset { first_id: 1, tile_size: [16; 2], atlas, tiles, ..Tileset::default() }].into();
    map.refresh();
}

/// A rectangle that sticks out of its cell, an ellipse, a triangle and a hook.
fn shapes() -> [Object; 4] {
    [
        Object { position: [3.0, -4.0], size: [7.5, 12.0], ..Object::default() },
        Object { position: [1.0, 4.0], size: [14.0, 9.0], shape: Shape::Ellipse, ..Object::default() },
        polygon(&[[0.0, 16.0], [16.0, 16.0], [11.0, 3.0]]),
        polygon(&[[0.0, 0.0], [16.0, 2.0], [5.0, 6.0], [4.0, 11.0], [15.0, 13.0], [0.0, 16.0]]),
    ]
}

fn shaped_map(random: &mut Rng) -> Tilemap {
    let flipped = (1..=4).flat_map(|id| (0..8).map(move |flips| id | (flips * Cell::FLIP_DIAGONAL)));
    let mut map = random_map(random, 8, &Vec::from_iter(flipped.chain([9; 6]).chain([0; 70])));
    give_shapes(&mut map, shapes());
    map
}

/// Whether a point is in a tile as it is drawn, worked out from the shapes' own definitions.
fn is_drawn_solid(map: &Tilemap, point: Point) -> bool {
    let is_in = |place: Place| {
        let cell = map.layers[TERRAIN].grid.get(place[0], place[1]);
        let [x, y] = [0, 1].map(|axis| point[axis] - 16.0 * place[axis] as f64);
        let [x, y] =
            [(x, Cell::FLIP_X), (y, Cell::FLIP_Y)].map(|(at, flip)| if cell.has(flip) { 16.0 - at } else { at });
        let at @ [x, y] = if cell.has(Cell::FLIP_DIAGONAL) { [y, x] } else { [x, y] };
        let whole = Object { size: [16.0; 2], ..Object::default() };
        let Object { position, size, shape, .. } =
            shapes().get((cell.id() as usize).wrapping_sub(1)).cloned().unwrap_or(whole);
        let [u, v] = [0, 1].map(|axis| (at[axis] - position[axis]) / size[axis] * 2.0 - 1.0);
        let crosses = |(a, b): &(&Point, &Point)| {
            (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
        };
        cell.id() != 0
            && match &shape {
                Shape::Polygon(points) => {
                    points.iter().zip(points.iter().cycle().skip(1)).filter(crosses).count() % 2 == 1
                }
                Shape::Ellipse => u * u + v * v < 1.0,
                _ => u.abs() < 1.0 && v.abs() < 1.0,
            }
    };
    !map.bounds().contains(map.cell_at(point)) || CellRange::one(map.cell_at(point)).widened(1).places().any(is_in)
}

fn random_point(random: &mut Rng, map: &Tilemap) -> Point {
    map.pixel_size().map(|side| random.f64() * side)
}

#[test]
fn shapes_are_solid_where_they_are_drawn() {
    let random = &mut Rng::with_seed(11);
    for _ in 0..60 {
        let map = shaped_map(random);
        for _ in 0..200 {
            let point @ [x, y] = random_point(random, &map);
            let around = [[0.2, 0.0], [-0.2, 0.0], [0.0, 0.2], [0.0, -0.2]]
                .map(|[dx, dy]| is_drawn_solid(&map, [x + dx, y + dy]));
            if around == [is_drawn_solid(&map, point); 4] {
                assert_eq!(map.overlaps(Hitbox { position: point, size: [0.0; 2] }), Ok(around[0]), "{point:?}");
            }
        }
    }
}

#[test]
fn diamonds_and_hexagons_are_solid_where_they_are_drawn() {
    let random = &mut Rng::with_seed(12);
    for _ in 0..100 {
        let map = slanted_map(random);
        for _ in 0..100 {
            let point = random_point(random, &map);
            assert_eq!(map.overlaps(Hitbox { position: point, size: [0.0; 2] }), Ok(map.is_solid(map.cell_at(point))));
        }
    }
}

fn slanted_map(random: &mut Rng) -> Tilemap {
    let orientation = Some(random_orientation(random)).filter(|&one| one != Orientation::Orthogonal);
    Tilemap { orientation: orientation.unwrap_or(Orientation::Isometric), ..random_map(random, 12, &[0, 0, 0, 0, 1]) }
}

#[test]
fn nothing_that_moves_ends_in_a_shape_or_beyond_a_wall() {
    let (random, mut moves) = (&mut Rng::with_seed(13), 0);
    for _ in 0..900 {
        let mut map = if random.bool() { shaped_map(random) } else { slanted_map(random) };
        let wall = map.pixel_size()[0] / 2.0;
        map.add_solid(Hitbox { position: [wall, -999.0], size: [0.5, 9999.0] }, false).unwrap();
        let (size, is_circle) = ([(); 2].map(|()| pick(random, &SIZES[..6])), random.bool());
        let overlaps = |position| {
            if is_circle { map.overlaps_circle(position, size[0]) } else { map.overlaps(Hitbox { position, size }) }
        };
        let mut position = random_point(random, &map);
        for _ in 0..if overlaps(position).unwrap() { 0 } else { 30 } {
            let by = random_move(random);
            let moved = if is_circle {
                map.slide_circle(position, size[0], by)
            } else {
                map.move_and_slide(Hitbox { position, size }, by, false)
            };
            let end = moved.unwrap().position;
            let is_right = !overlaps(end).unwrap() && (end[0] < wall + 0.25) == (position[0] < wall + 0.25);
            assert!(is_right, "{:?} {is_circle} {size:?} from {position:?} by {by:?} to {end:?}", map.orientation);
            (position, moves) = (end, moves + 1);
        }
    }
    assert!(moves > 5000);
}

#[test]
fn a_ray_stops_at_the_first_shape() {
    let random = &mut Rng::with_seed(14);
    for _ in 0..500 {
        let map = if random.bool() { shaped_map(random) } else { slanted_map(random) };
        let [from, to] = [(); 2].map(|()| random_point(random, &map));
        let length = (to[0] - from[0]).hypot(to[1] - from[1]);
        let is_solid_at = |distance: f64| {
            let position = [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * distance / length);
            map.overlaps(Hitbox { position, size: [0.0; 2] }).unwrap()
        };
        let hit = map.raycast(from, to).unwrap();
        let clear = hit.map_or(length, |hit| hit.distance);
        assert!(clear == 0.0 || (0..50).all(|part| !is_solid_at(clear * f64::from(part) / 50.0)));
        assert!(hit.is_none_or(|hit| is_solid_at(hit.distance + 1e-6)), "{hit:?}");
    }
}

#[test]
fn joints_drawn_by_hand_do_not_snag() {
    let random = &mut Rng::with_seed(15);
    for _ in 0..100 {
        // A floor of slabs, each with its corners a little off, and on its side a wall.
        let (mut map, is_wall) = (empty_map(30, 30), random.bool());
        let mut slip = |coordinate: f64| coordinate + 0.8 * (random.f64() - 0.5);
        give_shapes(
            &mut map,
            (0..30).map(|_| {
                polygon(&[[0.0, 6.0], [16.0, 6.0], [16.0, 16.0], [0.0, 16.0]].map(|point| point.map(&mut slip)))
            }),
        );
        for index in 0..30 {
            let (place, flip) = if is_wall { ([5, index], Cell::FLIP_DIAGONAL) } else { ([index, 5], 0) };
            set(&mut map, place, (index as u32 + 1) | flip);
        }
        let (speed, axis) = (pick(random, &[0.3, 2.0, 7.7]), usize::from(is_wall));
        let mut hitbox = Hitbox { position: [20.0; 2], size: [pick(random, &[4.0, 10.0, 20.0]); 2] };
        let by = |ahead: f64, aside: f64| if is_wall { [aside, ahead] } else { [ahead, aside] };
        hitbox.position = map.move_and_slide(hitbox, by(0.0, 99.0), false).unwrap().position;
        let mut lost = 0.0;
        for ahead in [speed, -speed] {
            for _ in 0..(400.0 / speed) as usize {
                let moved = map.move_and_slide(hitbox, by(ahead, 0.2), false).unwrap();
                // The leaning end of a slab may shift it by less than its lip, but never stops it.
                let error = moved.position[axis] - hitbox.position[axis] - ahead;
                assert!(error.abs() < 0.8 && (is_wall || !moved.on_wall), "{hitbox:?} {moved:?} {is_wall}");
                lost += error.abs();
                assert!(moved.on_floor != is_wall, "{hitbox:?} {moved:?} {is_wall}");
                hitbox.position = moved.position;
            }
        }
        assert!(lost < 2.0, "{lost} of 800 pixels at {speed}, {is_wall}");
    }
}

#[test]
fn a_circle_slides_along_a_wall_and_round_its_end() {
    let mut map = empty_map(12, 9);
    map.fill(TERRAIN, CellRange::new([0, 4], [8, 1]), Cell(1)).unwrap();
    let mut centre = [10.0, 58.0];
    for _ in 0..100 {
        let moved = map.slide_circle(centre, 6.0, [1.0, 1.0]).unwrap();
        assert!((moved.position[0] - centre[0] - 1.0).abs() < 1e-9 && moved.position[1] == 58.0 && moved.on_floor);
        centre = moved.position;
    }
    let end = (0..60).fold([129.0, 40.0], |centre, _| map.slide_circle(centre, 6.0, [0.0, 1.0]).unwrap().position);
    assert!((134.0..134.5).contains(&end[0]) && end[1] > 80.0, "{end:?}");
}
