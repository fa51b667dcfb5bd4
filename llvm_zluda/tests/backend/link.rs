//! Our link, held against `ld.lld`, `llvm-readobj` and the rules of AMD's loader.

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use llvm_zluda::{LLVM_BIN_DIR, LinkError, OptLevel, Output, kernel_resources, link};
use object::{
    LittleEndian as LE, Object, ObjectSection, ObjectSymbol, RelocationFlags, SymbolSection,
    read::elf::ElfFile64,
};

use crate::{
    loader::{Loaded, R_AMDGPU_RELATIVE64},
    support::{object, try_compile},
};

const PROGRAM: &str = include_str!("program.ll");
const IMPORTED: u64 = 0x7f00_1234_5000;

fn imports() -> BTreeMap<&'static str, u64> {
    [
        ("imported", IMPORTED),
        ("imported_constant", 0x7f00_9000_0000),
    ]
    .into()
}

fn our_link(object: &[u8]) -> Vec<u8> {
    link(object, |name| imports().get(name).copied()).unwrap()
}

/// Runs one of LLVM's tools on `input`. It must have no complaint.
fn run_tool(name: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("input"), input).unwrap();
    let output = Command::new(Path::new(LLVM_BIN_DIR).join(name))
        .args(arguments)
        .arg("input")
        .current_dir(&folder)
        .output()
        .unwrap_or_else(|error| panic!("cannot run {name}: {error}"));
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(output.status.success());
    output.stdout
}

fn lld_link(object: &[u8]) -> Vec<u8> {
    run_tool("ld.lld", &["-shared", "-o", "-"], object)
}

/// Each section of `object` as it is in memory, with every relocated field blanked, and where
/// those fields lead. Two right links give the same, however they lay the file out.
fn meaning(object: &[u8], loaded: &Loaded) -> Vec<(Vec<u8>, Vec<String>)> {
    let input = ElfFile64::<LE>::parse(object).unwrap();
    let names = [".text", ".rodata", ".data.rel.ro", ".data", ".bss", ".note"];
    let section_meaning = |name| {
        let section = input.section_by_name(name).expect(name);
        let start = loaded.section(name);
        assert_eq!(start % section.align(), 0);
        let mut bytes = loaded.bytes(start, section.size()).to_vec();
        let mut targets = Vec::new();
        for (offset, relocation) in section.relocations() {
            let RelocationFlags::Elf { r_type } = relocation.flags() else {
                unreachable!()
            };
            let here = start + offset;
            let (size, target) = follow(loaded, here, r_type.0);
            bytes[offset as usize..][..size].fill(0);
            targets.extend(target.map(|target| loaded.describe(target)));
        }
        (bytes, targets)
    };
    names.map(section_meaning).into()
}

/// The size of the relocated field at `here`, and the address that the GPU gets from it.
fn follow(loaded: &Loaded, here: u64, kind: u32) -> (usize, Option<u64>) {
    // `s_getpc_b64`, then two additions whose literals are the halves of a distance.
    let pc_relative = || {
        let distance = u64::from(loaded.word(here)) | u64::from(loaded.word(here + 8)) << 32;
        (here - 4).wrapping_add(distance)
    };
    match kind {
        3 => (8, Some(loaded.pointer(here))),
        // A descriptor's entry offset is 16 bytes in, and counts from the descriptor's start.
        5 => (8, Some((here - 16).wrapping_add(loaded.pointer(here)))),
        8 => (4, Some(loaded.pointer(pc_relative()))),
        10 => (4, Some(pc_relative())),
        9 | 11 => (4, None),
        _ => panic!("unexpected relocation type {kind}"),
    }
}

fn exports(loaded: &Loaded) -> BTreeMap<String, impl PartialEq + std::fmt::Debug + use<>> {
    let defined = loaded
        .file
        .dynamic_symbols()
        .filter(|it| !it.is_undefined());
    defined
        .map(|symbol| {
            let name = symbol.name().unwrap();
            let in_symtab = loaded.file.symbol_by_name(name).unwrap();
            assert_eq!(symbol.address(), in_symtab.address());
            (name.to_owned(), (symbol.flags(), symbol.size()))
        })
        .collect()
}

#[test]
fn agrees_with_lld() {
    for level in [OptLevel::None, OptLevel::Full] {
        let object = try_compile(PROGRAM, level, Output::Object).unwrap();
        let (our_file, lld_file) = (our_link(&object), lld_link(&object));
        // The identification, type and machine; then the flags.
        assert_eq!(our_file[..24], lld_file[..24]);
        assert_eq!(our_file[48..52], lld_file[48..52]);

        let ours = Loaded::new(&our_file, &BTreeMap::new());
        let lld = Loaded::new(&lld_file, &imports());
        assert_eq!(exports(&ours), exports(&lld));
        assert_eq!(meaning(&object, &ours), meaning(&object, &lld));
    }
}

#[test]
fn references_lead_where_the_program_says() {
    let object = object(PROGRAM);
    let file = our_link(&object);
    let loaded = Loaded::new(&file, &BTreeMap::new());
    let element = |array, index: u64| loaded.pointer(loaded.symbol(array) + 8 * index);

    assert_eq!(element("pointers", 0), loaded.symbol("counters") + 8);
    assert_eq!(element("pointers", 1), IMPORTED + 4);
    assert_eq!(element("pointers", 2), loaded.symbol("zeros"));
    assert_eq!(element("functions", 0), loaded.symbol("double"));
    assert_eq!(element("functions", 1), loaded.symbol("square"));

    let (_, from_code) = &meaning(&object, &loaded)[0];
    for target in ["square+0", "counters+0", "hidden+0", "0x7f0012345000"] {
        assert!(from_code.contains(&target.to_owned()), "{from_code:?}");
    }
}

#[test]
fn keeps_the_loaders_rules() {
    let file = our_link(&object(PROGRAM));
    // Loading checks the file's type and the order of its segments.
    let loaded = Loaded::new(&file, &BTreeMap::new());

    // Two variable addresses and two function addresses in data, and `counters` in the GOT.
    assert_eq!(loaded.relocation_types, [R_AMDGPU_RELATIVE64; 5]);
    for symbol in loaded.file.symbols().chain(loaded.file.dynamic_symbols()) {
        assert!(matches!(symbol.section(), SymbolSection::Section(_)));
    }
    for kernel in ["calls", "variables"] {
        let descriptor = format!("{kernel}.kd");
        assert!(exports(&loaded).contains_key(kernel));
        assert!(exports(&loaded).contains_key(&descriptor));

        let (entry, descriptor) = (loaded.symbol(kernel), loaded.symbol(&descriptor));
        assert_eq!((entry % 256, descriptor % 64), (0, 0));
        assert_eq!(
            descriptor.wrapping_add(loaded.pointer(descriptor + 16)),
            entry
        );
    }
}

const ONE_IMPORT: &str = "
    @imported = external addrspace(1) global i32
    define amdgpu_kernel void @k() {
        store i32 1, ptr addrspace(1) @imported
        ret void
    }";

#[test]
fn an_import_leaves_the_loader_nothing_to_do() {
    let file = our_link(&object(ONE_IMPORT));
    let loaded = Loaded::new(&file, &BTreeMap::new());
    assert_eq!(loaded.pointer(loaded.section(".got")), IMPORTED);
    assert!(loaded.file.section_by_name(".rela.dyn").is_none());
}

#[test]
fn llvm_readobj_finds_no_fault() {
    for ir in [PROGRAM, ONE_IMPORT, ""] {
        let arguments = [
            "--all",
            "--dyn-symbols",
            "--dyn-relocations",
            "--hash-table",
        ];
        let report = run_tool("llvm-readobj", &arguments, &our_link(&object(ir)));
        let report = String::from_utf8(report).unwrap();
        for expected in ["SharedObject", "PT_NOTE", "amdhsa.kernels", "gfx1100"] {
            assert!(report.contains(expected), "no {expected} in {report}");
        }
    }
}

#[test]
fn an_undefined_symbol_is_named() {
    let result = link(&object(ONE_IMPORT), |_| None);
    assert_eq!(result, Err(LinkError::Undefined("imported".into())));
}

#[test]
fn an_import_that_bypasses_the_got_is_refused() {
    let object = object(&ONE_IMPORT.replace("external", "external hidden"));
    let refusal = LinkError::UnsupportedRelocation {
        kind: 10,
        symbol: "imported".into(),
    };
    assert_eq!(link(&object, |_| Some(IMPORTED)), Err(refusal));
}

#[test]
fn only_a_whole_relocatable_object_is_linked() {
    let object = object(PROGRAM);
    let linked = our_link(&object);
    for bad in [&object[..0], &object[..object.len() - 1], &linked] {
        assert!(matches!(link(bad, |_| None), Err(LinkError::Malformed(_))));
    }
}

#[test]
fn no_damaged_byte_causes_a_panic() {
    let mut object = object(ONE_IMPORT);
    let mut refused = 0;
    for index in 0..object.len() {
        let original = object[index];
        for damage in [0, 0x08, 0xff] {
            object[index] = damage;
            refused += usize::from(link(&object, |_| Some(IMPORTED)).is_err());
            let _ = kernel_resources(&object);
        }
        object[index] = original;
    }
    assert!(refused > 0);
}
