use fastrand::Rng;

use super::*;
use crate::{
    Cell, CellRange, Content, Image, Layer, Object, Orientation, PlacedTile, Shape, Stagger, Tilemap, Tileset,
};

/// Keeps each sprite with the rectangle of the world that it covers.
#[derive(Default)]
struct Recorder {
    space: (f64, Point),
    drawn: Vec<(Area, Sprite)>,
}

impl Painter for Recorder {
    type Error = ();

    fn set_space(&mut self, scale: f64, shift: Point) {
        self.space = (scale, shift);
    }

    fn paint(&mut self, sprite: &Sprite, around: Point, _: Rgba) -> Result<(), ()> {
        self.drawn.push((sprite.extent().moved(around).divided(1.0 / self.space.0).moved(self.space.1), *sprite));
        Ok(())
    }
}

fn view_of(area: Area) -> View {
    View { area, milliseconds: 0.0, has_parallax: true, most_cells: usize::MAX, is_sorted: false }
}

fn drawn(map: &Tilemap, layer: usize, view: View) -> Vec<(Area, Sprite)> {
    let mut recorder = Recorder::default();
    map.draw_layer(layer, view, &mut recorder).unwrap();
    recorder.drawn
}

fn orientations() -> Vec<Orientation> {
    let staggers = [0, 1, 2, 3].map(|bits| Stagger { columns: bits & 1 != 0, even: bits & 2 != 0 });
    let interlocked = |stagger| [Orientation::Staggered(stagger), Orientation::Hexagonal { stagger, side: 4 }];
    [Orientation::Orthogonal, Orientation::Isometric]
        .into_iter()
        .chain(staggers.into_iter().flat_map(interlocked))
        .collect()
}

fn filled(side: i64, orientation: Orientation) -> Tilemap {
    let mut map = Tilemap { orientation, ..Tilemap::with_standard_layers(side, side, [16, 12]).unwrap() };
    map.layers[0].grid.fill(CellRange::new([0, 0], [side, side]), Cell(1));
    map
}

/// Has 60 tiles of odd sizes in each of a layer of cells, a layer of placed tiles and a layer of objects.
fn random_map(random: &mut Rng, orientation: Orientation) -> Tilemap {
    let [width, height] = *random.choice(&[[6, 10], [15, 4], [1, 60]]).unwrap();
    let mut map = Tilemap::new(width, height, [random.i64(6..20), random.i64(6..20)]).unwrap();
    (map.orientation, map.draws_backwards) = (orientation, [random.bool(), random.bool()]);
    let atlas = Some(Image { path: "tiles.png".into(), size: [200, 200], ..Image::default() });
    let (tile_size, offset) = ([random.u32(1..50), random.u32(1..50)], [random.i32(-30..30), random.i32(-30..30)]);
    map.tilesets = [Tileset { first_id: 1, atlas, tile_size, offset, ..Tileset::default() }].into();
    map.layers = vec![Layer::new("layer", map.width, map.height, map.tile_size); 3];
    let (mut tiles, mut objects) = (Vec::new(), Vec::new());
    for word in map.layers[0].grid.cells_mut() {
        *word = random.u32(1..16) | random.u32(..) << 28;
        let position = [random.i32(-50..250), random.i32(-50..250)];
        tiles.push(PlacedTile { position: position.map(i64::from), cell: Cell(*word), opacity: 1.0 });
        let (size, rotation) = ([random.f64() * 80.0, random.f64() * 80.0], random.f64() * 360.0);
        let (position, shape) = (position.map(f64::from), Shape::Tile(Cell(*word)));
        objects.push(Object { position, size, rotation, shape, ..Object::default() });
    }
    map.layers[1].grid = map.layers[1].top_tiles(&tiles);
    map.layers[1].content = Content::Placed { tiles: tiles.into(), values: None, hides_values: false };
    map.layers[2].content = Content::Objects { objects: objects.into(), sorted_by_y: random.bool() };
    map.layers.iter_mut().for_each(|layer| layer.offset = [random.f64() * 40.0 - 20.0, random.f64() * 40.0 - 20.0]);
    map
}

#[test]
fn culled_drawing_equals_unculled() {
    let mut random = Rng::with_seed(1);
    for orientation in orientations().repeat(20) {
        let map = random_map(&mut random, orientation);
        for layer in 0..3 {
            let everything = drawn(&map, layer, view_of(Area::new([-1e5; 2], [2e5; 2])));
            assert_eq!(everything.len(), 60, "{orientation:?}");
            for _ in 0..10 {
                let mut point = |reach: f64, least: f64| [0, 1].map(|_| random.f64() * reach + least);
                let area = Area::new(point(300.0, -100.0), point(100.0, 1.0));
                let shows = |drawn: &&(Area, Sprite)| drawn.0.overlaps(area);
                let culled = drawn(&map, layer, view_of(area));
                assert!(culled.iter().filter(shows).eq(everything.iter().filter(shows)), "{orientation:?} {layer}");
            }
        }
    }
}

#[test]
fn a_frame_of_a_large_map_is_as_much_work_as_one_of_a_small_map() {
    for orientation in orientations() {
        let [small, large] = [64, 1024].map(|side| {
            let map = filled(side, orientation);
            drawn(&map, 0, view_of(Area::new(map.cell_area([20, 20]).min, [160.0, 120.0]))).len()
        });
        assert!(small == large && (100..300).contains(&small), "{orientation:?} {small} {large}");
    }
}

#[test]
fn far_away_blocks_cover_the_map_within_the_budget() {
    for orientation in orientations() {
        let map = filled(1024, orientation);
        let blocks = drawn(&map, 0, View { most_cells: 5000, ..view_of(Area::new([-1e9; 2], [2e9; 2])) });
        assert_eq!(blocks.len(), 64 * 64);
        let covered = blocks.iter().fold(Area::NOTHING, |covered, block| covered.union(block.0));
        assert_eq!(covered.min, [0.0; 2]);
        assert!((0..2).all(|axis| (1.0..1.02).contains(&(covered.max[axis] / map.pixel_size()[axis]))));
    }
}

#[test]
fn a_point_is_in_the_cell_whose_shape_holds_it() {
    let mut random = Rng::with_seed(2);
    for orientation in orientations() {
        let map = filled(8, orientation);
        let bevel = map.own_lattice().bevel();
        for _ in 0..500 {
            let (cell, share) = ([random.i64(-9..9), random.i64(-9..9)], [random.f64(), random.f64()]);
            let area = map.cell_area(cell);
            let point = [0, 1].map(|axis| area.min[axis] + share[axis] * area.size()[axis]);
            let inward: f64 = (0..2).map(|axis| share[axis].min(1.0 - share[axis]) / bevel[axis]).sum();
            assert_eq!(map.cell_at(point) == cell, inward > 1.0, "{orientation:?} {cell:?} {share:?}");
        }
    }
}

#[test]
fn wild_views_draw_little_and_end() {
    let wild = [f64::NAN, f64::INFINITY, -1e300, 1e300, 1e18, -1e18, 0.0, 1e-300];
    for orientation in orientations() {
        let mut map = random_map(&mut Rng::with_seed(3), orientation);
        let image = Image { path: "sky.png".into(), size: [1, 1], ..Image::default() };
        map.layers
            .push(Layer { content: Content::Image { image, repeat: [true; 2] }, ..Layer::new("sky", 0, 0, [1; 2]) });
        for area in wild.into_iter().flat_map(|start| wild.map(|size| Area::new([start, -start], [size; 2]))) {
            assert!((0..4).all(|layer| drawn(&map, layer, View { most_cells: 100, ..view_of(area) }).len() <= 100));
            let CellRange { start, end } = map.cells_in_view(area);
            assert!([start, end].as_flattened().iter().all(|edge| (0..=60).contains(edge)));
        }
    }
}

#[test]
fn a_warm_frame_does_not_allocate() {
    let mut map = random_map(&mut Rng::with_seed(4), Orientation::Orthogonal);
    let mut recorder = Recorder::default();
    let mut frame = |milliseconds| {
        recorder.drawn.clear();
        map.animate(1, [2, 3].into_iter(), 0.1);
        map.fill_tint(CellRange::new([0, 0], [9, 9]), WHITE).unwrap();
        map.fill_tint(CellRange::new([0, 0], [2, 2]), [9; 4]).unwrap();
        let view = View { milliseconds, ..view_of(Area::new([0.0; 2], [200.0; 2])) };
        (0..3).for_each(|layer| map.draw_layer(layer, view, &mut recorder).unwrap());
    };
    frame(0.0);
    assert_eq!(allocation_counter::measure(|| frame(150.0)).count_total, 0);
}

#[test]
fn tints_take_no_memory_until_one_is_set() {
    let mut map = filled(100, Orientation::Orthogonal);
    map.fill_tint(CellRange::new([0, 0], [100, 100]), WHITE).unwrap();
    assert_eq!(map.look.memory(), 0);
    map.fill_tint(CellRange::new([5, 5], [1, 1]), [1, 2, 3, 4]).unwrap();
    assert_eq!((map.tint(5, 5), map.tint(6, 5), map.look.memory()), ([1, 2, 3, 4], WHITE, 40_000));
}

#[test]
fn an_endless_map_is_drawn_as_one_with_edges_is() {
    let mut random = Rng::with_seed(7);
    for orientation in orientations().repeat(3) {
        let mut bounded = Tilemap { orientation, ..Tilemap::with_standard_layers(70, 70, [16, 12]).unwrap() };
        bounded.draws_backwards = [random.bool(), random.bool()];
        let mut endless = bounded.clone();
        endless.make_endless();
        let corner = [(); 2].map(|()| 2 * random.i64(-40..10));
        for (map, [left, top]) in [(&mut bounded, [0; 2]), (&mut endless, corner)] {
            map.set_autotile(0, 1, (10..10 + map.usual_sheet_size() as u32).collect()).unwrap();
            _ = map.set_dual_autotile(0, 2, (30..46).collect());
            for place @ [x, y] in CellRange::new([0; 2], [70; 2]).places() {
                let cell = Cell(crate::scramble(place, 1) as u32 % 4);
                map.fill(0, CellRange::one([left + x, top + y]), cell).unwrap();
            }
        }
        let shift = [0, 1].map(|axis| endless.cell_area(corner).min[axis] - bounded.cell_area([0; 2]).min[axis]);
        for _ in 0..5 {
            let area = Area::new([(); 2].map(|()| f64::from(random.i32(-50..600))), [400.0, 300.0]);
            let shown = |map: &Tilemap, shift: Point| -> Vec<_> {
                let all = drawn(map, 0, view_of(area.moved(shift))).into_iter();
                all.map(|(place, sprite)| (place.moved(shift.map(|distance| -distance)), sprite)).collect()
            };
            assert!(shown(&bounded, [0.0; 2]) == shown(&endless, shift), "{orientation:?} {corner:?}");
        }
    }
}
