//! Alone in its process, since it measures all of that process's executable memory.

#![cfg(all(feature = "jit", target_os = "linux"))]

use chasm::{Backend, Instance, Options, Settings, Sources};

fn executable_bytes() -> usize {
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let ranges =
        maps.lines().filter(|line| line.contains(" r-xp ")).filter_map(|line| line.split(' ').next()?.split_once('-'));
    ranges.map(|(start, end)| usize::from_str_radix(end, 16).unwrap() - usize::from_str_radix(start, 16).unwrap()).sum()
}

#[test]
fn machine_code_is_freed_with_its_program() {
    let before = executable_bytes();
    let sources = Sources::from_text("test.chasm", "n = 0  for i in 0..100 do n += i end  assert_eq(n, 4950)");
    let program = chasm::compile(sources, &Options { backend: Backend::Jit, ..Options::default() }).unwrap();
    let mut instance = Instance::new(program, Settings::default()).unwrap();
    instance.start().unwrap();
    assert!(executable_bytes() > before);
    drop(instance);
    assert_eq!(executable_bytes(), before);
}
