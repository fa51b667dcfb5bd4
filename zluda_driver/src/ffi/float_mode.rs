//! The caller's floating-point mode, which would change our constants, or trap in the compiler.

/// While it lasts, the thread and those that it starts have the mode that Rust and LLVM assume.
pub struct DefaultFloatMode {
    /// What to go back to, if the caller had another mode.
    callers: Option<u32>,
}

impl DefaultFloatMode {
    pub fn enter() -> Self {
        let callers = Some(register::read()).filter(|it| it & register::MODE != register::DEFAULT);
        if callers.is_some() {
            register::write(register::DEFAULT);
        }
        Self { callers }
    }
}

impl Drop for DefaultFloatMode {
    fn drop(&mut self) {
        if let Some(callers) = self.callers {
            register::write(callers);
        }
    }
}

/// x86's MXCSR.
mod register {
    use std::arch::asm;

    /// The other bits only record exceptions.
    pub const MODE: u32 = !0x3f;
    /// No traps, rounding to nearest, and no flushing.
    pub const DEFAULT: u32 = 0x1f80;

    pub fn read() -> u32 {
        let mut value = 0;
        // SAFETY: This only writes to the local.
        unsafe { asm!("stmxcsr [{}]", in(reg) &mut value, options(nostack, preserves_flags)) };
        value
    }

    pub fn write(value: u32) {
        // SAFETY: The value is the default, or the caller's own on the way back to it.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &value, options(nostack)) };
    }
}
