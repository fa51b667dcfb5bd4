//! The passes that find out where addresses lead, and make use of that.

pub mod expand_constant_window;
pub mod insert_probes;
pub mod promote_small_frames;
pub mod recover_pointers;
pub mod split_registers;
pub mod use_native_atomics;
