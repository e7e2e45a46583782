//! What miniquad leaves undone on Windows. A window procedure of our own goes in front of its.

use std::cell::Cell;
use std::mem::transmute;
use std::rc::Rc;

use chasm_canvas::Size;
use chasm_platform::clock::{Instant, sleep};
use miniquad::window;
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, POINT, WPARAM};
use windows_sys::Win32::Graphics::Gdi::{ClientToScreen, GetDeviceCaps, VREFRESH, WindowFromDC};
use windows_sys::Win32::Graphics::OpenGL::{wglGetCurrentDC, wglGetProcAddress};
use windows_sys::Win32::System::SystemServices::{MK_LBUTTON, MK_MBUTTON, MK_RBUTTON};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{GetActiveWindow, ReleaseCapture, SetCapture};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CallWindowProcW, GWLP_WNDPROC, PostMessageW, SetCursorPos, SetWindowLongPtrW, SetWindowTextW, WM_APP,
    WM_LBUTTONDOWN, WM_LBUTTONUP, WM_MBUTTONDOWN, WM_MBUTTONUP, WM_RBUTTONDOWN, WM_RBUTTONUP, WNDPROC,
};

use super::Display;
use crate::settings::real_size;

/// The message at which the wait for the next frame is made.
const REST: u32 = WM_APP;

thread_local! {
    static MINIQUADS_PROCEDURE: Cell<WNDPROC> = const { Cell::new(None) };
    static RESTS_UNTIL: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub struct NativeWindow {
    handle: HWND,
    /// Its size and place before it filled the screen.
    windowed: Cell<Option<(Size, (u32, u32))>>,
}

impl NativeWindow {
    pub fn find(_: Rc<Display>) -> Option<NativeWindow> {
        // SAFETY: miniquad's context is current on this thread. The value that is replaced is a window procedure.
        unsafe {
            let handle = Some(WindowFromDC(wglGetCurrentDC())).filter(|handle| !handle.is_null())?;
            let replaced = SetWindowLongPtrW(handle, GWLP_WNDPROC, procedure as *const () as isize);
            MINIQUADS_PROCEDURE.set(transmute::<isize, WNDPROC>(replaced));
            Some(NativeWindow { handle, windowed: Cell::new(None) })
        }
    }

    pub fn set_title(&self, title: &str) {
        let title: Vec<u16> = title.encode_utf16().chain([0]).collect();
        // SAFETY: the text ends in a zero.
        unsafe { SetWindowTextW(self.handle, title.as_ptr()) };
    }

    pub fn set_size(&self, size: Size) {
        window::set_window_size(size.width, size.height);
    }

    /// miniquad would leave the window as large as the screen afterwards.
    pub fn set_fullscreen(&self, is_fullscreen: bool) {
        window::set_fullscreen(is_fullscreen);
        let before = is_fullscreen.then(|| (real_size(), window::get_window_position()));
        if let Some((size, (x, y))) = self.windowed.replace(before) {
            self.set_size(size);
            window::set_window_position(x, y);
        }
    }

    pub fn move_pointer(&self, _: Option<[f32; 2]>, [x, y]: [f32; 2]) {
        let mut point = POINT { x: x as i32, y: y as i32 };
        // SAFETY: the point outlives the calls.
        unsafe {
            if GetActiveWindow() == self.handle && ClientToScreen(self.handle, &mut point) != 0 {
                SetCursorPos(point.x, point.y);
            }
        }
    }

    /// miniquad shows a frame, takes its messages and then asks for the next frame, so what the player did during a
    /// wait in that would come a frame late. A posted message is taken before any input, so the wait is made there.
    pub fn rest_before_input(&self, until: Instant) {
        RESTS_UNTIL.set(Some(until));
        // SAFETY: the message carries no pointer.
        unsafe { PostMessageW(self.handle, REST, 0, 0) };
    }
}

/// Whether what miniquad takes for a loss of the focus is one.
pub fn is_focus_lost() -> bool {
    true
}

unsafe extern "system" fn procedure(handle: HWND, message: u32, word: WPARAM, long: LPARAM) -> LRESULT {
    let is_any_held = word as u32 & (MK_LBUTTON | MK_MBUTTON | MK_RBUTTON) != 0;
    // SAFETY: these are the arguments that Windows has for the window's procedure.
    unsafe {
        match message {
            REST => RESTS_UNTIL.take().into_iter().for_each(|end| sleep(end.saturating_duration_since(Instant::now()))),
            // Otherwise a release outside the window goes to whatever is there.
            WM_LBUTTONDOWN | WM_MBUTTONDOWN | WM_RBUTTONDOWN => _ = SetCapture(handle),
            WM_LBUTTONUP | WM_MBUTTONUP | WM_RBUTTONUP if !is_any_held => _ = ReleaseCapture(),
            _ => {}
        }
        CallWindowProcW(MINIQUADS_PROCEDURE.get(), handle, message, word, long)
    }
}

pub struct Refresh {
    pub rate: Option<f64>,
}

impl Refresh {
    pub fn of(_: &NativeWindow) -> Refresh {
        // SAFETY: miniquad's context is current on this thread.
        let rate = unsafe { GetDeviceCaps(wglGetCurrentDC(), VREFRESH as i32) };
        // 0 and 1 stand for the hardware's default, and 59 for 59.94.
        Refresh { rate: (rate > 1).then_some(if rate == 59 { 60 } else { rate }.into()) }
    }

    pub fn set_awaited(&self, is_awaited: bool) {
        type SetInterval = unsafe extern "system" fn(i32) -> i32;
        // SAFETY: the context is current, and WGL_EXT_swap_control gives the function that type.
        unsafe {
            if let Some(function) = wglGetProcAddress(c"wglSwapIntervalEXT".as_ptr().cast()) {
                transmute::<unsafe extern "system" fn() -> isize, SetInterval>(function)(is_awaited.into());
            }
        }
    }
}
