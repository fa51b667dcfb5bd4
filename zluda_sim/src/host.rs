//! What depends on the host's processor: its SIMD extensions and its floating-point state.

/// Sixteen bytes that the host moves in one access, as a GPU does.
#[cfg(target_arch = "x86_64")]
pub type Quadword = std::arch::x86_64::__m128i;
#[cfg(not(target_arch = "x86_64"))]
pub type Quadword = u128;

/// Whether to run the code compiled for AVX2 and FMA.
#[cfg(target_arch = "x86_64")]
pub fn has_wide_simd() -> bool {
    !crate::settings::get().portable
        && is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("popcnt")
}

/// Gives this thread IEEE 754's defaults. A thread inherits its parent's state, and programs
/// built with `-ffast-math` flush denormals from the start.
pub fn reset_floating_point_state() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: this is the state that Rust assumes: exceptions masked, nearest, no flushing.
    unsafe {
        std::arch::asm!("ldmxcsr [{}]", in(reg) &0x1f80u32, options(nostack, readonly));
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("msr fpcr, xzr", options(nostack, nomem));
    }
}
