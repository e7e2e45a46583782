//! `chasm build` for other systems, with stand-ins for their players and tools, and what a built game does with a fault.

mod support;

use std::fs;
use std::io::{Cursor, Read};

use chasm_player::archive::Archive;
use support::{Finished, Workspace};

const PICTURE: &[u8] = include_bytes!("../template/assets/tiles.png");
const MODULE: &[u8] = b"\0asm\x01\0\0\0";
const GAME: &str = "def on_draw() do draw_texture(load_texture(\"art/a.png\"), 0, 0, 0xffffffff) end";

/// The least that is a console program for 64-bit Windows: the headers, and one empty section.
fn windows_player() -> Vec<u8> {
    let mut bytes = vec![0; 0x600];
    let fields: [(usize, &[u8]); 10] = [
        (0, b"MZ"),
        (0x3c, &[0x40]),
        (0x40, b"PE\0\0\x64\x86\x01"),
        (0x54, &[240, 0, 0x22, 0, 0x0b, 0x02]),
        (0x78, &[0, 0x10, 0, 0, 0, 2]),
        (0x90, &[0, 0x20, 0, 0, 0, 4]),
        (0x9c, &[3]),
        (0xc4, &[16]),
        (0x148, b".text"),
        (0x150, &[0, 2, 0, 0, 0, 0x10, 0, 0, 0, 2, 0, 0, 0, 4]),
    ];
    fields.iter().for_each(|(offset, field)| bytes[*offset..][..field.len()].copy_from_slice(field));
    bytes
}

fn project(main: &str) -> Workspace {
    let workspace = Workspace::with_main(main);
    workspace.write("chasm.toml", "name = 'Hop & Skip'\nid = 'hop'\nicon = 'icon.png'");
    ["art/a.png", "icon.png"].iter().for_each(|name| workspace.write(name, PICTURE));
    workspace.write("web.wasm", MODULE);
    workspace.write("windows.exe", windows_player());
    workspace
}

fn unzipped(workspace: &Workspace, name: &str) -> Vec<(String, Vec<u8>)> {
    let mut zip = zip::ZipArchive::new(fs::File::open(workspace.path(name)).unwrap()).unwrap();
    let count = zip.len();
    let read = |index| {
        let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (String::from_utf8(file.name_raw().into()).unwrap(), bytes)
    };
    (0..count).map(read).collect()
}

#[test]
fn a_game_for_windows_has_its_title_and_icon_and_no_console() {
    for (main, subsystem) in [(GAME, 2), ("load_texture(\"art/a.png\")", 3)] {
        let workspace = project(main);
        assert!(
            workspace.succeed(&["build", "--runtime", "windows.exe", "-o", "hop-1.2"]).contains("Wrote hop-1.2.exe")
        );
        let bytes = fs::read(workspace.path("hop-1.2.exe")).unwrap();
        let image = editpe::Image::parse(&bytes[..]).unwrap();
        let resources = image.resource_directory().unwrap();
        assert_eq!(image.subsystem(), subsystem);
        assert_eq!(resources.get_version_info().unwrap().unwrap().strings[0].strings["ProductName"], "Hop & Skip");
        assert!(resources.get_main_icon().unwrap().unwrap().starts_with(b"\x89PNG"));
        // As signing leaves it.
        let mut signed = [&bytes[..], &[1; 64]].concat();
        signed[0xe8..0xec].copy_from_slice(&(bytes.len().next_multiple_of(8) as u32).to_le_bytes());
        let archive = Archive::open(Cursor::new(signed)).unwrap().unwrap();
        assert_eq!(archive.read(&archive.index.assets[std::path::Path::new("art/a.png")]).unwrap(), PICTURE);
    }
}

#[test]
fn a_zip_file_has_the_game_and_the_licences_at_its_top() {
    let workspace = project(GAME);
    workspace.succeed(&["build", "--runtime", "windows.exe", "-o", "hop.exe"]);
    workspace.succeed(&["build", "--runtime", "windows.exe", "-o", "hop.ZIP"]);
    let [(name, game), (notices, text)] = &unzipped(&workspace, "hop.ZIP")[..] else { panic!() };
    assert_eq!([name, notices], ["hop.exe", "LICENCES.txt"]);
    assert!(*game == fs::read(workspace.path("hop.exe")).unwrap());
    assert!(["symphonia", "Bitstream", "==== MIT"].iter().all(|part| str::from_utf8(text).unwrap().contains(part)));

    ["site", "site/", "web.zip"]
        .iter()
        .for_each(|to| _ = workspace.succeed(&["build", "--runtime", "web.wasm", "-o", to]));
    let files = unzipped(&workspace, "web.zip");
    assert_eq!(
        Vec::from_iter(files.iter().map(|file| &file.0)),
        ["index.html", "LICENCES.txt", "player.wasm", "game.data"]
    );
    assert!(files.iter().all(|(name, bytes)| *bytes == fs::read(workspace.path("site").join(name)).unwrap()));
    assert!(workspace.read("site/index.html").contains("<title>Hop &amp; Skip</title>"));
}

#[test]
fn what_cannot_be_meant_is_refused() {
    let workspace = project(GAME);
    workspace.write("blog/index.html", "mine");
    workspace.write("broken.exe", "MZ");
    workspace.succeed(&["build", "--runtime", "windows.exe", "-o", "built.exe"]);
    let cases = [
        ("--target linux -o x.exe", "--target is for Linux, but an .exe file is for Windows"),
        ("--target web --runtime windows.exe -o x", "the file of --runtime is for Windows"),
        ("--serve --target windows", "--serve is for the web"),
        ("--runtime absent -o x", "cannot use absent as the player"),
        ("--runtime icon.png -o x", "it is not an executable"),
        ("--runtime built.exe -o x", "it has a game in it already"),
        ("--runtime broken.exe -o x", "not a sound executable"),
        ("--runtime windows.exe -o windows.exe", "that is the file of `--runtime`"),
        ("--runtime web.wasm -o blog", "index.html that is not from an earlier build"),
        ("--runtime web.wasm -o built.exe", "an .exe file is for Windows"),
        ("--runtime web.wasm -o blog/index.html", "a game for the web is a folder"),
    ];
    for (flags, message) in cases {
        workspace.refuse(&Vec::from_iter(["build"].into_iter().chain(flags.split(' '))), message);
    }
    assert_eq!(workspace.read("blog/index.html"), "mine");
    workspace.write("icon.png", "text");
    workspace.refuse(&["build", "-o", "x"], "chasm.toml: cannot use icon.png as the icon: it is not a PNG");
}

#[cfg(unix)]
#[test]
fn a_player_is_built_once_and_missing_tools_are_named() {
    use std::os::unix::fs::PermissionsExt;

    let workspace = project(GAME);
    let build = |output: &str, flags: &[&str]| {
        let mut command = workspace.command(&[&["build", "-o", output], flags].concat());
        Finished::of(command.env("PATH", workspace.path("tools")).env("XDG_CACHE_HOME", workspace.path("cache")))
    };
    let install = |name: &str, script: &str| {
        workspace.write(&format!("tools/{name}"), format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}"));
        fs::set_permissions(workspace.path("tools").join(name), PermissionsExt::from_mode(0o755)).unwrap();
    };
    assert!(build("x.exe", &[]).stderr.contains("https://sh.rustup.rs | sh\n"));
    ["rustup", "dnf"].iter().for_each(|name| install(name, ""));
    let advice = "with:\n    rustup target add x86_64-pc-windows-gnu\n    sudo dnf install mingw64-gcc\n";
    assert!(build("x.exe", &[]).stderr.ends_with(advice));

    workspace.write("libraries/libstd-0.rlib", "");
    install("rustc", "echo libraries");
    install("cargo", "exit 1");
    assert!(build("site", &["--target", "web"]).stderr.contains("cargo failed"));
    let folder = "cache/chasm/build/wasm32-unknown-unknown/player";
    install(
        "cargo",
        &format!("mkdir -p {folder}; tee {folder}/chasm-web.wasm {folder}/chasm-unpacker.wasm <web.wasm >/dev/null"),
    );
    let first = build("site", &["--target", "web"]);
    assert!(first.code == Some(0) && first.stderr.contains("building the player for the web"), "{first:?}");
    fs::remove_dir_all(workspace.path("tools")).unwrap();
    assert_eq!(build("again", &["--target", "web"]).stderr, "");
    let packed = chasm_web::packed(MODULE.into(), MODULE).unwrap();
    assert_eq!(fs::read(workspace.path("again/player.wasm")).unwrap(), packed);
}

#[test]
fn a_fault_leaves_a_report_whose_recording_replays_it() {
    let faults = [
        ("def on_init() do fail() end", "after 0 frames"),
        ("def on_tick(dt :: float) do if key_pressed(:space) do fail() end end", "after 8 frames"),
        ("def on_unload() do fail() end", "after 20 frames"),
    ];
    for (hook, moment) in faults {
        let main = "def fail() do
            runs = load_value(:runs, 0) + 1
            save_value(:runs, runs)
            print([runs][runs * 1000000 + rand_int(0, 999999)])
          end";
        let workspace = project(&format!("{main}\n{hook}\n{GAME}"));
        workspace.write("keys.txt", "7 down space");
        workspace.succeed(&["build", "-o", "hop"]);
        let play = |flags: &[&str]| {
            Finished::of(&mut workspace.command_of(&workspace.path("hop"), &[&["--headless"], flags].concat()))
        };
        let [_, played] = [(); 2].map(|()| play(&["--input", "keys.txt", "--frames", "20"]));
        let (fault, rest) = played.stderr.split_once("A report").unwrap();
        assert!(played.code == Some(1) && rest.ends_with("hop-built/fault-report.txt\n"), "{played:?}");
        let folder = std::path::Path::new(rest.split_once(" is in ").unwrap().1.trim()).with_file_name("");
        let report = fs::read_to_string(folder.join("fault-report.txt")).unwrap();
        assert!(report.contains(fault) && report.contains(moment) && fault.contains("main.chasm:4:"), "{report}");
        let recording = folder.join("fault-recording.txt");
        assert_eq!(play(&["--input", recording.to_str().unwrap()]).stderr, fault);
        assert_eq!(
            workspace.chasm(&["main.chasm", "--headless", "--input", recording.to_str().unwrap()]).stderr,
            fault
        );
    }
}

#[test]
fn a_long_run_has_a_report_but_no_recording() {
    let workspace = project("def on_draw() do for i in 0..args()[0].to_int() do time_now() end  print([1][2]) end");
    workspace.succeed(&["build", "-o", "hop"]);
    let play = |words: &[&str]| Finished::of(&mut workspace.command_of(&workspace.path("hop"), words));
    for (readings, is_recorded) in [("1", true), ("300000", false)] {
        assert_eq!(play(&["--headless", "--saves", "saves", readings]).code, Some(1));
        assert_eq!(workspace.path("saves/fault-recording.txt").exists(), is_recorded);
        assert_eq!(workspace.read("saves/fault-report.txt").contains("too long"), !is_recorded);
    }
    assert!(play(&["--licences"]).stdout.contains("==== MIT"));
}
