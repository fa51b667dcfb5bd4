//! The driver API's behaviour and error codes, as `cuda.h` documents them.
//!
//! The tests in modules named `zluda` are about this project's own promises. The others should pass
//! on any CUDA driver.

#[macro_use]
mod support;

mod atomics;
mod batch_copy;
mod cache;
mod context;
mod context_events;
mod cooperative;
mod copy;
mod device;
mod device_runtime;
mod diagnosis;
mod endurance;
mod error_log;
mod event;
mod exit;
mod export_tables;
mod exports;
mod fault;
mod fill;
mod function;
mod graph;
mod guest;
#[cfg(target_os = "linux")]
mod hip_failures;
mod init;
mod ipc;
mod launch;
#[cfg(target_os = "linux")]
mod launch_cost;
mod library;
mod link;
mod lookup;
mod managed_memory;
mod memory;
mod mixed_machine;
mod model;
mod module;
mod peer;
mod pointer;
mod pool;
mod preferences;
mod primary_context;
mod profile;
mod refusals;
mod runtime_profiles;
#[cfg(target_os = "linux")]
mod shared_pool;
mod signal;
mod staged_launch;
mod stream;
mod text_forms;
mod texture;
mod variants;
mod virtual_memory;
mod visible_devices;
