//! Wherever a mistake is made, it is reported there, and without reading the code around it over and over.

use chasm_syntax::{FileId, Kind, on_compiler_stack, parse, parse_with_tokens};

/// Each form that can hold an expression, which goes where the `$` is.
const FORMS: &[&str] = &[
    "($)",
    "[1, $]",
    "f($, 2)",
    "f([]int, $)",
    "a.f($).b",
    "a.b[$].c",
    "a or b and c < d + e * -f[$]",
    "a - f($)",
    "a |> f($)",
    "(P{ x: $ })",
    "(a with { x: $ })",
    "\"a#{$}\"",
    "if $ do 1 end",
    "if a do 1 elsif $ do 2 else 3 end",
    "if a do x, y[$] = f() end",
    "if a do x :: frame map[int][]int = $ end",
    "if a do return $ end",
    "if a do return 1, $ end",
    "if a do while $ do break end end",
    "if a do for i, x in $ do continue end end",
    "match $ { _ => 1 }",
    "match a { E.B(b) => $, -1 => do 2 end }",
    "match a { 1 => return $, _ => 2 }",
    "case a do when 1 -> x = $ end",
];

const STRAYS: [&str; 8] = ["=>", "1", "b", ",", "+", "=", "::", "."];

#[test]
fn a_stray_token_is_not_blamed_on_the_code_before_it() {
    let mut refused = 0;
    for (outer, inner) in FORMS.iter().flat_map(|outer| ["g(1)", "h[1]"].map(|inner| (outer, inner))) {
        let source = format!("x = {}\n", outer.replace('$', inner));
        let (parsed, tokens) = parse_with_tokens(&source, FileId(0));
        assert!(parsed.diagnostics.is_empty(), "{source}");
        let is_in_text = |kind| matches!(kind, Kind::InterpolationStart | Kind::String(_) | Kind::Newline);
        for (token, stray) in tokens.list.iter().flat_map(|token| STRAYS.map(|stray| (token, stray))) {
            let (before, after) = source.split_at(token.span.end as usize);
            let broken = format!("{before} {stray} {after}");
            let first = parse(&broken, FileId(0)).diagnostics.into_iter().min_by_key(|error| error.span());
            if let Some(error) = first.filter(|_| !is_in_text(token.kind)) {
                assert!(error.span().end >= token.span.end, "{} in {broken}", error.title);
                refused += 1;
            }
        }
    }
    assert!(refused > 4000, "only {refused} were refused");
}

/// If the time doubled with each level, this would never end.
#[test]
fn mistakes_at_every_level_of_nesting_are_refused() {
    for (form, stray) in FORMS.iter().flat_map(|form| STRAYS.map(|stray| (form, stray))) {
        let level = form.replace('$', &format!("$ {stray}"));
        let source = (0..40).fold("x = $".to_owned(), |source, _| source.replace('$', &level)).replace('$', "(1 +)");
        assert!(!on_compiler_stack(|| parse(&source, FileId(0))).diagnostics.is_empty(), "{source}");
    }
}
