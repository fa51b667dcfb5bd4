//! One call, from the program to the driver and back.
//!
//! It is logged before the driver gets it, so that the log shows a call which crashes or hangs. When
//! it returns, the line is completed.

mod arguments;
mod duty;

use std::panic::{AssertUnwindSafe, catch_unwind};

use cuda_sys::{CUDA_SUCCESS, CUresult};

use crate::describe::Value;
use crate::describe::roles::Role;
use crate::describe::types::Type;
use crate::driver::{Address, Driver};
use crate::entry::EntryPoint;
use crate::json::Json;
use crate::log::Place;
use crate::os;
use crate::session::Session;
use duty::Duty;

/// What is worked out once for each entry point.
pub struct Plan {
    roles: Box<[Role]>,
    /// The index of the parameter that is a `CUfunction` or a `CUkernel`.
    kernel: Option<usize>,
    duty: Option<Duty>,
}

impl Plan {
    fn of(entry: &EntryPoint) -> Self {
        let all = entry.parameters;
        Self {
            roles: all.iter().map(|it| Role::of(entry.name, it, all)).collect(),
            kernel: all.iter().position(|it| it.of.is_kernel()),
            duty: Duty::of(entry.name),
        }
    }
}

/// A call whose arguments keep the contract in `cuda.h`, so what the driver may read, we may.
struct Call<'a> {
    session: &'static Session,
    entry: &'static EntryPoint,
    plan: &'static Plan,
    arguments: &'a [*const u8],
}

/// Logs a call, and has `forward` make it to the driver's function.
///
/// # Safety
///
/// `arguments` must hold the address of each of the entry point's arguments, and those must be
/// good for the driver.
pub unsafe fn trace(
    entry: &'static EntryPoint,
    arguments: &[*const u8],
    forward: &dyn Fn(Address) -> CUresult,
) -> CUresult {
    let function = Driver::function(entry);
    let invoke = || function.map_or_else(|code| code, forward);
    let Some(session) = Session::current() else {
        return invoke();
    };
    let call = Call {
        session,
        entry,
        plan: entry.plan.get_or_init(|| Plan::of(entry)),
        arguments,
    };
    let mut line = Json::begin_line();
    // A fault of ours must not change what the program gets.
    let Ok(place) = catch_unwind(AssertUnwindSafe(|| call.begin(&mut line))) else {
        return invoke();
    };
    let start = session.now();
    let result = invoke();
    let duration = session.now() - start;
    line.key("time").integer(start);
    line.key("duration").integer(duration);
    let _ = catch_unwind(AssertUnwindSafe(|| call.end(&mut line, place, result)));
    result
}

impl Call<'_> {
    fn begin(&self, line: &mut Json) -> Place {
        let session = self.session;
        line.key("id").integer(session.next_id());
        line.key("thread").integer(os::thread_id());
        line.key("call").word(self.entry.symbol);
        self.write_inputs(line);
        if let Some(duty) = self.plan.duty {
            duty.before(self, line);
        }
        line.preview(
            |line| _ = line.key("time").integer(session.now()),
            |text| session.append(text, None),
        )
    }

    fn end(&self, line: &mut Json, begun: Place, result: CUresult) {
        // SAFETY: This is a local of that type.
        unsafe { Value::new(Type::of::<CUresult>(), (&raw const result).cast()) }
            .write(line.key("result"));
        if result == CUDA_SUCCESS {
            self.write_outputs(line);
            if let Some(duty) = self.plan.duty {
                duty.after_success(self, line);
            }
        }
        self.session.append(line.end_line(), Some(begun));
    }

    fn argument(&self, index: usize) -> Value<'_> {
        // SAFETY: `trace` was promised this.
        unsafe { Value::new(self.entry.parameters[index].of, self.arguments[index]) }
    }
}
