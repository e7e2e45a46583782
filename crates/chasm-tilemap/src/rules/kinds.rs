//! What each tile id means to moving boxes, to sight and to paths.

use std::collections::BTreeMap;

use crate::Cell;

pub const MAX_COST: u8 = u8::MAX;
/// Kinds are listed by id up to here, so that one huge id does not make a huge list.
const LISTED_IDS: usize = 1 << 14;

/// What a tile is to a moving box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Passable,
    Solid,
    /// It stops only what falls onto its top.
    OneWay,
    /// The floor's height at each side, as a part of the tile's height.
    Slope {
        left: f64,
        right: f64,
    },
}

impl Form {
    /// The forms that have names.
    pub const NAMED: [(&str, Form); 5] = [
        ("passable", Form::Passable),
        ("solid", Form::Solid),
        ("one_way", Form::OneWay),
        ("slope_up", Form::Slope { left: 0.0, right: 1.0 }),
        ("slope_down", Form::Slope { left: 1.0, right: 0.0 }),
    ];

    /// A slope, if both heights are from 0 to 1.
    pub fn slope(left: f64, right: f64) -> Option<Form> {
        [left, right].iter().all(|height| (0.0..=1.0).contains(height)).then_some(Form::Slope { left, right })
    }

    /// Whether any of the tile is solid.
    #[inline]
    pub fn is_obstacle(self) -> bool {
        matches!(self, Form::Solid | Form::Slope { .. })
    }

    /// Higher for what stops more.
    pub(super) fn firmness(self) -> u8 {
        match self {
            Form::Passable => 0,
            Form::OneWay => 1,
            Form::Slope { .. } => 2,
            Form::Solid => 3,
        }
    }
}

/// What has been said about one id. The rest follows from it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Kind {
    pub form: Option<Form>,
    pub opaque: Option<bool>,
    pub cost: Option<u8>,
}

#[derive(Clone, Debug)]
pub struct Kinds {
    listed: Vec<Kind>,
    others: BTreeMap<u32, Kind>,
    default_form: Form,
    has_slopes: bool,
    /// The costs of the smallest ids, ready for a search's inner loop.
    quick_costs: [u8; 256],
    /// Likewise, whether each is an obstacle.
    pub(super) quick_obstacles: [bool; 256],
    /// And whether each is opaque.
    quick_opaque: [bool; 256],
    /// How often a path cost has changed.
    pub(super) cost_changes: u64,
}

impl Default for Kinds {
    fn default() -> Kinds {
        Kinds {
            listed: Vec::new(),
            others: BTreeMap::new(),
            default_form: Form::Solid,
            has_slopes: false,
            quick_costs: std::array::from_fn(|id| u8::from(id == 0)),
            quick_obstacles: std::array::from_fn(|id| id != 0),
            quick_opaque: std::array::from_fn(|id| id != 0),
            cost_changes: 0,
        }
    }
}

impl Kinds {
    /// Unless it was set, a tile with a path cost is passable, and any other has the default form.
    #[inline]
    pub fn form(&self, id: u32) -> Form {
        if id == 0 {
            return Form::Passable;
        }
        match self.get(id) {
            Some(Kind { form: Some(form), .. }) => *form,
            Some(Kind { cost: Some(1..), .. }) => Form::Passable,
            _ => self.default_form,
        }
    }

    /// Unless it was set, obstacles are opaque.
    #[inline]
    pub fn is_opaque(&self, id: u32) -> bool {
        self.quick_opaque.get(id as usize).copied().unwrap_or_else(|| self.work_out_opacity(id))
    }

    /// What a path pays to enter a cell, or 0 if it may not. Unless it was set, that is 0 for obstacles and else 1.
    #[inline]
    pub fn cost(&self, cell: Cell) -> u8 {
        self.quick_costs.get(cell.id() as usize).copied().unwrap_or_else(|| self.work_out_cost(cell.id()))
    }

    /// Tile 0 stays passable.
    pub fn set_form(&mut self, id: u32, form: Form) {
        self.has_slopes |= matches!(form, Form::Slope { .. });
        self.change(id, |kind| kind.form = Some(form));
    }

    pub fn set_opaque(&mut self, id: u32, opaque: bool) {
        self.change(id, |kind| kind.opaque = Some(opaque));
    }

    pub fn set_cost(&mut self, id: u32, cost: u8) {
        self.change(id, |kind| kind.cost = Some(cost));
    }

    /// Sets the form of the tiles that have none of their own.
    pub fn set_default_form(&mut self, form: Form) {
        self.has_slopes |= matches!(form, Form::Slope { .. });
        self.cost_changes += u64::from(self.default_form != form);
        self.default_form = form;
        self.quick_opaque = std::array::from_fn(|id| self.work_out_opacity(id as u32));
        self.quick_costs = std::array::from_fn(|id| self.work_out_cost(id as u32));
        self.quick_obstacles = std::array::from_fn(|id| self.form(id as u32).is_obstacle());
    }

    pub(crate) fn default_form(&self) -> Form {
        self.default_form
    }

    /// The ids of which anything has been said.
    pub(crate) fn said(&self) -> impl Iterator<Item = (u32, Kind)> {
        let listed = self.listed.iter().zip(0..).map(|(&kind, id)| (id, kind));
        listed.chain(self.others.iter().map(|(&id, &kind)| (id, kind))).filter(|(_, kind)| *kind != Kind::default())
    }

    pub(crate) fn kind(&self, id: u32) -> Kind {
        self.get(id).copied().unwrap_or_default()
    }

    pub(crate) fn set_kind(&mut self, id: u32, kind: Kind) {
        self.has_slopes |= matches!(kind.form, Some(Form::Slope { .. }));
        self.change(id, |own| *own = kind);
    }

    pub(super) fn are_valid(&self) -> bool {
        let mut forms = self.said().filter_map(|(_, kind)| kind.form).chain([self.default_form]);
        forms.all(|form| !matches!(form, Form::Slope { left, right } if Form::slope(left, right).is_none()))
    }

    /// Whether any tile has ever been made a slope.
    pub(super) fn has_slopes(&self) -> bool {
        self.has_slopes
    }

    #[inline]
    pub(super) fn given_cost(&self, id: u32) -> Option<u8> {
        self.get(id)?.cost
    }

    pub(super) fn memory(&self) -> usize {
        (self.listed.len() + 2 * self.others.len()) * size_of::<Kind>()
    }

    #[inline]
    fn get(&self, id: u32) -> Option<&Kind> {
        if (id as usize) < LISTED_IDS { self.listed.get(id as usize) } else { self.others.get(&id) }
    }

    fn work_out_opacity(&self, id: u32) -> bool {
        self.get(id).and_then(|kind| kind.opaque).unwrap_or_else(|| self.form(id).is_obstacle())
    }

    fn work_out_cost(&self, id: u32) -> u8 {
        self.given_cost(id).unwrap_or_else(|| u8::from(!self.form(id).is_obstacle()))
    }

    fn change(&mut self, id: u32, change: impl FnOnce(&mut Kind)) {
        let costs = |kinds: &Kinds| (kinds.given_cost(id), kinds.work_out_cost(id));
        let (index, before) = (id as usize, costs(self));
        if index < LISTED_IDS {
            self.listed.resize(self.listed.len().max(index + 1), Kind::default());
            change(&mut self.listed[index]);
        } else {
            change(self.others.entry(id).or_default());
        }
        self.cost_changes += u64::from(costs(self) != before);
        if index < self.quick_costs.len() {
            self.quick_opaque[index] = self.work_out_opacity(id);
            self.quick_costs[index] = self.work_out_cost(id);
            self.quick_obstacles[index] = self.form(id).is_obstacle();
        }
    }
}
