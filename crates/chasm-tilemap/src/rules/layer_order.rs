//! Adding, moving and removing layers.

use crate::{Layer, Tilemap, names_collision};

/// The most layers that a script can bring a map to.
pub const MAX_LAYERS: usize = 1024;

impl Tilemap {
    /// Adds an empty layer of tiles, which gets this index.
    pub fn insert_layer(&mut self, name: &str, index: i64) -> Result<(), String> {
        if self.layers.iter().any(|layer| layer.name == name) {
            return Err(format!("the map already has a layer named `{name}`"));
        }
        let top = self.layers.len();
        if top >= MAX_LAYERS {
            return Err(format!("a map cannot have more than {MAX_LAYERS} layers"));
        }
        checked_index(index, top)?;
        if !self.rules.also_solid.is_empty() && names_collision(name) {
            self.rules.also_solid.push(top);
        }
        self.layers.push(Layer { grid: self.new_grid(), ..Layer::new(name, 0, 0, self.tile_size) });
        self.move_layer(top, index)
    }

    /// Gives a layer this index. Those between move by one.
    pub fn move_layer(&mut self, layer: usize, index: i64) -> Result<(), String> {
        let mut order: Vec<usize> = (0..self.layers.len()).filter(|&other| other != layer).collect();
        order.insert(checked_index(index, order.len())?, layer);
        self.rearrange(&order);
        Ok(())
    }

    pub fn remove_layer(&mut self, layer: usize) {
        let order: Vec<usize> = (0..self.layers.len()).filter(|&other| other != layer).collect();
        self.rearrange(&order);
    }

    /// `order` has the present index of each layer that is to stay.
    fn rearrange(&mut self, order: &[usize]) {
        let mut new_indices = vec![None; self.layers.len()];
        order.iter().enumerate().for_each(|(new, &old)| new_indices[old] = Some(new));
        let moved = |old: usize| *new_indices.get(old)?;
        let mut layers: Vec<_> = self.layers.drain(..).map(Some).collect();
        self.layers = order.iter().filter_map(|&old| layers[old].take()).collect();
        for auto in self.layers.iter_mut().filter_map(|layer| layer.auto.as_mut()) {
            (auto.source, auto.blocker) = (auto.source.and_then(moved), auto.blocker.and_then(moved));
        }

        let rules = &mut self.rules;
        rules.autotiles.resize_with(layers.len(), Vec::new);
        rules.autotiles = order.iter().map(|&old| std::mem::take(&mut rules.autotiles[old])).collect();
        rules.also_solid = rules.also_solid.iter().copied().filter_map(moved).collect();
        rules.also_solid.sort_unstable();
        rules.solid_layer = rules.solid_layer.and_then(moved).or_else(|| rules.also_solid.pop());
        rules.cost_layer = rules.cost_layer.and_then(moved);
        self.look.caches.take();
        self.rearrangements += 1;
        self.refresh();
    }
}

fn checked_index(index: i64, top: usize) -> Result<usize, String> {
    let valid = usize::try_from(index).ok().filter(|&index| index <= top);
    valid.ok_or_else(|| format!("a layer cannot go to index {index}: that is from 0, the lowest, to {top}"))
}
