#![no_main]

use zluda_fuzz::targets::linker_output::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.sow(), |input: &[u8]| {
    TARGET.run(input);
});
