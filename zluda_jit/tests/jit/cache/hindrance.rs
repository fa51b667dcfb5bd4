//! Ways to make writes fail that need no privilege, and that hold for root too.

use std::{io, mem::offset_of};

use libc::{BPF_ABS, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_LD, BPF_RET, BPF_W, sock_filter};

/// More than a writer adds to the tally, and less than any entry of a kernel.
const ROOM: u32 = 256;

/// Takes from this thread the capabilities by which root overrides a file's mode.
pub fn obey_permissions() {
    const CAPABILITY_VERSION_3: u32 = 0x2008_0522;
    let (this_thread, none) = ([CAPABILITY_VERSION_3, 0], [0_u32; 6]);
    // SAFETY: these have the layouts of the header and of the two sets of capabilities.
    succeed(unsafe { libc::syscall(libc::SYS_capset, &this_thread, &none) });
}

/// Makes each write of this thread fail that has more than [`ROOM`] bytes.
pub fn fill_the_disk() {
    let step = |code: u32, k, jf| sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0);
    let mut steps = [
        load(offset_of!(libc::seccomp_data, nr)),
        step(BPF_JMP | BPF_JEQ, libc::SYS_write as u32, 3),
        // The low half of the third argument, which is the count.
        load(offset_of!(libc::seccomp_data, args) + 2 * size_of::<u64>()),
        step(BPF_JMP | BPF_JGT, ROOM, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::ENOSPC as u32, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let filter = libc::sock_fprog {
        len: steps.len() as u16,
        filter: steps.as_mut_ptr(),
    };
    // SAFETY: the first call takes only numbers, and the second a filter that outlives it.
    unsafe {
        succeed(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64).into());
        succeed(
            libc::prctl(
                libc::PR_SET_SECCOMP,
                u64::from(libc::SECCOMP_MODE_FILTER),
                &filter,
            )
            .into(),
        );
    }
}

/// As `ulimit -f` does, for the whole process.
pub fn limit_files() {
    let limit = libc::rlimit {
        rlim_cur: ROOM.into(),
        rlim_max: ROOM.into(),
    };
    // SAFETY: the pointer is to a live `rlimit`.
    succeed(unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) }.into());
}

#[track_caller]
fn succeed(status: i64) {
    assert_eq!(status, 0, "{}", io::Error::last_os_error());
}
