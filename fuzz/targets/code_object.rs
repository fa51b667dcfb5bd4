#![no_main]

use zluda_fuzz::targets::code_object::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.sow(), |input: &[u8]| {
    TARGET.run(input);
});
