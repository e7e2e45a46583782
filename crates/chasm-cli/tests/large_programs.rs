//! No register, constant or jump limit refuses a program, and nothing deep overflows a stack.

mod support;

use support::{BACK_ENDS, Workspace};

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn seventy_thousand_values_are_live_at_once() {
    let declarations = joined(70_000, "\n", |i| format!("v{i} = base + {i}"));
    let sum = joined(70_000, "\n", |i| format!("total += v{i}"));
    let source =
        format!("def f(base :: int) :: int do\n{declarations}\ntotal = 0\n{sum}\ntotal\nend\nprint(f(args().len + 1))");
    Workspace::with_main(&source).assert_prints(&[], "2450035000\n");
}

#[test]
fn a_function_takes_and_returns_hundreds_of_values() {
    let parameters = joined(300, ", ", |i| format!("p{i} :: string"));
    let (types, results) = (joined(300, ", ", |_| "string".into()), joined(300, ", ", |i| format!("p{}", 299 - i)));
    let (targets, arguments) =
        (joined(300, ", ", |i| format!("r{i}")), joined(300, ", ", |i| format!("\"s#{{{i}}}\"")));
    let source = format!(
        "def f({parameters}) :: ({types}) do return {results} end\n{targets} = f({arguments})\nprint(r0 + r1 + r299)"
    );
    Workspace::with_main(&source).assert_prints(&[], "s299s298s0\n");
}

#[test]
fn a_loop_jumps_over_a_huge_body_of_distinct_constants() {
    let body = joined(20_000, "\n", |i| format!("if turn == 1 do x += {i}.5  s = \"c{i}\" end"));
    let source =
        format!("x = 0.0  s = \"\"\nfor turn in 0..args().len + 3 do\n{body}\nend\nprint(\"#{{to_int(x)}} #{{s}}\")");
    Workspace::with_main(&source).assert_prints(&[], "200000000 c19999\n");
}

#[test]
fn a_long_chain_of_functions_runs() {
    let functions = joined(20_000, "\n", |i| format!("def f{i}(n :: int) :: int do f{}(n + 1) end", i + 1));
    Workspace::with_main(&format!("{functions}\ndef f20000(n :: int) :: int do n end\nprint(f0(0))"))
        .assert_prints(&[], "20000\n");
}

#[test]
fn calls_nest_exactly_as_deep_as_the_limit() {
    // The top level is the first of the 200,000.
    let source = |depth| {
        format!("def down(n :: int) :: int do if n == 1 do 1 else down(n - 1) + 1 end end\nprint(down({depth}))")
    };
    Workspace::with_main(&source(199_999)).assert_prints(&[], "199999\n");
    for back_end in BACK_ENDS {
        let finished = Workspace::with_main(&source(200_100)).chasm(&[&["main.chasm"], *back_end].concat());
        assert!(
            finished.code == Some(1) && finished.stderr.contains("recursion too deep") && finished.stderr.len() < 2000,
            "{finished:?}"
        );
    }
}

#[test]
fn a_long_chain_is_copied_compared_printed_and_freed() {
    let source = "defstruct Link do next :: []Link end
        chain = Link{}
        for i in 0..200000 do chain = Link{ next: [chain] } end
        print(copy_to_script(chain) == chain)
        print(\"#{chain}\".len)";
    Workspace::with_main(source).assert_prints(&[], "true\n2800014\n");
}
