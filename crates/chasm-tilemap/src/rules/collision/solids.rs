//! Boxes that a script adds and moves: lifts, doors and crushers.
//!
//! The map does not know the bodies that they carry. So each solid remembers where it came from, and a body catches up
//! by asking. All the moves made between one such question and the next are a *round*, and count as one move.

use super::scene::Probe;
use super::walk::Walker;
use super::{Hitbox, check_box, flush_before};
use crate::view::{Area, CullingTree, Point};
use crate::{CellRange, Tilemap};

/// How far from 0, 0 a solid can reach.
const FARTHEST: f64 = 1e15;

#[derive(Clone, Debug, Default)]
pub(crate) struct Solids {
    /// In the order of their ids.
    pub all: Vec<Solid>,
    pub last_id: i64,
    /// The latest round, and whether no body has asked since it began.
    pub round: i64,
    pub is_open: bool,
    /// Of where each is and was.
    pub tree: CullingTree,
    /// How many of them are only waiting to be dropped.
    pub removed: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Solid {
    pub id: i64,
    pub position: Point,
    pub size: Point,
    pub is_one_way: bool,
    pub is_removed: bool,
    /// Where it was before the last round in which it moved.
    pub from: Point,
    pub round: i64,
}

/// Where the solids have left a box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ride {
    pub position: Point,
    pub is_crushed: bool,
}

impl Solid {
    pub(super) fn area(&self) -> Area {
        Area::new(self.position, self.size)
    }

    fn reach(&self) -> Area {
        if self.is_removed { Area::NOTHING } else { self.area().union(Area::new(self.from, self.size)) }
    }
}

impl Solids {
    pub fn is_empty(&self) -> bool {
        self.all.len() == self.removed
    }

    /// Those that are in an area, or have just come through it.
    pub(super) fn near(&self, area: Area) -> impl Iterator<Item = &Solid> {
        self.tree.overlapping(area).map(|index| &self.all[index])
    }

    pub(super) fn cover(&self, area: Area) -> bool {
        self.near(area).any(|solid| !solid.is_one_way && solid.area().overlaps(area))
    }

    pub fn rebuild(&mut self) {
        self.all.retain(|solid| !solid.is_removed);
        (self.tree, self.removed) = (CullingTree::new(self.all.iter().map(Solid::reach)), 0);
    }

    pub fn are_valid(&self) -> bool {
        let is_valid =
            |solid: &Solid| [solid.position, solid.from].iter().all(|&position| check(position, solid.size).is_ok());
        self.all.is_sorted_by(|a, b| a.id < b.id)
            && self.all.iter().all(|solid| is_valid(solid) && solid.id <= self.last_id)
            && [self.last_id, self.round].iter().all(|count| (0..i64::MAX / 2).contains(count))
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.all) + self.tree.memory()
    }

    fn find(&self, id: i64) -> Option<usize> {
        self.all.binary_search_by_key(&id, |solid| solid.id).ok().filter(|&index| !self.all[index].is_removed)
    }

    fn renew(&mut self, index: usize) {
        if !self.tree.set(index, self.all[index].reach()) || 2 * self.removed > self.all.len() {
            self.rebuild();
        }
    }
}

fn check(position: Point, size: Point) -> Result<(), String> {
    check_box(Hitbox { position, size })?;
    if position.iter().chain(&size).any(|length| length.abs() > FARTHEST) {
        return Err(format!("a solid's position and size are at most {FARTHEST:e} pixels"));
    }
    Ok(())
}

impl Tilemap {
    /// Gives its id.
    pub fn add_solid(&mut self, Hitbox { position, size }: Hitbox, is_one_way: bool) -> Result<i64, String> {
        check(position, size)?;
        let solids = self.rules.solids.get_or_insert_default();
        solids.last_id += 1;
        let solid =
            Solid { id: solids.last_id, position, size, is_one_way, is_removed: false, from: position, round: 0 };
        solids.all.push(solid);
        solids.renew(solids.all.len() - 1);
        self.note_solid(solid);
        Ok(solid.id)
    }

    /// Does nothing to one that has been removed.
    pub fn place_solid(&mut self, id: i64, Hitbox { position, size }: Hitbox) -> Result<(), String> {
        check(position, size)?;
        let Some((index, solids)) = self.rules.solids.as_mut().and_then(|solids| Some((solids.find(id)?, solids)))
        else {
            return Ok(());
        };
        let old = solids.all[index];
        if (old.position, old.size) == (position, size) {
            return Ok(());
        }
        solids.round += i64::from(!std::mem::replace(&mut solids.is_open, true));
        let from = if old.round == solids.round { old.from } else { old.position };
        let new = Solid { position, size, from, round: solids.round, ..old };
        solids.all[index] = new;
        solids.renew(index);
        [old, new].into_iter().for_each(|solid| self.note_solid(solid));
        Ok(())
    }

    pub fn remove_solid(&mut self, id: i64) {
        let Some((index, solids)) = self.rules.solids.as_mut().and_then(|solids| Some((solids.find(id)?, solids)))
        else {
            return;
        };
        let old = solids.all[index];
        (solids.all[index].is_removed, solids.removed) = (true, solids.removed + 1);
        solids.renew(index);
        self.note_solid(old);
    }

    fn note_solid(&mut self, solid: Solid) {
        self.choose_plain_layer();
        if !solid.is_one_way && !self.rules.fields.is_empty() {
            let (lattice, offset) = self.solid_lattice();
            let [columns, rows] = lattice.cells_in(solid.area().reached_by(Area::new(offset, lattice.cell)));
            self.rules.fields.note_edit(CellRange { start: [columns.start, rows.start], end: [columns.end, rows.end] });
        }
    }

    /// The latest round of moves, or 0 before the first.
    pub fn solid_round(&self) -> i64 {
        self.rules.solids.as_ref().map_or(0, |solids| solids.round)
    }

    /// Carries and pushes a box as the solids have moved since round `seen`, or with 0 since any box last asked.
    pub fn follow_solids(&mut self, hitbox: Hitbox, seen: i64) -> Result<Ride, String> {
        let Some(solids) = &mut self.rules.solids else {
            return Ok(Ride { position: hitbox.position, is_crushed: false });
        };
        solids.is_open = false;
        let (seen, mut is_carried, mut is_crushed) = (if seen > 0 { seen } else { solids.round - 1 }, false, false);
        let (mut scene, mut hitbox) = self.scene(hitbox, [0.0; 2])?;
        let near = Area::new(hitbox.position, hitbox.size).widened(scene.hair());
        scene.has_one_ways = true;
        let moved_near = |area| {
            let all = self.rules.solids.iter().flat_map(move |solids| solids.near(area));
            all.filter(move |solid| solid.round > seen.max(0))
        };
        for solid in moved_near(near) {
            scene.ignored = Some(solid.id);
            let mut walker = Walker { scene: &scene, hitbox, is_buried: false };
            let Followed { stood, is_overrun } = walker.follow(solid, !is_carried);
            is_carried |= stood;
            hitbox = walker.hitbox;
            let core = Probe::Box { size: hitbox.size }.bounds(hitbox.position).widened(-scene.hair());
            // One that moves along with this one is at its new place already, and only seems to be in the way.
            let skin = core.widened(2.0 * scene.hair());
            let is_beside_another =
                || moved_near(skin).any(|other| other.id != solid.id && skin.overlaps(other.area()));
            is_crushed |= !solid.is_one_way && (is_overrun && !is_beside_another() || core.overlaps(solid.area()));
        }
        Ok(Ride { position: hitbox.position, is_crushed })
    }
}

/// What a solid's move did to a box.
struct Followed {
    stood: bool,
    /// Something stopped the box as it was pushed. A thin solid may be past it by now.
    is_overrun: bool,
}

impl Walker<'_> {
    fn follow(&mut self, solid: &Solid, may_carry: bool) -> Followed {
        let (hair, size, from) = (self.scene.hair(), self.hitbox.size, Area::new(solid.from, solid.size));
        let core = |walker: &Walker| Area::new(walker.hitbox.position, size).widened(-hair / 2.0);
        let is_level_with = |a: Area, b: Area, axis: usize| a.min[axis] < b.max[axis] && b.min[axis] < a.max[axis];
        let on_top = flush_before(solid.position[1], size[1]);
        if is_level_with(core(self), from, 0) && (self.hitbox.position[1] + size[1] - from.min[1]).abs() <= hair {
            self.advance(1, on_top, false);
            let is_overrun = self.hitbox.position[1] - on_top > hair;
            if may_carry {
                self.advance(0, self.hitbox.position[0] + (solid.position[0] - solid.from[0]), false);
            }
            return Followed { stood: true, is_overrun };
        }
        // It has moved along x, and then along y.
        let mut is_overrun = false;
        let turn = Area::new([solid.position[0], solid.from[1]], solid.size);
        for (axis, [before, after]) in [[from, turn], [turn, solid.area()]].into_iter().enumerate() {
            let (own, is_forwards) = (core(self), after.min[axis] > before.min[axis]);
            let is_ahead =
                if is_forwards { own.min[axis] >= before.max[axis] } else { own.max[axis] <= before.min[axis] };
            if is_ahead && own.overlaps(before.union(after)) && (!solid.is_one_way || (axis == 1 && !is_forwards)) {
                let target = if is_forwards { after.max[axis] } else { flush_before(after.min[axis], size[axis]) };
                self.advance(axis, target, axis == 0);
                let is_short = (self.hitbox.position[axis] - target).abs() > hair;
                is_overrun |= is_short && is_level_with(core(self), after, 1 - axis);
            }
        }
        Followed { stood: false, is_overrun }
    }
}
