//! Compares each instruction family with a plain evaluator written from the PTX manual.
//!
//! The evaluators that other tests need too are in `zluda_reference`.

mod harness;

mod approximate;
mod narrow;
mod video;

use harness::sweep;
use zluda_reference::forms;

/// A test for each list of [`forms`], which hands it to the named function of the harness.
macro_rules! families {
    ($($family:ident { $($check:ident: $($list:ident),+;)+ })+) => {$(
        mod $family {$($(
            #[test]
            fn $list() {
                crate::harness::$check(crate::forms::$family::$list());
            }
        )+)+}
    )+};
}

families! {
    bits {
        check: logic, shifts, counts_and_searches, fields, masks_and_extensions, permutations;
        check_briefly: lookup_tables;
    }
    carry {
        check: links_of_a_chain, wide_numbers;
    }
    compare {
        check: classes;
        check_briefly: integers, singles_and_doubles, halves, brain_floats, selections;
    }
    convert {
        check: floats, brain_floats;
        check_briefly: integers, integers_in_wider_registers, integers_to_floats, floats_to_integers,
            brain_floats_and_integers;
    }
    float {
        check: single_precision, double_precision, quotients_and_roots, half_precision,
            brain_float_sums_and_products, pairs_of_singles, signs, extremes, extremes_of_magnitudes,
            extremes_of_three, rounded_products_stay_apart, nested_extremes, unlisted_forms;
        check_briefly: mixed_precision;
    }
    integer {
        check: signs, sums_and_extremes, pairs_and_relu, products, products_of_24_bits, quotients,
            dot_products;
    }
    movement {
        check: packing, packing_128_bits;
    }
}

#[test]
#[ignore = "tries every 16-bit input"]
fn sweep_exact_forms() {
    use forms::{bits, convert, float, integer};
    for list in [
        bits::negations,
        integer::signs,
        float::sign_changes,
        convert::integers,
        convert::integers_to_floats,
        convert::floats_to_integers,
        convert::floats,
        convert::brain_floats,
        convert::brain_floats_and_integers,
    ] {
        sweep(list());
    }
}
