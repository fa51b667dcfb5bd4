//! A linked program whose bodies are parsed and lowered only for the kernels that reach them.

use std::mem;

use ptx_parser::Span;
use rustc_hash::FxHashSet;

use crate::{
    Result,
    ir::{FunctionId, Item, Module, Op},
    lower::UnitScope,
    passes::program::{link, resolve_function_pointers},
};

#[derive(Debug)]
pub struct Outline {
    /// A function that was skipped has a body without blocks.
    module: Module,
    units: Vec<UnitScope>,
}

impl Outline {
    /// Links units that were lowered from [`ptx_parser::parse_outline`].
    pub fn link(mut module: Module) -> Result<Self> {
        link::run(&mut module)?;
        let units = mem::take(&mut module.deferred).into_iter();
        let units = units.map(UnitScope::new).collect();
        Ok(Self { module, units })
    }

    /// The kernels' signatures and the variables, as a whole lowering has them. Only the handles of
    /// variables may differ.
    pub fn declarations(&self) -> Result<Module> {
        let mut module = self.module.clone();
        resolve_function_pointers::write_initializers(&mut module);
        Ok(module)
    }

    /// As [`Module::with_kernels`] on the whole program, whose `text` is asked for span by span.
    ///
    /// Gives None if the kernels make an indirect call: any body may name one of its targets.
    pub fn with_kernels<'t>(
        &self,
        kernels: &[FunctionId],
        text: impl Fn(Span) -> &'t [u8],
    ) -> Result<Option<Module>> {
        // Nothing here may cost as much as the whole module, or all its kernels would cost the square.
        let (mut added, mut bodies) = (self.module.with_kernels(&[]), Vec::new());
        let mut reached: Vec<_> = kernels.iter().copied().map(Item::Function).collect();
        let (mut pending, mut seen) = (kernels.to_vec(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let mut body = (self.module.functions.get(id)).and_then(|it| it.body.as_ref());
            if let Some((unit, definition)) = self.skipped(id) {
                let lowered =
                    unit.lower(&self.module, &mut added, text(definition), definition.start)?;
                lowered.add_uses(&mut reached);
                body = Some(&bodies.push_mut((id, lowered)).1);
            }
            for instruction in body.iter().flat_map(|body| body.instructions()) {
                match &instruction.op {
                    Op::Call(call) => pending.push(call.callee),
                    Op::CallIndirect(_) => return Ok(None),
                    _ => {}
                }
            }
        }
        let mut module = self.module.reached_from(reached);
        module.functions.adopt(added.functions);
        module.variables.adopt(added.variables);
        for (id, body) in bodies {
            if let Some(function) = module.functions.get_mut(id) {
                function.body = Some(body);
            }
        }
        let mut unit = module.with_kernels(kernels);
        resolve_function_pointers::run(&mut unit)?;
        Ok(Some(unit))
    }

    fn skipped(&self, id: FunctionId) -> Option<(&UnitScope, Span)> {
        let name = self.module.functions.get(id)?.span;
        let ends_before = |definition: &Span| definition.end <= name.start;
        let earlier =
            (self.units).partition_point(|it| it.definitions.last().is_none_or(ends_before));
        let unit = self.units.get(earlier)?;
        let definition = *(unit.definitions).get(unit.definitions.partition_point(ends_before))?;
        (definition.start <= name.start).then_some((unit, definition))
    }
}
