//! The findings on modules and kernels. Their names are those of the JSON format.

use serde::Serialize;
use zluda_jit::ErrorKind;

#[derive(Serialize)]
pub struct ModuleReport {
    pub file: String,
    /// Tells it from the file's other modules.
    pub name: String,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub kernels: Vec<KernelReport>,
}

#[derive(Serialize)]
pub struct KernelReport {
    pub name: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Serialize)]
pub struct Outcome {
    pub status: Status,
    pub reason: Option<String>,
}

#[derive(Serialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    NoPtx,
    Unsupported,
    Failed,
}

impl From<Status> for Outcome {
    fn from(status: Status) -> Self {
        let reason = None;
        Self { status, reason }
    }
}

impl From<zluda_jit::Error> for Outcome {
    fn from(error: zluda_jit::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::NoPtx => Status::NoPtx,
            ErrorKind::Unsupported => Status::Unsupported,
            _ => Status::Failed,
        };
        let reason = Some(error.to_string());
        Self { status, reason }
    }
}

#[derive(Serialize)]
pub struct Summary {
    pub kernels: usize,
    pub ok_kernels: usize,
    pub kernels_without_ptx: usize,
    pub modules: usize,
    /// Also files that could not be read.
    pub failed_modules: usize,
}

impl Summary {
    pub fn of(modules: &[ModuleReport]) -> Self {
        let kernels = || modules.iter().flat_map(|module| &module.kernels);
        let count = |status| kernels().filter(|it| it.outcome.status == status).count();
        let failed = modules.iter().filter(|it| it.outcome.status != Status::Ok);
        Self {
            kernels: kernels().count(),
            ok_kernels: count(Status::Ok),
            kernels_without_ptx: count(Status::NoPtx),
            modules: modules.len(),
            failed_modules: failed.count(),
        }
    }

    pub fn passed(&self) -> bool {
        self.ok_kernels == self.kernels && self.failed_modules == 0
    }
}
