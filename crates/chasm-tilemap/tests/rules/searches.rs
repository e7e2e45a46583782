use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::iter;

use chasm_tilemap::rules::{FieldName, Route, Ways};

use super::*;

const GOAL: FieldName = FieldName::Text(b"goal");

/// The cost of a step in tenths, if it is allowed.
fn step_cost(map: &Tilemap, from: Place, to: Place, ways: Ways) -> Option<i64> {
    let cost = |place| Some(i64::from(map.path_cost(place).unwrap())).filter(|&cost| cost != 0);
    let sides = |place| map.neighbours(place, map.usual_ways());
    if sides(from).any(|side| side == to) {
        return Some(10 * cost(to)?);
    }
    let between = sides(from).filter(|&side| cost(side).is_some() && sides(to).any(|other| other == side));
    (ways == Ways::Eight && between.count() == 2).then_some(14 * cost(to)?)
}

fn dijkstra(map: &Tilemap, start: Place, ways: Ways, blocked: &[Place]) -> BTreeMap<Place, i64> {
    let (mut costs, mut open) = (BTreeMap::new(), BinaryHeap::from([(Reverse(0), start)]));
    while let Some((Reverse(cost), place)) = open.pop() {
        if let std::collections::btree_map::Entry::Vacant(entry) = costs.entry(place) {
            entry.insert(cost);
            let around = map.neighbours(place, ways);
            let allowed = around.filter(|next| !blocked.contains(next));
            open.extend(allowed.filter_map(|next| Some((Reverse(cost + step_cost(map, place, next, ways)?), next))));
        }
    }
    costs
}

fn walk_cost(map: &Tilemap, path: &[Place], ways: Ways) -> i64 {
    path.windows(2).map(|pair| step_cost(map, pair[0], pair[1], ways).unwrap()).sum()
}

/// Calls `check` with maps of several costs, an open start and a goal.
fn for_random_searches(check: impl Fn(&mut Rng, &mut Tilemap, [Place; 2], Route)) {
    let random = &mut Rng::with_seed(5);
    for _ in 0..150 {
        let mut map = random_map(random, 16, &[0, 0, 0, 0, 0, 1, 1, 2, 3, 70_000]);
        [(2, 2), (3, 255), (70_000, 7)].into_iter().for_each(|(id, cost)| map.rules.kinds.set_cost(id, cost));
        map.orientation = random_orientation(random);
        for ways in [map.usual_ways(), map.ways(8).unwrap_or(Ways::Six)].repeat(2) {
            let ends = [(); 2].map(|()| random_place(random, &map));
            ends.into_iter().for_each(|end| set(&mut map, end, 2));
            let max_cost = *random.choice(&[f64::INFINITY, f64::INFINITY, 12.0]).unwrap();
            check(random, &mut map, ends, Route { ways, max_cost });
        }
    }
}

fn cheapest(map: &Tilemap, [start, goal]: [Place; 2], route: Route, blocked: &[Place]) -> Option<i64> {
    dijkstra(map, start, route.ways, blocked).get(&goal).copied().filter(|&cost| cost as f64 <= 10.0 * route.max_cost)
}

#[test]
fn paths_cost_what_dijkstra_says() {
    for_random_searches(|random, map, ends, route| {
        let blocked = [(); 3].map(|()| random_place(random, map));
        let path: Vec<Place> = map.find_path(ends, route, blocked.into_iter()).unwrap().collect();
        let found = path.last().map(|&last| ([path[0], last], walk_cost(map, &path, route.ways)));
        assert_eq!(found, cheapest(map, ends, route, &blocked).map(|cost| (ends, cost)));
        assert!(path.iter().skip(1).all(|place| !blocked.contains(place)));
    });
}

#[test]
fn distance_fields_lead_along_cheapest_paths() {
    for_random_searches(|_, map, ends @ [start, goal], route| {
        map.measure_field(GOAL, iter::once(goal), route).unwrap();
        let (field, expected) = (map.read_field(GOAL, Clone::clone).unwrap(), cheapest(map, ends, route, &[]));
        assert_eq!(field.distance(start).map(|cost| (10.0 * cost).round() as i64), expected);
        let path: Vec<Place> = iter::successors(Some(start), |&place| field.next_step(place)).collect();
        assert_eq!(walk_cost(map, &path, route.ways), expected.unwrap_or(0));
        let reachable: BTreeSet<Place> = map.reachable(start).unwrap().collect();
        assert!(reachable.into_iter().eq(dijkstra(map, start, route.ways, &[]).into_keys()));
    });
}

#[test]
fn a_move_range_costs_what_dijkstra_says() {
    for_random_searches(|random, map, [start, _], route| {
        let blocked = [random_place(random, map)];
        let range = map.move_range(start, route, blocked.into_iter()).unwrap();
        let range: Vec<_> = range.map(|(place, cost)| (place, (10.0 * cost).round() as i64)).collect();
        let mut expected = dijkstra(map, start, route.ways, &blocked);
        expected.retain(|_, cost| *cost as f64 <= 10.0 * route.max_cost);
        assert!(range.len() == expected.len() && range.is_sorted_by_key(|&(_, cost)| cost));
        assert_eq!(BTreeMap::from_iter(range), expected);
    });
}

#[test]
fn a_repaired_field_equals_a_fresh_one() {
    for_random_searches(|random, map, goals, route| {
        map.measure_field(GOAL, goals.into_iter(), route).unwrap();
        for _ in 0..6 {
            for _ in 0..random.usize(1..4) {
                let range = CellRange::new(random_place(random, map), [random.i64(1..3), 1]);
                let layer = if random.u8(..8) == 0 { TERRAIN + 1 } else { TERRAIN };
                map.fill(layer, range, Cell(*random.choice(&[0, 0, 1, 1, 2, 3]).unwrap())).unwrap();
            }
            if random.u8(..10) == 0 {
                map.rules.kinds.set_cost(2, random.u8(..4));
            }
            map.measure_field(FieldName::Number(1), goals.into_iter(), route).unwrap();
            let [repaired, fresh] =
                [GOAL, FieldName::Number(1)].map(|name| map.read_field(name, Clone::clone).unwrap());
            for place in places(map) {
                assert_eq!(repaired.distance(place), fresh.distance(place));
                if let Some(next) = repaired.next_step(place).filter(|next| !goals.contains(next)) {
                    let saved = repaired.distance(place).unwrap() - repaired.distance(next).unwrap();
                    assert_eq!(step_cost(map, place, next, route.ways), Some((10.0 * saved).round() as i64));
                }
            }
        }
    });
}

#[test]
fn neighbours_are_the_cells_that_touch_in_clockwise_order() {
    let (random, mut map) = (&mut Rng::with_seed(8), empty_map(9, 9));
    for _ in 0..100 {
        map.orientation = random_orientation(random);
        let place = [(); 2].map(|()| random.i64(3..6));
        let from_centre = |other| [0, 1].map(|axis| map.cell_area(other).min[axis] - map.cell_area(place).min[axis]);
        let mut others: Vec<Place> = places(&map).filter(|&other| other != place).collect();
        others.sort_by_key(|&other| from_centre(other).map(|length| (length * length) as i64).iter().sum::<i64>());
        let found: Vec<Place> = map.neighbours(place, map.usual_ways()).collect();
        others.truncate(found.len());
        others.sort_by_key(|&other| {
            (from_centre(other)[0].atan2(-from_centre(other)[1]).to_degrees() as i64 + 360) % 360
        });
        assert_eq!(found, others, "{:?}", map.orientation);
    }
}

#[test]
fn sight_is_symmetric_and_the_field_of_view_agrees_with_it() {
    let random = &mut Rng::with_seed(6);
    for _ in 0..400 {
        let mut map = random_map(random, 20, &[0, 0, 0, 0, 0, 1]);
        map.orientation = random_orientation(random);
        let eye = random_place(random, &map);
        let seen: Vec<Place> = map.field_of_view(eye, i64::MAX).unwrap().collect();
        assert_eq!(seen.iter().collect::<BTreeSet<_>>().len(), seen.len());
        for place in places(&map).filter(|&place| !map.is_opaque(place)) {
            assert_eq!(
                [map.sees_cell(eye, place), map.sees_cell(place, eye)].map(Result::unwrap),
                [seen.contains(&place); 2]
            );
        }
    }
}

#[test]
fn repeated_searches_allocate_nothing() {
    let mut map = empty_map(4096, 4096);
    map.layers[TERRAIN].grid.fill(CellRange::new([2005, 1990], [1, 20]), Cell(1));
    let route = Route { ways: Ways::Eight, max_cost: 40.0 };
    let mut search = || {
        assert_eq!(map.find_path([[2000, 2000], [2010, 2000]], route, iter::empty()).unwrap().len(), 23);
        assert_eq!(map.field_of_view([2000, 2000], 2).unwrap().len(), 13);
        assert_eq!(map.region(TERRAIN, [2005, 2000]).unwrap().len(), 20);
        map.measure_field(GOAL, iter::once([2000, 2000]), route).unwrap();
    };
    search();
    assert_eq!(allocation_counter::measure(search).count_total, 0);
}
