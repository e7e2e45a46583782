//! Completion and descriptions in a session.

use chasm::assist::Kind;
use chasm::{Options, Session, Settings};

const DEFINITIONS: &str = r#"
import "string"
# How a slime feels.
enum Mood { Calm, Chasing(float) }
defstruct Slime do
  hp   :: int = 3 # hit points
  mood :: Mood
end
@slimes = [Slime{}]
@state :: persistent = :idle

# Takes hit points away.
# Never heals.
def hurt(slime :: Slime, by :: int) :: Slime do slime with { hp: slime.hp - by } end
boss = Slime{}
title = "Caves"
"#;

fn session() -> Session {
    let mut options = Options::default();
    options.builtins.extend(chasm_game::builtins());
    let mut session = Session::new(options, Settings::default()).unwrap();
    session.evaluate(DEFINITIONS).unwrap();
    session
}

/// The candidates' names at the `$`.
fn complete(session: &Session, marked: &str) -> Vec<String> {
    let completions = session.complete(&marked.replace('$', ""), marked.find('$').unwrap());
    completions.candidates.into_iter().map(|candidate| candidate.name).collect()
}

#[test]
fn offers_what_can_stand_at_the_cursor() {
    let session = session();
    let cases = [
        ("bos$", "boss"),
        ("print(hur$", "hurt"),
        ("@$", "@slimes @state"),
        ("@s$ = 3", "@slimes @state"),
        ("elsi$", "elsif"),
        ("boss.$", "hp mood hurt"),
        ("boss.m$ood", "mood"),
        ("boss.h$(1)", "hp hurt"),
        ("@slimes[0].hurt(1).m$", "mood"),
        ("@slimes.sw$", "swap_remove swap"),
        ("title.pad$", "pad_left pad_right"),
        ("title.up$", "upper"),
        ("string.str_he$", "str_head"),
        ("Mood.$", "Calm Chasing"),
        ("boss.mood = Mood$", "Mood.Calm Mood.Chasing Mood"),
        ("Slime{ $", "hp mood"),
        ("boss with { hp: 1, $ }", "mood"),
        ("Slime{hp:bos$", "boss"),
        ("case boss.mood do when C$", "Calm Chasing"),
        ("match boss.mood { Calm => 1, Mood.Ch$ }", "Chasing"),
        ("x :: Sl$", "Slime"),
        ("x :: per$", "persistent"),
        ("def f(all :: []Sli$", "Slime"),
        ("def f(target :: Slime) do\n  if target.h$", "hp hurt"),
        ("def f(target :: Slime) do\n  print(targ$, \nend", "target"),
        ("def f() do bos$ end", ""),
        ("for slime in @slimes do slime.m$", "mood"),
        ("def on_d$", "on_draw"),
        ("boss |> hur$", "hurt"),
        ("print(\"é #{boss.m$", "mood"),
        ("print(\"é #{boss.m$}\")", "mood"),
        ("draw_rectangle(0, 0, 8, 8, :re$", ":red"),
        ("key_down(:ri$)", ":right_bracket :right :right_shift :right_ctrl :right_control :right_alt :right_super"),
        ("key_down(:gol$)", ""),
        ("@state = :id$", ":idle"),
        ("tint = :gol$", ":gold"),
        ("@slimes.sort_by(:$", ":hp :mood"),
        ("import \"ma$", "math"),
        ("import \"ma$\"", "math"),
        ("x = 1\r\nboss.m$", "mood"),
        ("print(\"bos$\")", ""),
        ("print(\"bos$", ""),
        ("x = 1 # bos$", ""),
        ("x = 1.$", ""),
        ("x = 12$", ""),
        ("defstruct Sl$", ""),
        ("nothing.$", ""),
    ];
    let found = cases.iter().map(|&(marked, expected)| (marked, expected, complete(&session, marked).join(" ")));
    assert_eq!(found.filter(|(_, expected, found)| found != expected).collect::<Vec<_>>(), []);
}

#[test]
fn a_candidate_has_a_range_a_kind_and_a_detail() {
    let completions = session().complete("print(\"é\", @sta)", 16);
    let candidate = &completions.candidates[0];
    assert_eq!(completions.range, 12..16);
    assert_eq!((candidate.kind, candidate.detail.as_str()), (Kind::Attribute, "@state :: persistent atom"));
}

#[test]
fn every_builtin_has_a_detail() {
    let all = session().complete("", 0).candidates;
    assert!(all.iter().filter(|candidate| candidate.kind == Kind::Builtin).count() > 200);
    assert_eq!(all.iter().find(|candidate| candidate.detail.is_empty()), None);
}

#[test]
fn any_cursor_is_taken() {
    let (session, text) = (session(), "\u{feff}if \"é#{boss.hp}\" == :é do @é( end");
    for cursor in 0..text.len() + 3 {
        assert!(text.get(session.complete(text, cursor).range).is_some(), "{cursor}");
    }
}

#[test]
fn describes_the_latest_definition() {
    let mut session = session();
    let describe = |session: &Session, name| session.describe(name).map(|found| [found.signature, found.documentation]);
    assert_eq!(
        describe(&session, "hurt").unwrap(),
        ["def hurt(slime :: Slime, by :: int) :: Slime", "Takes hit points away.\nNever heals."]
    );
    assert_eq!(describe(&session, "Mood").unwrap(), ["enum Mood { Calm, Chasing(float) }", "How a slime feels."]);
    assert_eq!(describe(&session, "Slime").unwrap()[0], "defstruct Slime do\n  hp :: int = 3\n  mood :: Mood\nend");
    assert_eq!(describe(&session, "sqrt"), None);
    session.evaluate("def hurt() do end # Does nothing.").unwrap();
    session.evaluate("def hurt(s :: Slime, by :: int) do end # Nor does this.").unwrap();
    let both = ["def hurt()\ndef hurt(s :: Slime, by :: int)", "Does nothing.\n\nNor does this."];
    assert_eq!(describe(&session, "hurt").unwrap(), both);
}
