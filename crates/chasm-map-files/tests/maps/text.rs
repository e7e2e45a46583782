use chasm_map_files::parse_ascii;

use super::*;

fn terrain(map: &Tilemap) -> (u32, &[u32]) {
    (map.width, map.layers[1].grid.cells())
}

#[test]
fn untidy_csv_loads_as_the_clean_file_does() {
    let utf16: Vec<u8> = "\u{feff}1\t0\t3\n4\t0\t0\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "1,0,3\n4,0,0",
        "\u{feff}1,0,3\r\n4,0,0\r\n",
        "1,0,3\r4,0,0\r",
        "sep=;\n1;0;3\n4;0;0\n",
        " 1  0  3 \n 4  0  0\n",
        "\"1\", \"0\", \"3\"\n4E+00, 0, 0.0\n",
        "\n1,0,3\n \n4,0,0\n\n",
        "1,0,3\r\r\n4,0,0\r\r\n",
        "1,0,3,\n4,0,0\n",
        "1,-1,3\n4\n",
        "1,,3\n4,,\n",
    ];
    for bytes in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        assert_eq!(terrain(&try_load(&[("a.CSV", bytes)]).unwrap()), (3, &[1, 0, 3, 4, 0, 0][..]), "{bytes:?}");
    }
}

#[test]
fn a_spreadsheets_blank_rows_and_columns_are_empty_cells() {
    assert_eq!(terrain(&load("a.csv", ",1\n,\n2,")), (2, &[0, 1, 0, 0, 2, 0][..]));
    assert_eq!(terrain(&load("a.csv", ";;\n1;1;\n;;\n")), (3, &[0, 0, 0, 1, 1, 0, 0, 0, 0][..]));
    assert_eq!(terrain(&load("a.tsv", "\t\n1\t2\n")), (2, &[0, 0, 1, 2][..]));
    assert_eq!(terrain(&load("a.csv", "\n1\n\n2\n\"\"\n\n")), (1, &[0, 1, 0, 2, 0][..]));
    let blank = load("a.csv", ",,\n,,\n");
    assert_eq!((blank.width, blank.height), (3, 2));
}

#[test]
fn csv_keeps_tileds_flips() {
    assert_eq!(terrain(&load("a.csv", "-2147483645,-536870911")), (2, &[0x8000_0003, 0xe000_0001][..]));
}

#[test]
fn bad_csv_is_refused() {
    let error = |text: &str| try_load(&[("a.csv", text)]).unwrap_err();
    for bad in ["x", "1.5", "1.000", "nan", "-2", "4294967296"] {
        assert!(error(&format!("1,2\n\n3,{bad}")).starts_with(&format!("a.csv: line 3, column 2: \"{bad}\" is not")));
    }
    assert_eq!(error("\n \n"), "a.csv: the file has no tiles");
    assert!(error(&("1,".repeat(9000) + &"\n1".repeat(9000))).contains("cannot be 9001 x 9001"));
}

#[test]
fn ascii_rows_are_padded_and_a_last_line_break_adds_none() {
    assert_eq!(terrain(&parse_ascii("é#\r\n\n#\n", ".#é#", 8).unwrap()), (2, &[2, 1, 0, 0, 1, 0][..]));
    assert_eq!(terrain(&parse_ascii(".# \t\r#\r", ".#", 8).unwrap()), (2, &[0, 1, 1, 0][..]));
    assert_eq!(terrain(&parse_ascii("# ", " #", 8).unwrap()), (2, &[1, 0][..]));
    assert_eq!(parse_ascii("éé\né?", "é", 8).unwrap_err(), "row 2, column 2: '?' is not in the legend \"é\"");
}
