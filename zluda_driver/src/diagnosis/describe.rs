//! Puts a report of the software GPU in CUDA's terms.

use std::ffi::CStr;

use hip_sys::sim::{self, Actor, Deed, Object, ObjectKind, Place, Problem, Report};
use zluda_findings::{Action, Event, Extent, Finding, Frame, Kind, Ptx, Space};

use super::kernels::Kernel;
use crate::objects::memory::Allocation;
use crate::report::demangle::demangled;

pub fn kind(problem: Problem) -> Kind {
    match problem {
        Problem::OutOfBounds => Kind::OutOfBounds,
        Problem::Freed => Kind::UseAfterFree,
        Problem::Misaligned => Kind::Misaligned,
        Problem::Unwritten => Kind::Unwritten,
        Problem::Race => Kind::Race,
        Problem::SkippedBarrier | Problem::DifferentBarriers | Problem::Deadlock => Kind::Barrier,
        Problem::Forbidden | Problem::Other => Kind::Fault,
    }
}

pub fn finding(report: &Report, kernel: Option<&Kernel>) -> Finding {
    let found = &report.finding;
    let (place, object) = (found.place.get(), found.object.get().map(exact));
    let extent = |address, bytes| {
        place.map(|place| Extent {
            space: space(place),
            address,
            bytes,
        })
    };
    let actors = [found.actor].into_iter().chain(found.other.get());
    Finding {
        kind: kind(found.problem),
        count: found.count,
        message: message(report, object),
        kernel: kernel.map(Kernel::symbol).map(named),
        block: Some(found.workgroup),
        access: place.and_then(|place| extent(place.address, place.bytes.into())),
        object: object.and_then(|object| extent(object.address, object.bytes)),
        events: actors.map(|actor| event(actor, report, kernel)).collect(),
    }
}

/// HIP was asked for whole words.
fn exact(object: Object) -> Object {
    let asked = Allocation::size_at(object.address);
    let asked = asked.filter(|_| object.kind == ObjectKind::Allocation);
    Object {
        bytes: asked.map_or(object.bytes, |it| object.bytes.min(it as u64)),
        ..object
    }
}

fn named(symbol: String) -> zluda_findings::Kernel {
    zluda_findings::Kernel {
        name: demangled(&symbol),
        symbol,
    }
}

fn event(actor: Actor, report: &Report, kernel: Option<&Kernel>) -> Event {
    let offset = actor.code.wrapping_sub(report.entry as u32).cast_signed();
    let origins = kernel.map_or_else(Vec::new, |kernel| kernel.locate(offset.into()));
    let frames = origins.iter().flat_map(|it| &it.source).map(|it| Frame {
        function: None,
        file: Some(it.file.clone()),
        line: Some(it.line),
        column: Some(it.column).filter(|&column| column != 0),
    });
    Event {
        action: action(actor.deed),
        thread: Some(Kernel::thread(
            kernel,
            actor.workitem,
            report.workgroup_size,
        )),
        stack: frames.collect(),
        ptx: origins.into_iter().next().map(|origin| Ptx {
            unit: origin.unit,
            line: origin.line,
            text: origin.text,
        }),
    }
}

fn action(deed: Deed) -> Action {
    match deed {
        Deed::Read => Action::Read,
        Deed::Write => Action::Write,
        Deed::Update => Action::Atomic,
        Deed::Wait => Action::Wait,
        Deed::Other => Action::Instruction,
    }
}

fn space(place: Place) -> Space {
    match place.space {
        sim::Space::Global => Space::Global,
        sim::Space::Lds => Space::Shared,
        sim::Space::Scratch => Space::Local,
    }
}

fn message(report: &Report, object: Option<Object>) -> String {
    let found = &report.finding;
    let access = found.place.get().map_or_else(String::new, |place| {
        let (bytes, action) = (place.bytes, action(found.actor.deed));
        let (space, address) = (space(place), place.address);
        let article = if bytes == 8 { "an" } else { "a" };
        format!("{article} {bytes}-byte {action} at {space} address {address:#x}")
    });
    let whereabouts = Option::zip(found.place.get(), object).map(|(at, it)| whereabouts(at, it));
    let is = match whereabouts {
        Some(whereabouts) => format!("{access} {whereabouts}"),
        None => format!("{access} is in no allocation"),
    };
    match found.problem {
        Problem::OutOfBounds | Problem::Freed => is,
        Problem::Forbidden => format!("{is}, to which this device has no such right"),
        Problem::Unwritten => format!("{is}, where nothing has been written"),
        Problem::Misaligned => format!("{access} is not aligned to its size"),
        Problem::Race => format!("{access} and another thread's access may come in either order"),
        Problem::SkippedBarrier => "one thread waits at a barrier that another goes round".into(),
        Problem::DifferentBarriers => "threads wait for each other at different barriers".into(),
        Problem::Deadlock => "a barrier can never complete, as all that remain wait".into(),
        Problem::Other => {
            // SAFETY: A report has a C string there.
            let description = unsafe { CStr::from_ptr(report.description) };
            Vec::from_iter(description.to_string_lossy().split_whitespace()).join(" ")
        }
    }
}

fn whereabouts(place: Place, object: Object) -> String {
    let Object { address, bytes, .. } = object;
    let name = match (object.kind, space(place)) {
        (ObjectKind::Allocation, _) => format!("the {bytes}-byte allocation at {address:#x}"),
        (ObjectKind::FreedAllocation, _) => {
            format!("the freed {bytes}-byte allocation at {address:#x}")
        }
        (ObjectKind::Variable, space) => format!("its {bytes}-byte {space} variable"),
        (ObjectKind::Rest, space) => format!("the {bytes} bytes of {space} memory at {address:#x}"),
    };
    let offset = place.address.wrapping_sub(address);
    let offset = match place.space {
        sim::Space::Global => i128::from(place.address) - i128::from(address),
        _ => i128::from(offset as i32),
    };
    let past = offset - i128::from(bytes);
    match offset {
        ..0 => format!("is {} bytes before {name}", -offset),
        _ if past == 0 => format!("is just past the end of {name}"),
        _ if past > 0 => format!("is {past} bytes past the end of {name}"),
        _ if past + i128::from(place.bytes) > 0 => format!("runs over the end of {name}"),
        _ => format!("is at offset {offset} of {name}"),
    }
}
