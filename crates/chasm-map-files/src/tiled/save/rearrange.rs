//! Puts a loaded document's layers in the order that a script has given them.

use std::collections::HashSet;

use chasm_tilemap::Tilemap;

use super::layers::take_layers;
use crate::tree::{Value, node};

/// The `type` of a layer that stands for one which the document lacks.
pub const ADDED: &str = "added";

/// Each layer stays in its groups. A group whose layers have been parted is there twice.
pub fn rearrange(tree: &mut Value, map: &Tilemap) {
    if map.rearrangements == 0 {
        return;
    }
    let (mut groups, mut layers) = (Vec::new(), Vec::new());
    take_apart(tree, &mut Vec::new(), &mut groups, &mut layers);
    let (mut open, mut used): (&[usize], _) = (&[], HashSet::new());
    for layer in &map.layers {
        let (path, node) = match layer.loaded_as.and_then(|index| layers.get(index)) {
            Some((path, node)) => (&path[..], node.clone()),
            None => (&[][..], node! { "type": ADDED }),
        };
        let (shared, mut parent) = (open.iter().zip(path).take_while(|(a, b)| a == b).count(), &mut *tree);
        for (depth, &number) in path.iter().enumerate() {
            if depth >= shared {
                let mut group = groups[number].clone();
                if !used.insert(number) {
                    group.remove("id");
                }
                parent.push("layers", group);
            }
            parent = parent.list_mut("layers").last_mut().expect("an open group is the last in its parent");
        }
        parent.push("layers", node);
        open = path;
    }
}

/// Gives the groups without their layers, and each layer with the numbers of its groups.
fn take_apart(
    group: &mut Value,
    path: &mut Vec<usize>,
    groups: &mut Vec<Value>,
    layers: &mut Vec<(Vec<usize>, Value)>,
) {
    for mut node in take_layers(group) {
        if !node.says("type", "group") {
            layers.push((path.clone(), node));
            continue;
        }
        let number = groups.len();
        groups.push(Value::Null);
        path.push(number);
        take_apart(&mut node, path, groups, layers);
        path.pop();
        groups[number] = node;
    }
}
