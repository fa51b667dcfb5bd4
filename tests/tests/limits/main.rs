//! Tries each limit of `docs/limits.md` through the driver, in a process of its own whose memory and
//! processor time are capped and measured.
//!
//! With `--bench`, as from `cargo xtask bench refusals`, it prints the cost of each refusal.

#[cfg(target_os = "linux")]
mod case;
#[cfg(target_os = "linux")]
mod child;
#[cfg(target_os = "linux")]
mod images;
#[cfg(target_os = "linux")]
mod ptx;
#[cfg(target_os = "linux")]
mod runner;

#[cfg(target_os = "linux")]
fn main() -> std::process::ExitCode {
    runner::main(
        [ptx::cases(), images::cases()]
            .into_iter()
            .flatten()
            .collect(),
    )
}

#[cfg(not(target_os = "linux"))]
fn main() {
    println!("the limits are tried on Linux only, which can cap a process");
}
