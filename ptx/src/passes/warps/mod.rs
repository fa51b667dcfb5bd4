//! The passes about what the lanes of a warp do together, and where they wait for each other.

pub mod choose_warp_layout;
pub mod ensure_progress;
pub mod fold_selectors;
pub mod keep_matrices_resident;
pub mod release_waiters;
