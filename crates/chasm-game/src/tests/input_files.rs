use crate::{Event, InputFile};

fn parse(text: impl AsRef<[u8]>) -> InputFile {
    InputFile::parse(text.as_ref()).unwrap()
}

#[test]
fn files_as_people_save_them_mean_the_same() {
    let clean = "seed 4\n1 down left_shift\n1 up left_shift\n2 text \"é b\"\n3 mouse 1 2.5\n3 mouse_down left\n";
    let untidy = "# A test\n\n3\tMOUSE  1.0 +2.5 \n 1 Down :SHIFT # why\n \t\n03 mouse_down 0\n2 text é b  # hi\n1 up 340\nSeed 4";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants = [
        untidy.into(),
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        [b"# caf\xe9\n", clean.as_bytes()].concat(),
        utf16,
    ];
    variants.iter().for_each(|variant| assert_eq!(parse(variant), parse(clean)));
}

#[test]
fn a_digit_is_its_key_and_a_longer_number_a_code() {
    for (key, code) in [("5", 53), ("five", 53), ("53", 53), ("menu", 5), ("a", 65), (";", 59), ("F1", 290)] {
        assert_eq!(format!("down {key}").parse(), Ok(Event::Key { code, down: true }));
    }
}

#[test]
fn a_bad_line_is_named_with_its_cause() {
    let cases: &[(&[u8], &str)] = &[
        (b"down a", "expected a frame number from 0, as in `10 down space`, not `down`"),
        (b"-1 down a", "not `-1`"),
        (b"1.5 down a", "not `1.5`"),
        (b"1", "expected an event, but the line ends"),
        (b"1 press a", "not `press`. The events are down, up, text,"),
        (b"1 down spaec", "not `spaec`"),
        (b"1 down 349", "no key has the code 349"),
        (b"1 down a b", "expected the end of the line, not `b`"),
        (b"1 mouse 5 # 6", "expected the mouse's y, but the line ends"),
        (b"1 mouse 1,5 2", "not `1,5`"),
        (b"1 mouse nan 2", "not NaN"),
        (b"1 wheel inf", "not inf"),
        (b"1 mouse_up 3", "a mouse button is from 0 to 2, not 3"),
        (b"1 gamepad_connect 4", "a gamepad is from 0 to 3, not 4"),
        (b"1 gamepad_down 0 18", "from 1 to 17"),
        (b"1 gamepad_axis 0 6 0", "from 0 to 5"),
        (b"1 gamepad_axis 0 0 1.5", "from -1 to 1"),
        (b"1 resize 8193 1", "from 1 to 8192"),
        (b"1 focus maybe", "`on` or `off`"),
        (b"1 dt -0.1", "from 0 to 3600"),
        (b"1 clock -1", "the clock is from 0"),
        (b"1 text", "expected text"),
        (b"1 text \"open", "closing quote"),
        (b"1 text caf\xe9", "not UTF-8"),
        (b"seed 2", "already has a seed"),
        (b"recording 2", "version 2"),
    ];
    for (line, cause) in cases {
        let (number, found) = InputFile::parse(&[b"seed 1\r\n\r\n", *line].concat()).unwrap_err();
        assert!(number == 3 && found.contains(cause), "{number}: {found}");
    }
}
