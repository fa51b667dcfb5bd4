//! Line tables, which lead from machine code back to the PTX.
//!
//! A "line" here is one more than the start of an instruction's [`Span`]. So the table is exact
//! however the text is laid out, and only whoever reads it pays for finding lines and `.loc`s.

use inkwell::{
    context::Context,
    debug_info::{
        AsDIScope, DICompileUnit, DIFlags, DIFlagsConstants, DWARFEmissionKind,
        DWARFSourceLanguage, DebugInfoBuilder, debug_metadata_version,
    },
    module::{FlagBehavior, Module},
    values::FunctionValue,
};
use ptx_parser::Span;

use super::builder::Builder;

/// The start of the span that a line of the table stands for.
pub fn span_start(line: u32) -> Option<u32> {
    line.checked_sub(1)
}

fn line(span: Span) -> u32 {
    span.start.saturating_add(1)
}

/// Dropping it completes the table.
pub(super) struct Lines<'b> {
    context: &'b Context,
    info: DebugInfoBuilder<'b>,
    unit: DICompileUnit<'b>,
}

impl<'b> Lines<'b> {
    pub fn new(context: &'b Context, module: &Module<'b>) -> Self {
        let version = debug_metadata_version().into();
        let version = context.i32_type().const_int(version, false);
        module.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        let (info, unit) = module.create_debug_info_builder(
            true,
            DWARFSourceLanguage::C,
            "ptx",
            "",
            "zluda",
            true,
            "",
            0,
            "",
            DWARFEmissionKind::LineTablesOnly,
            0,
            false,
            false,
            "",
            "",
        );
        Self {
            context,
            info,
            unit,
        }
    }

    pub fn describe(&self, function: FunctionValue<'b>, name: &str, span: Span) {
        let (file, line, flags) = (self.unit.get_file(), line(span), DIFlags::ZERO);
        let ty = self.info.create_subroutine_type(file, None, &[], flags);
        let scope = file.as_debug_info_scope();
        function.set_subprogram(self.info.create_function(
            scope, name, None, file, line, ty, false, true, line, flags, true,
        ));
    }

    /// Gives what `builder` builds from now on in `function` the line of `span`.
    pub fn move_to(&self, builder: &Builder<'b>, function: FunctionValue<'b>, span: Span) {
        if let Some(scope) = function.get_subprogram() {
            let scope = scope.as_debug_info_scope();
            let location =
                self.info
                    .create_debug_location(self.context, line(span), 0, scope, None);
            builder.raw.set_current_debug_location(location);
        }
    }
}
