//! PyCUDA's own tests. It has no wheel, so it is built from its source package, which holds them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::Result;

use super::Suite;
use crate::dist::{Dist, Profile};
use crate::install::clients::CURAND;
use crate::install::nvidia::{CUDA_13, LICENCE_NOTICE};
use crate::install::pinned::{self, Pinned, Registry, STAMP};
use crate::process::{Run, announce};
use crate::{os, workspace};

const VERSION: &str = "2026.1";
/// Where NVIDIA's wheels put their part of the toolkit.
const TOOLKIT: &str = "nvidia/cu13";

const DEPENDENCIES: Pinned = Pinned {
    name: "pycuda-dependencies",
    registry: Registry::PyPi,
    packages: &[
        "mako==1.4.3",
        "markupsafe==3.0.4",
        "numpy==2.4.6",
        "nvidia-cuda-profiler-api==13.4.92",
        "platformdirs==4.16.0",
        "pytools==2026.1.1",
        "setuptools==84.2.1",
        "siphash24==1.9",
        "typing_extensions==4.16.0",
    ],
    notice: Some(LICENCE_NOTICE),
};

pub fn suite(profile: Profile) -> Result<Suite> {
    let parts = Parts {
        toolkit: CUDA_13.install()?.home().to_owned(),
        curand: CURAND.install()?.join(TOOLKIT),
        dependencies: DEPENDENCIES.install()?,
    };
    let pycuda = parts.build(profile)?;

    let output = Suite::output("pycuda")?;
    // PyCUDA looks for the device runtime in `$CUDA_ROOT/lib64`, and the wheels have `lib`.
    let _ = fs::remove_file(output.join("lib64"));
    os::symlink(parts.toolkit.join("lib"), output.join("lib64"))?;
    let path = env::var_os("PATH").unwrap_or_default();
    let path = [parts.toolkit.join("bin")]
        .into_iter()
        .chain(env::split_paths(&path));
    Ok(Suite {
        root: pycuda.join("test"),
        arguments: vec!["--ignore=undistributed".into(), "-ppycuda_memory".into()],
        variables: vec![
            ("PATH", env::join_paths(path)?),
            ("CPATH", parts.curand.join("include").into()),
            ("PYCUDA_CACHE_DIR", Suite::output("pycuda/cubins")?.into()),
            ("CUDA_ROOT", output.into()),
        ],
        time_limit: Duration::from_secs(1800),
        quick_tests: 10,
        target: 95,
        ..Suite::new(
            "pycuda",
            vec![parts.dependencies, pycuda, Suite::sources("pycuda")],
        )
    })
}

struct Parts {
    toolkit: PathBuf,
    curand: PathBuf,
    dependencies: PathBuf,
}

impl Parts {
    /// Gives the source folder, with the extension modules built in place.
    fn build(&self, profile: Profile) -> Result<PathBuf> {
        let outside = workspace::output_folder("outside")?;
        let source = outside.join(format!("pycuda-{VERSION}"));
        if source.join(STAMP).exists() {
            return Ok(source);
        }
        let dist = Dist::build(profile)?;
        announce(format!("Building PyCUDA in {}", source.display()));
        let pin = format!("pycuda=={VERSION}");
        let python = |folder: &Path| {
            let mut python = pinned::python(&self.dependencies);
            python.current_dir(folder).env("CUDA_ROOT", &self.toolkit);
            python
        };
        python(&outside)
            .args(["-m", "pip", "download", "--quiet", "--no-deps"])
            .args(["--no-build-isolation", "--no-binary=pycuda", &pin])
            .read()?;
        let archive = format!("pycuda-{VERSION}.tar.gz");
        let mut tar = Command::new("tar");
        tar.current_dir(&outside).args(["xf", &archive]).run()?;
        fs::remove_file(outside.join(archive))?;

        fs::write(source.join("siteconf.py"), self.configuration(&dist))?;
        python(&source)
            .args(["setup.py", "build_ext", "--inplace"])
            .read()?;
        fs::remove_dir_all(source.join("build"))?;
        fs::write(source.join(STAMP), pin)?;
        Ok(source)
    }

    fn configuration(&self, dist: &Dist) -> String {
        let profiler = self.dependencies.join(TOOLKIT);
        let includes = [&self.toolkit, &self.curand, &profiler].map(|it| it.join("include"));
        let (driver, curand) = (dist.lib(), self.curand.join("lib"));
        // Unoptimised, it builds much sooner, and the tests spend their time elsewhere.
        format!(
            "CUDA_INC_DIR = {includes:?}\n\
             CUDADRV_LIB_DIR = [{driver:?}]\n\
             CURAND_LIB_DIR = [{curand:?}]\n\
             CURAND_LIBNAME = [':libcurand.so.10']\n\
             LDFLAGS = ['-Wl,-rpath,' + {curand:?}]\n\
             CXXFLAGS = ['-O0', '-g0']\n"
        )
    }
}
