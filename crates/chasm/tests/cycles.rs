//! Dead cycles take little memory, and never make a program run out of it.

mod support;

use chasm::{Session, Settings};
use support::{Capture, instance, on_each_back_end};

const NODE: &str = "defclass Node do next :: ?Node  children :: []Node  text :: string end\n";

fn limited(megabytes: usize, printed: &Capture) -> Settings {
    Settings { max_memory: megabytes << 20, debug_heap: false, ..printed.settings() }
}

#[track_caller]
fn fits(megabytes: usize, script: &str) {
    on_each_back_end(|options| {
        let settings = limited(megabytes, &Capture::default());
        instance(&format!("{NODE}{script}"), &options, settings).start().unwrap();
    });
}

#[test]
fn a_few_dead_cycles_that_hold_much_give_way() {
    fits(8, r#"for i in 0..50 do a = Node{ text: "x".repeat(5000000) }  a.next = a end"#);
}

#[test]
fn a_dead_ring_gives_way_to_what_is_no_cycle() {
    fits(
        16,
        "def ring() do
           first = Node{}
           last = first
           for i in 0..80000 do last = Node{ next: last } end
           first.next = last
         end
         ring()
         print(array_filled(1500000, 1).len)",
    );
}

#[test]
fn cycles_come_and_go_beside_live_data_that_nearly_fills_the_limit() {
    fits(
        8,
        "root = Node{}
         for i in 0..40000 do root.children.push(Node{ next: root }) end
         for i in 0..100000 do a = Node{ next: root }  a.children.push(a) end
         print(root.children.len)",
    );
}

#[test]
fn a_later_line_of_a_session_can_make_a_type_cyclic() {
    on_each_back_end(|options| {
        let mut session = Session::new(options, limited(8, &Capture::default())).unwrap();
        for line in [
            "defclass Button do press :: fn() -> int  text :: string end",
            r#"buttons = [Button{ text: "x".repeat(5000000) }]"#,
            "def wire(button :: Button) do button.press = fn() -> button.text.len end end",
            "wire(buttons[0])",
            "buttons.clear()",
            r#""x".repeat(5000000).len"#,
        ] {
            session.evaluate(line).unwrap_or_else(|error| panic!("{line}: {error}"));
        }
    });
}
