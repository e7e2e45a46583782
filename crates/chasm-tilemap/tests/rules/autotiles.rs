use std::collections::BTreeSet;

use super::*;

#[test]
fn drawn_tiles_after_edits_equal_the_full_pass() {
    let random = &mut Rng::with_seed(1);
    let cells = [0, 1, 1, 1 | Cell::FLIP_X, 2, 3, 4, 255, 9000];
    for round in 0..120 {
        // The first ids alone take the pass's quickest path.
        let cells = &cells[..if round % 2 == 0 { 4 } else { cells.len() }];
        let mut map = random_map(random, 48, cells);
        for (id, tiles) in [(1, 0..16), (2, 100..147), (3, 200..216), (9000, 300..316)] {
            map.set_autotile(TERRAIN, id, tiles.collect()).unwrap();
        }
        map.set_joined_ids(TERRAIN, 3, vec![4, 1]);
        map.set_joins_outside(TERRAIN, 1, random.bool());
        for _ in 0..3 {
            let ([x, y], cell) = (random_place(random, &map), Cell(*random.choice(cells).unwrap()));
            map.layers[TERRAIN].grid.fill(CellRange::new([x, y], [random.i64(1..9), random.i64(1..9)]), cell);
            assert!(map.drawn_tiles(TERRAIN).eq(places(&map).map(|[x, y]| map.drawn_tile(TERRAIN, x, y))));
            let mask = |[x, y]: Place| map.autotile_mask(TERRAIN, x, y, map.layers[TERRAIN].grid.get(x, y).id()) as u32;
            assert!(map.autotile_masks(TERRAIN).eq(places(&map).map(mask)));
        }
    }
}

#[test]
fn the_blob_has_47_tiles_in_the_order_of_their_masks() {
    let tile = |mask: u32| {
        let mut map = empty_map(3, 3);
        map.set_autotile(TERRAIN, 1, (0..47).collect()).unwrap();
        let around = places(&map).filter(|&place| place != [1, 1]);
        around.zip(0..).for_each(|(place, bit)| set(&mut map, place, mask >> bit & 1));
        set(&mut map, [1, 1], 1);
        map.drawn_cell(TERRAIN, 1, 1).unwrap().id()
    };
    assert_eq!((0..256).map(tile).collect::<BTreeSet<_>>(), (0..47).collect());
    assert_eq!([0, 1, 2, 8, 10, 11, 16, 254, 255].map(tile), [0, 0, 1, 2, 3, 4, 5, 45, 46]);
}

#[test]
fn editing_a_huge_autotiled_map_allocates_nothing() {
    let mut map = empty_map(4096, 4096);
    map.set_autotile(TERRAIN, 1, (16..32).collect()).unwrap();
    set(&mut map, [4000, 4000], 1);
    let allocations = allocation_counter::measure(|| {
        set(&mut map, [4001, 4000], 1);
        assert_eq!([4000, 4001].map(|x| map.drawn_tile(TERRAIN, x, 4000)), [16 + 4, 16 + 2]);
    });
    assert_eq!(allocations.count_total, 0);
}
