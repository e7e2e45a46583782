//! Objects and properties.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Cell, Rgba, packed};

pub type Properties = IndexMap<String, Property>;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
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
        #[serde(with = "packed::pairs")]
        members: Properties,
    },
    List(Vec<Property>),
}

/// A Tiled object or an LDtk entity.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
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
    pub shape: Shape,
    #[serde(with = "packed::pairs")]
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
            shape: Shape::Rectangle,
            properties: Properties::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Rectangle,
    Ellipse,
    Point,
    /// The points are relative to the object's position.
    Polygon(Vec<[f64; 2]>),
    Polyline(Vec<[f64; 2]>),
    Text(String),
    Tile(Cell),
}
