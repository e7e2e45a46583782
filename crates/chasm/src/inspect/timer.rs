//! Interrupts the script's thread with a signal, whose handler looks where the machine code is.

use std::ffi::{c_int, c_void};
use std::io;
use std::mem::MaybeUninit;

use chasm_jit::Registers;

use super::profiler::{Profile, SAMPLES};
use crate::Backend;

pub struct Timer(usize);

/// All of it is compiled before it starts, or the first samples would be of the VM.
pub fn backend(asked: Backend) -> Backend {
    if asked == Backend::Auto { Backend::Jit } else { asked }
}

impl Timer {
    /// For this thread. The clocks of processor time only move a few hundred times a second, so it uses the real one.
    pub fn start() -> io::Result<Timer> {
        let checked = |status: c_int| if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
        // SAFETY: zeros are valid for these structs, and the handler only does what a handler may.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = take_sample as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            checked(libc::sigaction(libc::SIGPROF, &action, std::ptr::null_mut()))?;

            let (mut event, mut id): (libc::sigevent, _) = (std::mem::zeroed(), MaybeUninit::uninit());
            (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, libc::SIGPROF);
            event.sigev_notify_thread_id = libc::gettid();
            checked(libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, id.as_mut_ptr()))?;
            let timer = Timer(id.assume_init() as usize);

            let period = libc::timespec { tv_sec: 0, tv_nsec: Profile::PERIOD.subsec_nanos().into() };
            let times = libc::itimerspec { it_interval: period, it_value: period };
            checked(libc::timer_settime(id.assume_init(), 0, &times, std::ptr::null_mut())).map(|()| timer)
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        // SAFETY: it exists. The handler stays, for a signal that is on its way.
        unsafe { libc::timer_delete(self.0 as libc::timer_t) };
    }
}

extern "C" fn take_sample(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes that.
    let machine = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext };
    #[cfg(target_arch = "x86_64")]
    let [instruction, stack, frame, link] =
        [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP, libc::REG_RIP].map(|name| machine.gregs[name as usize] as usize);
    #[cfg(target_arch = "aarch64")]
    let [instruction, stack, frame, link] =
        [machine.pc, machine.sp, machine.regs[29], machine.regs[30]].map(|word| word as usize);
    // SAFETY: those are this thread's.
    if !SAMPLES.add(|visit| unsafe { chasm_jit::sample(Registers { instruction, stack, frame, link }, visit) }) {
        super::visit_soon();
    }
}
