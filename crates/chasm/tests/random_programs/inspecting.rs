//! What an inspector adds to a program changes nothing that it does, and a fault has the same locals however it is run.

use std::cell::Cell;
use std::rc::Rc;

use chasm::inspect::{Detail, Halted, Inspector, Locals, visit_soon};
use chasm::{Backend, Exposure, Options, Sources, Stop};

use crate::run::{run, some_frames};
use crate::twins::Twin;
use crate::{DEFAULT_PROGRAMS, declarations, setting};

/// Reads every local at the first visits, where the heap's debug mode would show one that has been freed.
struct Onlooker(Cell<u32>);

impl Inspector for Onlooker {
    fn detail(&self) -> Detail {
        Detail::Steps
    }

    fn visit(&self, halted: &mut Halted) -> Result<(), Stop> {
        halted.take_due();
        if self.0.replace(self.0.get().saturating_sub(1)) > 0 {
            assert!(!halted.list_locals().is_empty());
            visit_soon();
        }
        Ok(())
    }
}

#[test]
fn inspected_programs_agree() {
    let (first, count) = (setting("CHASM_RANDOM_SEED", 0), setting("CHASM_RANDOM_PROGRAMS", DEFAULT_PROGRAMS) / 4);
    for seed in first..first + count {
        let source = Twin::Rich.source(&declarations::program(seed));
        let run = |backend, inspector: Option<Rc<dyn Inspector>>| {
            let options = Options { backend, inspector, exposure: Exposure::Hooks, ..Options::default() };
            run(Sources::from_text("random.chasm", &source), &options, some_frames)
                .unwrap_or_else(|why| panic!("seed {seed}: {why}"))
        };
        let (plain, listed) = (run(Backend::Vm, None), run(Backend::Vm, Some(Rc::new(Locals))));
        assert_eq!(plain.shared_by_twins().difference(&listed.shared_by_twins()), None, "seed {seed}");
        visit_soon();
        assert_eq!(listed.difference(&run(Backend::Vm, Some(Rc::new(Onlooker(100.into()))))), None, "seed {seed}");
        #[cfg(feature = "jit")]
        assert_eq!(listed.difference(&run(Backend::Jit, Some(Rc::new(Locals)))), None, "seed {seed}");
    }
}
