//! Tints that blend from the middle of each cell to the middles of its neighbours.

use super::Point;
use crate::{Rgba, Tilemap};

/// Takes a point to straight coordinates, in which the middles of cells are whole numbers.
pub(super) struct SmoothTints {
    origin: Point,
    /// What a pixel across, and one down, add to each coordinate.
    rates: [Point; 2],
}

impl SmoothTints {
    pub fn new(map: &Tilemap) -> SmoothTints {
        let middle = |straight| map.cell_area(map.topology().place(straight)).centre();
        // Two steps, since the corners of an isometric map's cells are rounded.
        let origin = middle([0; 2]);
        let [[a, b], [c, d]] =
            [[2, 0], [0, 2]].map(|step| [0, 1].map(|axis| (middle(step)[axis] - origin[axis]) / 2.0));
        SmoothTints { origin, rates: [[d, -c], [-b, a]].map(|rates| rates.map(|rate| rate / (a * d - b * c))) }
    }

    /// The cells beyond the edges have no say.
    #[inline]
    pub fn at(&self, map: &Tilemap, point: Point) -> Rgba {
        let offset = [point[0] - self.origin[0], point[1] - self.origin[1]];
        // In sixteenths, so that neighbours agree on a corner however it was rounded.
        let [x, y] = self.rates.map(|[across, down]| {
            let sixteenths = 16.0 * (across * offset[0] + down * offset[1]);
            (sixteenths + 0.5_f64.copysign(sixteenths)) as i64
        });
        let (topology, bounds, mut sums, mut total) = (map.topology(), map.bounds(), [0; 4], 0);
        for [right, below] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
            let place = topology.place([(x >> 4) + right, (y >> 4) + below]);
            let weight = ([16 - (x & 15), x & 15][right as usize] * [16 - (y & 15), y & 15][below as usize]) as u32;
            let (tint, weight) =
                (map.tint(place[0], place[1]), if bounds.contains(place) { 256 * weight + 1 } else { 0 });
            sums = std::array::from_fn(|channel| sums[channel] + weight * u32::from(tint[channel]));
            total += weight;
        }
        if total > 0 {
            return sums.map(|sum| ((sum + total / 2) / total) as u8);
        }
        // A tall tile's corner may be far outside.
        let near = map.cell_at(point);
        let [x, y] = [0, 1].map(|axis| near[axis].min(bounds.end[axis] - 1).max(bounds.start[axis]));
        map.tint(x, y)
    }
}
