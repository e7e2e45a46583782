use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::iter;

use chasm_tilemap::rules::{Route, Ways};

use super::*;

/// The cost of a step in tenths, if it is allowed.
fn step_cost(map: &Tilemap, from: Place, to: Place, ways: Ways) -> Option<i64> {
    let cost = |place| Some(i64::from(map.path_cost(place).unwrap())).filter(|&cost| cost != 0);
    match [0, 1].map(|axis| from[axis].abs_diff(to[axis])) {
        [0, 1] | [1, 0] => Some(10 * cost(to)?),
        [1, 1] if ways == Ways::Eight => cost([from[0], to[1]]).and(cost([to[0], from[1]])).and(Some(14 * cost(to)?)),
        _ => None,
    }
}

fn dijkstra(map: &Tilemap, start: Place, ways: Ways, blocked: &[Place]) -> BTreeMap<Place, i64> {
    let (mut costs, mut open) = (BTreeMap::new(), BinaryHeap::from([(Reverse(0), start)]));
    while let Some((Reverse(cost), place)) = open.pop() {
        if let std::collections::btree_map::Entry::Vacant(entry) = costs.entry(place) {
            entry.insert(cost);
            let around = (0..9).map(|index| [place[0] + index % 3 - 1, place[1] + index / 3 - 1]);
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
        for ways in [Ways::Four, Ways::Eight].repeat(3) {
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
        map.measure_field(b"goal", iter::once(goal), route).unwrap();
        let (field, expected) = (map.field(b"goal").unwrap(), cheapest(map, ends, route, &[]));
        assert_eq!(field.distance(start).map(|cost| (10.0 * cost).round() as i64), expected);
        let path: Vec<Place> = iter::successors(Some(start), |&place| field.next_step(place)).collect();
        assert_eq!(walk_cost(map, &path, route.ways), expected.unwrap_or(0));
        let reachable: BTreeSet<Place> = map.reachable(start).unwrap().collect();
        assert!(reachable.into_iter().eq(dijkstra(map, start, route.ways, &[]).into_keys()));
    });
}

#[test]
fn sight_is_symmetric_and_the_field_of_view_agrees_with_it() {
    let random = &mut Rng::with_seed(6);
    for _ in 0..400 {
        let mut map = random_map(random, 20, &[0, 0, 0, 0, 0, 1]);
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
    map.layers[TERRAIN].grid.fill(2005, 1990, 1, 20, Cell(1));
    let route = Route { ways: Ways::Eight, max_cost: 40.0 };
    let mut search = || {
        assert_eq!(map.find_path([[2000, 2000], [2010, 2000]], route, iter::empty()).unwrap().len(), 23);
        assert_eq!(map.field_of_view([2000, 2000], 2).unwrap().len(), 13);
        assert_eq!(map.region(TERRAIN, [2005, 2000]).unwrap().len(), 20);
        map.measure_field(b"player", iter::once([2000, 2000]), route).unwrap();
    };
    search();
    assert_eq!(allocation_counter::measure(search).count_total, 0);
}
