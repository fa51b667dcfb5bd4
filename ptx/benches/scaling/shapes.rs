//! Modules that grow in one direction each.

pub struct Shape {
    pub name: &'static str,
    /// The smaller of the two sizes that are measured.
    pub size: usize,
    items: fn(usize) -> String,
}

impl Shape {
    pub fn module(&self, size: usize) -> String {
        format!(
            ".version 8.0\n.target sm_80\n.address_size 64\n{}",
            (self.items)(size)
        )
    }
}

const fn shape(name: &'static str, size: usize, items: fn(usize) -> String) -> Shape {
    Shape { name, size, items }
}

pub const SHAPES: &[Shape] = &[
    shape("instructions", 2000, instructions),
    shape("registers", 5000, registers),
    shape("blocks", 2000, blocks),
    shape("nested loops", 2000, nested_loops),
    shape("divergent shuffles", 500, divergent_shuffles),
    shape("spin locks", 500, spin_locks),
    shape("variables", 2000, variables),
    shape("functions", 1000, functions),
    shape("function pointers", 500, function_pointers),
    shape("kernels", 500, kernels),
];

fn repeat(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| text(index) + "\n").collect()
}

/// The body has an address in `%data` and a thread's own number in `%x`, which is stored at the end.
fn kernel(name: &str, body: &str) -> String {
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

/// Each block has a register of its own, and branches far ahead or far back.
fn blocks(count: usize) -> String {
    let block = |i| {
        let other = (i * 7919 + 13) % count;
        format!("b{i}: add.s32 %r{i}, %r{other}, %x; setp.eq.s32 %p, %r{i}, 7; @%p bra b{other};")
    };
    kernel(
        "k",
        &format!(".reg .b32 %r<{count}>; {}", repeat(count, block)),
    )
}

fn nested_loops(count: usize) -> String {
    let heads = repeat(count, |i| format!("head{i}: add.s32 %x, %x, 1;"));
    let tails = repeat(count, |i| {
        format!(
            "ld.global.u32 %y, [%data]; setp.lt.s32 %p, %x, %y; @%p bra head{};",
            count - 1 - i
        )
    });
    kernel("k", &(heads + &tails))
}

fn divergent_shuffles(count: usize) -> String {
    let diamond = |i| {
        format!(
            "setp.lt.s32 %p, %x, {i}; @%p bra else{i};
            shfl.sync.bfly.b32 %x, %x, 1, 31, -1; bra end{i};
            else{i}: shfl.sync.bfly.b32 %x, %x, 2, 31, -1;
            end{i}: bar.sync 0;"
        )
    };
    kernel("k", &repeat(count, diamond))
}

fn spin_locks(count: usize) -> String {
    let section = |i| {
        format!(
            "spin{i}: atom.global.cas.b32 %y, [%data], 0, 1; setp.ne.s32 %p, %y, 0; @%p bra spin{i};
            st.global.u32 [%data+4], %x; atom.global.exch.b32 %y, [%data], 0;"
        )
    };
    kernel("k", &repeat(count, section))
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

/// One chain of calls, whose innermost function ends the thread.
fn functions(count: usize) -> String {
    let callers = repeat(count, |i| {
        function(i + 1, &format!("call (out), f{i}, (out);"))
    });
    function(0, "exit;") + &callers + &kernel("k", &format!("call (%x), f{count}, (%x);"))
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
