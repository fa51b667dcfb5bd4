//! PTX means the same to each command, however its text was saved.

#[path = "../../../../tests/src/text_forms.rs"]
mod forms;

use self::forms::*;
use crate::workplace::{Outcome, Workplace, ZLUDA, assert_says};

fn zluda(command: &str, text: &[u8]) -> Outcome {
    let place = Workplace::new();
    place.write("café.ptx", text);
    let mut command = place.command(ZLUDA, &format!("{command} café.ptx"));
    command.env("CUDA_CACHE_PATH", "cache");
    Outcome::of(command.env_remove("CUDA_CACHE_DISABLE"))
}

const COMPILE: &str = "compile --emit asm -o -";
const PRECOMPILE: &str = "precompile --target gfx1100";

#[test]
fn every_form_compiles_to_the_same_code() {
    let clean = zluda(COMPILE, &CLEAN.1(&sample(STORE, 0))).succeeded();
    assert_says(&clean, &["global_store_b32"]);
    for (name, form) in READABLE {
        let [small, large] = PADDINGS.map(|padding| form(&sample(STORE, padding)));
        assert_eq!(zluda(COMPILE, &small).succeeded(), clean, "{name}");
        assert_says(&zluda(PRECOMPILE, &large).succeeded(), &["1 compiled"]);
    }
}

#[test]
fn errors_keep_their_lines() {
    for (_, form) in READABLE {
        for instruction in FAULTY {
            let outcome = zluda("check", &form(&sample(instruction, 0))).ended_with(1);
            assert_says(&outcome.stdout, &["café.ptx:12:1\n"]);
        }
    }
}

#[test]
fn utf16_is_named() {
    for (_, form) in UTF_16 {
        for command in ["check", COMPILE] {
            let outcome = zluda(command, &form(&sample(STORE, 0))).ended_with(1);
            assert_says(&(outcome.stdout + &outcome.stderr), &["UTF-16; save it as"]);
        }
    }
}
