//! The style, case by case.

use chasm_format::format;
use chasm_syntax::{Code, MAX_EXPRESSION_DEPTH, MAX_NESTING};

/// Also requires that the indentation comes back when it is taken away.
#[track_caller]
fn left_alone(source: &str) {
    rewritten(source, source);
    rewritten(&source.lines().map(str::trim_start).collect::<Vec<_>>().join("\n"), source);
}

#[track_caller]
fn rewritten(source: &str, expected: &str) {
    let expected = format!("{}\n", expected.trim_matches('\n'));
    for input in [source, &expected] {
        let formatted = format(input).unwrap();
        assert!(formatted == expected, "expected:\n{expected}\nfound:\n{formatted}");
    }
}

#[test]
fn spacing() {
    rewritten("x=a+b*-c/( d%2 )", "x = a + b * -c / (d % 2)");
    rewritten("x+=f ( 1,2 , ) [ 0 ] . y", "x += f(1, 2,)[0].y");
    rewritten("x=not(a<=b)or ! c", "x = not (a <= b) or !c");
    rewritten("for i,x in 0 .. n-1do f(x)end", "for i, x in 0..n - 1 do f(x) end");
    rewritten("p=P {x:n,kind::idle,end:1}with{ }", "p = P{ x: n, kind: :idle, end: 1 } with {}");
    rewritten("x=1 .abs()|>f()", "x = 1.abs() |> f()");
    rewritten("x=4  .\nabs()", "x = 4 .\n  abs()");
    rewritten("x=0xf .# why\nabs()", "x = 0xf .  # why\n  abs()");
    rewritten("x=4.5 .\nabs()", "x = 4.5.\n  abs()");
    rewritten("enum E{A,B( int,[ ]int )}", "enum E { A, B(int, []int) }");
    rewritten("extern fn f(a:int,b::str)->float=\"g\"", "extern fn f(a: int, b :: str) -> float = \"g\"");
}

#[test]
fn minus_signs() {
    rewritten("x = a -1", "x = a - 1");
    rewritten("x = a -- b", "x = a - -b");
    rewritten("x = --a", "x = - -a");
    rewritten("x = a\n- 1", "x = a\n-1");
    rewritten("x = (a\n-1)", "x = (a\n     - 1)");
    rewritten("while a do b() end - 1", "while a do b() end  -1");
    rewritten("match a {- 1=>- 1,- 2=>do 0 end - 3=>0}", "match a { -1 => -1, -2 => do 0 end  -3 => 0 }");
}

#[test]
fn types() {
    rewritten("def f(a::map [ int ] [ ] P)::( int,int )do end", "def f(a :: map[int][]P) :: (int, int) do end");
    rewritten("x::frame[ ] int=array_new( [ ] int,8)", "x :: frame []int = array_new([]int, 8)");
}

#[test]
fn optionals_function_types_and_generics() {
    rewritten(
        "def f [ T ] (a::ref[ ]? T,b::fn ( T,int )->? T=g)do end",
        "def f[T](a :: ref []?T, b :: fn(T, int) -> ?T = g) do end",
    );
    rewritten("x::? ?int=a??b", "x :: ? ?int = a ?? b");
    rewritten("s=q . Stack [ fn(int)->[ ]int ] { }", "s = q.Stack[fn(int) -> []int]{}");
    rewritten("enum E [ T,U ]{A(fn()->T)}", "enum E[T, U] { A(fn() -> T) }");
    left_alone("def f() do\n  Either[int, ?string].Left(1)\n  Stack[int]{}\nend");
}

#[test]
fn operators_and_their_definitions() {
    rewritten("x<<=~ a&b|c^d>>1", "x <<= ~a & b | c ^ d >> 1");
    rewritten("for i in 9 .. - 1 by- 1 do a,b=b,a end", "for i in 9..-1 by -1 do a, b = b, a end");
    for sign in ["+", "-", "<", "~", "*[T]"] {
        rewritten(&format!("def {sign} (a::V)do end"), &format!("def {sign}(a :: V) do end"));
    }
}

#[test]
fn short_forms() {
    rewritten(
        "import\"a\"as   q\nhit(q . @u,damage:3,kind::fire)",
        "import \"a\" as q\nhit(q.@u, damage: 3, kind: :fire)",
    );
    rewritten("if x=T{x,y}with{x}do end", "if x = T{ x, y } with { x } do end");
    rewritten("m=[%{1=>2},%{ }]", "m = [%{ 1 => 2 }, %{}]");
    left_alone(r##"print("#{n:03} #{ s :>8}")"##);
}

#[test]
fn closures() {
    rewritten("f( fn ( a,b::int )->- a end )( 1 )", "f(fn(a, b :: int) -> -a end)(1)");
    left_alone(
        "
@a      = fn(x :: int) -> x end
@longer = fn(other :: int) ->
  other
end
xs.filter(fn(x) ->
  y = x +
    1
  y > 2
end).map(fn(x) ->
  -x
end)
xs
  .filter(fn(x) ->
    x > 1
  end)
  .sum()
handlers = [
  fn() ->
    a()
    b()
  end,
  Button{
    on_click: fn(
      x,
    ) ->
      a()
    end,
  },
]
if xs.any(fn(x) ->
  x > 1
end) do
  a()
end",
    );
}

#[test]
fn classes_guards_and_maps_line_up() {
    left_alone(
        r#"
defclass Node[T] do
  next     :: ?Node[T]
  on_visit :: fn(T) -> int = fn(x :: T) -> 0 end
  n        :: int          = 1
end
case a do
  when A, B if (x) -> 1
  when _           -> 2
end
costs = %{
  "bat"    => 1,
  "dragon" => 20,
}
pairs = %{
  1 => 1, 2 => 2,
  100 => 3, 4 => 4,
}"#,
    );
}

#[test]
fn entries_without_a_separator() {
    rewritten("x = match c { 0=>1 1=>2 _=>0 }", "x = match c { 0 => 1  1 => 2  _ => 0 }");
    rewritten("x=1 y=2     f(x)", "x = 1  y = 2  f(x)");
    rewritten("defstruct P do x::int y::int end", "defstruct P do x :: int  y :: int end");
}

#[test]
fn blocks() {
    left_alone(
        "
def f(a :: int) :: int do
  if a > 0 do return 1 end
  b = if a == 0 do
    1
  elsif a == 1 do
    2
  else do
    3
  end
  if a < 0 do
    g()
  else if b < 0 do
    h()
  end end
  case a do
    when 1 ->
      g()
    when 2 -> do
      h()
    end
  end
end",
    );
}

#[test]
fn continued_lines() {
    left_alone(
        "
def f(x :: float,
      y :: float) do
  if x > 0 and
      y > 0 do
    total = x +
      y
  end
  scores
    |> best(3)
    |> print()
  spawn(1, Slime{
    x: x +
      1,
    path: [
      a,
    ],
  })
  inside = (
    x > 0 and
    y > 0
  )
  a_rather_long_name = another_rather_long_name(x,
      y)
end",
    );
}

#[test]
fn attributes_fields_and_arms_line_up() {
    rewritten("@a = 1\n# Why.\n@long = 2\n\n@b   = 3", "@a    = 1\n# Why.\n@long = 2\n\n@b = 3");
    rewritten(
        "@slimes = 1\n@best :: persistent = 0\n@x :: frame = 0",
        "@slimes = 1\n@best :: persistent = 0\n@x    :: frame      = 0",
    );
    rewritten(
        "defstruct S do\nx::float=0.0\nitems::[]string\nhp::int=3\nend",
        "defstruct S do\n  x     :: float = 0.0\n  items :: []string\n  hp    :: int   = 3\nend",
    );
    rewritten(
        "match a {\n\"é\"=>1\n_=>match b {\n1=>2\n}\n}",
        "match a {\n  \"é\" => 1\n  _   => match b {\n    1 => 2\n  }\n}",
    );
    left_alone("def f() do\n  @a = 1\n  @long = 2\nend");
    left_alone("@a = 1\n@a_name_far_too_long_to_line_up_with = 2");
}

#[test]
fn tables_of_numbers_line_up() {
    rewritten("t = [\n1,20,3,\n-10,2,3\n]", "t = [\n    1, 20, 3,\n  -10,  2, 3\n]");
    rewritten("t = [\n[1,20],\n[10,2],\n]", "t = [\n  [ 1, 20],\n  [10,  2],\n]");
}

#[test]
fn comments() {
    left_alone("#!/usr/bin/env chasm\n#tight\n# {\nx = [  # opens\n  # above\n  1,\n  # below\n]\n# last");
    rewritten(
        "x = 5#touching  \nlong = 1 # two\n\ny = 1     # three",
        "x = 5     #touching\nlong = 1  # two\n\ny = 1  # three",
    );
    rewritten("x=1 # one\n    # more\n# other\ny=1", "x = 1  # one\n       # more\n# other\ny = 1");
    rewritten(
        "if a do\n    b()\n    # ends\n# heads\nelse\n    c()\n# ends\nend",
        "if a do\n  b()\n  # ends\n# heads\nelse\n  c()\n  # ends\nend",
    );
}

#[test]
fn blank_lines() {
    rewritten("\n\na()\n \n\t\n\nb()\n\n\n", "a()\n\nb()");
    assert_eq!(format(" \n\n").unwrap(), "");
}

#[test]
fn strings() {
    left_alone(r##"print("a  #{ b+f( "#{c}  # d" ) }\#{\x41")"##);
    rewritten("m=\"\"\"\n\t\t# #  \n\n\t\t #\n\"\"\".lines( )", "m = \"\"\"\n  # #  \n\n   #\n  \"\"\".lines()");
    rewritten("if a do\nm=\"\"\"a\n b\"\"\"\nend", "if a do\n  m = \"\"\"a\n b\"\"\"\nend");
}

#[test]
fn byte_order_mark_and_line_ends_are_kept() {
    assert_eq!(format("\u{feff}x=1 # c\r\n\r\n\r\ny=2\n").unwrap(), "\u{feff}x = 1  # c\r\n\r\ny = 2\r\n");
    assert_eq!(format("x=\"\"\"\r\na\r\n\"\"\"").unwrap(), "x = \"\"\"\r\n  a\r\n  \"\"\"\r\n");
    assert_eq!(format("x=1\ny=2\r\nz=3\r").unwrap(), "x = 1\ny = 2\nz = 3\n");
}

#[test]
fn only_syntax_errors_stop_it() {
    assert_eq!(format("if a do").unwrap_err()[0].code, Code::MissingEnd);
    rewritten("import\"absent\"\nx=unknown(1+true)", "import \"absent\"\nx = unknown(1 + true)");
}

#[test]
fn large_and_deep_code() {
    rewritten(&format!("x=[{}0]", "1234,".repeat(200_000)), &format!("x = [{}0]", "1234, ".repeat(200_000)));
    let terms = MAX_EXPRESSION_DEPTH - 1;
    rewritten(&format!("x=1{}", "+1".repeat(terms)), &format!("x = 1{}", " + 1".repeat(terms)));
    let nested = |inside: &str| format!("{}{inside}{}", "if a do\n".repeat(MAX_NESTING), "end\n".repeat(MAX_NESTING));
    assert!(format(&nested("b\n")).unwrap().contains(&format!("\n{}b\n", "  ".repeat(MAX_NESTING))));
    assert_eq!(format(&nested(&"b\n".repeat(40_000))).unwrap_err()[0].code, Code::PastLimit);
}
