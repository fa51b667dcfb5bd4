//! Runs the kernels on PoCL.

use std::ptr::null_mut;

use opencl3::{
    command_queue::CommandQueue,
    context::Context,
    device::{CL_DEVICE_TYPE_CPU, Device},
    kernel::{ExecuteKernel, Kernel},
    memory::{Buffer, CL_MEM_READ_WRITE},
    platform::get_platforms,
    program::Program,
    types::CL_BLOCKING,
};

use super::{Case, EXACT, GROUP, Inputs, Outcome, WORDS};

pub struct Pocl {
    context: Context,
    queue: CommandQueue,
    program: Program,
}

impl Pocl {
    pub fn new() -> Self {
        let mut platforms = get_platforms().expect("OpenCL is installed").into_iter();
        let platform = platforms.find(|it| it.name().unwrap() == "Portable Computing Language");
        let devices = platform
            .expect("PoCL is installed")
            .get_devices(CL_DEVICE_TYPE_CPU);
        let context = Context::from_device(&Device::new(devices.unwrap()[0])).unwrap();
        let source = include_str!("kernels.cl");
        Self {
            queue: CommandQueue::create_default(&context, 0).unwrap(),
            program: Program::create_and_build_from_source(&context, source, EXACT).unwrap(),
            context,
        }
    }

    pub fn run(&self, case: &Case, inputs: &Inputs) -> Outcome {
        let mut words = vec![0; WORDS];
        let [out, x, bits] = [&words, &inputs.x, &inputs.bits].map(|it| self.upload(it));
        let kernel = Kernel::create(&self.program, case.name).unwrap();
        let seconds = super::best_seconds(|| {
            // SAFETY: These are the kernel's parameters, and it stays within the buffers.
            let done = unsafe {
                ExecuteKernel::new(&kernel)
                    .set_arg(&out)
                    .set_arg(&x)
                    .set_arg(&bits)
                    .set_arg(&case.n)
                    .set_global_work_size(case.threads as usize)
                    .set_local_work_size(GROUP as usize)
                    .enqueue_nd_range(&self.queue)
            };
            done.unwrap().wait().unwrap();
        });
        // SAFETY: Both sides have the same size, and the call blocks.
        unsafe {
            self.queue
                .enqueue_read_buffer(&out, CL_BLOCKING, 0, &mut words, &[])
        }
        .unwrap();
        Outcome { seconds, words }
    }

    fn upload(&self, words: &[u32]) -> Buffer<u32> {
        // SAFETY: Both sides have the same size, and the call blocks.
        unsafe {
            let buffer = Buffer::create(&self.context, CL_MEM_READ_WRITE, words.len(), null_mut());
            let mut buffer = buffer.unwrap();
            let written = self
                .queue
                .enqueue_write_buffer(&mut buffer, CL_BLOCKING, 0, words, &[]);
            written.unwrap();
            buffer
        }
    }
}
