//! The limits on PTX, with the figures that `docs/limits.md` states.

use zluda_tests::api::{
    CUDA_ERROR_INVALID_PTX as INVALID, CUDA_ERROR_NOT_SUPPORTED as UNSUPPORTED,
    CUDA_ERROR_OUT_OF_MEMORY,
};

use crate::case::{Case, Input};

const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";
const TEXT_BYTES: usize = 256 << 20;

pub fn cases() -> Vec<Case> {
    [text(), declarations(), variables(), calls(), code()]
        .into_iter()
        .flatten()
        .collect()
}

/// The body has an address in `%a` and the thread's number in `%x`, which is stored at the end.
fn module(items: &str, body: &str) -> String {
    format!(
        "{HEADER}{items}
        .entry k(.param .u64 a) {{
            .reg .pred %p; .reg .b32 %x; .reg .b64 %a;
            ld.param.u64 %a, [a]; mov.u32 %x, %tid.x; setp.eq.u32 %p, %x, 0;
            {body}
            st.global.u32 [%a], %x; ret;
        }}"
    )
}

fn kernel(body: &str) -> String {
    module("", body)
}

fn repeat(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| text(index) + "\n").collect()
}

fn list(count: usize, text: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(text)).join(",")
}

fn nest(depth: usize, open: &str, inside: &str, close: &str) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

fn text() -> Vec<Case> {
    let (length, nesting) = ("limit of 256 MiB for a module's PTX", "limit of 64 levels");
    let blocks = |depth| move || kernel(&nest(depth, "{", "", "}"));
    let value = |open, close| {
        move || {
            module(
                &format!(".global .u32 v = {};", nest(100_000, open, "1", close)),
                "",
            )
        }
    };
    let dimensions = |count| move || module(&format!(".global .u32 v{};", "[1]".repeat(count)), "");
    vec![
        Case::refused("too much text", UNSUPPORTED, length, || {
            " ".repeat(TEXT_BYTES + 1)
        }),
        Case::refused("too long a file", UNSUPPORTED, length, || {
            Input::File(kernel(&" ".repeat(1000)).into(), 1 << 33)
        }),
        Case::accepted("64 nested blocks", blocks(64)),
        Case::refused("65 nested blocks", INVALID, nesting, blocks(65)),
        Case::refused("a million open blocks", INVALID, nesting, || {
            kernel(&"{".repeat(1_000_000))
        }),
        Case::refused("nested parentheses", INVALID, nesting, value("(", ")")),
        Case::refused("nested operators", INVALID, nesting, value("-", "")),
        Case::refused("nested initialisers", INVALID, nesting, value("{", "}")),
        Case::accepted("64 dimensions", dimensions(64)),
        Case::refused("65 dimensions", UNSUPPORTED, nesting, dimensions(65)),
    ]
}

fn declarations() -> Vec<Case> {
    let registers = "limit of 16777216 registers";
    // The kernel has three of its own.
    let numbered = |count: u32| move || kernel(&format!(".reg .b32 %r<{count}>; mov.u32 %r9, 1;"));
    let params = |count, shape: &'static str| {
        let params = move || list(count, |i| format!(".param .b8 p{i}{shape}"));
        move || format!("{HEADER}.entry k({}) {{ ret; }}", params())
    };
    vec![
        Case::accepted("the most registers", numbered((1 << 24) - 3)),
        Case::refused(
            "one register too many",
            UNSUPPORTED,
            registers,
            numbered((1 << 24) - 2),
        ),
        Case::refused(
            "four billion registers",
            UNSUPPORTED,
            registers,
            numbered(4_000_000_000),
        ),
        Case::refused("registers in vectors", UNSUPPORTED, registers, || {
            kernel(".reg .v4 .b32 %r<5000000>;")
        }),
        Case::refused("registers in many scopes", UNSUPPORTED, registers, || {
            kernel(&"{ .reg .b32 %r<10000>; }".repeat(2000))
        }),
        Case::refused(
            "registers after 20000 call targets",
            UNSUPPORTED,
            registers,
            || {
                let params =
                    Vec::from_iter((0..4000).map(|i| format!(".param .b8 p{i}"))).join(",");
                let lists =
                    String::from_iter((0..20_000).map(|i| format!("t{i}: .calltargets f;\n")));
                kernel(&format!(
                    ".func f({params}); {lists} .reg .b32 %r<20000000>;"
                ))
            },
        ),
        Case::accepted("4096 parameters", params(4096, "")),
        Case::refused(
            "4097 parameters",
            UNSUPPORTED,
            "limit of 4096 parameters",
            params(4097, ""),
        ),
        Case::accepted("the largest kernel parameter", params(1, "[32764]")),
        Case::refused(
            "too large a kernel parameter",
            INVALID,
            "limit of 32764 bytes",
            params(1, "[32765]"),
        ),
    ]
}

fn variables() -> Vec<Case> {
    let (size, local, shared) = ("limit of 1 TiB", "limit of 512 KiB", "limit of 16 MiB");
    let declared = |text: &'static str| move || module(text, "");
    let used = |text: &'static str| move || kernel(&format!("{text} st.volatile.u32 [v], %x;"));
    vec![
        Case::refused(
            "too large a variable",
            UNSUPPORTED,
            size,
            declared(".global .b8 v[1099511627777];"),
        ),
        Case::refused(
            "dimensions that overflow",
            UNSUPPORTED,
            size,
            declared(".const .b64 v[4294967296][4294967296][2];"),
        ),
        Case::refused(
            "a sparse initialiser of 1 TiB",
            CUDA_ERROR_OUT_OF_MEMORY,
            "",
            || {
                let rows = list(1024, |_| "{1}".into());
                module(
                    &format!(".global .b8 v[1024][1073741824] = {{{rows}}};"),
                    "",
                )
            },
        ),
        Case::refused(
            "a managed variable of 1 TiB",
            CUDA_ERROR_OUT_OF_MEMORY,
            "",
            declared(".global .attribute(.managed) .b8 v[1099511627776] = {1};"),
        ),
        Case::accepted(
            "the largest alignment",
            used(".global .align 65536 .u32 v;"),
        ),
        Case::refused(
            "too large an alignment",
            UNSUPPORTED,
            "limit of 64 KiB for an alignment",
            used(".local .align 131072 .u32 v;"),
        ),
        Case::accepted("the largest local variable", || {
            kernel(".local .b8 v[524288];")
        }),
        Case::refused(
            "too large a local variable",
            UNSUPPORTED,
            local,
            used(".local .b8 v[524289];"),
        ),
        Case::refused(
            "the same where no path leads",
            UNSUPPORTED,
            local,
            used("bra on; .local .b8 v[524289]; on:"),
        ),
        Case::refused(
            "shared variables whose sum overflows",
            UNSUPPORTED,
            shared,
            used(".shared .b8 v[2147483648], w[2147483648]; st.volatile.u32 [w], %x;"),
        ),
    ]
}

fn calls() -> Vec<Case> {
    let wide = |bytes: u32, calls| {
        move || {
            let callee = format!(".func f(.param .b8 p[{bytes}]) {{ ret; }}");
            module(
                &callee,
                &format!(".param .b8 q[{bytes}]; {}", "call f, (q);".repeat(calls)),
            )
        }
    };
    let chain = |depth: usize| {
        move || {
            let callers = repeat(depth - 1, |i| {
                format!(".func f{}() {{ call f{}; }}", i + 2, i + 1)
            });
            module(
                &format!(".func f1() {{ ret; }} {callers}"),
                &format!("call f{depth};"),
            )
        }
    };
    vec![
        Case::refused(
            "too wide a call",
            UNSUPPORTED,
            "limit of 64 KiB for a call",
            wide(65537, 1),
        ),
        Case::refused(
            "many wide calls",
            UNSUPPORTED,
            EXPANSION,
            wide(65536, 10_000),
        ),
        Case::accepted("1024 nested calls", chain(1024)),
        Case::refused(
            "1025 nested calls",
            UNSUPPORTED,
            "limit of 1024 levels for calls",
            chain(1025),
        ),
    ]
}

const EXPANSION: &str = "limit of 1048576 instructions";

fn code() -> Vec<Case> {
    let analysis = "limit of 8388608 steps";
    let loops = |depth: usize| {
        move || {
            let heads = repeat(depth, |i| format!("head{i}: add.u32 %x, %x, 1;"));
            let tails = repeat(depth, |i| format!("@%p bra head{};", depth - 1 - i));
            kernel(&format!("{heads} bar.sync 0; {tails}"))
        }
    };
    let tables = "limit of 1048576 targets";
    vec![
        Case::refused(
            "a table of four billion targets",
            UNSUPPORTED,
            tables,
            || kernel("L0: table: .branchtargets L<4000000000>;"),
        ),
        Case::refused("many uses of a long table", UNSUPPORTED, tables, || {
            let labels = repeat(10_000, |i| format!("L{i}: brx.idx %x, table;"));
            kernel(&format!("table: .branchtargets L<10000>; {labels}"))
        }),
        Case::refused(
            "many tests for many constants",
            UNSUPPORTED,
            EXPANSION,
            || {
                let constants = repeat(5000, |i| format!(".const .u32 c{i};"));
                let tests = repeat(5000, |i| {
                    format!("mov.u64 %a, c{i}; isspacep.const %p, %a;")
                });
                module(&constants, &tests)
            },
        ),
        Case::accepted("64 loops around a barrier", loops(64)),
        Case::refused(
            "10,000 loops around a barrier",
            UNSUPPORTED,
            analysis,
            loops(10_000),
        ),
        Case::refused(
            "3,000 branches around shuffles",
            UNSUPPORTED,
            analysis,
            || {
                let shuffle = "shfl.sync.bfly.b32 %x, %x, 1, 31, -1;";
                let case = |i| format!("@%q{i} bra else{i}; {shuffle} bra end; else{i}:");
                let tests = repeat(3000, |i| format!("setp.eq.u32 %q{i}, %x, {i}; {}", case(i)));
                kernel(&format!(".reg .pred %q<3000>; {tests} end:"))
            },
        ),
        Case::refused("many long ways to a trap", UNSUPPORTED, EXPANSION, || {
            let wait = "wait: ld.volatile.u32 %x, [%a]; setp.eq.u32 %p, %x, 0; @%p bra wait;";
            let branches = "@%p bra fail;".repeat(10_000);
            let way = "add.u32 %x, %x, 1;".repeat(250);
            kernel(&format!(
                "{wait} {branches} bra end; fail: {way} trap; end:"
            ))
        }),
    ]
}
