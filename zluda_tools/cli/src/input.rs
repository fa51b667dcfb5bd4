//! What `compile` and `check` both take: a file with CUDA code in it, and a GPU.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use llvm_zluda::Target;
use zluda_jit::{Checking, Image, Linker, LoadOptions, Module, ReadError, image::find_images};

/// As a file name, this stands for standard input or output.
pub const STANDARD_STREAM: &str = "-";

#[derive(clap::Args)]
pub struct TargetArgument {
    /// The GPU to compile for; `zluda info` lists them
    #[arg(long, value_name = "GPU", default_value = Target::DEFAULT, value_parser = Target::find)]
    pub target: &'static Target,
}

pub struct InputFile {
    path: PathBuf,
    bytes: Vec<u8>,
}

/// What a program would load as one module.
pub struct InputModule<'a> {
    /// Tells it from the file's other modules.
    pub label: String,
    pub image: Image<'a>,
}

impl InputModule<'_> {
    pub fn load(&self) -> Result<Module, zluda_jit::Error> {
        self.load_checking(Checking::Whole)
    }

    pub fn load_checking(&self, checking: Checking) -> Result<Module, zluda_jit::Error> {
        let options = LoadOptions {
            name: &self.image.ptx_name(&self.label),
            checking,
            cache: None,
        };
        Module::load_with(&self.image, options)
    }
}

/// What stands for the link of these files in a report.
pub fn link_label(paths: &[PathBuf]) -> PathBuf {
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    names.join(" + ").into()
}

impl InputFile {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = if path == STANDARD_STREAM {
            zluda_jit::read_stream(io::stdin(), STANDARD_STREAM)
        } else {
            zluda_jit::read_file(path)
        };
        if let Err(ReadError::Refused(error)) = bytes {
            return Err(error.into());
        }
        Ok(Self {
            path: path.to_owned(),
            bytes: bytes.with_context(|| format!("cannot read {}", path.display()))?,
        })
    }

    /// The linker's output for these files, as `cuLinkComplete` would give it.
    pub fn link(paths: &[PathBuf]) -> Result<Self> {
        let mut linker = Linker::default();
        for path in paths {
            linker.add_file(&Self::read(path)?.bytes, &path.to_string_lossy())?;
        }
        let linked = linker.complete()?;
        let path = link_label(paths);
        ensure!(
            !linked.units.is_empty(),
            "{}: no CUDA code to link (an archive gives only what other files need)",
            path.display()
        );
        Ok(Self {
            path,
            bytes: linked.image,
        })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether it is a sound program, library or archive with no CUDA code in it.
    pub fn is_without_modules(&self) -> bool {
        find_images(&self.bytes).is_ok_and(|images| images.is_empty())
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// There is at least one.
    pub fn modules(&self) -> Result<Vec<InputModule<'_>>> {
        let path = self.path.display();
        let images = find_images(&self.bytes).with_context(|| path.to_string())?;
        ensure!(!images.is_empty(), "{path} holds no CUDA code");

        let is_only_one = images.len() == 1;
        let modules = (1..).zip(images).map(|(number, found)| InputModule {
            label: match found.member {
                Some(member) => format!("{path}({member})"),
                None if is_only_one => path.to_string(),
                None => format!("{path}, module {number}"),
            },
            image: found.image,
        });
        Ok(modules.collect())
    }
}
