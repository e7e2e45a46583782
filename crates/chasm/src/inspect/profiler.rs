//! Samples of the call stack, taken while a script runs, and what each frame of a game cost.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ahash::AHashMap;
use chasm_ir::SiteId;
use chasm_ir::inspection::Callee;
use chasm_platform::clock::{Instant, sleep};
use chasm_platform::threads;
use chasm_runtime::Stop;
use chasm_syntax::Span;
use chasm_types::Signature;

use super::timer::{self, Timer};
use super::{Detail, Halted, Inspector, Phase};
use crate::{Backend, Program, Sources};

/// Of a deeper stack, only the innermost calls are kept.
const MOST_CALLS: usize = 500;
const WORST_FRAMES: usize = 3;
const RING_WORDS: usize = 1 << 17;
/// Well before the deepest stacks have filled the ring.
const COLLECTING_PERIOD: Duration = Duration::from_millis(100);

/// While it is not [started](Profiler::start), it only times the script, and makes faults list their locals.
/// One at a time can sample. A clone is the same profiler, and may be on another thread.
#[derive(Clone, Default)]
pub struct Profiler(Arc<Mutex<State>>);

pub struct Profile {
    /// The time in the script.
    pub time: Duration,
    pub stacks: Stacks,
    pub frames: usize,
    pub median_frame: Duration,
    /// The very worst first.
    pub worst_frames: Vec<FrameCost>,
    pub has_machine_code: bool,
}

/// Each is outermost first, with how many samples found it.
pub type Stacks = Vec<(Vec<Entry>, u64)>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entry {
    pub function: String,
    /// The file, the number of the line and its text. A builtin has none.
    pub place: Option<(String, usize, String)>,
}

pub struct FrameCost<Samples = Stacks> {
    /// From the profile's first.
    pub number: usize,
    pub tick: Duration,
    pub draw: Duration,
    pub stacks: Samples,
}

/// The address of the program's IR, the callee, and then the sites from the innermost outwards.
type Sample = Vec<u64>;
type Counts = AHashMap<Sample, u64>;

#[derive(Default)]
struct State {
    timer: Option<Timer>,
    programs: Vec<Known>,
    counts: Counts,
    /// Those since the frame began, which are not yet among the others.
    recent: Counts,
    time: Duration,
    /// When the call, the frame and its drawing began.
    began: [Option<Instant>; 3],
    /// In seconds.
    frames: Vec<f32>,
    worst_frames: Vec<FrameCost<Counts>>,
}

struct Known {
    ir: Arc<chasm_ir::Program>,
    sources: Sources,
    builtins: Vec<&'static Signature>,
    has_machine_code: bool,
}

/// Samples on their way from a signal's handler, each after its length.
pub(super) struct Ring {
    words: [AtomicU64; RING_WORDS],
    written: AtomicUsize,
    read: AtomicUsize,
    is_claimed: AtomicBool,
}

pub(super) static SAMPLES: Ring = Ring {
    words: [const { AtomicU64::new(0) }; RING_WORDS],
    written: AtomicUsize::new(0),
    read: AtomicUsize::new(0),
    is_claimed: AtomicBool::new(false),
};

impl Profile {
    /// Between samples. No multiple of it is a usual frame's length, so that no part of the frames is favoured.
    pub const PERIOD: Duration = Duration::from_micros(997);
}

impl Ring {
    /// `walk` is as `chasm_jit::sample`. Says whether it found anything.
    #[allow(dead_code, reason = "only where a signal takes the samples")]
    pub fn add(&self, walk: impl FnOnce(&mut dyn FnMut(SiteId) -> bool) -> Option<(usize, Callee)>) -> bool {
        let start = self.written.load(Ordering::Relaxed);
        if start + 3 + MOST_CALLS > self.read.load(Ordering::Acquire) + RING_WORDS {
            return true;
        }
        let (put, mut length) =
            (|at: usize, word| self.words[(start + at) % RING_WORDS].store(word, Ordering::Relaxed), 3);
        let found = walk(&mut |site| {
            put(length, site.0.into());
            length += 1;
            length < 3 + MOST_CALLS
        });
        let Some((program, callee)) = found else { return false };
        [length as u64, program as u64, callee.0.into()].into_iter().enumerate().for_each(|(at, word)| put(at, word));
        self.written.store(start + length, Ordering::Release);
        true
    }

    fn drain(&self, into: &mut Counts) {
        let (mut start, end) = (self.read.load(Ordering::Relaxed), self.written.load(Ordering::Acquire));
        let word = |at: usize| self.words[at % RING_WORDS].load(Ordering::Relaxed);
        while start < end {
            let next = start + word(start) as usize;
            *into.entry((start + 1..next).map(word).collect()).or_default() += 1;
            start = next;
        }
        self.read.store(end, Ordering::Release);
    }
}

impl Profiler {
    /// Samples this thread in the programs that are compiled from now on.
    pub fn start(&self) -> io::Result<()> {
        if SAMPLES.is_claimed.swap(true, Ordering::Acquire) {
            return Err(io::Error::other("a profile is being taken already"));
        }
        let timer = Timer::start().inspect_err(|_| SAMPLES.is_claimed.store(false, Ordering::Release))?;
        *self.state() = State { timer: Some(timer), ..State::default() };
        let collector = self.clone();
        threads::spawn("profiler", threads::USUAL_STACK_BYTES, move || {
            while collector.state().collect() {
                sleep(COLLECTING_PERIOD);
            }
        })
    }

    /// The time in the script since this was last asked.
    pub fn take_time(&self) -> Duration {
        std::mem::take(&mut self.state().time)
    }

    /// Nothing unless it has been started.
    pub fn finish(&self) -> Option<Profile> {
        let mut state = self.state();
        state.collect().then_some(())?;
        state.close_period();
        let State { timer, programs, counts, time, began, mut frames, worst_frames, .. } = std::mem::take(&mut *state);
        drop(timer);
        SAMPLES.is_claimed.store(false, Ordering::Release);
        frames.sort_unstable_by(f32::total_cmp);
        let mut names = Names { programs: &programs, known: AHashMap::new() };
        let mut named =
            |FrameCost { number, tick, draw, stacks }| FrameCost { number, tick, draw, stacks: names.of(stacks) };
        Some(Profile {
            worst_frames: worst_frames.into_iter().map(&mut named).collect(),
            stacks: names.of(counts),
            time: time + began[0].map_or(Duration::ZERO, |call| call.elapsed()),
            frames: frames.len(),
            median_frame: Duration::from_secs_f32(frames.get(frames.len() / 2).copied().unwrap_or_default()),
            has_machine_code: programs.iter().any(|known| known.has_machine_code),
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Says whether it is sampling.
    fn collect(&mut self) -> bool {
        self.timer.as_ref().inspect(|_| SAMPLES.drain(&mut self.recent)).is_some()
    }

    fn close_period(&mut self) {
        self.collect();
        self.recent.drain().for_each(|(sample, count)| *self.counts.entry(sample).or_default() += count);
    }

    fn end_frame(&mut self, tick: Duration, draw: Duration) {
        self.collect();
        let rank = self.worst_frames.partition_point(|worse| worse.tick + worse.draw >= tick + draw);
        if rank < WORST_FRAMES {
            self.worst_frames
                .insert(rank, FrameCost { number: self.frames.len(), tick, draw, stacks: self.recent.clone() });
            self.worst_frames.truncate(WORST_FRAMES);
        }
        self.frames.push((tick + draw).as_secs_f32());
    }
}

impl Inspector for Profiler {
    fn detail(&self) -> Detail {
        if self.state().timer.is_some() { Detail::Places } else { Detail::Locals }
    }

    fn backend(&self, asked: Backend) -> Backend {
        if self.detail() == Detail::Places { timer::backend(asked) } else { asked }
    }

    fn compiled(&self, program: &Program) {
        if program.ir.inspection.detail == Detail::Places {
            let (ir, sources, builtins) =
                (program.ir.clone(), program.report.sources.clone(), program.options.signatures());
            self.state().programs.push(Known { ir, sources, builtins, has_machine_code: program.has_machine_code() });
        }
    }

    fn note(&self, phase: Phase) {
        let (mut state, now) = (self.state(), Instant::now());
        match (phase, state.began) {
            (Phase::CallBegins, _) => {
                state.began[0] = Some(now);
                // What came due outside the script is not its time.
                chasm_vm::VISITS_DUE.store(0, Ordering::Relaxed);
            }
            (Phase::CallEnds, [Some(call), ..]) => (state.time, state.began[0]) = (state.time + (now - call), None),
            _ if state.timer.is_none() => {}
            (Phase::FrameBegins, _) => {
                state.close_period();
                state.began = [None, Some(now), None];
            }
            (Phase::DrawBegins, _) => state.began[2] = Some(now),
            (Phase::FrameEnds, [_, Some(frame), Some(draw)]) => {
                state.end_frame(draw - frame, now - draw);
                state.began = [None; 3];
            }
            _ => {}
        }
    }

    fn visit(&self, halted: &mut Halted) -> Result<(), Stop> {
        let (count, callee) =
            (halted.take_due(), halted.machine.vm.halted().and_then(|it| it.visit).unwrap_or_default());
        let mut sites = Vec::from_iter(halted.frames().take(MOST_CALLS).map(|frame| u64::from(frame.site.0)));
        sites.dedup();
        let sample = [&[Arc::as_ptr(&halted.program.ir).addr() as u64, callee.0.into()], &sites[..]].concat();
        *self.state().recent.entry(sample).or_default() += u64::from(count);
        Ok(())
    }
}

/// Turns samples into names and lines.
struct Names<'a> {
    programs: &'a [Known],
    /// By program and place.
    known: AHashMap<(u64, Span), (String, usize, String)>,
}

impl Names<'_> {
    fn of(&mut self, counts: Counts) -> Stacks {
        let mut stacks: AHashMap<Vec<Entry>, u64> = AHashMap::new();
        for (sample, count) in counts {
            let stack = self.stack(&sample).filter(|stack| !stack.is_empty());
            stack.into_iter().for_each(|stack| *stacks.entry(stack).or_default() += count);
        }
        let mut stacks = Vec::from_iter(stacks);
        stacks.sort_unstable();
        stacks
    }

    fn stack(&mut self, sample: &[u64]) -> Option<Vec<Entry>> {
        let Known { ir, sources, builtins, .. } =
            self.programs.iter().find(|known| Arc::as_ptr(&known.ir).addr() as u64 == sample[0])?;
        let callee = Callee(sample[1] as u32).name(builtins).map(|name| Entry { function: name.into(), place: None });
        let calls = sample[2..].iter().flat_map(|&site| ir.frames(SiteId(site as u32)));
        let mut stack = Vec::from_iter(callee);
        for (name, span) in calls.filter(|call| call.1 != Span::default()) {
            let place = self.known.entry((sample[0], span)).or_insert_with(|| {
                let file = sources.file(span.file);
                let place = super::Place { path: &file.path, text: &file.text, offset: span.start as usize };
                let text = file.text[place.line_start()..].lines().next().unwrap_or_default();
                (file.path.display().to_string(), place.line(), text.trim().into())
            });
            stack.push(Entry { function: name.to_string(), place: Some(place.clone()) });
        }
        stack.reverse();
        Some(stack)
    }
}
