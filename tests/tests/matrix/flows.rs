//! Matrices on their way between loads, products and other code, which the compiler follows so that
//! it need not convert them. The numbers are small integers, so every sum is exact.

use std::array;

use fastrand::Rng;
use zluda_tests::{Context, Result, Shape};

use crate::{
    element::Element::{self, F16, F32, S8, S32},
    kernel,
};

const STEPS: usize = 3;
/// A step has 16 rows of A and then 16 columns of B, of 32 bytes each.
const STEP_BYTES: usize = 1024;

/// An element of the 16 × 16 sums.
struct Place {
    row: usize,
    column: usize,
    /// What it starts as.
    start: i32,
    /// Its row's product with each column of B, in each step.
    products: [[i32; 16]; STEPS],
}

impl Place {
    fn own(&self, step: usize) -> i32 {
        self.products[step][self.column]
    }

    fn total(&self) -> i32 {
        self.start + (0..STEPS).map(|step| self.own(step)).sum::<i32>()
    }

    /// From the manual's layout of `mma.m16n8`.
    fn lane(&self) -> usize {
        self.row % 8 * 4 + self.column % 8 / 2
    }
}

/// Runs `before`, and then `body` for each step, on halves and on bytes. `c0` to `c3` are the left
/// half of the sums and `c4` to `c7` the right. The words in capitals are in `expand`.
fn check(before: &str, body: &str, expected: impl Fn(&Place) -> i32) -> Result {
    let (context, mut rng) = (Context::new()?, Rng::with_seed(1));
    for (factor, sum) in [(F16, F32), (S8, S32)] {
        let depth = 256 / factor.bits();
        let lines: Vec<Vec<i32>> = (0..(STEPS + 1) * 32)
            .map(|_| (0..depth).map(|_| rng.i32(-3..=3)).collect())
            .collect();
        let bytes =
            |&value: &i32| encode(factor, value).to_le_bytes()[..factor.bits() / 8].to_vec();
        let factors =
            context.upload(&lines.iter().flatten().flat_map(bytes).collect::<Vec<_>>())?;
        let start = |index: usize| index as i32 - 100;
        let sums: Vec<_> = (0..256).map(|index| encode(sum, start(index))).collect();
        let sums = context.upload(&sums)?;

        let text = expand(&module(before, body), factor);
        let kernel = context.load(text)?.function("test")?;
        kernel.launch(Shape::linear(1, 32), &[&factors, &sums, &(STEPS as u64)])?;
        for (index, found) in sums.download::<u32>()?.into_iter().enumerate() {
            let (row, column) = (index / 16, index % 16);
            let product = |step: usize, column: usize| {
                let (a, b) = (&lines[step * 32 + row], &lines[step * 32 + 16 + column]);
                a.iter().zip(b).map(|(a, b)| a * b).sum()
            };
            let place = Place {
                row,
                column,
                start: start(index),
                products: array::from_fn(|step| array::from_fn(|column| product(step, column))),
            };
            let expected = encode(sum, expected(&place));
            assert_eq!(found, expected, "{factor:?}, row {row}, column {column}");
        }
    }
    Ok(())
}

fn encode(element: Element, value: i32) -> u32 {
    match element {
        F16 | F32 => element.nearest(value.into()) as u32,
        _ => value.cast_unsigned(),
    }
}

fn module(before: &str, body: &str) -> String {
    let copy = |at| format!("ld.global.b64 word, [factors+{at}]; st.shared.b64 [t+{at}], word;\n");
    let total = (STEPS + 1) * STEP_BYTES;
    let copies: String = (0..total).step_by(256).map(copy).collect();
    let places = || (0..8).map(|i| (i, (i & 1) * 4 + (i & 2) * 256 + (i & 4) * 8));
    let load = |(i, at)| format!("ld.global.b32 c{i}, [sums+{at}];\n");
    let store = |(i, at)| format!("st.global.b32 [sums+{at}], c{i};\n");
    let (loads, stores): (String, String) =
        (places().map(load).collect(), places().map(store).collect());
    let body = format!(
        ".shared .align 16 .b8 tiles[{total}];
        .reg .b32 a<4>, b<4>, c<8>, t, u, rows, columns, other; .reg .b64 word; .reg .pred p;
        mov.u32 t, tiles; mad.lo.u32 t, thread, 8, t;
        mad.wide.u32 factors, thread, 8, factors;
        {copies}
        bar.sync 0;
        shr.u32 t, thread, 2; mad.wide.u32 sums, t, 64, sums;
        and.b32 t, thread, 3; mad.wide.u32 sums, t, 8, sums;
        {loads}
        mov.u32 rows, tiles; add.u32 columns, rows, 512;
        and.b32 t, thread, 15; mad.lo.u32 rows, t, 32, rows;
        and.b32 u, thread, 16; add.u32 rows, rows, u; mad.lo.u32 columns, u, 16, columns;
        and.b32 t, thread, 7; mad.lo.u32 columns, t, 32, columns;
        and.b32 t, thread, 8; mad.lo.u32 columns, t, 2, columns;
        {before}
    again:
        {body}
        add.u32 rows, rows, {STEP_BYTES}; add.u32 columns, columns, {STEP_BYTES};
        sub.u64 steps, steps, 1; setp.ne.u64 p, steps, 0; @p bra again;
    done:
        {stores}"
    );
    kernel::module(&["factors", "sums", "steps"], &body)
}

fn expand(text: &str, factor: Element) -> String {
    let (form, add) = match factor {
        F16 => ("m16n8k16.row.col.f32.f16.f16.f32", "add.f32"),
        _ => ("m16n8k32.row.col.s32.s8.s8.s32", "add.s32"),
    };
    let words = [
        ("LOAD_A", "LDMATRIX.x4 {a0, a1, a2, a3}, [rows]"),
        ("LOAD_B", "LDMATRIX.x4 {b0, b1, b2, b3}, [columns]"),
        (
            "LEFT",
            "MMA {c0, c1, c2, c3}, {a0, a1, a2, a3}, {b0, b1}, {c0, c1, c2, c3}",
        ),
        (
            "RIGHT",
            "MMA {c4, c5, c6, c7}, {a0, a1, a2, a3}, {b2, b3}, {c4, c5, c6, c7}",
        ),
        ("LDMATRIX", "ldmatrix.sync.aligned.m8n8.shared.b16"),
        ("MMA", &format!("mma.sync.aligned.{form}")),
        ("ADD", add),
    ];
    (words.iter()).fold(text.to_owned(), |text, (word, meaning)| {
        text.replace(word, meaning)
    })
}

#[test]
fn a_plain_loop() -> Result {
    check("", "LOAD_A; LOAD_B; LEFT; RIGHT;", Place::total)
}

#[test]
fn a_product_without_a_partner() -> Result {
    let expected = |it: &Place| if it.column < 8 { it.total() } else { it.start };
    check("", "LOAD_A; LOAD_B; LEFT;", expected)
}

#[test]
fn columns_from_two_loads() -> Result {
    let first = "LOAD_A; LDMATRIX.x2 {b0, b1}, [columns]; LEFT;";
    let by_offset = "LDMATRIX.x2 {b2, b3}, [columns+256]; RIGHT;";
    check("", &[first, by_offset].concat(), Place::total)?;
    let by_address = "add.u32 other, columns, 256; LDMATRIX.x2 {b2, b3}, [other]; RIGHT;";
    check("", &[first, by_address].concat(), Place::total)
}

#[test]
fn an_address_whose_base_moves_on() -> Result {
    let body = "add.u32 other, rows, 0; add.u32 rows, rows, 512;
        LDMATRIX.x4 {a0, a1, a2, a3}, [other]; LOAD_B; LEFT; RIGHT; sub.u32 rows, rows, 512;";
    check("", body, Place::total)
}

#[test]
fn factors_loaded_a_turn_ahead() -> Result {
    let ahead =
        "LDMATRIX.x4 {a0, a1, a2, a3}, [rows+1024]; LDMATRIX.x4 {b0, b1, b2, b3}, [columns+1024];";
    check(
        "LOAD_A; LOAD_B;",
        &format!("LEFT; RIGHT; {ahead}"),
        Place::total,
    )
}

#[test]
fn memory_that_changes_between_two_loads() -> Result {
    let body = "LOAD_A; LDMATRIX.x2 {b0, b1}, [columns]; bar.warp.sync -1;
        setp.lt.u32 p, thread, 16; selp.u32 other, columns, rows, p;
        st.shared.v4.b32 [other], {0, 0, 0, 0}; bar.warp.sync -1;
        LDMATRIX.x2 {b2, b3}, [columns+256]; LEFT; RIGHT;";
    check("", body, Place::total)
}

#[test]
fn sums_that_every_turn_scales() -> Result {
    let double = |i| format!("ADD c{i}, c{i}, c{i};");
    let doubled: String = (0..8).map(double).collect();
    let first = |it: &Place| (0..STEPS).fold(it.start, |sum, step| 2 * sum + it.own(step));
    check(
        "",
        &format!("{doubled} LOAD_A; LOAD_B; LEFT; RIGHT;"),
        first,
    )?;
    let last = |it: &Place| (0..STEPS).fold(it.start, |sum, step| 2 * (sum + it.own(step)));
    check("", &format!("LOAD_A; LOAD_B; LEFT; RIGHT; {doubled}"), last)
}

#[test]
fn sums_that_some_lanes_clear() -> Result {
    let clear: String = (0..8).map(|i| format!("mov.b32 c{i}, 0;")).collect();
    let body = format!(
        "setp.lt.u32 p, thread, 11; @p bra kept; {clear} kept: LOAD_A; LOAD_B; LEFT; RIGHT;"
    );
    check("", &body, |it| {
        if it.lane() < 11 {
            it.total()
        } else {
            it.own(STEPS - 1)
        }
    })
}

#[test]
fn a_factor_that_some_lanes_clear() -> Result {
    let body = "LOAD_A; LOAD_B; setp.ge.u32 p, thread, 12; @p mov.b32 a0, 0; @p mov.b32 a2, 0; LEFT; RIGHT;";
    check("", body, |it| {
        if (3..8).contains(&it.row) {
            it.start
        } else {
            it.total()
        }
    })
}

#[test]
fn halves_that_change_places() -> Result {
    let swap = |i| {
        format!(
            "mov.b32 t, c{i}; mov.b32 c{i}, c{0}; mov.b32 c{0}, t;",
            i + 4
        )
    };
    let swaps: String = (0..4).map(swap).collect();
    let body = format!("LOAD_A; LOAD_B; LEFT; RIGHT; bra.uni swap; swap: {swaps}");
    check("", &body, |it| {
        let start = it.start + (it.column ^ 8) as i32 - it.column as i32;
        let other = it.column ^ 8;
        start + it.products[0][other] + it.own(1) + it.products[2][other]
    })
}

#[test]
fn a_product_that_needs_the_one_beside_it() -> Result {
    let body =
        "LOAD_A; LOAD_B; LEFT; MMA {c0, c1, c2, c3}, {a0, a1, a2, a3}, {b2, b3}, {c0, c1, c2, c3};";
    check("", body, |it| match it.column {
        ..8 => {
            it.total()
                + (it.products.iter())
                    .map(|step| step[it.column + 8])
                    .sum::<i32>()
        }
        _ => it.start,
    })
}

#[test]
fn a_loop_that_is_skipped() -> Result {
    let skip = "setp.ne.u64 p, steps, 0; @p bra done;";
    check(skip, "LOAD_A; LOAD_B; LEFT; RIGHT;", |it| it.start)
}

#[test]
fn part_of_a_warp_that_never_multiplies() -> Result {
    let leave = "setp.ge.u32 p, thread, 11; @p ret;";
    let body = "setp.lt.u64 p, steps, 100; @p bra idle; LOAD_A; LOAD_B; LEFT; RIGHT; idle:";
    check(leave, body, |it| it.start)
}

#[test]
fn sums_that_some_lanes_clear_past_a_way_out() -> Result {
    let clear: String = (0..8).map(|i| format!("mov.b32 c{i}, 0;")).collect();
    for never in ["@p trap;", "@p ret;", "@!p bra idle; LEFT; idle:"] {
        let body = format!(
            "LOAD_A; LOAD_B; setp.lt.u32 p, thread, 11; @p bra kept;
            setp.gt.u64 p, steps, 100; {never} {clear} kept: LEFT; RIGHT;"
        );
        check("", &body, |it| match it.lane() {
            ..11 => it.total(),
            _ => it.own(STEPS - 1),
        })?;
    }
    Ok(())
}

#[test]
fn a_way_out_that_some_lanes_take() -> Result {
    let body = "LOAD_A; LOAD_B; LEFT; RIGHT; setp.eq.u64 p, steps, 1;
        setp.lt.and.u32 p, thread, 5, p; @p bra done; setp.eq.u64 p, steps, 1; @p ret;";
    check("", body, |it| match it.lane() {
        ..5 => it.total(),
        _ => it.start,
    })
}
