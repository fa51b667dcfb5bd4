//! The device files through which HIP reaches a GPU: `/dev/kfd`, and the GPU's node in `/dev/dri`.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use anyhow::Result;

use crate::info::report::Report;

const KFD: &str = "/dev/kfd";
const AMD: &str = "0x1002";
/// PCI's display controllers, and its accelerators, which some Instinct GPUs are.
const GPU_CLASSES: [&str; 2] = ["0x03", "0x12"];
const PASS_DEVICES: &str = "in a container, pass `--device /dev/kfd --device /dev/dri`";

#[derive(Default)]
pub struct Host {
    has_amd_gpu: bool,
    has_amdgpu_module: bool,
    /// There HIP goes through `/dev/dxg`, and the PCI bus does not show the GPU.
    is_wsl: bool,
    kfd: Option<Node>,
    /// Of AMD's GPUs.
    render_nodes: Vec<Node>,
}

struct Node {
    path: PathBuf,
    /// Why it cannot be opened.
    refusal: Option<io::Error>,
    mode: u32,
    /// Its number, if it has no name.
    group: String,
}

impl Host {
    pub fn read(root: &Path) -> Self {
        let entries = |folder| {
            fs::read_dir(root.join(folder))
                .into_iter()
                .flatten()
                .flatten()
        };
        let starts =
            |file: PathBuf, text| fs::read_to_string(file).is_ok_and(|it| it.starts_with(text));
        let is_amd_gpu = |device: PathBuf| {
            starts(device.join("vendor"), AMD)
                && GPU_CLASSES
                    .iter()
                    .any(|class| starts(device.join("class"), class))
        };
        let render_nodes = entries("sys/class/drm")
            .filter(|it| it.file_name().as_encoded_bytes().starts_with(b"renderD"))
            .filter(|it| is_amd_gpu(it.path().join("device")))
            .filter_map(|it| Node::read(root, &Path::new("/dev/dri").join(it.file_name())));
        let mut render_nodes = Vec::from_iter(render_nodes);
        render_nodes.sort_by(|a, b| a.path.cmp(&b.path));
        Self {
            has_amd_gpu: entries("sys/bus/pci/devices").any(|it| is_amd_gpu(it.path())),
            has_amdgpu_module: root.join("sys/module/amdgpu").exists(),
            is_wsl: root.join("dev/dxg").exists(),
            kfd: Node::read(root, Path::new(KFD)),
            render_nodes,
        }
    }

    pub fn examine(&self, report: &mut Report) -> Result<()> {
        let Some(kfd) = &self.kfd else {
            return self.explain_absence(report);
        };
        if self.render_nodes.is_empty() {
            report.problem("/dev/dri has no render node of an AMD GPU", PASS_DEVICES);
        }
        let nodes = Vec::from_iter([kfd].into_iter().chain(&self.render_nodes));
        nodes.iter().for_each(|node| node.complain(report));
        report.rows("Kernel", nodes.into_iter().map(Node::describe))
    }

    fn explain_absence(&self, report: &mut Report) -> Result<()> {
        if self.is_wsl {
            return report.row("Kernel", format_args!("WSL, which has no {KFD}"));
        }
        let (cause, remedy) = match (self.has_amd_gpu, self.has_amdgpu_module) {
            (false, _) => (
                "this machine has no AMD GPU",
                "none is needed for the software GPU, which ZLUDA_DEVICE=sim chooses without a notice".into(),
            ),
            (true, false) => (
                "the kernel's amdgpu module is not loaded",
                "run `sudo modprobe amdgpu`, and see that neither /etc/modprobe.d nor `nomodeset` blocks it".into(),
            ),
            (true, true) => (
                "amdgpu is loaded, but does not offer it here",
                format!("{PASS_DEVICES}; elsewhere `sudo dmesg | grep -i kfd` says why"),
            ),
        };
        report.problem(format_args!("{KFD} is missing: {cause}"), remedy);
        report.row("Kernel", format_args!("no {KFD}"))
    }
}

impl Node {
    fn read(root: &Path, path: &Path) -> Option<Self> {
        let file = root.join(path.strip_prefix("/").ok()?);
        let metadata = file.metadata().ok()?;
        let number = metadata.gid().to_string();
        let groups = fs::read_to_string(root.join("etc/group")).unwrap_or_default();
        let group = groups
            .lines()
            .find(|line| line.split(':').nth(2) == Some(&number));
        Some(Self {
            path: path.to_owned(),
            refusal: File::options().read(true).write(true).open(file).err(),
            mode: metadata.mode() & 0o777,
            group: group
                .and_then(|it| it.split(':').next())
                .map_or(number.clone(), str::to_owned),
        })
    }

    fn describe(&self) -> String {
        let Self { mode, group, .. } = self;
        let access = if self.refusal.is_some() {
            "closed"
        } else {
            "open"
        };
        format!(
            "{}, group {group}, mode {mode:o}, {access} to you",
            self.path.display()
        )
    }

    fn complain(&self, report: &mut Report) {
        const GROUP_MAY_USE: u32 = 0o060;
        let (Some(refusal), group) = (&self.refusal, &self.group) else {
            return;
        };
        let path = self.path.display();
        let remedy = if refusal.kind() != io::ErrorKind::PermissionDenied {
            "`sudo dmesg | grep -i -e amdgpu -e kfd` may say why".to_owned()
        } else if group != "root" && self.mode & GROUP_MAY_USE == GROUP_MAY_USE {
            format!(
                "run `sudo usermod -aG {group} $USER` and log in again; in a container, pass \
                 `--group-add $(stat -c %g {path})` and `--device {path}`"
            )
        } else {
            format!(
                "have a udev rule give {path} to the group render with mode 0660, and join that group"
            )
        };
        report.problem(format_args!("{path} cannot be opened: {refusal}"), remedy);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GPU: [(&str, &str); 2] = [
        ("sys/bus/pci/devices/0000:03:00.0/vendor", "0x1002\n"),
        ("sys/bus/pci/devices/0000:03:00.0/class", "0x030000\n"),
    ];
    const MODULE: [(&str, &str); 1] = [("sys/module/amdgpu/refcnt", "")];
    const RENDER_NODE: [(&str, &str); 3] = [
        ("sys/class/drm/renderD128/device/vendor", "0x1002\n"),
        ("sys/class/drm/renderD128/device/class", "0x030000\n"),
        ("dev/dri/renderD128", ""),
    ];

    fn printed(host: &Host) -> String {
        let mut out = Vec::new();
        let mut report = Report::new(&mut out);
        host.examine(&mut report).unwrap();
        report.finish().unwrap();
        String::from_utf8(out).unwrap()
    }

    #[track_caller]
    fn check(files: &[&[(&str, &str)]], expected: &str) {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files.concat() {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let printed = printed(&Host::read(root.path()));
        assert!(printed.contains(expected), "{printed}");
    }

    #[test]
    fn each_missing_piece_is_named() {
        let (kfd, sound_card) = ([("dev/kfd", "")], [GPU[0], (GPU[1].0, "0x040300\n")]);
        check(&[&sound_card], "has no AMD GPU");
        check(&[&GPU], "modprobe amdgpu");
        check(&[&GPU, &MODULE], "--device /dev/kfd");
        check(&[&GPU, &MODULE, &kfd], "no render node");
        check(
            &[&GPU, &MODULE, &kfd, &RENDER_NODE],
            "open to you\n\nNo problem found",
        );
        check(
            &[&GPU, &MODULE, &[("dev/kfd/not a file", "")]],
            "/dev/kfd cannot be opened",
        );
        check(
            &[&[("dev/dxg", "")]],
            "WSL, which has no /dev/kfd\n\nNo problem found",
        );
    }

    /// Tests may run as root, to whom no file is closed.
    #[test]
    fn the_remedy_for_a_closed_file_depends_on_its_group() {
        for (group, mode, remedy) in [
            ("render", 0o660, "usermod -aG render"),
            ("render", 0o640, "udev rule"),
            ("root", 0o660, "udev rule"),
        ] {
            let kfd = Some(Node {
                path: KFD.into(),
                refusal: Some(io::ErrorKind::PermissionDenied.into()),
                mode,
                group: group.into(),
            });
            let printed = printed(&Host {
                kfd,
                ..Host::default()
            });
            assert!(
                printed.contains("closed to you") && printed.contains(remedy),
                "{printed}"
            );
        }
    }
}
