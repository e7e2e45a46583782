//! What a search knows of each cell, packed in one word: the search's number, the cost of reaching the cell, and the
//! step that reached it. The cost is stored inverted, so that one comparison says whether a mark is newer or cheaper.

use std::hint::select_unpredictable;

const STEP_BITS: u32 = 4;
/// Enough for the dearest diagonal step into every cell of the largest map.
const COST_BITS: u32 = 37;
const STEP_MASK: u64 = (1 << STEP_BITS) - 1;
const ONE_SEARCH: u64 = 1 << (COST_BITS + STEP_BITS);

/// In place of a step, for a cell where the search starts or may not go.
pub(super) const NO_STEP: usize = STEP_MASK as usize;

#[derive(Clone, Debug, Default)]
pub(super) struct Marks {
    words: Vec<u64>,
    /// This search's mark for a cost of 0, the greatest of all.
    best: u64,
}

impl Marks {
    /// Forgets all marks. New room is zeroed by the system, page by page as it is touched.
    pub fn begin(&mut self, cell_count: usize) {
        if self.words.len() < cell_count || self.best == 0 || self.best == u64::MAX {
            *self = Marks { words: vec![0; cell_count], best: ONE_SEARCH - 1 };
        }
        self.best += ONE_SEARCH;
    }

    /// Marks a cell as a start, and says whether that is new.
    #[inline]
    pub fn visit(&mut self, index: usize) -> bool {
        self.offer(index, 0, NO_STEP, true)
    }

    /// Records a way to a cell if it is allowed and the cheapest yet, and says whether it was.
    #[inline(always)]
    pub fn offer(&mut self, index: usize, cost: u64, step: usize, is_allowed: bool) -> bool {
        let (word, mark) = (&mut self.words[index], self.best - STEP_MASK - (cost << STEP_BITS));
        let is_better = is_allowed & (mark > *word);
        *word = select_unpredictable(is_better, mark | step as u64, *word);
        is_better
    }

    /// The cost of reaching a cell and the step that did, if this search has.
    #[inline]
    pub fn get(&self, index: usize) -> Option<(u64, usize)> {
        let below_best = self.best - self.words[index];
        (below_best < ONE_SEARCH).then_some((below_best >> STEP_BITS, (self.words[index] & STEP_MASK) as usize))
    }

    pub fn memory(&self) -> usize {
        size_of_val(self.words.as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_forgotten_when_the_search_numbers_run_out() {
        let mut marks = Marks { words: vec![0], best: u64::MAX - 2 * ONE_SEARCH };
        for _ in 0..4 {
            marks.begin(1);
            assert_eq!(marks.get(0), None);
            assert!(marks.offer(0, 9, 2, true) && !marks.offer(0, 9, 3, true));
            assert_eq!(marks.get(0), Some((9, 2)));
        }
    }
}
