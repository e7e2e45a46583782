//! The small module that a page downloads. It carries the player, compressed, and `compilePlayer` in `js/player.js` has
//! it unpack that. Browsers all decompress only gzip, with which the download would be two fifths larger.

#[cfg(target_family = "wasm")]
fn main() {
    #[link(wasm_import_module = "packed")]
    unsafe extern "C" {
        safe fn length() -> usize;
        fn copy(to: *mut u8);
        fn give_unpacked(bytes: *const u8, length: usize);
    }
    let (mut packed, mut player) = (vec![0; length()], Vec::new());
    // SAFETY: there is room for all of it.
    unsafe { copy(packed.as_mut_ptr()) };
    let mut reader = lzma_rust2::LzmaReader::new_mem_limit(&packed[..], u32::MAX, None).expect("the header is whole");
    // In pieces, since an engine gives its optimised code only to later calls.
    let mut piece = [0; 1 << 14];
    while let count @ 1.. = std::io::Read::read(&mut reader, &mut piece).expect("the download is whole") {
        player.extend_from_slice(&piece[..count]);
    }
    // SAFETY: the page only reads them, during the call.
    unsafe { give_unpacked(player.as_ptr(), player.len()) };
}

#[cfg(not(target_family = "wasm"))]
fn main() {}
