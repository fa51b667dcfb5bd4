//! Changes symbols in the mapped copy of a library.
//!
//! Every way to a function reads its symbol: `dlsym`, a call, or taking its address. The loader's
//! own `la_symbind64` misses the last, and calls compiled with `-fno-plt`.

use std::fs::File;
use std::mem::offset_of;
use std::path::Path;

use object::elf::{PF_R, PF_W, PF_X, PT_LOAD, STT_FUNC, Sym64};
use object::read::elf::{ElfFile64, ProgramHeader, SectionHeader, Sym};
use object::{NativeEndian, ReadCache};

use crate::compiler::Compiler;
use crate::forward;

/// `base` is what the loader adds to each address in the file.
pub fn redirect(path: &Path, base: usize, compiler: Compiler) -> Option<()> {
    let file = ReadCache::new(File::open(path).ok()?);
    let elf = ElfFile64::<NativeEndian, _>::parse(&file).ok()?;
    let endian = elf.endian();
    let symbols = elf.elf_dynamic_symbol_table();
    let section = elf.elf_section_table().section(symbols.section()).ok()?;
    let (start, size) = (section.sh_addr(endian), section.sh_size(endian));
    let end = start.checked_add(size)?;
    let segment = elf.elf_program_headers().iter().find(|it| {
        let offset = start.checked_sub(it.p_vaddr(endian));
        it.p_type(endian) == PT_LOAD
            && offset.is_some()
            && end - it.p_vaddr(endian) <= it.p_memsz(endian)
    })?;
    let rights = [
        (PF_R, libc::PROT_READ),
        (PF_W, libc::PROT_WRITE),
        (PF_X, libc::PROT_EXEC),
    ];
    let rights = rights.iter();
    let rights = rights.filter(|(flag, _)| segment.p_flags(endian).0 & flag.0 != 0);
    let protection = rights.fold(libc::PROT_NONE, |all, (_, right)| all | right);

    for (index, symbol) in symbols.enumerate() {
        let is_wanted = symbol.st_type() == STT_FUNC
            && !symbol.is_undefined(endian)
            && (symbols.symbol_name(endian, symbol)).is_ok_and(|it| compiler.takes_options(it));
        if is_wanted {
            let real = base.wrapping_add(symbol.st_value(endian) as usize);
            let forwarder = forward::claim(base, real, compiler)?;
            let offset = index.0 * size_of::<Sym64<NativeEndian>>()
                + offset_of!(Sym64<NativeEndian>, st_value);
            let value = base.wrapping_add(start as usize).wrapping_add(offset);
            // SAFETY: this is a symbol's value in a segment that the loader has mapped with that
            // protection. The loader holds its lock, and nothing uses the library yet.
            unsafe { overwrite(value, forwarder.wrapping_sub(base), protection) }?;
        }
    }
    Some(())
}

/// # Safety
///
/// `address` must be that of an aligned word that nobody else uses, in a page of that `protection`.
unsafe fn overwrite(address: usize, value: usize, protection: i32) -> Option<()> {
    // SAFETY: `sysconf` has no preconditions.
    let page_size = usize::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).ok()?;
    let page = (address - address.checked_rem(page_size)?) as *mut libc::c_void;
    // SAFETY: the page never has fewer rights than before, and is written only once it allows that.
    unsafe {
        if libc::mprotect(page, page_size, protection | libc::PROT_WRITE) != 0 {
            return None;
        }
        (address as *mut usize).write(value);
        libc::mprotect(page, page_size, protection);
    }
    Some(())
}
