//! The zluda_with launcher.
