//! Parts of the model that no document stands behind, as Tiled writes them.

use std::path::Path;

use chasm_tilemap::{Content, Image, Object, Orientation, Properties, Property, Shape, Stagger};

use super::writer::Writer;
use crate::color::color_text;
use crate::pictures::url_of;
use crate::tree::{FILE_MEMBERS, Value, node};

impl Writer<'_> {
    pub fn header(&self) -> Value {
        let map = self.map;
        let last_ids = map.layers.iter().map(|layer| match &layer.content {
            Content::Objects { objects, .. } => objects.iter().map(|object| object.id).max().unwrap_or(0),
            _ => 0,
        });
        let (orientation, stagger, side) = match map.orientation {
            Orientation::Orthogonal => ("orthogonal", None, 0),
            Orientation::Isometric => ("isometric", None, 0),
            Orientation::Staggered(stagger) => ("staggered", Some(stagger), 0),
            Orientation::Hexagonal { stagger, side } => ("hexagonal", Some(stagger), side),
        };
        let [from_right, from_bottom] = map.draws_backwards.map(usize::from);
        let order = [["right-down", "right-up"], ["left-down", "left-up"]][from_right][from_bottom];
        let mut node = node! {
            "type": "map", "orientation": orientation, "renderorder": order,
            "width": map.width, "height": map.height, "tilewidth": map.tile_size[0], "tileheight": map.tile_size[1],
            "nextobjectid": i64::from(last_ids.max().unwrap_or(0)) + 1,
        };
        if let Some(Stagger { columns, even }) = stagger {
            let (axis, index) = (if columns { "x" } else { "y" }, if even { "even" } else { "odd" });
            node.extend(node! { "staggeraxis": axis, "staggerindex": index });
        }
        node.set_unless("hexsidelength", side, 0);
        node.set_unless("parallaxoriginx", -map.parallax_origin[0], 0.0);
        node.set_unless("parallaxoriginy", -map.parallax_origin[1], 0.0);
        node.set_unless("backgroundcolor", map.background.unwrap_or_default(), [0; 4]);
        self.with_properties(node, &map.properties)
    }

    pub fn image(&self, image: &Image) -> Value {
        let [width, height] = image.size;
        let source = image.embedded.as_ref().map_or_else(|| self.path_to(&image.path), |bytes| url_of(bytes).into());
        let mut node = node! { "image": source, "imagewidth": width, "imageheight": height };
        if let Some([red, green, blue]) = image.transparent {
            node.set("transparentcolor", color_text([red, green, blue, 255]).into());
        }
        node
    }

    pub fn object_group(&self, objects: &[Object], sorted_by_y: bool) -> Value {
        let objects: Vec<_> = objects.iter().map(|object| self.object(object)).collect();
        node! { "type": "objectgroup", "draworder": if sorted_by_y { "topdown" } else { "index" }, "objects": objects }
    }

    fn object(&self, object: &Object) -> Value {
        let Object { id, position: [x, y], size: [width, height], rotation, visible, .. } = *object;
        let mut node = node! {
            "id": id, "name": &*object.name, "type": &*object.class,
            "x": x, "y": y, "width": width, "height": height, "rotation": rotation, "visible": visible,
        };
        node.set_unless("opacity", object.opacity, 1.0);
        let list = |points: &[[f64; 2]]| points.iter().map(|&[x, y]| node! { "x": x, "y": y }).collect::<Vec<_>>();
        node.extend(match &object.shape {
            Shape::Rectangle => node! {},
            Shape::Ellipse => node! { "ellipse": true },
            Shape::Capsule => node! { "capsule": true },
            Shape::Point => node! { "point": true },
            Shape::Polygon(points) => node! { "polygon": list(points) },
            Shape::Polyline(points) => node! { "polyline": list(points) },
            Shape::Text(text) => node! { "text": node! { "text": &**text } },
            Shape::Tile(cell) => node! { "gid": cell.0 + self.id_offset },
        });
        self.with_properties(node, &object.properties)
    }

    pub fn with_properties(&self, mut owner: Value, properties: &Properties) -> Value {
        for (name, property) in properties {
            let mut node = node! { "name": &**name };
            node.extend(self.typed(property));
            owner.push("properties", node);
        }
        owner
    }

    fn typed(&self, property: &Property) -> Value {
        let (kind, value) = self.property(property);
        let mut node = node! { "type": kind, "value": value };
        if let Property::Class { name, members } = property {
            node.set_unless(FILE_MEMBERS, file_members(members), node! {});
            node.set_unless("propertytype", &**name, "");
        }
        node
    }

    fn property(&self, property: &Property) -> (&'static str, Value) {
        match property {
            Property::Bool(truth) => ("bool", Value::Bool(*truth)),
            Property::Int(number) => ("int", Value::Int(*number)),
            Property::Float(number) => ("float", Value::Float(*number)),
            Property::String(text) => ("string", Value::text(text)),
            Property::Color(color) => ("color", Value::from(*color)),
            Property::File(path) => ("file", self.path_to(Path::new(path))),
            Property::Object(id) => ("object", Value::from(*id)),
            Property::Class { members, .. } => {
                let fields = members.iter().map(|(name, member)| (name.into(), self.property(member).1));
                ("class", Value::Node(fields.collect()))
            }
            Property::List(items) => ("list", Value::List(items.iter().map(|item| self.typed(item)).collect())),
        }
    }
}

fn file_members(members: &Properties) -> Value {
    let marks = members.iter().filter_map(|(name, member)| match member {
        Property::File(_) => Some((name.into(), true.into())),
        Property::Class { members, .. } => {
            Some((name.into(), file_members(members))).filter(|(_, marks)| *marks != node! {})
        }
        _ => None,
    });
    Value::Node(marks.collect())
}
