//! Where chance starts, through JavaScript.

#[link(wasm_import_module = "system")]
unsafe extern "C" {
    safe fn random_bits() -> u64;
}

/// Another number at each call and in each run, which a script's input cannot foresee.
pub fn seed() -> u64 {
    random_bits()
}
