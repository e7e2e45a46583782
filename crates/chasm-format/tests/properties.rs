//! Formatting is idempotent and keeps the tree and the comments: on the repository's scripts and on generated programs.

use std::path::Path;

use chasm_format::format;
use chasm_syntax::FileId;
use fastrand::Rng;

/// The tree without its spans, if there are no errors.
fn tree(source: &str) -> Option<String> {
    let parsed = chasm_syntax::parse(&source.replace("\r\n", "\n").replace('\r', "\n"), FileId(0));
    let text = format!("{:?}", parsed.items);
    let parts = text.split("Span { file: ").map(|part| part.split_once(" }").map_or(part, |(_, rest)| rest));
    parsed.diagnostics.is_empty().then(|| parts.collect())
}

/// Returns whether the source parses.
#[track_caller]
fn check(source: &str) -> bool {
    let Some(before) = tree(source) else {
        assert!(format(source).is_err(), "formatted despite errors:\n{source}");
        return false;
    };
    let formatted = format(source).unwrap_or_else(|errors| panic!("{errors:?}\n{source}"));
    assert!(tree(&formatted) == Some(before), "the tree changed:\n{source}\n----\n{formatted}");
    let visible = |text: &str| -> Vec<String> {
        let lines = text.split(['\n', '\r']).map(|line| line.split_whitespace().collect::<String>());
        lines.filter(|line| !line.is_empty()).collect()
    };
    assert_eq!(visible(source), visible(&formatted), "a comment or a token moved to another line");
    let again = format(&formatted).unwrap();
    assert!(again == formatted, "not idempotent:\n{source}\n----\n{formatted}\n----\n{again}");
    true
}

/// Returns how many scripts parse.
fn check_folder(folder: &Path) -> usize {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let check_path = |path: &Path| match path.extension() {
        _ if path.is_dir() => check_folder(path),
        Some(ending) if ending == "chasm" => std::fs::read_to_string(path).is_ok_and(|source| check(&source)).into(),
        _ => 0,
    };
    paths.map(|path| check_path(&path)).sum()
}

#[test]
fn the_repository() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for folder in ["bench", "examples", "stdlib", "tests"] {
        assert!(check_folder(&root.join(folder)) > 0, "no scripts in {folder}");
    }
}

/// Each rule's choices, the simplest first. `;` stands where an entry ends, and `~` joins words that a line break
/// would part; the operator is `COMPLEMENT`.
const GRAMMAR: &[(&str, &[&str])] = &[
    ("FILE", &["ITEM ; ITEM ; ITEM"]),
    (
        "ITEM",
        &[
            "STATEMENT",
            "@a = VALUE ; @longer = VALUE ; @b :: frame TYPE = VALUE ; @other :: TYPE = VALUE",
            "def f ( a :: TYPE , b :: TYPE ) :: TYPE do BLOCK end",
            "defstruct P do x :: TYPE = VALUE ; longer :: TYPE ; end~:: int end",
            "enum E { A , B ( TYPE ) ; C }",
            "extern fn f ( a~: TYPE ) -> TYPE = \"g\"",
            "import \"math\"",
            "import \"math\" as q",
            "defp g [ T , U ] ( a :: ref TYPE , b :: TYPE = VALUE ) do BLOCK end",
            "def SIGN ( a :: TYPE ) :: TYPE do BLOCK end",
            "defclass C [ T ] do x :: TYPE = VALUE ; longer :: TYPE ; end",
            "enum E [ T ] { A ( TYPE , TYPE ) }",
        ],
    ),
    (
        "TYPE",
        &[
            "int",
            "[ ] TYPE",
            "map [ TYPE ] TYPE",
            "( TYPE , TYPE )",
            "? TYPE",
            "q . P [ TYPE , T ]",
            "fn ( TYPE )",
            "fn ( ) -> TYPE",
        ],
    ),
    ("SIGN", &["+", "-", "%", "<", "<<", "* [ T ]", "COMPLEMENT"]),
    ("BLOCK", &["STATEMENT", "STATEMENT ; STATEMENT ;", ""]),
    (
        "STATEMENT",
        &[
            "x = VALUE",
            "a [ VALUE ] . y -= VALUE",
            "a , b = f ( VALUE )",
            "a , b = VALUE , VALUE",
            "x <<= VALUE",
            "x :: TYPE = VALUE",
            "while x = VALUE do BLOCK end",
            "for i in VALUE .. LEAF by VALUE do BLOCK end",
            "return VALUE",
            "while VALUE do BLOCK break end",
            "for i , x in VALUE .. VALUE do BLOCK end",
            "if VALUE do BLOCK elsif VALUE do BLOCK else do BLOCK end",
            "VALUE",
        ],
    ),
    (
        "VALUE",
        &[
            "LEAF",
            "LEAF",
            "- VALUE",
            "not VALUE",
            "! VALUE",
            "VALUE - VALUE",
            "VALUE * VALUE",
            "COMPLEMENT VALUE",
            "VALUE & VALUE | LEAF >> LEAF",
            "VALUE ?? VALUE",
            "fn ( a , b :: TYPE ) -> BLOCK end",
            "f ( fn ( ) -> ; BLOCK end , b~: VALUE ) ( )",
            "%{ VALUE => VALUE , ; LEAF => LEAF }",
            "( q . P [ TYPE ] { x , y } with~{ x } )",
            "E [ TYPE , TYPE ] . B ( q . @b )",
            "( VALUE <= LEAF )",
            "VALUE |> f ( )",
            "VALUE . f ( VALUE , VALUE )",
            "array_new ( [ ] TYPE , 1 )",
            "[ VALUE , VALUE , ]",
            "[ ; 1 , - 20 , ; 300 , 4 , ; ]",
            "( P { x~: VALUE , if~: VALUE } )",
            "( VALUE with~{ x~: VALUE } )",
            "if VALUE do BLOCK else BLOCK end",
            "match LEAF { PATTERN => VALUE ; PATTERN => do BLOCK end , - 1 => x = 1 }",
            "case VALUE do when PATTERN , PATTERN if VALUE -> VALUE ; PATTERN -> VALUE ; end",
        ],
    ),
    ("PATTERN", &["_", "1", ":idle", "E . B ( a , b )", "\"é\""]),
    (
        "LEAF",
        &[
            "a",
            "@b",
            "1",
            "0xff",
            "2.5",
            ":end",
            "true",
            "\"#{a:>3}#{f(b:1):.2}\"",
            "\"#\"",
            "\"#{a+\"#{b}\"}\"",
            "\"\"\"\n\t#\n\n\t\tb\n\"\"\"",
        ],
    ),
];

fn expand(text: &'static str, depth: usize, random: &mut Rng, words: &mut Vec<&'static str>) {
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        match GRAMMAR.iter().find(|(name, _)| *name == word) {
            Some((_, choices)) => {
                let choice = if depth == 0 && word != "LEAF" { 0 } else { random.usize(..choices.len()) };
                expand(choices[choice], depth.saturating_sub(1), random, words);
            }
            None => words.push(word),
        }
    }
}

fn program(random: &mut Rng) -> String {
    const SPACES: [&str; 5] = ["", "", " ", "   ", "\t"];
    const BREAKS: [&str; 6] = ["\n", "\n   ", "\n\n\n\t", "# end \"\n", " #{ é\n     # do\n", "\n# a\n\n  #b \n "];
    let mut words = Vec::new();
    expand("FILE", random.usize(3..7), random, &mut words);
    let is_word = |character: char| character.is_alphanumeric() || "_\":".contains(character);
    let mut text = String::new();
    for (word, next) in words.iter().zip(words.iter().skip(1).chain([&""])) {
        let goes_on = ["(", "[", "{", ",", "do", "else", "=", "->", "=>", "-", "*", ".", "..", "::"].contains(word);
        let breaks_in_100 = if *word == ";" {
            85
        } else if goes_on || ["|>", "."].contains(next) {
            25
        } else {
            1
        };
        if *word != ";" {
            text += &word.replace('~', SPACES[random.usize(..SPACES.len())]).replace("COMPLEMENT", "~");
        }
        let would_merge = (text.ends_with(is_word) && next.starts_with(is_word)) || (*word == "-" && *next == "-");
        text += match random.usize(..100) < breaks_in_100 {
            true => BREAKS[random.usize(..BREAKS.len())],
            false => SPACES[random.usize(if would_merge { 2 } else { 0 }..SPACES.len())],
        };
    }
    text
}

#[test]
fn generated_programs() {
    const PROGRAMS: u64 = 2000;
    let valid = (0..PROGRAMS).filter(|&seed| check(&program(&mut Rng::with_seed(seed)))).count();
    assert!(valid as u64 > PROGRAMS / 3, "only {valid} of the programs parse");
}
