//! The passes that decide what crosses a call, and how.

pub mod define_system_calls;
pub mod guard_recursion;
pub mod pass_grid_workspace;
pub mod pass_params_in_registers;
pub mod pass_stack_pointer;
pub mod propagate_exits;
pub mod size_variadic_params;
