//! `chasm doc` and `chasm completions`.

mod support;

use support::Workspace;

#[test]
fn doc_describes_names_and_topics() {
    let questions: [(&[&str], &str); 11] = [
        (&["draw_rectangle"], "draw_rect(x :: float, y :: float, w :: float, h :: float, c :: colour)\n    A filled"),
        (&["m.move_and_slide"], "flush"),
        (&["on_tick"], "def on_tick(dt :: float)"),
        (&["inv_lerp"], "Needs `import \"math\"`."),
        (&["math"], "remap("),
        (&["tile", "kinds"], "m.set_slope("),
        (&["foes.filter"], "array.filter(test :: fn(T) -> bool) :: []T\n    A new array"),
        (&["array.join"], "array.join(separator :: string = \"\") :: string"),
        (&["Heap"], "defclass Heap[T]\n    "),
        (&["ref"], "a :: ref T"),
        (&[], "key_down, key_up"),
    ];
    for (words, answer) in questions {
        let finished = Workspace::new().chasm(&[&["doc"], words].concat());
        assert!(finished.code == Some(0) && finished.stdout.contains(answer), "{words:?}: {finished:?}");
    }
}

#[test]
fn doc_suggests_a_spelling() {
    let finished = Workspace::new().chasm(&["doc", "key_presed"]);
    assert_eq!((finished.code, finished.stdout.as_str()), (Some(1), ""));
    assert_eq!(finished.stderr, "chasm: nothing is called `key_presed`; did you mean `key_pressed`?\n");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let finished = Workspace::new().chasm(&["completions", shell]);
        assert!(finished.code == Some(0) && finished.stdout.contains("screenshot"), "{shell}: {finished:?}");
    }
    assert_eq!(Workspace::new().chasm(&["completions", "dos"]).code, Some(2));
}
