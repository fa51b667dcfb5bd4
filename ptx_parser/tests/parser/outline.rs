//! Prints a tree with one line for each item and statement, naming the kind of every node.

use ptx_parser::ast::*;

pub fn outline(module: &Module) -> String {
    let Version { major, minor, .. } = module.version;
    let mut lines = vec![format!("version {major} {minor}"), target(&module.target)];
    lines.extend(
        module
            .address_size
            .map(|size| format!("address size {}", size.bits)),
    );
    lines.extend(module.items.iter().map(item));
    lines.join("\n")
}

fn item(item: &Item) -> String {
    match item {
        Item::Variable(it) => variable(it),
        Item::Function(it) => function(it),
        Item::Alias(it) => format!("alias {} of {}", it.name.text, it.aliasee.text),
        Item::Pragma(it) => pragma(it),
        Item::File(it) => {
            format!(
                "file {} {} {:?} {:?}",
                it.index,
                text(it.path),
                it.timestamp,
                it.size
            )
        }
        Item::Section(it) => format!("section {}", it.name.text),
        Item::Target(it) => target(it),
    }
}

fn target(target: &Target) -> String {
    format!("target {} [{}]", target.sm, list(target.specifiers, name))
}

fn function(it: &Function) -> String {
    let linkage = optional(it.linkage, |linkage| format!("{linkage:?} "));
    let attributes = each(it.attributes, |attribute| format!(" {attribute:?}"));
    let (name, signature) = (it.name.text, signature(&it.signature));
    let body = optional(it.body, |body| format!("\n{}", block(body)));
    format!("{linkage}{:?}{attributes} {name}{signature}{body}", it.kind)
}

fn signature(it: &Signature) -> String {
    let directives = each(it.directives, |directive| match directive {
        FunctionDirective::Pragma(it) => format!(" {}", pragma(it)),
        FunctionDirective::Language(it) => format!(" Language({})", list(it, language)),
        other => format!(" {other:?}"),
    });
    let (params, returns) = (list(it.params, variable), list(it.returns, variable));
    format!("({params}) -> ({returns}){directives}")
}

fn language(language: &Language) -> String {
    match language {
        Language::Name(name) => text(name),
        Language::Code(code) => code.to_string(),
    }
}

fn block(statements: &[Statement]) -> String {
    format!("begin\n{}end", each(statements, |it| statement(it) + "\n"))
}

fn statement(statement: &Statement) -> String {
    match statement {
        Statement::Instruction(it) => instruction(it),
        Statement::Label(it) => format!("label {}", it.text),
        Statement::Variable(it) => variable(it),
        Statement::Block(it) => block(it),
        Statement::BranchTargets { label, targets } => {
            let target = |it: &BranchTarget| format!("{} {:?}", it.name.text, it.count);
            format!("branch targets {}: {}", label.text, list(targets, target))
        }
        Statement::CallTargets { label, targets } => {
            format!("call targets {}: {}", label.text, list(targets, name))
        }
        Statement::CallPrototype {
            label,
            signature: it,
        } => {
            format!("prototype {}{}", label.text, signature(it))
        }
        Statement::Function(it) => function(it),
        Statement::Pragma(it) => pragma(it),
        Statement::Loc(it) => {
            let position = |it: SourcePosition| format!("{}:{}:{}", it.file, it.line, it.column);
            let inlined = optional(it.inlined, |it| {
                let (name, offset) = (it.function_name.text, it.function_name_offset);
                format!(" in {name}{offset:+} at {}", position(it.at))
            });
            format!("loc {}{inlined}", position(it.position))
        }
    }
}

fn instruction(it: &Instruction) -> String {
    let guard = optional(it.guard, |guard| {
        let keyword = if guard.negated { "unless" } else { "if" };
        format!("{keyword} {}: ", guard.predicate.text)
    });
    let operands = each(it.operands, |it| format!(" {}", operand(it)));
    format!("{guard}{}[{}]{operands}", it.opcode, it.modifiers.join(" "))
}

fn operand(it: &Operand) -> String {
    match it.kind {
        OperandKind::Name(name) => name.to_owned(),
        OperandKind::Constant(it) => constant(it),
        OperandKind::Sink => "sink".to_owned(),
        OperandKind::Component { name, selector } => format!("component({name}, {selector})"),
        OperandKind::Offset { name, offset } => format!("offset({name}, {offset})"),
        OperandKind::Address {
            base,
            offset,
            unified,
        } => {
            let kind = if unified { "unified" } else { "address" };
            format!("{kind}({}{offset})", optional(base, |it| format!("{it}, ")))
        }
        OperandKind::Element { array, index } => format!("element({array}, {})", operand(index)),
        OperandKind::Coordinates(it) => format!("coordinates({})", list(it, operand)),
        OperandKind::Vector(it) => format!("vector({})", list(it, operand)),
        OperandKind::List(it) => format!("list({})", list(it, operand)),
        OperandKind::Pair(a, b) => format!("pair({}, {})", operand(a), operand(b)),
        OperandKind::Not(it) => format!("not({})", operand(it)),
        OperandKind::Negated(it) => format!("negated({})", operand(it)),
    }
}

fn variable(it: &Variable) -> String {
    let shape = match it.shape {
        Shape::Single => String::new(),
        Shape::Numbered(count) => format!("<{count}>"),
        Shape::Array(lengths) => each(lengths, |it| {
            format!("[{}]", optional(*it, |n| n.to_string()))
        }),
    };
    [
        optional(it.linkage, |linkage| format!("{linkage:?} ")),
        format!("{:?}", it.space),
        each(it.attributes, |attribute| format!(" {attribute:?}")),
        optional(it.align, |bytes| format!(" align {bytes}")),
        optional(it.vector, |length| format!(" v{length}")),
        format!(" {:?}", it.ty),
        optional(it.pointer, |it| {
            format!(" ptr({:?}, {:?})", it.space, it.align)
        }),
        format!(" {}{shape}", it.name.text),
        optional(it.initializer, |it| format!(" = {}", initializer(it))),
    ]
    .concat()
}

fn initializer(it: &Initializer) -> String {
    match it.kind {
        InitializerKind::Constant(it) => constant(it),
        InitializerKind::Address(it) => {
            let byte = optional(it.byte, |byte| format!("byte {byte} of "));
            let kind = if it.generic { "generic" } else { "address" };
            format!("{byte}{kind}({}, {})", it.symbol.text, it.offset)
        }
        InitializerKind::List(it) => format!("{{{}}}", list(it, initializer)),
        InitializerKind::Fields(it) => list(it, |field| match field.value {
            FieldValue::Name(value) => format!("{}: {}", field.name.text, value.text),
            FieldValue::Constant(value) => format!("{}: {}", field.name.text, constant(value)),
        }),
    }
}

fn constant(constant: Constant) -> String {
    match constant {
        Constant::Signed(value) => value.to_string(),
        Constant::Unsigned(value) => format!("{value:#x}"),
        Constant::F32(bits) => format!("f32({bits:#x})"),
        Constant::F64(bits) => format!("{:?}", f64::from_bits(bits)),
    }
}

fn pragma(pragma: &Pragma) -> String {
    format!("pragma {}", list(pragma.strings, |it| text(it)))
}

fn name(name: &Name) -> String {
    name.text.to_owned()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn optional<T>(value: Option<T>, show: impl Fn(T) -> String) -> String {
    value.map(show).unwrap_or_default()
}

fn each<T>(values: &[T], show: impl Fn(&T) -> String) -> String {
    values.iter().map(show).collect()
}

fn list<T>(values: &[T], show: impl Fn(&T) -> String) -> String {
    values.iter().map(show).collect::<Vec<_>>().join(", ")
}
