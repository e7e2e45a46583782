//! Distance fields: one search from the goals tells any number of chasers which way to go.

use super::spread::{Spread, before};
use super::{Marks, Route, Ways};
use crate::Tilemap;
use crate::rules::Place;

/// The most fields that one map keeps.
pub const MAX_FIELDS: usize = 64;

/// The costs of walking to some goals, as the map was when they were measured.
#[derive(Clone, Debug)]
pub struct Field {
    name: Vec<u8>,
    marks: Marks,
    size: [i64; 2],
    ways: Ways,
    limit: u64,
}

impl Field {
    /// The cost from a cell to the nearest goal, if one can be reached.
    #[inline]
    pub fn distance(&self, place: Place) -> Option<f64> {
        self.mark(place).map(|(cost, _)| cost as f64 / self.ways.unit() as f64)
    }

    /// The neighbour to walk to. There is none at a goal, or where no goal can be reached.
    #[inline]
    pub fn next_step(&self, place: Place) -> Option<Place> {
        before(place, self.mark(place)?.1)
    }

    #[inline]
    fn mark(&self, [x, y]: Place) -> Option<(u64, usize)> {
        let is_inside = (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y);
        is_inside.then(|| self.marks.get((y * self.size[0] + x) as usize))?.filter(|&(cost, _)| cost <= self.limit)
    }

    pub(in crate::rules) fn memory(&self) -> usize {
        self.name.len() + self.marks.memory()
    }
}

impl Tilemap {
    /// Measures the field of this name, in place of any before it.
    pub fn measure_field(
        &mut self,
        name: &[u8],
        goals: impl Iterator<Item = Place>,
        route: Route,
    ) -> Result<(), String> {
        let (size, ways, limit) = (self.costs()?.terrain.size, route.ways, route.limit()?);
        self.check_square_neighbours()?;
        let fields = &mut self.rules.fields;
        let mut field = match fields.iter().position(|field| field.name == name) {
            Some(index) => Field { size, ways, limit, ..fields.swap_remove(index) },
            None if fields.len() < MAX_FIELDS => {
                Field { name: name.into(), marks: Marks::default(), size, ways, limit }
            }
            None => return Err(format!("a map cannot have more than {MAX_FIELDS} distance fields")),
        };
        self.search(|map, room| {
            let costs = map.costs()?;
            field.marks.begin(costs.terrain.cell_count());
            Spread { costs, marks: &mut field.marks, frontier: &mut room.frontier, ways, limit }.back_from(goals);
            Ok(())
        })
        .map(drop)?;
        self.rules.fields.push(field);
        Ok(())
    }

    #[inline]
    pub fn field(&self, name: &[u8]) -> Result<&Field, String> {
        let fields = &self.rules.fields;
        fields.iter().find(|field| field.name == name).ok_or_else(|| {
            let names: Vec<_> = fields.iter().map(|field| String::from_utf8_lossy(&field.name)).collect();
            let advice = if names.is_empty() {
                "measure it first with `distance_field`".into()
            } else {
                format!("it has {}", names.join(", "))
            };
            format!("the map has no distance field `{}`: {advice}", String::from_utf8_lossy(name))
        })
    }
}
