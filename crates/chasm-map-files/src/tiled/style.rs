//! What a group hands down to its layers.

use chasm_tilemap::{Layer, Rgba};

use crate::error::Outcome;
use crate::tree::{Value, node};

#[derive(Clone, Copy)]
pub struct Style {
    visible: bool,
    opacity: f64,
    /// From 0 to 255, and not rounded until every group's is in it.
    tint: [f64; 4],
    offset: [f64; 2],
    parallax: [f64; 2],
}

impl Style {
    pub const PLAIN: Style =
        Style { visible: true, opacity: 1.0, tint: [255.0; 4], offset: [0.0; 2], parallax: [1.0; 2] };

    /// The style of a layer or group inside a group of this style.
    pub fn of_child(&self, node: &Value) -> Outcome<Style> {
        // Before Tiled 0.15 an image layer had a position and no offset.
        let position = if node.says("type", "imagelayer") { node.pair(["x", "y"], [0.0; 2])? } else { [0.0; 2] };
        let offset = node.pair(["offsetx", "offsety"], [0.0; 2])?;
        let parallax = node.pair(["parallaxx", "parallaxy"], [1.0; 2])?;
        let tint = node.or("tintcolor", [255_u8; 4])?;
        Ok(Style {
            visible: self.visible && node.or("visible", true)?,
            opacity: self.opacity * node.or("opacity", 1.0_f64)?.clamp(0.0, 1.0),
            tint: [0, 1, 2, 3].map(|channel| self.tint[channel] * f64::from(tint[channel]) / 255.0),
            offset: [0, 1].map(|axis| self.offset[axis] + offset[axis] + position[axis]),
            parallax: [0, 1].map(|axis| self.parallax[axis] * parallax[axis]),
        })
    }

    pub fn of(layer: &Layer) -> Style {
        let Layer { visible, opacity, offset, parallax, .. } = *layer;
        Style { visible, opacity, tint: layer.tint.map(f64::from), offset, parallax }
    }

    pub fn moved(self, [x, y]: [f64; 2]) -> Style {
        Style { offset: [self.offset[0] + x, self.offset[1] + y], ..self }
    }

    pub fn looks_like(&self, other: &Style) -> bool {
        (self.visible, self.opacity, self.parallax) == (other.visible, other.opacity, other.parallax)
            && self.color() == other.color()
            && (0..2).all(|axis| (self.offset[axis] - other.offset[axis]).abs() < 1e-6)
    }

    fn color(&self) -> Rgba {
        self.tint.map(|channel| channel.round() as u8)
    }

    /// Replaces the style of a layer's node. Tiled takes a missing `visible` or `opacity` for hidden.
    pub fn write(&self, node: &mut Value) {
        let (offset, parallax, tint) = (self.offset, self.parallax, self.color());
        node.extend(node! { "visible": self.visible, "opacity": self.opacity, "x": 0, "y": 0 });
        node.set_unless("offsetx", offset[0], 0.0);
        node.set_unless("offsety", offset[1], 0.0);
        node.set_unless("parallaxx", parallax[0], 1.0);
        node.set_unless("parallaxy", parallax[1], 1.0);
        node.set_unless("tintcolor", tint, [255; 4]);
    }

    pub fn apply(&self, layer: &mut Layer) {
        (layer.visible, layer.opacity) = (self.visible, self.opacity);
        (layer.offset, layer.parallax) = (self.offset, self.parallax);
        layer.tint = self.color();
    }
}
