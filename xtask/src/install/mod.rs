//! Getting software that is not ours: system packages, and pinned packages under `target/outside`.

mod apt;
pub mod clients;
pub mod nvidia;
pub mod pinned;
pub mod rust;
pub mod system;
