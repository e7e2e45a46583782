//! Objects and properties.

use indexmap::IndexMap;

use crate::{Cell, Rgba};

pub type Properties = IndexMap<String, Property>;

#[derive(Clone, Debug, PartialEq)]
pub enum Property {
    Bool(bool),
    Int(i64),
    Float(f64),
    String(String),
    Color(Rgba),
    File(String),
    /// An object's id.
    Object(u32),
    Class {
        name: String,
        members: Properties,
    },
    List(Vec<Property>),
}

/// A Tiled object or an LDtk entity.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    pub id: u32,
    pub name: String,
    pub class: String,
    /// As Tiled stores it: the top left, but the anchor of a tile; and in grid space on an isometric map.
    /// It is relative to the map's first cell, and the layer's offset is not in it.
    pub position: [f64; 2],
    pub size: [f64; 2],
    /// Clockwise degrees about `position`.
    pub rotation: f64,
    pub visible: bool,
    pub opacity: f64,
    pub shape: Shape,
    pub fit: Fit,
    pub properties: Properties,
}

impl Default for Object {
    /// A visible rectangle of no size.
    fn default() -> Object {
        Object {
            id: 0,
            name: String::new(),
            class: String::new(),
            position: [0.0; 2],
            size: [0.0; 2],
            rotation: 0.0,
            visible: true,
            opacity: 1.0,
            shape: Shape::Rectangle,
            fit: Fit::Stretched,
            properties: Properties::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Rectangle,
    Ellipse,
    /// A rectangle whose shorter sides are half circles.
    Capsule,
    Point,
    /// The points are relative to the object's position.
    Polygon(Vec<[f64; 2]>),
    Polyline(Vec<[f64; 2]>),
    Text(String),
    Tile(Cell),
}

/// How an object's tile fills its rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    Stretched,
    /// The tile and the rectangle meet at the `pivot`, which is from 0 to 1 across and down each.
    Aligned {
        scale: f64,
        pivot: [f64; 2],
        is_cropped: bool,
    },
    /// The tile's middle repeats, and so do its borders between their corners: left and top, then right and bottom.
    Repeated {
        borders: [[u32; 2]; 2],
    },
}
