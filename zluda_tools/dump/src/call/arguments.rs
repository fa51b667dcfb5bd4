//! The members `kernel`, `args` and `out` of a call's line.

use std::ffi::c_void;
use std::slice;

use cuda_sys::{CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE};

use super::Call;
use crate::describe::Value;
use crate::describe::roles::Role;
use crate::json::Json;

/// The most that any GPU takes as a kernel's arguments.
const MAX_ARGUMENT_BYTES: usize = 32 << 10;

impl Call<'_> {
    fn parameters(&self) -> impl Iterator<Item = (&str, Role, Value<'_>)> {
        let all = self
            .entry
            .parameters
            .iter()
            .zip(&self.plan.roles)
            .enumerate();
        all.map(|(index, (parameter, &role))| (parameter.name, role, self.argument(index)))
    }

    pub(super) fn write_inputs(&self, line: &mut Json) {
        let handle = self.plan.kernel.map(|index| self.argument(index).bits());
        let kernel = handle.and_then(|handle| self.session.kernels.find(handle));
        if let Some(kernel) = &kernel {
            line.key("kernel").text(&kernel.name);
        }
        let sizes = kernel.as_ref().and_then(|it| it.parameter_sizes.as_deref());
        line.key("args").object(|json| {
            for (name, role, value) in self.parameters() {
                // SAFETY: The role says what the driver will read.
                unsafe {
                    match (role, sizes) {
                        _ if value.bits() == 0 => value.write(json.key(name)),
                        (Role::Output | Role::OutputText(_), _) => {}
                        (Role::Input | Role::InputAndOutput, _) => {
                            value.target(0).unwrap_or(value).write(json.key(name));
                        }
                        (Role::Inputs(count), _) => {
                            value.write_targets(self.argument(count).count(), json.key(name));
                        }
                        (Role::KernelArguments, Some(sizes)) => {
                            write_separate(value.pointer(), sizes, json.key(name));
                        }
                        (Role::PackedArguments, _) => match packed(value.pointer()) {
                            Some(buffer) => _ = json.key(name).bytes(buffer),
                            None => value.write(json.key(name)),
                        },
                        (Role::Plain | Role::KernelArguments, _) => value.write(json.key(name)),
                    }
                }
            }
        });
    }

    pub(super) fn write_outputs(&self, line: &mut Json) {
        let is_output = |role| {
            matches!(
                role,
                Role::Output | Role::InputAndOutput | Role::OutputText(_)
            )
        };
        if !self.plan.roles.iter().copied().any(is_output) {
            return;
        }
        line.key("out").object(|json| {
            let outputs = self.parameters().filter(|&(_, role, _)| is_output(role));
            for (name, role, value) in outputs.filter(|(.., value)| value.bits() != 0) {
                if let Role::OutputText(size) = role {
                    let size = self.argument(size).count();
                    // SAFETY: The buffer has that size.
                    let buffer = unsafe { slice::from_raw_parts(value.pointer::<u8>(), size) };
                    let length = buffer.iter().take_while(|&&byte| byte != 0).count();
                    json.key(name).text(&buffer[..length]);
                } else {
                    // SAFETY: The driver has just written there.
                    unsafe { value.target(0) }
                        .unwrap_or(value)
                        .write(json.key(name));
                }
            }
        });
    }
}

/// # Safety
///
/// `pointers` must have an element for each size, which is null or points to that many bytes.
unsafe fn write_separate(pointers: *const *const u8, sizes: &[usize], json: &mut Json) {
    json.array(|json| {
        for (index, &size) in sizes.iter().enumerate() {
            // SAFETY: The caller's promise.
            let bytes = unsafe {
                let start = pointers.add(index).read_unaligned();
                (!start.is_null()).then(|| slice::from_raw_parts(start, size))
            };
            match bytes {
                None => json.null(),
                // A driver knows a parameter's size, but not its type.
                Some(bytes) if size <= size_of::<u64>() => {
                    let mut word = [0; _];
                    word[..size].copy_from_slice(bytes);
                    json.hexadecimal(u64::from_le_bytes(word))
                }
                Some(bytes) => json.bytes(bytes),
            };
        }
    });
}

/// The buffer that a launch's `extra` describes.
///
/// # Safety
///
/// `list` must be such a list, of keys and their values.
unsafe fn packed<'a>(mut list: *const *mut c_void) -> Option<&'a [u8]> {
    let (mut start, mut size) = (None, None);
    // SAFETY: The caller's promise. We stop at the end, and at a key that we do not know.
    unsafe {
        loop {
            match *list {
                CU_LAUNCH_PARAM_BUFFER_POINTER => start = Some((*list.add(1)).cast::<u8>()),
                CU_LAUNCH_PARAM_BUFFER_SIZE => size = (*list.add(1)).cast::<usize>().as_ref(),
                _ => break,
            }
            list = list.add(2);
        }
        let size = size.filter(|&&size| size <= MAX_ARGUMENT_BYTES)?;
        Some(slice::from_raw_parts(
            start.filter(|it| !it.is_null())?,
            *size,
        ))
    }
}
