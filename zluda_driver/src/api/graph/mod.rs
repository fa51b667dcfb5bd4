//! Graphs, stream capture and user objects.

mod capture;
mod executable;
mod lists;
mod memory;
mod nodes;
mod parameters;
mod structure;
mod typed_nodes;
mod user_object;

pub use capture::*;
pub use executable::*;
pub use memory::*;
pub use nodes::*;
pub use structure::*;
pub use typed_nodes::*;
pub use user_object::*;
