//! An explicit link: gathers units from files of any kind, and writes them as one image.

use ptx::ir::{LinkSymbol, Linkage};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Error, ErrorKind, Image,
    image::{find_linker_images, is_archive, linked},
    source::{Lowered, Source, Sources},
};

/// An input that fails leaves the linker as it was.
#[derive(Debug, Default)]
pub struct Linker {
    units: Vec<Lowered>,
    /// The members of archives, which are linked only if they are needed.
    members: Vec<Lowered>,
    /// Why members could not be read. That matters only if a symbol turns out to be missing.
    unusable_members: Vec<String>,
}

/// The result of a link.
#[derive(Debug)]
pub struct Linked {
    /// Holds no machine code, so it loads on any GPU.
    pub image: Vec<u8>,
    /// The names of the units in it.
    pub units: Vec<String>,
}

impl Linker {
    /// Adds all units of an image. Messages call it `name`.
    pub fn add_image(&mut self, image: &Image, name: &str) -> Result<(), Error> {
        self.units.extend(lower(image, name)?);
        Ok(())
    }

    /// Adds an image, the device code of a host object, or an archive of such objects.
    pub fn add_file(&mut self, file: &[u8], name: &str) -> Result<(), Error> {
        let images = find_linker_images(file).map_err(|error| Error::from(error).about(name))?;
        if is_archive(file) {
            for found in images {
                let name = match found.member {
                    Some(member) => format!("{name}({member})"),
                    None => name.to_owned(),
                };
                for image in found.image.split() {
                    match lower(&image, &name) {
                        Ok(units) => self.members.extend(units),
                        Err(error) => self.unusable_members.push(error.to_string()),
                    }
                }
            }
            return Ok(());
        }
        let units = images.iter().map(|found| lower(&found.image, name));
        let units = units.collect::<Result<Vec<_>, _>>()?;
        self.units.extend(units.into_iter().flatten());
        Ok(())
    }

    /// As [`Self::add_file`], for what is known not to be text.
    pub fn add_binary(&mut self, file: &[u8], name: &str) -> Result<(), Error> {
        if Image::from_bytes(file).is_text() && !is_archive(file) {
            let message = "expected a cubin, a fat binary, an object or an archive";
            return Err(Error::new(ErrorKind::InvalidImage, message).about(name));
        }
        self.add_file(file, name)
    }

    /// Links what has been added so far.
    pub fn complete(&self) -> Result<Linked, Error> {
        // No code is made of this module, so its identity does not matter.
        let (sources, module) = Sources::link(self.needed().into_iter().cloned().map(Ok), 0)?;
        let undefined = ptx::undefined_symbols(&module);
        if !undefined.is_empty() {
            let mut message = sources.invalid(&undefined).to_string();
            if let Some(reason) = self.unusable_members.first() {
                let count = self.unusable_members.len();
                message +=
                    &format!("\nnote: archive members left out: {count}. The first:\n{reason}");
            }
            return Err(Error::new(ErrorKind::InvalidPtx, message));
        }
        Ok(Linked {
            image: linked::write(sources.iter().map(|it| (&*it.name, &*it.text)))?,
            units: sources.iter().map(|source| source.name.clone()).collect(),
        })
    }

    /// The units, then the members that define what those lack, whatever the order of the inputs.
    fn needed(&self) -> Vec<&Lowered> {
        let mut providers = FxHashMap::default();
        for member in &self.members {
            for name in exports(member) {
                providers.entry(name).or_insert(member);
            }
        }
        let mut needed: Vec<_> = self.units.iter().collect();
        let mut defined: FxHashSet<_> = self.units.iter().flat_map(exports).collect();
        let mut next = 0;
        while let Some(&unit) = needed.get(next) {
            for LinkSymbol { name, .. } in symbols(unit) {
                if !defined.contains(name.as_str())
                    && let Some(&member) = providers.get(name.as_str())
                {
                    defined.extend(exports(member));
                    needed.push(member);
                }
            }
            next += 1;
        }
        needed
    }
}

fn lower(image: &Image, name: &str) -> Result<Vec<Lowered>, Error> {
    let label = image.ptx_name(name);
    let sources = Source::of_image(image, &label).map_err(|error| error.about(name))?;
    sources.iter().map(Source::lower).collect()
}

fn symbols(unit: &Lowered) -> impl Iterator<Item = &LinkSymbol> {
    unit.ir.units.iter().flat_map(|unit| &unit.symbols)
}

fn exports(unit: &Lowered) -> impl Iterator<Item = &str> {
    let defined = symbols(unit).filter(|symbol| symbol.linkage != Linkage::Extern);
    defined.map(|symbol| symbol.name.as_str())
}
