//! What a group hands down to its layers.

use chasm_tilemap::Layer;

use crate::error::Outcome;
use crate::tree::Value;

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

    pub fn apply(&self, layer: &mut Layer) {
        (layer.visible, layer.opacity) = (self.visible, self.opacity);
        (layer.offset, layer.parallax) = (self.offset, self.parallax);
        layer.tint = self.tint.map(|channel| channel.round() as u8);
    }
}
