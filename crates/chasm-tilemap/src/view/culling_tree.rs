//! Finds which of many rectangles overlap an area, in their own order.
//!
//! It is a binary tree of the bounds of consecutive rectangles. Editors list neighbours together, so those bounds are
//! tight, and walking the tree from left to right needs no sorting.

use super::Area;

#[derive(Clone, Debug)]
pub(crate) struct CullingTree {
    /// Node `n` bounds nodes `2n` and `2n + 1`. The second half is the rectangles themselves.
    nodes: Box<[Area]>,
}

impl Default for CullingTree {
    fn default() -> CullingTree {
        CullingTree::new(std::iter::empty())
    }
}

impl CullingTree {
    pub fn new(areas: impl ExactSizeIterator<Item = Area>) -> CullingTree {
        let leaves = areas.len().next_power_of_two();
        let mut nodes = vec![Area::NOTHING; 2 * leaves];
        nodes[leaves..].iter_mut().zip(areas).for_each(|(node, area)| *node = area);
        for node in (1..leaves).rev() {
            nodes[node] = nodes[2 * node].union(nodes[2 * node + 1]);
        }
        CullingTree { nodes: nodes.into() }
    }

    /// Changes or adds one rectangle, if there is room for so many.
    pub fn set(&mut self, index: usize, area: Area) -> bool {
        let mut node = self.nodes.len() / 2 + index;
        let Some(leaf) = self.nodes.get_mut(node) else { return false };
        *leaf = area;
        while node > 1 {
            node /= 2;
            self.nodes[node] = self.nodes[2 * node].union(self.nodes[2 * node + 1]);
        }
        true
    }

    pub fn overlapping(&self, area: Area) -> impl Iterator<Item = usize> {
        let leaves = self.nodes.len() / 2;
        let mut next = Some(1);
        std::iter::from_fn(move || {
            loop {
                let node: usize = next?;
                let overlaps = self.nodes[node].overlaps(area);
                if overlaps && node < leaves {
                    next = Some(2 * node);
                    continue;
                }
                // Up past every right child, then across. Only the last branch leads back to the root.
                next = Some((node + 1) >> node.trailing_ones()).filter(|&node| node > 1);
                if overlaps {
                    return Some(node - leaves);
                }
            }
        })
    }

    pub fn memory(&self) -> usize {
        size_of_val(&*self.nodes)
    }
}
