//! Archives, and the objects, libraries and Windows DLLs in which images are searched for too.

use zluda_images::*;
use zluda_jit::{Image, Linker, Module, image::find_images};

use super::image;
use crate::{Target, mutate, samples};

pub const TARGET: Target = Target {
    check,
    seeds,
    mutate: mutate::fields,
};

fn check(input: &[u8]) -> bool {
    let mut linker = Linker::default();
    let is_added = linker.add_file(input, "input").is_ok();
    let Ok(found) = find_images(input) else {
        assert!(!is_added, "the linker took a file that cannot be read");
        return false;
    };
    for found in &found {
        image::check(&found.image);
    }
    // This one needs a member of the seeds.
    let [main, _] = samples::linkable();
    linker.add_file(main.as_bytes(), "main").unwrap();
    if let Ok(linked) = linker.complete() {
        assert!(is_added, "a file that was refused defined a symbol");
        Module::load(&Image::from_bytes(&linked.image)).expect("the linker's output loads");
    }
    is_added
}

fn seeds() -> Vec<Vec<u8>> {
    let [_, needed] = samples::linkable();
    let unit = container(&[entry(PTX, 80, 0, &needed)]);
    let no_symbols = cubin(&[(".symtab", &[0; 24][..]), (".strtab", b"\0")]);
    let empty_link = container(&[binary_entry(CUBIN, 80, 0, no_symbols)]);

    let separate = host_object(&[("__nv_relfatbin", &unit)]);
    let whole = host_object(&[(".nv_fatbin", [&empty_link[..], &[0; 8], &unit].concat())]);
    let machine_code = host_object(&[("__nv_relfatbin", without_ptx())]);
    let program = program(&unit);
    vec![
        archive(&[
            ("a.o/", &separate),
            ("note/", b"odd"),
            ("b.o/", &machine_code),
        ]),
        archive(&[
            ("/", &[0; 4]),
            ("//", b"a_long_name_of_a_member.o/\n"),
            ("/0", &whole),
        ]),
        archive(&[("#1/8", &[b"in_bsd.o", &separate[..]].concat())]),
        samples::clang(&program, "--target=x86_64-linux-gnu -fPIC -shared"),
        samples::clang(
            &program,
            "--target=x86_64-pc-windows-msvc -shared -Wl,/noentry",
        ),
        whole,
    ]
}

/// As nvcc leaves a program with one device link.
fn program(unit: &[u8]) -> String {
    let list = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("{byte},")));
    format!(
        "#define IN(name) __attribute__((section(name), used))
        IN(\".nv_fatbin\") static const unsigned char output[] = {{{}}};
        IN(\"__nv_relfatbin\") static const unsigned char unit[] = {{{}}};
        IN(\".nvFatBinSegment\") struct {{ int magic, version; const void *container, *units; }}
        wrappers[] = {{{{0x466243b1, 2, output}}, {{0x466243b1, 1, unit}}}};",
        list(&without_ptx()),
        list(unit),
    )
}
