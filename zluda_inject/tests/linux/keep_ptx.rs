//! Clients of mock compilers, which print their name and the options that reach them.

use std::{env, fs};

use super::{Installation, stdout};

const LIBRARY: &str = "libzluda_keep_ptx.so";

const COMPILER: &str = r#"
#include <stdio.h>
int FUNCTION(void *handle, int count, const char **options) {
    printf("%s", NAME);
    for (int i = 0; i < count; i++) printf(" %s", options && options[i] ? options[i] : "null");
    puts("");
    return (long)handle;
}"#;

/// Takes a function, then libraries up to `--`, then options.
const LOADING_CLIENT: &str = r#"
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
    int end = 2;
    while (strcmp(words[end], "--")) end++;
    int (*functions[8])(void *, int, char **);
    for (int i = 2; i < end; i++) {
        /* More often than there are forwarders. */
        for (int n = 0; n < 100; n++) {
            void *library = dlopen(words[i], RTLD_NOW);
            if (!library) return puts(dlsym(RTLD_DEFAULT, words[1]) ? "found" : "absent") < 0;
            dlclose(library);
        }
        functions[i] = dlsym(dlopen(words[i], RTLD_NOW), words[1]);
    }
    for (int i = 2; i < end; i++)
        if (functions[i]((void *)7, count - end - 1, words + end + 1) != 7) return 1;
}"#;

impl Installation {
    fn keeping_ptx() -> Self {
        let this = Self::new();
        let built = env::current_exe().unwrap().with_file_name(LIBRARY);
        fs::hard_link(built, this.path("lib").join(LIBRARY)).unwrap();
        fs::create_dir(this.path("wheel")).unwrap();
        this.compile(LOADING_CLIENT, &["-ldl", "-o", "client"]);
        this
    }

    fn add_compiler(&self, file: &str, function: &str, name: &str) {
        let flags = format!(
            "-shared -fPIC -DFUNCTION={function} -DNAME=\"{name}\" \
             -Wl,-soname,{file},--default-symver -o wheel/{file}"
        );
        self.compile(COMPILER, &Vec::from_iter(flags.split(' ')));
    }

    fn output(&self, line: &str) -> String {
        stdout(&mut self.launcher(&Vec::from_iter(line.split(' '))))
    }
}

#[test]
fn nvrtc_keeps_ptx_where_it_would_drop_it() {
    let installation = Installation::keeping_ptx();
    installation.add_compiler("libnvrtc.so.13", "nvrtcCompileProgram", "nvrtc");
    for (options, added) in [
        ("-arch=sm_80 -DX", " -lineinfo"),
        ("--gpu-architecture=sm_80", " -lineinfo"),
        ("-arch sm_80", " -lineinfo"),
        ("-arch=compute_80 -Dsm_80", ""),
        ("-arch=sm_80 -G", ""),
        ("--generate-line-info -arch=sm_80", ""),
    ] {
        let line = format!("./client nvrtcCompileProgram wheel/libnvrtc.so.13 -- {options}");
        assert_eq!(
            installation.output(&line),
            format!("nvrtc {options}{added}")
        );
    }
}

#[test]
fn nvjitlink_keeps_ptx_under_each_name_of_its_function() {
    let installation = Installation::keeping_ptx();
    for function in ["nvJitLinkCreate", "__nvJitLinkCreate_12_9"] {
        installation.add_compiler("libnvJitLink.so.12", function, "link");
        let run = |options| {
            installation.output(&format!(
                "./client {function} wheel/libnvJitLink.so.12 -- {options}"
            ))
        };
        assert_eq!(run("-arch=sm_80 -lto"), "link -arch=sm_80 -lto -lineinfo");
        assert_eq!(run("-arch=sm_80 -g"), "link -arch=sm_80 -g");
        assert_eq!(run("-lto -ptx"), "link -lto -ptx");
    }
}

#[test]
fn each_version_in_a_process_gets_its_own_calls() {
    let installation = Installation::keeping_ptx();
    installation.add_compiler("libnvrtc-1a2b.so.12", "nvrtcCompileProgram", "old");
    installation.add_compiler("libnvrtc.so.13", "nvrtcCompileProgram", "new");
    assert_eq!(
        installation.output(
            "./client nvrtcCompileProgram wheel/libnvrtc-1a2b.so.12 wheel/libnvrtc.so.13 -- -arch=sm_80"
        ),
        "old -arch=sm_80 -lineinfo\nnew -arch=sm_80 -lineinfo"
    );
}

#[test]
fn a_linked_client_is_served_however_it_binds() {
    let installation = Installation::keeping_ptx();
    installation.add_compiler("libnvrtc.so.13", "nvrtcCompileProgram", "nvrtc");
    let source = r#"
        int nvrtcCompileProgram(void *, int, const char **);
        int main(void) {
            const char *options[] = {"-arch=sm_80", 0};
            nvrtcCompileProgram(0, 1, options);
            nvrtcCompileProgram(0, 2, options);
            nvrtcCompileProgram(0, 1, 0);
            nvrtcCompileProgram(0, -1, options);
        }"#;
    for binding in ["-Wl,-z,lazy", "-Wl,-z,now", "-fno-plt"] {
        let link = ["wheel/libnvrtc.so.13", "-Wl,-rpath,$ORIGIN/wheel"];
        installation.compile(source, &[binding, link[0], link[1], "-o", "app"]);
        assert_eq!(
            installation.output("./app"),
            "nvrtc -arch=sm_80 -lineinfo\nnvrtc -arch=sm_80 null\nnvrtc null\nnvrtc"
        );
    }
}

#[test]
fn a_compiler_that_is_absent_stays_absent() {
    let installation = Installation::keeping_ptx();
    // No machine has this version.
    let line = "./client nvrtcCompileProgram libnvrtc.so.1 --";
    assert_eq!(installation.output(line), "absent");
}

#[test]
fn the_users_variables_are_never_overridden() {
    let installation = Installation::keeping_ptx();
    let environment = |set: &[(&str, &str)]| {
        let mut command = installation.launcher(&["bin/zluda_with", "/usr/bin/env"]);
        let all = stdout(command.env_clear().envs(set.iter().copied()));
        let others = all.lines().filter(|it| !it.starts_with("LD_LIBRARY_PATH="));
        Vec::from_iter(others.map(str::to_owned))
    };
    let audit = installation.path("lib").join(LIBRARY);
    assert_eq!(
        environment(&[
            ("NVCC_APPEND_FLAGS", "-O1"),
            ("TRITON_DISABLE_LINE_INFO", "")
        ]),
        [
            "CUPY_COMPILE_WITH_PTX=1",
            "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=8192",
            &format!("LD_AUDIT={}", audit.display()),
            "NVCC_APPEND_FLAGS=-O1",
            "PYCUDA_DEFAULT_NVCC_FLAGS=-lineinfo",
            "TRITON_DISABLE_LINE_INFO=",
        ]
    );
    assert!(environment(&[]).contains(&"NVCC_APPEND_FLAGS=-lineinfo".to_owned()));
    assert_eq!(
        environment(&[("ZLUDA_KEEP_PTX", "0")]),
        ["ZLUDA_KEEP_PTX=0"]
    );
}

#[test]
fn a_program_starts_whose_library_has_static_thread_locals() {
    const LIBRARY: &str = r#"
        __thread char cache[SIZE] __attribute__((tls_model("initial-exec"))) = "started";
        char *state(void) { return cache; }"#;
    const PROGRAM: &str =
        "char *state(void); int puts(const char *); int main() { puts(state()); }";
    let installation = Installation::keeping_ptx();
    let build =
        |size| installation.compile(LIBRARY, &["-shared", "-fPIC", size, "-o", "libtls.so"]);
    build("-DSIZE=6000");
    installation.compile(PROGRAM, &["./libtls.so", "-o", "program"]);
    assert_eq!(installation.output("./program"), "started");

    build("-DSIZE=60000");
    let mut launcher = installation.launcher(&["./program"]);
    launcher.env("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=65536");
    assert_eq!(stdout(&mut launcher), "started");
}
