//! A program does the same as a sealed module, whatever its importer defines.

use std::collections::BTreeSet;
use std::path::Path;

use chasm::Sources;

const HOOKS: [(&str, &str, &str); 4] =
    [("main", "", ""), ("on_init", "", ""), ("on_tick", "dt :: float", "dt"), ("on_draw", "", "")];
/// Some that generated code calls.
const BUILTINS: [&str; 5] = ["clamp", "min", "max", "to_int", "abs"];

/// The importer calls the hooks, and gives each of the module's names another meaning. Nothing for a program with
/// top-level statements.
pub fn sealed(source: &str) -> Option<Sources> {
    source.contains("def main(").then_some(())?;
    let (mut library, mut importer) = (source.to_owned(), String::from("import \"library\" as q\n"));
    for (hook, parameter, argument) in HOOKS.iter().filter(|hook| source.contains(&format!("def {}(", hook.0))) {
        library = library.replace(&format!("def {hook}("), &format!("def own_{hook}("));
        importer += &format!("def {hook}({parameter}) do q.own_{hook}({argument}) end\n");
    }
    let builtins = BUILTINS.map(|name| format!("def {name}(x :: int) do print(\"decoy\") end\n"));
    importer.extend(BTreeSet::from_iter(library.lines().filter_map(decoy).chain(builtins)));
    let read = move |path: &Path| Ok(if path.ends_with("library.chasm") { &library } else { &importer }.clone().into());
    Some(Sources::from_reader(Path::new("importer.chasm"), read).expect("both files are there"))
}

fn decoy(line: &str) -> Option<String> {
    let mut words = line.split([' ', '(', '[']);
    Some(match (words.next()?, words.next()?) {
        ("def" | "defp", name) if name.starts_with(char::is_alphabetic) => {
            format!("def {name}() do print(\"decoy\") end\n")
        }
        ("defstruct" | "defclass" | "enum", name) => format!("defstruct {name} do decoy :: int end\n"),
        (name, "::") if name.starts_with('@') => format!("{name} = \"decoy\"\n"),
        _ => return None,
    })
}
