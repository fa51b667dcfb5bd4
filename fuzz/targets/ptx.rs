#![no_main]

use zluda_fuzz::targets::ptx::TARGET;

libfuzzer_sys::fuzz_target!(init: TARGET.sow(), |input: &[u8]| {
    TARGET.run(input);
});

// Few changes of single bytes get past the parser.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    if seed.is_multiple_of(3) {
        return libfuzzer_sys::fuzzer_mutate(data, size, room);
    }
    let mutant = TARGET.mutant(&data[..size], seed.into());
    let size = mutant.len().min(room);
    data[..size].copy_from_slice(&mutant[..size]);
    size
});
