//! What can be told about an image without loading it, for reports to the user.

use super::{Contents, Image, container::Container, cubin};

impl Image<'_> {
    /// Whether every unit has PTX. Far quicker than [`Image::ptx`], as it expands none.
    pub fn has_ptx(&self) -> bool {
        match &self.0 {
            Contents::Units(units) => units.iter().all(Container::has_ptx),
            _ => self.ptx().is_ok(),
        }
    }

    /// The sorted names of the kernels in NVIDIA's machine code, as far as that can be read.
    pub fn machine_code_kernels(&self) -> Vec<String> {
        let mut names = match &self.0 {
            Contents::Units(units) => {
                let cubins = units.iter().filter_map(Container::best_cubin);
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
