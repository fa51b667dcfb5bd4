#![no_main]

use zluda_fuzz::targets::fat_binary::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.sow(), |input: &[u8]| {
    TARGET.run(input);
});
