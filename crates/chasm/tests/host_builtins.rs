//! What a host's builtins cannot break. The ways that do not compile are in `refused.md`.

mod support;

use std::cell::Cell;

use chasm::{Builtin, Host, Options, Settings, Stop};
use chasm_runtime::chasm_types::formula::{Float, Int};
use chasm_runtime::chasm_types::{Declared, Role, Signature, Type};
use chasm_runtime::heap::Heap;
use chasm_runtime::{List, NewString, Restored, Runtime, Template};
use support::{Capture, assert_says, instance, on_each_back_end, sources};

thread_local! {
    static LENT: Cell<*mut Heap> = const { Cell::new(std::ptr::null_mut()) };
    static STRING: Cell<Option<NewString>> = const { Cell::new(None) };
    static LIST: Cell<Option<List<i64>>> = const { Cell::new(None) };
    static RESTORED: Cell<Option<Restored>> = const { Cell::new(None) };
    static TERM: Cell<Option<Float>> = const { Cell::new(None) };
}

#[derive(Default)]
struct Score(i64);

#[derive(Default)]
struct Lives(i64);

impl Host for Score {}

impl Host for Lives {}

chasm::builtins! {
    static OWN;

    /// Not the length of a string.
    fn str_len(number: i64) -> i64 {
        number + 1
    }

    /// Not its own argument.
    fn color(number: i64, _name: &[u8]) -> String {
        format!("colour {number}")
    }

    /// Not a product.
    fn pow(text: &[u8], _exponent: f64) -> i64 {
        text.len() as i64
    }

    /// Not a whole number.
    fn floor(text: &[u8]) -> f64 {
        text.len() as f64 + 0.5
    }

    /// Gives what the call before made.
    fn earlier_string(heap: &mut Heap) -> Result<NewString, Stop> {
        STRING.replace(Some(NewString::new(heap, b"kept")?)).ok_or_else(|| Stop::fault("none yet"))
    }

    /// Gives what the call before made.
    fn earlier_list(heap: &mut Heap) -> Result<List<i64>, Stop> {
        LIST.replace(Some(List::collect(heap, [1, 2])?)).ok_or_else(|| Stop::fault("none yet"))
    }

    /// Gives what the call before was given.
    fn earlier_value(runtime: &mut Runtime, value: Template<'_>) -> Result<Restored, Stop> {
        RESTORED.replace(Some(value.keep(runtime))).ok_or_else(|| Stop::fault("none yet"))
    }

    /// Gives a term of the call before.
    formula earlier_term(x: Float) -> Int {
        TERM.replace(Some(x)).unwrap_or(x).to_int()
    }

    /// Lends its heap to a second instance's builtin.
    fn lend_heap(heap: &mut Heap) {
        LENT.set(heap);
        instance("swap_heaps()", &with_own(Options::default()), Settings::default()).start().unwrap();
    }

    /// Swaps its heap with the one that has been lent.
    fn swap_heaps(heap: &mut Heap) {
        // SAFETY: `lend_heap` is waiting. A scoped thread-local does the same without `unsafe`.
        std::mem::swap(heap, unsafe { &mut *LENT.get() });
    }

    /// The score.
    fn score(score: &mut Score) -> i64 {
        score.0
    }

    /// The lives.
    fn lives(lives: &mut Lives) -> i64 {
        lives.0
    }
}

fn with_own(mut options: Options) -> Options {
    options.builtins.extend(OWN);
    options
}

#[test]
fn a_builtin_with_a_core_name_is_called_as_itself() {
    let source = r#"print(str_len(41))  print(str_len("ab"))  print(color(7, "x"))  print(pow("abc", 2.0))"#;
    on_each_back_end(|options| {
        let (capture, options) = (Capture::default(), with_own(options));
        instance(source, &options, capture.settings()).start().unwrap();
        assert_eq!(capture.take(), "42|2|colour 7|3");
        assert_says(chasm::compile(sources(r#"n :: int = floor("a")"#), &options), "E002");
    });
}

#[test]
fn exchanging_two_instances_heaps_ends_the_process_before_either_script_goes_on() {
    const IN_CHILD: &str = "CHASM_TEST_EXCHANGE";
    if std::env::var_os(IN_CHILD).is_some() {
        return instance("lend_heap()", &with_own(Options::default()), Settings::default()).start().unwrap();
    }
    let mut child = std::process::Command::new(std::env::current_exe().unwrap());
    let output = child.args(["exchanging_two", "--nocapture"]).env(IN_CHILD, "1").output().unwrap();
    assert!(!output.status.success() && !String::from_utf8_lossy(&output.stdout).contains("test result"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("exchanged the heaps of two instances"));
}

#[test]
fn a_program_is_checked_without_the_core_builtins() {
    let options = Options { builtins: Vec::new(), ..Options::default() };
    instance("defstruct Log do text :: strbuild end  log = Log{}", &options, Settings::default()).start().unwrap();
    assert_says(chasm::compile(sources(r#"byte = "a"[0]"#), &options), "E002");
}

#[test]
fn what_a_builtin_keeps_is_refused_in_another_heap() {
    let options = with_own(Options::default());
    for call in ["earlier_string()", "earlier_list()", "earlier_value([1])"] {
        let run = || instance(&format!("print({call})"), &options, Settings::default()).start();
        assert_says(run(), "none yet");
        assert_says(run(), "made in another heap");
    }
}

#[test]
fn a_restored_value_is_refused_as_another_type() {
    let source = "def number() do print(earlier_value(1)) end  def text() do print(earlier_value(\"a\")) end";
    let mut script = instance(source, &with_own(Options::default()), Settings::default());
    assert_says(script.call_for_effect("number"), "none yet");
    assert_says(script.call_for_effect("text"), "a builtin gave a value");
}

#[test]
#[should_panic(expected = "a term from another call")]
fn a_formula_cannot_keep_a_term() {
    let formula = OWN.iter().find_map(|builtin| builtin.signature.formula).unwrap();
    formula.steps();
    formula.steps();
}

#[test]
fn an_instance_keeps_a_host_of_each_type() {
    let mut script =
        instance("def sum() :: int do score() + lives() end", &with_own(Options::default()), Settings::default());
    script.host::<Score>().0 = 40;
    script.host::<Lives>().0 = 2;
    assert_eq!(script.host::<Score>().0, 40);
    assert_eq!(script.call::<_, i64>("sum", ()).unwrap(), 42);
}

#[test]
fn game_overloads_that_differ_only_by_int_against_float_declare_their_units() {
    let types = |signature: &Signature| signature.parameters().map(|parameter| parameter.ty()).collect::<Vec<_>>();
    let [int, float] = [Type::INT, Type::FLOAT].map(Declared::Plain);
    let all: Vec<&Signature> = chasm_game::builtins().map(|builtin: &Builtin| &builtin.signature).collect();
    let mut twins = 0;
    for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
        let (ints, floats) = (types(a), types(b));
        // A property's default gives its result's type, and has no unit.
        let is_twin = a.names.iter().any(|name| b.names.contains(name))
            && (ints.len(), a.result) == (floats.len(), b.result)
            && ints != floats
            && ints.iter().zip(&floats).all(|(&a, &b)| a == b || (a, b) == (int, float));
        assert!(!is_twin || matches!(b.role, Some(Role::Units(..))), "{b}");
        twins += usize::from(is_twin);
    }
    assert!(twins > 0);
}
