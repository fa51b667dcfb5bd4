//! The disk cache: what it keeps apart, what it evicts, and what it survives.

mod hindrance;
mod unwritable;

use std::{
    collections::BTreeMap,
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt, symlink},
    path::PathBuf,
    thread,
};

use llvm_zluda::Target;
use tempfile::TempDir;
use zluda_jit::{
    Image, LoadOptions, Module,
    cache::{Cache, CacheError, entry},
};

use crate::unit;

const ROOMY: u64 = 1 << 30;

struct Place {
    parent: TempDir,
    cache: Cache,
}

impl Place {
    fn new(max_bytes: u64) -> Self {
        let parent = TempDir::new().unwrap();
        let cache = Cache::new(parent.path(), max_bytes);
        Self { parent, cache }
    }

    /// Each entry with its inode, which is another once the entry has been written again.
    fn entries(&self) -> BTreeMap<PathBuf, u64> {
        let files = fs::read_dir(self.cache.folder()).into_iter().flatten();
        let files = files
            .map(Result::unwrap)
            .map(|it| (it.path(), it.metadata().unwrap().ino()));
        files
            .filter(|(path, _)| path.extension().is_some_and(|it| it == "entry"))
            .collect()
    }

    /// Compiles kernel `a` of [`storing`], and gives the entry that this added.
    fn add(&self, value: u32) -> PathBuf {
        let before = self.entries();
        code(Some(&self.cache), &storing(value), 0);
        self.entries()
            .into_keys()
            .find(|path| !before.contains_key(path))
            .unwrap()
    }

    #[track_caller]
    fn assert_compiles_rightly(&self, value: u32) {
        let body = storing(value);
        assert!(code(Some(&self.cache), &body, 0) == code(None, &body, 0));
    }
}

fn storing(value: u32) -> String {
    format!(
        ".global .u32 x; .global .u32 y;
         .entry a() {{ st.u32 [y], {value}; }} .entry b() {{ st.u32 [x], {value}; trap; }}"
    )
}

/// All that the driver learns of a kernel, from a module of its own as in a new process.
fn code(cache: Option<&Cache>, body: &str, kernel: usize) -> (Vec<u8>, String) {
    let options = LoadOptions {
        cache,
        ..LoadOptions::default()
    };
    let module = Module::load_with(&Image::from_bytes(unit(body).as_bytes()), options).unwrap();
    let compiled = module
        .compile(kernel, Target::find("gfx1100").unwrap())
        .unwrap();
    let facts = (
        compiled.resources(),
        compiled.services(),
        compiled.takes_grid_workspace(),
    );
    let object = compiled.link(&[0x1000, 0x2000], Some(0x3000)).unwrap();
    (object, format!("{facts:?}"))
}

#[test]
fn a_hit_gives_what_the_compiler_gives_and_writes_nothing() {
    let place = Place::new(ROOMY);
    let cases = [(storing(1), 0), (storing(1), 1), (storing(2), 0)];
    let all = |cache| {
        cases
            .each_ref()
            .map(|(body, kernel)| code(cache, body, *kernel))
    };
    let expected = all(None);
    assert!(all(Some(&place.cache)) == expected);
    let written = place.entries();
    assert_eq!(written.len(), 3);
    assert!(all(Some(&place.cache)) == expected);
    assert_eq!(place.entries(), written);
}

#[test]
fn code_with_probes_is_kept_apart() {
    let (place, text) = (Place::new(ROOMY), unit(&storing(1)));
    let options = LoadOptions {
        cache: Some(&place.cache),
        ..LoadOptions::default()
    };
    let module = Module::load_with(&Image::from_bytes(text.as_bytes()), options).unwrap();
    let target = Target::find("gfx1100").unwrap();
    module.with_probes().compile(0, target).unwrap();
    place.assert_compiles_rightly(1);
    assert_eq!(place.entries().len(), 2);
}

#[test]
fn a_damaged_or_foreign_entry_is_compiled_again_and_replaced() {
    let place = Place::new(ROOMY);
    let (path, other) = (place.add(1), place.add(2));
    let good = fs::read(&path).unwrap();
    let flipped = [0, 4, 8, 24, 40, good.len() / 2, good.len() - 1].map(|at| {
        let mut bytes = good.clone();
        bytes[at] ^= 1;
        bytes
    });
    let cut = [0, 39, 40, good.len() - 1].map(|length| good[..length].to_vec());
    let others = [fs::read(other).unwrap(), [&good[..], b"more"].concat()];
    for bad in flipped.into_iter().chain(cut).chain(others) {
        fs::write(&path, bad).unwrap();
        place.assert_compiles_rightly(1);
        assert!(fs::read(&path).unwrap() == good);
    }
    fs::remove_file(&path).unwrap();
    fs::create_dir(&path).unwrap();
    place.assert_compiles_rightly(1);
}

#[test]
fn a_cache_that_takes_nothing_fails_no_kernel() {
    let too_small = Place::new(100);
    let in_the_way = Place::new(ROOMY);
    fs::write(in_the_way.cache.folder(), "a file").unwrap();
    let full = Place::new(ROOMY);
    full.cache.prepare().unwrap();
    symlink("/dev/full", full.cache.folder().join("tally")).unwrap();
    for place in [too_small, in_the_way, full] {
        place.assert_compiles_rightly(1);
        assert!(place.entries().is_empty());
    }
}

/// A cache with room for this many of [`Place::add`]'s entries.
fn with_room_for(entries: u64) -> Place {
    let sample = Place::new(ROOMY);
    sample.add(1);
    Place::new(entries * sample.cache.usage().unwrap().bytes)
}

#[test]
fn the_entry_that_was_used_longest_ago_is_evicted() {
    let place = with_room_for(4);
    let [first, second, _, fourth] = [1, 2, 3, 4].map(|value| place.add(value));
    assert_eq!(place.entries().len(), 4);
    place.assert_compiles_rightly(1);
    let fifth = place.add(5);
    assert!(!second.exists());
    assert!(first.exists() && fourth.exists() && fifth.exists());
    assert!(place.cache.usage().unwrap().bytes <= place.cache.max_bytes());
}

#[test]
fn what_a_killed_writer_left_is_evicted_even_without_the_tally() {
    let place = with_room_for(2);
    place.cache.prepare().unwrap();
    let partial = place.cache.folder().join("left.partial");
    fs::write(&partial, vec![0; place.cache.max_bytes() as usize]).unwrap();
    place.add(1);
    assert!(!partial.exists());
}

#[test]
fn writers_readers_and_clearing_do_not_disturb_one_another() {
    let place = &with_room_for(2);
    let expected = &[0, 1, 2].map(|value| code(None, &storing(value), 0));
    thread::scope(|scope| {
        for first in 0..4 {
            scope.spawn(move || {
                for value in (first..first + 6).map(|turn| turn % 3) {
                    let found = code(Some(&place.cache), &storing(value), 0);
                    assert!(found == expected[value as usize]);
                }
                place.cache.clear().unwrap();
            });
        }
    });
}

#[test]
fn the_folder_is_private_and_one_that_is_not_is_not_used() {
    let place = Place::new(ROOMY);
    let folder = place.cache.folder();
    let mode = || fs::metadata(folder).unwrap().mode() & 0o777;
    let set_mode = |mode| fs::set_permissions(folder, Permissions::from_mode(mode)).unwrap();
    let entry = place.add(1);
    assert_eq!(mode(), 0o700);
    set_mode(0o755);
    place.add(2);
    assert_eq!(mode(), 0o700);

    set_mode(0o777);
    let last_use = || fs::metadata(&entry).unwrap().modified().unwrap();
    let before = (place.entries(), last_use());
    place.assert_compiles_rightly(1);
    place.assert_compiles_rightly(3);
    assert_eq!((place.entries(), last_use()), before);
    assert!(matches!(place.cache.usage(), Err(CacheError::NotPrivate)));
}

#[test]
fn clearing_removes_only_our_files() {
    let place = Place::new(ROOMY);
    place.add(1);
    let others = [place.parent.path(), place.cache.folder()].map(|it| it.join("index"));
    others.iter().for_each(|it| fs::write(it, "kept").unwrap());
    assert_eq!(place.cache.clear().unwrap().entries, 1);
    assert!(place.entries().is_empty() && others.iter().all(|it| it.exists()));
}

#[test]
fn a_file_past_the_limit_is_replaced_unread() {
    let place = Place::new(ROOMY);
    let path = place.add(1);
    let good = fs::read(&path).unwrap();
    let file = fs::File::options().write(true).open(&path).unwrap();
    // Sparse, and larger than any memory.
    file.set_len(entry::MAX_BYTES << 12).unwrap();
    place.assert_compiles_rightly(1);
    assert!(fs::read(&path).unwrap() == good);
}
