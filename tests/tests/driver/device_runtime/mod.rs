//! What the driver does for running kernels: `printf`, faults, the heap and the stack.

mod fault;
mod heap;
mod pointer;
mod printf;
mod stack;
