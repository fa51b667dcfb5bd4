//! A software GPU behind the HIP interface.
