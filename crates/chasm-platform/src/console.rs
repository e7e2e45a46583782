//! Reaching the player. On Windows, a game has no console of its own.

#[cfg(windows)]
use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole, GetStdHandle, STD_ERROR_HANDLE};
#[cfg(windows)]
use windows_sys::Win32::UI::WindowsAndMessaging::{MB_ICONERROR, MessageBoxW};

/// Leads the standard streams that go nowhere to the console that the process was started from, if there was one.
pub fn attach() {
    // SAFETY: it has no requirements, and fails if the process has a console already.
    #[cfg(windows)]
    unsafe {
        AttachConsole(ATTACH_PARENT_PROCESS);
    }
}

/// For a panic's hook. A desktop's player cannot catch a panic, so there this gives the reason and ends the process.
pub fn end_if_panics_abort(reason: impl FnOnce() -> String) {
    if cfg!(all(panic = "abort", not(target_family = "wasm"))) {
        let reason = reason();
        _ = std::io::Write::write_fmt(&mut std::io::stderr(), format_args!("chasm: {reason}\n"));
        alert_if_missing(&reason);
        std::process::exit(1);
    }
}

/// Shows an error in a box, if standard error goes nowhere.
#[cfg_attr(not(windows), allow(unused_variables))]
pub fn alert_if_missing(message: &str) {
    // SAFETY: the text ends in a zero, and the box needs no owner or title.
    #[cfg(windows)]
    unsafe {
        if GetStdHandle(STD_ERROR_HANDLE).is_null() {
            let text: Vec<u16> = message.encode_utf16().chain([0]).collect();
            MessageBoxW(std::ptr::null_mut(), text.as_ptr(), std::ptr::null(), MB_ICONERROR);
        }
    }
}
