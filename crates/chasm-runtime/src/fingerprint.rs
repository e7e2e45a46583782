//! Handles that are the same in every run, so that a saved one still means its texture, font or sound.

use std::hash::Hasher;

use twox_hash::XxHash64;

/// A digest of what a thing is made from. Saves hold the handles that come of it, so how it is computed never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fingerprint(u64);

impl Fingerprint {
    /// Things of two kinds never share a handle.
    pub fn of(kind: &str) -> Fingerprint {
        Fingerprint(0).and([kind])
    }

    /// With these bytes too. How they are divided makes no difference.
    pub fn and(self, bytes: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Fingerprint {
        let mut hasher = XxHash64::with_seed(self.0);
        bytes.into_iter().for_each(|bytes| hasher.write(bytes.as_ref()));
        Fingerprint(hasher.finish())
    }

    /// Its own handle or, if a twin has that, another that only a twin could have. `count` is how many are taken,
    /// which spares each of many twins a search past all the others.
    pub fn free_handle(self, count: usize, is_taken: impl Fn(i64) -> bool) -> i64 {
        let (mut handle, mut attempt) = (self.handle(), count as u64);
        while is_taken(handle) {
            handle = self.and([attempt.to_le_bytes()]).handle();
            attempt = attempt.wrapping_add(handle as u64);
        }
        handle
    }

    /// From 2^52 to 2^53: never a small number, and exact as a float or in any reader of JSON.
    fn handle(self) -> i64 {
        (self.0 >> 12 | 1 << 52) as i64
    }
}

#[test]
fn twins_get_handles_of_their_own() {
    let mut taken = std::collections::HashSet::new();
    for _ in 0..1000 {
        assert!(taken.insert(Fingerprint::of("twin").free_handle(0, |handle| taken.contains(&handle))));
    }
    assert!(taken.contains(&Fingerprint::of("twin").handle()) && !taken.contains(&Fingerprint::of("other").handle()));
}
