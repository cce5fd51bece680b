//! One screen in, and what it holds out.

use super::frame::Frame;
use super::memory::Memory;
use super::program::Program;
use crate::harness::read::rules::ScreenRules;
use crate::harness::{Catalog, Meaning};
use crate::screen::{Field, Landmarks, Layout, Screen};
use crate::state::Time;

/// In `drawn`, `=` is a rule and `_` is where the cursor is left.
fn parts(harness: &str, drawn: &str) -> String {
    let drawn =
        drawn.replace('=', &"─".repeat(30)).replace('\n', "\r\n").replace('_', "\x1b7") + "\x1b8";
    let mut screen = Screen::new((60, 20));
    screen.output(drawn.into_bytes(), Default::default(), Time::ZERO);
    let (view, catalog) = (screen.look(Time::ZERO), Catalog::built_in());
    let definition = catalog.named(harness);
    let is_input =
        |row: &str| definition.and_then(|it| it.input.as_ref()).is_some_and(|it| it.is_in(row));
    let (rules, field) = (ScreenRules::of(definition, catalog), Field::default());
    let landmarks = Landmarks {
        words: &rules.words,
        is_input: Some(&is_input),
        field: &field,
        sent: "",
        is_read: true,
        has_had_input: false,
        open_choice: None,
    };
    let memory = Memory::new(Program::Stranger, false, false);
    let frame = Frame::parse(Layout::of(&view, &landmarks), &rules, &memory, Time::ZERO);
    let layout = &frame.layout;
    let prompt = frame.worded_prompt().or(frame.plain_prompt().filter(|_| layout.input.is_none()));
    let first = |means| frame.matches(means).next().map(|found| &found.cue);
    let parts = [
        layout.input.as_ref().map(|_| format!("input {:?}", layout.draft)),
        layout.dialog.as_ref().map(|dialog| format!("dialog {:?}", frame.cue_of(dialog).message)),
        prompt.map(|cue| format!("prompt {:?}", cue.message)),
        first(Meaning::Working).map(|_| "hint".to_owned()),
        first(Meaning::Error).map(|cue| format!("error {:?}", cue.message)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

#[track_caller]
fn check(screens: &[(&str, &str)]) {
    screens.iter().for_each(|(drawn, holds)| assert_eq!(parts("", drawn), *holds, "{drawn}"));
}

#[test]
fn an_input_is_found_with_any_sign_or_none() {
    check(&[
        ("=\n❯ fix it_\n=\nmock", r#"input "fix it""#),
        ("=\nλ fix it_\n=\nmock", r#"input "fix it""#),
        ("=\nfix it_\n=\nmock", r#"input "fix it""#),
        ("=\n% _\n=\nesc to interrupt", r#"input "", hint"#),
        ("\x1b[?25lReady\n\n┃ > fix it\n\nnormal mode\n_", r#"input "fix it""#),
        ("\x1b[?25l> vite build\nbundling\n_", ""),
        ("step 4\n(Pdb) _", r#"input "(Pdb)""#),
        ("----------------\n> fix it_\n----------------", r#"input "fix it""#),
        ("\x1b[?25l----------------\n> fix it\n----------------\n_", r#"input "fix it""#),
        ("▊▔▔▔▔▔▔▔▔▔▔▎\n▊ fix it_   ▎\n▊▁▁▁▁▁▁▁▁▁▁▎\nmock", r#"input "fix it""#),
        ("Fetching 50%_", ""),
        ("\x1b[?25l=\nThe results\n=\n12 passed\n_", ""),
        ("\x1b[?25l=\n\n=\nmock\n_", r#"input """#),
        ("\x1b[?25l=\n│ A note\n=\na\nb\nc\nd\ne\n_", ""),
        ("\x1b[?25l│ > A quotation\na\nb\nc\nd\ne\n_", ""),
        ("\x1b[?25l_> A quotation", ""),
        ("\x1b[?25l=\n> fix it\nmock_", r#"input "fix it""#),
        ("checking for gcc option to enable C11 features... _", ""),
    ]);
}

#[test]
fn words_alone_are_no_dialog() {
    check(&[
        ("=\n› _\n=\n  gpt default · ~/workspace/link-preview", r#"input """#),
        ("● It asked:\n❯ 1. Yes\n  2. No\n\n=\n❯ _\n=", r#"input """#),
        ("=\n> _\n=\n↑↓ to select · enter to send", r#"input """#),
        ("Use the arrows to select one.\n_", ""),
        ("Is it done?\n\x1b[7mplan\x1b[m  main  mock\n_", ""),
        ("\x1b[?25lIt is built\n│  demo\n└\n_", ""),
        ("Yes, that is what the parser does with a tab.  No other caller is affected by it\n_", ""),
        ("\x1b[?25l❯ 1. Yes\n  2. No\n\n=\n❯ \n=\n_", r#"input """#),
        ("\x1b[?25l_❯ red\n  blue", ""),
        ("_❯ \x1b[1mred\x1b[m\n  blue", ""),
        ("\x1b[?25l- Run the tests, and\n  skip the slow ones\n_", ""),
        ("Run it?\n(Y)es  (N)o\n_", r#"dialog "Run it?""#),
        ("Löschen?\nλ 1. Ja\n  2. Nein\n_", r#"dialog "Löschen?""#),
        ("\x1b[?25lBegin?\n\n  \x1b[7mOui\x1b[m     Non\n_", r#"dialog "Begin?""#),
        ("\x1b[?25l◆  Project name:\n│  demo\n└\n_", r#"dialog "◆  Project name:""#),
        ("\x1b[?25lWhich?\n=\n> \n=\n\x1b[7mplan\x1b[m  main  mock\n_", r#"input """#),
        ("\x1b[?25l◆  Project name\n│  demo\n└\n_", r#"dialog "◆  Project name""#),
        ("\x1b[?25l[?] Size\n > big\n   small\n_", r#"dialog "[?] Size""#),
        ("Allow it?\n│ ● Allow\n│ ○ Deny\n_", r#"dialog "Allow it?""#),
    ]);
}

#[test]
fn a_line_asks_in_any_language_and_however_it_is_drawn() {
    let long = format!("Enter passphrase for key '{}': ", "keys/".repeat(14));
    check(&[
        ("package name: (demo) _", r#"prompt "package name: (demo)""#),
        ("Name [me]: _", r#"prompt "Name [me]:""#),
        ("Why did it _fail?", ""),
        ("\x1b[?25lRun it? (y/n) _\nThe notes go on.", ""),
        ("Which branch?\n_", r#"prompt "Which branch?""#),
        ("Löschen (j/n) _", r#"prompt "Löschen (j/n)""#),
        ("Fetching the sources of all (3/10) _", ""),
        ("Пароль: _", r#"prompt "Пароль:""#),
        (
            "Password for 'https://me@git.example': _",
            r#"prompt "Password for 'https://me@git.example':""#,
        ),
        (&format!("{long}_"), &format!("prompt {:?}", long.trim_end())),
        ("\x1b]66;;Д\x1b\\а? [y/N] _", r#"prompt "Да? [y/N]""#),
        ("? Project name _", r#"prompt "? Project name""#),
        ("  Run it? (y/n)\n\n  _", r#"prompt "Run it? (y/n)""#),
        ("Sure? [y/N]$ _", ""),
    ]);
    // 59 cells of 60, in 63 characters.
    let thai = format!("{}{}? [y/N]", "ที่".repeat(2), "ท".repeat(49));
    assert_eq!(parts("", &format!("{thai} _")), format!("prompt {thai:?}"));
}

#[test]
fn a_reply_that_is_nothing_but_an_error_is_one_in_any_colour() {
    check(&[
        ("> go\n\nError: 400 Refused\n\n=\n> _\n=", r#"input "", error "Error: 400 Refused""#),
        ("> go\n\nERROR lines go to stderr now.\n\n=\n> _\n=", r#"input """#),
        ("> go\n\nIt gives 404 with {\"error\": 1}.\n\n=\n> _\n=", r#"input """#),
        ("> go\n\nIt printed:\n\nError: 400 Refused\n\n=\n> _\n=", r#"input """#),
    ]);
}

#[test]
fn cursor_has_its_hint_in_its_input() {
    let (top, bottom) = ("▄".repeat(50), "▀".repeat(50));
    let drawn = format!("\x1b[?25l{top}\n → Say more        ctrl+c to stop\n{bottom}\n Auto\n_");
    assert!(parts("cursor", &drawn).ends_with("hint"));
}

#[test]
fn red_is_told_from_orange_purple_and_brown() {
    let failed = |colour: &str| format!("> go\n\n\x1b[38;2;{colour}mIt failed.\x1b[m\n\n=\n> _\n=");
    assert_eq!(parts("", &failed("255;107;128")), r#"input "", error "It failed.""#);
    for other in ["255;165;0", "200;80;220", "120;40;40", "200;160;140"] {
        assert_eq!(parts("", &failed(other)), r#"input """#, "{other}");
    }
}
