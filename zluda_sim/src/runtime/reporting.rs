//! Tells the observer, or else stderr, of a launch's fault and of what its probes find.

use std::{
    ffi::CString,
    io::{self, Write},
    ptr,
};

use hip_sys::{
    hipError_t,
    sim::{Actor, Deed, Finding, Maybe, Object, ObjectKind, Observer, Place, Problem, Report},
};
use parking_lot::Mutex;

use super::{Error, Function, Runtime};
use crate::{
    check::{Findings, finding},
    machine::{Fault, Intent, Space},
    schedule::{Dispatch, Failure},
};

impl Runtime {
    pub fn observe(&self, observer: Observer) {
        *self.observer.lock() = Some(observer);
    }
}

pub(super) struct Reporter<'a> {
    runtime: &'a Runtime,
    function: &'a Function,
    dispatch: &'a Dispatch,
    repeats: Mutex<Findings>,
}

impl<'a> Reporter<'a> {
    pub fn new(runtime: &'a Runtime, function: &'a Function, dispatch: &'a Dispatch) -> Self {
        Self {
            runtime,
            function,
            dispatch,
            repeats: Mutex::default(),
        }
    }

    /// The first of its kind is reported at once, since the kernel may never end.
    pub fn found(&self, finding: Finding) {
        if self.repeats.lock().add_unless_first(finding) && !self.tell(finding, None) {
            let name = &self.function.metadata.name;
            let _ = writeln!(io::stderr(), "zluda_sim: in `{name}`: {finding:x?}");
        }
    }

    pub fn report_repeats(&self) {
        for finding in self.repeats.lock().take() {
            self.tell(finding, None);
        }
    }

    pub fn failed(&self, failure: Failure) -> Error {
        let name = &self.function.metadata.name;
        let Failure::Wave {
            fault,
            address,
            workgroup,
            wave,
            exec,
        } = failure
        else {
            let reason = format_args!("the host has no memory for the waves of `{name}`");
            return Error::explained(hipError_t::hipErrorOutOfMemory, reason);
        };
        let code = match *fault {
            Fault::BadAccess { .. } | Fault::NoCode(_) => hipError_t::hipErrorIllegalAddress,
            _ => hipError_t::hipErrorLaunchFailure,
        };
        let description = format!("{fault}{}", self.instruction_at(address));
        let lane = match *fault {
            // A scalar load is all the lanes', and names lane 0 even if that is not active.
            Fault::BadAccess { lane: 0, .. } if exec != 0 => exec.trailing_zeros() as usize,
            Fault::BadAccess { lane, .. } | Fault::LostAtomic { lane, .. } => lane,
            _ => exec.trailing_zeros() as usize % self.dispatch.lanes(),
        };
        let actor = Actor {
            workitem: (wave * self.dispatch.lanes() + lane) as u32,
            code: address as u32,
            deed: Deed::Other,
        };
        let finding = Finding {
            workgroup,
            ..self.classify(&fault, actor)
        };
        if self.tell(finding, Some(&description)) {
            return code.into();
        }
        let place = format_args!("wave {wave} of workgroup {workgroup:?}");
        Error::explained(
            code,
            format_args!("`{name}` failed in {place}: {description}"),
        )
    }

    fn instruction_at(&self, address: u64) -> String {
        let (name, code) = (&self.function.metadata.name, &self.function.code);
        let sign = if address < code.entry { '-' } else { '+' };
        let distance = address.abs_diff(code.entry);
        let line = |(text, _)| format!("\n    at {name}{sign}{distance:#x}: {text}");
        code.program
            .disassemble(address)
            .map_or_else(String::new, line)
    }

    fn classify(&self, fault: &Fault, actor: Actor) -> Finding {
        let (access, space, address) = match *fault {
            Fault::BadAccess {
                access,
                space,
                address,
                ..
            } => (access, space, address),
            Fault::Deadlock(finding) => return finding,
            _ => return finding(Problem::Other, actor),
        };
        let whole = |bytes: u32| Object {
            address: 0,
            bytes: bytes.into(),
            kind: ObjectKind::Rest,
        };
        let object = match space {
            Space::Global => self.runtime.space.nearest(address),
            Space::Lds => Some(whole(self.dispatch.lds_bytes)),
            Space::Scratch => Some(whole(self.dispatch.scratch_bytes)),
        };
        let (deed, bytes) = match access.intent {
            Intent::Read => (Deed::Read, access.bytes),
            Intent::Write => (Deed::Write, access.bytes),
            Intent::Update { .. } => (Deed::Update, access.bytes),
        };
        let holds = |it: &Object| {
            let room = it.bytes.checked_sub(address.wrapping_sub(it.address));
            room.is_some_and(|room| room >= bytes.into())
        };
        let problem = match object.filter(holds).map(|it| it.kind) {
            _ if deed == Deed::Update && !address.is_multiple_of(bytes.into()) => {
                Problem::Misaligned
            }
            Some(ObjectKind::FreedAllocation) => Problem::Freed,
            Some(_) => Problem::Forbidden,
            None => Problem::OutOfBounds,
        };
        Finding {
            place: Maybe::Present(Place {
                space,
                address,
                bytes,
            }),
            object: object.into(),
            ..finding(problem, Actor { deed, ..actor })
        }
    }

    /// Says whether there is an observer.
    fn tell(&self, finding: Finding, fault: Option<&str>) -> bool {
        let Some(observer) = *self.runtime.observer.lock() else {
            return false;
        };
        let description = CString::new(fault.unwrap_or_default()).unwrap_or_default();
        observer(&Report {
            finding,
            function: ptr::without_provenance_mut(self.function.handle),
            entry: self.function.code.entry,
            workgroup_size: self.dispatch.workgroup_size,
            is_fault: fault.is_some(),
            description: description.as_ptr(),
        });
        true
    }
}
