//! What can be told about an image without loading it, for reports to the user.

use super::{Contents, Image, container::Container, cubin, limits};

impl Image<'_> {
    /// Whether every unit has PTX. Far quicker than [`Image::ptx`], as it expands none.
    pub fn has_ptx(&self) -> bool {
        match &self.0 {
            Contents::Units(units) => {
                let has_ptx = |unit: &Container| unit.has_ptx_entry() || unit.best_ptx().is_ok();
                // Only a cubin has to be expanded, and together they stay within the limit.
                let cubins = units.iter().filter(|unit| !unit.has_ptx_entry());
                let size = limits::total(cubins.map(Container::expanded_size));
                size <= limits::EXPANDED.most && units.iter().all(has_ptx)
            }
            _ => self.ptx().is_ok(),
        }
    }

    /// The sorted names of the kernels in NVIDIA's machine code, as far as that can be read.
    pub fn machine_code_kernels(&self) -> Vec<String> {
        let mut names = match &self.0 {
            Contents::Units(units) => {
                let mut room = limits::EXPANDED.most;
                let cubins = units.iter().filter_map(|unit| unit.best_cubin(&mut room));
                cubins.flat_map(|it| cubin::kernels(&it)).collect()
            }
            Contents::Cubin(bytes) => cubin::kernels(bytes),
            _ => Vec::new(),
        };
        names.sort();
        names.dedup();
        names
    }
}
