//! The types and layouts of declarations, and the variables that a module owns.

use ptx_parser::{
    Diagnostic,
    ast::{self, Linkage, Shape, StateSpace},
    limits,
};
use smallvec::SmallVec;

use super::{
    ModuleLowering,
    scope::{Binding, Object, declared_twice},
};
use crate::{
    Error, Result,
    error::require_within,
    ir::{Definition, Initializer, Layout, Space, Symbol, Type, Variable, VariableId},
    texture::{Descriptor, Usage},
};

const DESCRIPTOR: Layout = Layout {
    size: size_of::<Descriptor>() as u64,
    align: align_of::<Descriptor>() as u32,
};
pub(super) const OPAQUE: &str = "samplers, and references that are not single module variables,";
pub(super) const NUMBERED: &str = "numbered variables outside `.reg`";

/// The type of a declaration's scalars. References to textures and the like have none.
pub(super) fn scalar_type(ty: ast::Type) -> Option<Type> {
    Some(match ty {
        ast::Type::Pred => Type::Pred,
        ast::Type::B8 => Type::B8,
        ast::Type::B16 => Type::B16,
        ast::Type::B32 | ast::Type::F16x2 => Type::B32,
        ast::Type::B64 => Type::B64,
        ast::Type::B128 => Type::B128,
        ast::Type::U8 => Type::U8,
        ast::Type::U16 => Type::U16,
        ast::Type::U32 => Type::U32,
        ast::Type::U64 => Type::U64,
        ast::Type::S8 => Type::S8,
        ast::Type::S16 => Type::S16,
        ast::Type::S32 => Type::S32,
        ast::Type::S64 => Type::S64,
        ast::Type::F16 => Type::F16,
        ast::Type::F32 => Type::F32,
        ast::Type::F64 => Type::F64,
        ast::Type::TexRef | ast::Type::SamplerRef | ast::Type::SurfRef => return None,
    })
}

/// The bytes of one element of an array, or of the whole if it is none. References are handles.
pub(super) fn element_size(variable: &ast::Variable) -> u32 {
    let scalar = scalar_type(variable.ty).unwrap_or(Type::B64);
    scalar.bytes() * u32::from(variable.vector.unwrap_or(1))
}

/// The array's extents, outermost first. An open one follows the initializer, or else is zero.
pub(super) fn extents(variable: &ast::Variable) -> SmallVec<[u64; 4]> {
    let Shape::Array(extents) = variable.shape else {
        return SmallVec::new();
    };
    let open = match variable.initializer.map(|initializer| initializer.kind) {
        Some(ast::InitializerKind::List(items)) => items.len() as u64,
        _ => 0,
    };
    extents
        .iter()
        .map(|extent| extent.unwrap_or(open))
        .collect()
}

pub(super) fn layout(variable: &ast::Variable) -> Result<Layout> {
    let element = element_size(variable);
    let (extents, span) = (extents(variable), variable.name.span);
    require_within(limits::NESTING, extents.len() as u64, span)?;
    // From the inside out, so that every row of the array is known to fit as well.
    let mut size = u64::from(element);
    for &extent in extents.iter().rev() {
        size = size.saturating_mul(extent);
        require_within(limits::VARIABLE, size, span)?;
    }
    let align = variable.align.unwrap_or(element.next_power_of_two());
    require_within(limits::ALIGNMENT, align.into(), span)?;
    Ok(Layout { size, align })
}

impl<'a> ModuleLowering<'a> {
    /// Declares a variable that outlives a call, in the innermost scope.
    pub(super) fn variable(&mut self, declaration: &ast::Variable<'a>) -> Result<()> {
        let name = declaration.name;
        let reference = match (declaration.space, declaration.ty, declaration.shape) {
            (StateSpace::Tex, ..) | (StateSpace::Global, ast::Type::TexRef, Shape::Single) => {
                Some(Usage::Texture)
            }
            (StateSpace::Global, ast::Type::SurfRef, Shape::Single) => Some(Usage::Surface),
            (_, ty, _) if scalar_type(ty).is_none() => {
                return self.scopes.declare(name, Binding::Unsupported(OPAQUE));
            }
            _ => None,
        };
        let space = match declaration.space {
            StateSpace::Global | StateSpace::Tex => Space::Global,
            StateSpace::Const => Space::Const,
            StateSpace::Shared => Space::Shared,
            _ => {
                let message = "only `.global`, `.const` and `.shared` variables can stand here";
                return Err(Error::invalid(name.span, message));
            }
        };
        if let Shape::Numbered(_) = declaration.shape {
            return Err(Error::unsupported(
                name.span,
                format!("{NUMBERED} are not supported"),
            ));
        }

        let layout = match reference {
            Some(_) => DESCRIPTOR,
            None => layout(declaration)?,
        };
        let external = declaration.linkage == Some(Linkage::Extern);
        if matches!(declaration.shape, Shape::Array([None, ..])) && layout.size == 0 && !external {
            return Err(Error::invalid(name.span, "this array needs a size"));
        }
        let mut variable = Variable {
            name: name.text.to_owned(),
            span: name.span,
            space,
            layout,
            managed: declaration.attributes.contains(&ast::Attribute::Managed),
            reference,
            definition: Definition::Undefined,
        };

        // The name is bound first, because an initializer may hold the variable's own address.
        let id = self.bind_variable(declaration, &variable)?;
        variable.definition = match (declaration.initializer, space) {
            (Some(initializer), _) if external || space == Space::Shared => {
                let message = "this variable cannot have an initializer";
                return Err(Error::invalid(initializer.span, message));
            }
            (Some(initializer), _) if reference.is_some() => {
                let message = "initializers of references are not supported";
                Definition::Unsupported(Diagnostic::new(initializer.span, message))
            }
            (Some(initializer), _) => self.initializer(declaration, initializer)?,
            (None, Space::Shared) if external && layout.size == 0 => Definition::DynamicShared,
            (None, Space::Global | Space::Const) if external => return Ok(()),
            (None, _) => {
                let mut contents = Initializer::default();
                // An unbound descriptor is its usage, and then zeros.
                reference.inspect(|&usage| contents.bytes.append(0, &[usage as u8]));
                Definition::Defined(contents)
            }
        };
        if let Some(slot) = self.module.variables.get_mut(id) {
            *slot = variable;
        }
        Ok(())
    }

    /// Finds the variable that `declaration` declares again, or adds a new one.
    fn bind_variable(
        &mut self,
        declaration: &ast::Variable<'a>,
        variable: &Variable,
    ) -> Result<VariableId> {
        if let Some(Binding::Object(object)) = self.scopes.declared_here(declaration.name.text)
            && let Symbol::Variable(id) = object.symbol
            && let Some(earlier) = self.module.variables.get(id)
        {
            let repeats = declaration.linkage == Some(Linkage::Extern)
                || matches!(earlier.definition, Definition::Undefined);
            if !repeats || earlier.space != variable.space {
                return Err(declared_twice(declaration.name));
            }
            return Ok(id);
        }
        let id = self.module.variables.add(variable.clone());
        let object = Object {
            symbol: Symbol::Variable(id),
            space: variable.space,
            element_size: element_size(declaration),
        };
        self.scopes
            .declare(declaration.name, Binding::Object(object))?;
        Ok(id)
    }
}
