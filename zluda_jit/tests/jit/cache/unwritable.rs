//! A cache that can be read, and takes nothing more.

use std::{
    env,
    fs::{self, Permissions},
    io::ErrorKind,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::Command,
    thread,
};

use llvm_zluda::Target;
use zluda_jit::{Image, Module, Precompiled, cache::CacheError};

use super::{Place, ROOMY, hindrance, storing};
use crate::unit;

/// After `hinder`, a cache with one entry must still give that, and refuse another for this reason.
fn assert_only_reads(place: &Place, hinder: fn(), why: ErrorKind) {
    let before = place.entries();
    let precompile = |value| {
        let module = Module::load(&Image::from_bytes(unit(&storing(value)).as_bytes())).unwrap();
        module
            .precompile(0, Target::find("gfx1100").unwrap(), &place.cache)
            .unwrap()
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            hinder();
            assert!(matches!(precompile(1), Precompiled::Found(_)));
            let refused = precompile(2);
            assert!(
                matches!(&refused, Precompiled::NotStored(CacheError::Io(it)) if it.kind() == why),
                "{refused:?}"
            );
            place.assert_compiles_rightly(1);
            place.assert_compiles_rightly(2);
        });
    });
    assert_eq!(place.entries(), before);
    assert_eq!(
        place.cache.usage().unwrap().entries,
        1,
        "a partial file is left"
    );
}

#[test]
fn a_read_only_cache_is_read() {
    let place = Place::new(ROOMY);
    let set_mode =
        |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    set_mode(&place.add(1), 0o400);
    set_mode(&place.cache.folder().join("tally"), 0o400);
    set_mode(place.cache.folder(), 0o500);
    assert_only_reads(
        &place,
        hindrance::obey_permissions,
        ErrorKind::PermissionDenied,
    );
    set_mode(place.cache.folder(), 0o700);
}

#[test]
fn a_disk_that_fills_up_under_an_entry_keeps_none_of_it() {
    let place = Place::new(ROOMY);
    place.add(1);
    assert_only_reads(&place, hindrance::fill_the_disk, ErrorKind::StorageFull);
}

/// The limit holds for a whole process, so this test starts itself again.
#[test]
fn a_limit_on_the_size_of_files_ends_no_program() {
    const NAME: &str = "cache::unwritable::a_limit_on_the_size_of_files_ends_no_program";
    const IS_CHILD: &str = "ZLUDA_TEST_IS_CHILD";
    if env::var_os(IS_CHILD).is_some() {
        let place = Place::new(ROOMY);
        place.add(1);
        return assert_only_reads(&place, hindrance::limit_files, ErrorKind::FileTooLarge);
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child
        .args(["--exact", NAME])
        .env(IS_CHILD, "1")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(
        printed.contains("ok. 1 passed"),
        "{}\n{printed}",
        output.status
    );
}
