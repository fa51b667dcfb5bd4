//! The task runner.
