//! A software GPU that runs AMDGPU code objects on the CPU, behind HIP's C interface.
//!
//! It is strict: whatever real HIP or real hardware would refuse, lose or get wrong is an error
//! here. It has no caches, pipeline hazards or timing. From the outside in:
//!
//! | Module | Job |
//! |---|---|
//! | `hip` | The exported functions: pointers in, error codes out |
//! | `runtime` | Devices, allocations, streams, events, modules and launches |
//! | `loader` | Code objects, and the rules of AMD's loader |
//! | `schedule` | A launch's workgroups over threads, and a workgroup's waves over time |
//! | `isa` | Instructions, translated into steps over a whole wave |
//! | `check` | What a kernel's probes ask to have checked: the sanitizer's engine |
//! | `architecture` | What sets the families of GPUs apart, as data |
//! | `machine`, `memory`, `float` | What the steps work on and with |

mod architecture;
mod check;
mod float;
mod hip;
mod host;
mod isa;
mod loader;
mod machine;
mod memory;
mod processor;
mod runtime;
mod schedule;
mod settings;
mod tally;

// For the fuzzer: HIP's interface takes an address, and has to believe an image's own sizes.
pub use loader::{CodeObject, LoadError};
pub use processor::Processor;
