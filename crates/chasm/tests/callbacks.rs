//! Function values that a host holds.

mod support;

use std::cell::RefCell;
use std::rc::Rc;

use chasm::{Callback, Instance, Keep, Options, Session, Settings};
use support::{Capture, assert_says, instance, on_each_back_end, sources};

type Counter = Callback<(i64,), i64>;
type Handlers = Rc<RefCell<Vec<Counter>>>;

const COUNTERS: &str = "extern fn keep(handler: fn(int) -> int)  extern fn latest() -> ?fn(int) -> int
    def counter() :: fn(int) -> int do seen = [0]  fn(by) -> seen[0] += by  seen[0] end end
    def apply(f :: fn(int) -> int) :: int do f(100) end
    def register() do keep(counter()) end
    def ask() :: int do if f = latest() do f(1) else -1 end end
    @kept :: persistent = counter()\n";

fn with_handlers(options: Options) -> (Options, Handlers) {
    let handlers = Handlers::default();
    let (added, read) = (handlers.clone(), handlers.clone());
    let options = options.function("keep", move |handler: Counter| added.borrow_mut().push(handler));
    (options.function("latest", move || read.borrow().last().cloned()), handlers)
}

fn counters(options: Options, more: &str) -> (Instance, Handlers) {
    let (options, handlers) = with_handlers(options);
    (instance(&(COUNTERS.to_owned() + more), &options, Capture::default().settings()), handlers)
}

#[test]
fn a_function_value_passes_every_way_and_does_not_leak() {
    on_each_back_end(|options| {
        let (mut script, handlers) =
            counters(options, "def adders() :: []fn(string) -> fn() -> string do [fn(s) -> fn() -> s + s end end] end");
        let own: Counter = script.call("counter", ()).unwrap();
        assert_eq!([own.call(&mut script, (2,)).unwrap(), own.call(&mut script, (3,)).unwrap()], [2, 5]);
        assert_eq!(script.call::<_, i64>("apply", (own.clone(),)).unwrap(), 105);
        script.set("@kept", own).unwrap();
        assert_eq!(script.get::<Counter>("@kept").unwrap().call(&mut script, (1,)).unwrap(), 106);
        assert_eq!(script.call::<_, i64>("ask", ()).unwrap(), -1);
        script.call_for_effect("register").unwrap();
        assert_eq!(script.call::<_, i64>("ask", ()).unwrap(), 1);
        assert_eq!(handlers.take()[0].call(&mut script, (1,)).unwrap(), 2);
        let adders: Vec<Callback<(String,), Callback<(), String>>> = script.call("adders", ()).unwrap();
        assert_eq!(adders[0].call(&mut script, ("a".into(),)).unwrap().call(&mut script, ()).unwrap(), "aa");
        assert_says(script.get::<Callback<(f64,), i64>>("@kept"), "is `fn(int) -> int`, not `fn(float) -> int`");
        assert_eq!(script.count_leaks(), 0);
    });
}

#[test]
fn it_follows_a_reload_and_shares_what_it_shared() {
    on_each_back_end(|options| {
        let (mut script, _) = counters(options, "");
        let held: Counter = script.get("@kept").unwrap();
        held.call(&mut script, (1,)).unwrap();
        let edited = COUNTERS.replace("+= by", "+= by * 10");
        assert!(script.reload(sources(&format!("{edited} @bad = 1 / (@kept(0) - 1)")), Keep::Persistent).is_err());
        assert_eq!(held.call(&mut script, (1,)).unwrap(), 2);
        assert!(script.reload(sources(&edited), Keep::Persistent).unwrap().losses.is_empty());
        assert_eq!(held.call(&mut script, (1,)).unwrap(), 12);
        assert_eq!(script.get::<Counter>("@kept").unwrap().call(&mut script, (0,)).unwrap(), 12);

        let losses = script.reload(sources(&edited.replace("counter", "tally")), Keep::Persistent).unwrap().losses;
        assert!(losses.iter().any(|loss| loss.contains("that the host holds")), "{losses:?}");
        assert_says(held.call(&mut script, (1,)), "no match in the reloaded code");
        assert_says(script.set("@kept", held), "no match in the reloaded code");
        assert_eq!(script.count_leaks(), 0);
    });
}

#[test]
fn one_that_on_init_hands_over_in_a_reload_has_the_kept_values() {
    let more = "@all :: persistent = [1]  def on_init() do all = @all  keep(fn(n) -> all.push(n)  all.len end) end";
    let (mut script, handlers) = counters(Options::default(), more);
    script.init().unwrap();
    script.reload(sources(&(COUNTERS.to_owned() + more)), Keep::Persistent).unwrap();
    handlers.take().iter().for_each(|handler| _ = handler.call(&mut script, (7,)).unwrap());
    assert_eq!(script.get::<Vec<i64>>("@all").unwrap(), [1, 7, 7]);
}

#[test]
fn another_instance_refuses_it() {
    let [(mut first, _), (mut second, handlers)] = [(); 2].map(|()| counters(Options::default(), ""));
    let [held, _in_the_same_position] = [&mut first, &mut second].map(|one| one.get::<Counter>("@kept").unwrap());
    assert_says(held.call(&mut second, (1,)), "another instance");
    drop(first);
    assert_says(second.call::<_, i64>("apply", (held.clone(),)), "another instance");
    handlers.borrow_mut().push(held);
    assert_says(second.call::<_, i64>("ask", ()), "another instance");
}

#[test]
fn dropped_ones_are_freed_and_held_ones_outlast_faults() {
    let source = "def big() :: fn(int) -> int do all = array_fixed(10000, 1)  fn(at) -> copy = all.map(fn(n) -> n end)  copy[at] end end";
    let mut script = instance(source, &Options::default(), Settings { max_memory: 8 << 20, ..Settings::default() });
    let held: Counter = script.call("big", ()).unwrap();
    for _ in 0..200 {
        script.call::<_, Counter>("big", ()).unwrap();
        assert_says(held.call(&mut script, (10000,)), "10000");
    }
    assert_eq!(held.call(&mut script, (0,)).unwrap(), 1);
}

#[test]
fn it_outlasts_a_sessions_later_lines() {
    let (options, handlers) = with_handlers(Options::default());
    let mut session = Session::new(options, Capture::default().settings()).unwrap();
    for line in [
        COUNTERS,
        "n = 1",
        "keep(fn(by) -> n += by  n end)",
        "defstruct P do end",
        "defstruct P do x :: int end",
        "n = 5",
    ] {
        session.evaluate(line).unwrap();
    }
    assert_eq!(handlers.take()[0].call(session.instance(), (2,)).unwrap(), 7);
    assert_eq!(session.evaluate("n").unwrap().value.unwrap(), "7");
}
