//! Modules that grow in one direction each.

use crate::control;

pub struct Shape {
    pub name: &'static str,
    /// The smaller of the two sizes that are measured.
    size: usize,
    /// Whether a larger size would pass a limit.
    is_at_limit: bool,
    /// Whether its bodies are read only as kernels reach them.
    pub is_outlined: bool,
    items: fn(usize) -> String,
}

impl Shape {
    pub fn size(&self, scale: usize) -> usize {
        self.size * if self.is_at_limit { 1 } else { scale }
    }

    pub fn module(&self, size: usize) -> String {
        format!(
            ".version 8.0\n.target sm_80\n.address_size 64\n{}",
            (self.items)(size)
        )
    }
}

const fn shape(name: &'static str, size: usize, items: fn(usize) -> String) -> Shape {
    Shape {
        name,
        size,
        is_at_limit: false,
        is_outlined: false,
        items,
    }
}

pub const SHAPES: &[Shape] = &[
    shape("instructions", 2000, instructions),
    shape("registers", 5000, registers),
    shape("float modes", 2000, float_modes),
    shape("pointers", 2000, pointers),
    shape("atomics", 2000, atomics),
    shape("matrix products", 1000, matrix_products),
    shape("matrix loops", 500, matrix_loops),
    shape("blocks", 2000, control::blocks),
    shape("nested loops", 2000, control::nested_loops),
    shape("divergent shuffles", 500, control::divergent_shuffles),
    shape("divergent loops", 500, control::divergent_loops),
    shape("early returns", 1000, control::early_returns),
    shape("early continues", 1000, control::early_continues),
    shape("else ifs", 1000, control::else_ifs),
    shape("switch cases", 500, control::switch_cases),
    shape("spin locks", 500, control::spin_locks),
    shape("polling loops", 500, control::polling_loops),
    shape("impatient polls", 500, control::impatient_polls),
    shape("swapping loops", 500, control::swapping_loops),
    shape("variables", 2000, variables),
    shape("sparse rows", 20000, sparse_rows),
    shape("functions", 1000, functions),
    Shape {
        is_at_limit: true,
        ..shape("call depth", 100, call_depth)
    },
    Shape {
        is_at_limit: true,
        ..shape("parameters", 400, parameters)
    },
    shape("function pointers", 500, function_pointers),
    shape("call table", 500, call_table),
    shape("kernels", 500, kernels),
    Shape {
        is_outlined: true,
        ..shape("kernels in outline", 500, kernels)
    },
];

pub fn repeat(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| text(index) + "\n").collect()
}

/// The body has an address in `%data` and a thread's own number in `%x`, which is stored at the end.
pub fn kernel(name: &str, body: &str) -> String {
    format!(
        ".entry {name}(.param .u64 data) {{
        .reg .pred %p; .reg .b32 %x, %y; .reg .b64 %data, %at;
        ld.param.u64 %data, [data]; cvta.to.global.u64 %data, %data; mov.u32 %x, %tid.x;
        {body}
        st.global.u32 [%data], %x; ret; }}"
    )
}

fn instructions(count: usize) -> String {
    let step = |i| {
        format!(
            "add.s64 %data, %data, {i}; ld.global.f32 %y, [%data]; fma.rm.ftz.f32 %x, %x, %y, %y;
            div.rn.f32 %x, %x, %y; add.cc.u32 %x, %x, %y;"
        )
    };
    kernel("k", &repeat(count, step))
}

/// All are live at once. Half are numbered and half have declarations of their own.
fn registers(count: usize) -> String {
    let fill = repeat(count, |i| {
        format!(".reg .b64 a{i}; add.s64 a{i}, %data, {i}; ld.global.u32 %r{i}, [a{i}];")
    });
    let drain = repeat(count, |i| format!("st.global.u32 [a{i}+4], %r{i};"));
    kernel(
        "k",
        &format!(".reg .b32 %r<{count}>; {fill} middle: {drain}"),
    )
}

/// Values that may be subnormal go through a chain of copies to instructions of every mode.
fn float_modes(count: usize) -> String {
    let step = |i| {
        let mode = ["rn", "rz.ftz", "rp", "rn.ftz"][i % 4];
        format!(
            "selp.b32 %f{}, %f{i}, %x, %p; mul.{mode}.f32 %x, %x, %f{i};",
            i + 1
        )
    };
    kernel(
        "k",
        &format!(".reg .b32 %f<{}>; {}", count + 1, repeat(count, step)),
    )
}

/// Each comes from the one that the text gives after it, in the loop's last turn.
fn pointers(count: usize) -> String {
    let step = |i| format!("add.s64 %a{i}, %a{}, 4; st.u32 [%a{i}], %x;", i + 1);
    let (registers, steps) = (count + 1, repeat(count, step));
    let body = format!(
        ".local .b32 frame[4]; .reg .b64 %a<{registers}>;
        again: {steps} cvta.local.u64 %a{count}, frame; @%p bra again;"
    );
    kernel("k", &body)
}

fn atomics(count: usize) -> String {
    let step = |_| {
        "add.s64 %data, %data, 8; atom.global.add.f32 %y, [%data], %x; red.global.max.s32 [%data+4], %y;".into()
    };
    kernel("k", &repeat(count, step))
}

/// Loads factors from the address `%s{i}`, and adds their product to the sums numbered `sums`.
fn product(i: usize, sums: usize) -> String {
    let sums = format!("{{%c{sums}, %d{sums}, %e{sums}, %f{sums}}}");
    format!(
        "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {{%m0, %m1, %m2, %m3}}, [%s{i}];
        ldmatrix.sync.aligned.m8n8.x2.shared.b16 {{%m4, %m5}}, [%s{i}+512];
        mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {sums}, {{%m0, %m1, %m2, %m3}}, {{%m4, %m5}}, {sums};"
    )
}

/// Each part's address comes from that of the one before.
fn matrix_kernel(count: usize, part: impl Fn(usize) -> String) -> String {
    let parts = repeat(count, |i| {
        format!("add.s32 %s{}, %s{i}, 16; {}", i + 1, part(i))
    });
    let n = count + 1;
    let registers = format!(".reg .b32 %m<6>, %s<{n}>, %c<{n}>, %d<{n}>, %e<{n}>, %f<{n}>;");
    kernel(
        "k",
        &format!("{registers} shl.b32 %s0, %x, 4; {parts} mov.b32 %x, %c0;"),
    )
}

fn matrix_products(count: usize) -> String {
    matrix_kernel(count, |i| product(i, 0))
}

fn matrix_loops(count: usize) -> String {
    matrix_kernel(count, |i| {
        let test = "add.s32 %y, %y, 1; setp.lt.s32 %p, %y, 9;";
        format!(
            "turn{i}: {} {test} @%p bra turn{i}; st.global.f32 [%data], %c{i};",
            product(i, i)
        )
    })
}

fn sparse_rows(count: usize) -> String {
    let rows = vec!["{1, 2}"; count].join(",");
    format!(
        ".global .u32 rows[][4096] = {{{rows}}}; {}",
        kernel("k", "ld.global.u32 %x, [rows];")
    )
}

/// Each global variable points to the one before it.
fn variables(count: usize) -> String {
    let declare = |i| format!(".global .u64 g{} = g{i}; .shared .u8 s{i};", i + 1);
    let copy = |i| format!("ld.global.u64 %at, [g{i}]; st.shared.u8 [s{i}], %at;");
    format!(
        ".global .u64 g0; {} {}",
        repeat(count, declare),
        kernel("k", &repeat(count, copy))
    )
}

fn function(index: usize, body: &str) -> String {
    format!(
        ".func (.reg .b32 out) f{index}(.reg .b32 x) {{ add.s32 out, x, {index}; {body} ret; }}"
    )
}

/// A tree of calls, whose leaves end the thread.
fn functions(count: usize) -> String {
    let call = |callee| match callee < count {
        true => format!("call (out), f{callee}, (out);"),
        false => "{ .reg .pred p; setp.eq.s32 p, x, 0; @p exit; }".into(),
    };
    let define = |i| function(i, &(call(2 * i + 1) + &call(2 * i + 2)));
    repeat(count, |i| define(count - 1 - i)) + &kernel("k", "call (%x), f0, (%x);")
}

/// Each calls the next twice, and the innermost has a barrier. Inlining them all would never end.
fn call_depth(count: usize) -> String {
    let callers = repeat(count, |i| {
        function(i + 1, &format!("call (out), f{i}, (out);").repeat(2))
    });
    function(0, "bar.sync 0;") + &callers + &kernel("k", &format!("call (%x), f{count}, (%x);"))
}

fn parameters(count: usize) -> String {
    let list = |item: fn(usize) -> String| Vec::from_iter((0..count).map(item)).join(",");
    let (params, arguments) = (list(|i| format!(".reg .b32 p{i}")), list(|_| "%x".into()));
    let calls = format!("call (%x), f, ({arguments});").repeat(10);
    format!(
        ".func (.reg .b32 out) f({params}) {{ bar.sync 0; }} {}",
        kernel("k", &calls)
    )
}

/// Each of as many calls names a table of all the functions.
fn call_table(count: usize) -> String {
    let entries = Vec::from_iter((0..count).map(|i| format!("f{i}"))).join(",");
    let call = |i| {
        format!(
            "ld.global.u64 %at, [table+{}]; call (%x), %at, (%x), table;",
            8 * i
        )
    };
    let table = format!(".global .u64 table[] = {{{entries}}};");
    repeat(count, |i| function(i, "")) + &table + &kernel("k", &repeat(count, call))
}

/// Any of the calls may reach any of the functions.
fn function_pointers(count: usize) -> String {
    let call = |i| {
        format!(
            "mov.u64 %at, f{i}; atom.global.exch.b64 %at, [%data], %at;
            {{ shape: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (%x), %at, (%x), shape; }}"
        )
    };
    repeat(count, |i| function(i, "")) + &kernel("k", &repeat(count, call))
}

/// Each has a function and a variable of its own.
fn kernels(count: usize) -> String {
    repeat(count, |i| {
        let body = format!("ld.global.u32 %y, [g{i}]; call (%x), f{i}, (%y);");
        format!(
            ".global .u32 g{i}; {} {}",
            function(i, ""),
            kernel(&format!("k{i}"), &body)
        )
    })
}
