//! Every `atom` and `red`, on each kind of memory, alone and under contention.

use std::cmp::Ordering;

use fastrand::Rng;
use rustc_apfloat::{
    Float,
    ieee::{BFloat, Double, Half, Single},
};
use zluda_tests::{Context, Shape, api::*, output};

use crate::{HEADER, seeded};

const THREADS: usize = 256;

#[derive(Clone, Copy)]
struct Form {
    op: &'static str,
    /// The type of one element, which is updated on its own.
    ty: &'static str,
    /// What is written for the type, and the elements in a register and in all.
    written: &'static str,
    packed: u32,
    elements: u32,
}

impl Form {
    fn scalar(op: &'static str, ty: &'static str) -> Self {
        Self {
            op,
            ty,
            written: ty,
            packed: 1,
            elements: 1,
        }
    }

    fn bits(self) -> u32 {
        self.ty[self.ty.len() - 2..].parse().unwrap()
    }

    fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The bits of the significand, if the type is a float.
    fn fraction_bits(self) -> Option<u32> {
        let widths = [("f16", 10), ("bf16", 7), ("f32", 23), ("f64", 52)];
        Some(widths.iter().find(|(ty, _)| *ty == self.ty)?.1)
    }

    /// Makes all NaNs one.
    fn canonical(self, value: u64) -> u64 {
        let magnitude = self.mask() >> 1;
        match self.fraction_bits() {
            Some(bits) if value & magnitude > magnitude >> bits << bits => magnitude,
            _ => value,
        }
    }

    fn random(self, random: &mut Rng) -> u64 {
        let (sign, fraction) = (1 << (self.bits() - 1), self.fraction_bits().unwrap_or(2));
        let magnitude = match random.u32(..16) {
            0 => random.u64(..) & (sign - 1),
            1 => sign - 1 - random.u64(..2),
            2 | 3 => random.u64(..3),
            // Subnormals and the smallest normal numbers, or small integers.
            4..10 => random.u64(..4 << fraction),
            _ => (sign >> 1) + random.u64(..8 << fraction),
        };
        magnitude | if random.bool() { sign } else { 0 }
    }

    /// The new value of an element that held `r`.
    fn apply(self, r: u64, [s, t]: [u64; 2], in_shared: bool) -> u64 {
        let signed = |x: u64| (x << (64 - self.bits())) as i64;
        let flush = |x: u64| {
            if !in_shared && x & 0x7f80_0000 == 0 {
                x & 1 << 31
            } else {
                x
            }
        };
        let less = if self.ty.starts_with('s') {
            signed(r) < signed(s)
        } else {
            r < s
        };
        let choose = |condition, then, otherwise| if condition { then } else { otherwise };
        self.mask()
            & match (self.op, self.ty) {
                (op, "f16") => float::<Half>(op, r, s),
                (op, "bf16") => float::<BFloat>(op, r, s),
                (op, "f32") => flush(float::<Single>(op, flush(r), flush(s))),
                (op, "f64") => float::<Double>(op, r, s),
                ("and", _) => r & s,
                ("or", _) => r | s,
                ("xor", _) => r ^ s,
                ("exch", _) => s,
                ("cas", _) => choose(r == s, t, r),
                ("add", _) => r.wrapping_add(s),
                ("inc", _) => choose(r >= s, 0, r.wrapping_add(1)),
                ("dec", _) => choose(r == 0 || r > s, s, r.wrapping_sub(1)),
                ("min", _) => choose(less, r, s),
                ("max", _) => choose(less, s, r),
                other => panic!("no such operation: {other:?}"),
            }
    }
}

fn float<F: Float>(op: &str, r: u64, s: u64) -> u64 {
    let (a, b) = (F::from_bits(r.into()), F::from_bits(s.into()));
    let by_sign = b.is_negative().cmp(&a.is_negative());
    let wanted = if op == "min" {
        Ordering::Less
    } else {
        Ordering::Greater
    };
    match a.partial_cmp(&b) {
        _ if op == "add" => (a + b).value.to_bits() as u64,
        None if a.is_nan() => s,
        Some(order) if order.then(by_sign) != wanted => s,
        _ => r,
    }
}

/// Each thread has a record of five 16-byte fields: a cell, two operands, the old value that it
/// got, and the number of the thread whose cell it updates.
fn kernel(opcode: &str, space: &str, form: Form) -> String {
    let (bits, count) = (form.bits() * form.packed, form.elements / form.packed);
    let registers = |name: &str| {
        let names: Vec<_> = (0..count).map(|index| format!("{name}{index}")).collect();
        format!("{{{}}}", names.join(", "))
    };
    let mut moves = [String::new(), String::new()];
    for (index, offset) in (0..count).zip((0..).step_by(bits as usize / 8)) {
        moves[0] += &format!("ld.global.b{bits} b{index}, [own+16+{offset}];");
        moves[0] += &format!("ld.global.b{bits} c{index}, [own+32+{offset}];");
        moves[1] += &format!("st.global.b{bits} [own+48+{offset}], d{index};");
    }
    let [b, d] = ["b", "d"].map(|name| {
        if count > 1 {
            registers(name)
        } else {
            format!("{name}0")
        }
    });
    let result = if opcode == "atom" {
        d + ","
    } else {
        String::new()
    };
    let third = if form.op == "cas" { ", c0" } else { "" };
    let (modifier, address) = match space {
        "global" => (".global", "mov.u64 cell, far;"),
        "generic global" => ("", "mov.u64 cell, far;"),
        "shared" => (".shared", "mov.u64 cell, near;"),
        _ => ("", "cvta.shared.u64 cell, near;"),
    };
    let back = match space.ends_with("shared") {
        true => "ld.shared.v2.b64 {low, high}, [copy]; st.global.v2.b64 [own], {low, high};",
        false => "",
    };
    let ([loads, stores], Form { op, written, .. }) = (moves, form);
    format!(
        "{HEADER}.entry k(.param .u64 records) {{
            .shared .align 16 .b8 cells[{THREADS} * 16];
            .reg .b32 thread, target;
            .reg .b64 own, far, near, copy, cell, low, high;
            .reg .b{bits} b<8>, c<8>, d<8>;
            mov.u32 thread, %tid.x;
            ld.param.u64 far, [records]; mad.wide.u32 own, thread, 80, far;
            mov.u64 near, cells; mad.wide.u32 copy, thread, 16, near;
            ld.global.u32 target, [own+64];
            mad.wide.u32 far, target, 80, far; mad.wide.u32 near, target, 16, near;
            ld.global.v2.b64 {{low, high}}, [own]; st.shared.v2.b64 [copy], {{low, high}};
            {loads} {address}
            bar.sync 0;
            {opcode}{modifier}.{op}.{written} {result} [cell], {b}{third};
            bar.sync 0;
            {stores} {back}
        }}"
    )
}

type Record = [u128; 5];

fn random_records(form: Form, contended: bool, random: &mut Rng) -> Vec<Record> {
    let record = |thread: usize| {
        let mut field = || {
            let element = |index| u128::from(form.random(random)) << (index * form.bits());
            (0..form.elements).map(element).sum::<u128>()
        };
        let (cell, b, c) = (field(), field(), field());
        // Two warps on one cell, two on a few cells, and the rest on their own.
        let target = match thread {
            ..64 if contended => 0,
            64..128 if contended => 64 + random.usize(..4),
            _ => thread,
        };
        let equal = random.u32(..4) == 0;
        [cell, if equal { cell } else { b }, c, 0, target as u128]
    };
    (0..THREADS).map(record).collect()
}

fn run(context: &Context, text: &str, records: &[Record], pinned: bool) -> Vec<Record> {
    let kernel = context.load(text).unwrap().function("k").unwrap();
    let shape = Shape::linear(1, THREADS as u32);
    if !pinned {
        let buffer = context.upload(records).unwrap();
        kernel.launch(shape, &[&buffer]).unwrap();
        return buffer.download().unwrap();
    }
    // SAFETY: the allocation is page-aligned, fits the records, and is read after the kernel ends.
    unsafe {
        let flags = CU_MEMHOSTALLOC_DEVICEMAP;
        let host = output(|host| cuMemHostAlloc(host, size_of_val(records), flags)).unwrap();
        let device = output(|device| cuMemHostGetDevicePointer_v2(device, host, 0)).unwrap();
        host.cast::<Record>()
            .copy_from(records.as_ptr(), records.len());
        kernel.launch(shape, &[&device]).unwrap();
        context.synchronize().unwrap();
        std::slice::from_raw_parts(host.cast(), records.len()).to_vec()
    }
}

/// In any serial order, the values that left a cell are those that entered it.
fn check(context: &Context, opcode: &str, space: &str, form: Form) {
    let name = format!("{opcode}.{}.{} on {space} memory", form.op, form.written);
    let before = random_records(form, opcode == "atom", &mut seeded(&name));
    let text = kernel(opcode, &space.replace("pinned", "global"), form);
    let after = run(context, &text, &before, space == "pinned");

    for (cell, element) in
        (0..THREADS).flat_map(|cell| (0..form.elements).map(move |it| (cell, it)))
    {
        let get = |field: u128| (field >> (element * form.bits())) as u64 & form.mask();
        let (mut entered, mut left) = (vec![get(before[cell][0])], vec![get(after[cell][0])]);
        for &[_, b, c, old, _] in after.iter().filter(|record| record[4] == cell as u128) {
            let old = get(if opcode == "atom" {
                old
            } else {
                before[cell][0]
            });
            left.push(old);
            entered.push(form.apply(old, [get(b), get(c)], space.ends_with("shared")));
        }
        for values in [&mut entered, &mut left] {
            values
                .iter_mut()
                .for_each(|value| *value = form.canonical(*value));
            values.sort_unstable();
        }
        assert!(
            left == entered,
            "{name}, cell {cell}: {left:x?} for {entered:x?} from {:x?}",
            before[cell]
        );
    }
}

fn check_all(forms: impl IntoIterator<Item = Form>) {
    let context = Context::new().unwrap();
    for form in forms {
        let spaces = ["pinned", "generic global", "shared", "generic shared"];
        let is_vector = form.elements > form.packed;
        for space in &spaces[..if is_vector { 2 } else { 4 }] {
            check(&context, "atom", space, form);
        }
        if !matches!(form.op, "cas" | "exch") {
            check(&context, "red", "global", form);
        }
    }
}

fn scalars(ops: &[&'static str], types: &[&'static str]) -> Vec<Form> {
    let forms = |&op| types.iter().map(move |ty| Form::scalar(op, ty));
    ops.iter().flat_map(forms).collect()
}

fn several(op: &'static str, ty: &'static str, written: &'static str, elements: u32) -> Form {
    let packed = if written.ends_with("x2") { 2 } else { 1 };
    Form {
        op,
        ty,
        written,
        packed,
        elements,
    }
}

#[test]
fn bits() {
    check_all(scalars(
        &["and", "or", "xor", "exch", "cas"],
        &["b32", "b64"],
    ));
    check_all([Form::scalar("cas", "b16")]);
}

#[test]
fn integers() {
    check_all(scalars(&["min", "max"], &["u32", "s32", "u64", "s64"]));
    check_all(scalars(&["add"], &["u32", "s32", "u64"]));
    check_all(scalars(&["inc", "dec"], &["u32"]));
}

#[test]
fn floats() {
    check_all(scalars(&["add"], &["f32", "f64"]));
}

#[test]
fn halves() {
    check_all([
        several("add", "f16", "noftz.f16", 1),
        several("add", "bf16", "noftz.bf16", 1),
        several("add", "f16", "noftz.f16x2", 2),
        several("add", "bf16", "noftz.bf16x2", 2),
    ]);
}

#[test]
fn vectors() {
    check_all([
        several("add", "f32", "v4.f32", 4),
        several("add", "f16", "noftz.v8.f16", 8),
        several("min", "f16", "noftz.v2.f16x2", 4),
        several("max", "f16", "noftz.v2.f16", 2),
        several("min", "bf16", "noftz.v4.bf16", 4),
        several("max", "bf16", "noftz.v4.bf16x2", 8),
    ]);
}
