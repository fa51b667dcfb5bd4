//! Questions about who calls whom.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, FunctionId, Instruction, Module, Op};

impl Module {
    /// The functions whose bodies pass `test`, and all that call them, however indirectly.
    pub(crate) fn functions_leading_to(
        &self,
        test: impl Fn(&Body) -> bool,
    ) -> FxHashSet<FunctionId> {
        self.functions_leading_through(Body::instructions, test)
    }

    /// As [`Self::functions_leading_to`], following only the calls among a body's `part`.
    pub(crate) fn functions_leading_through<'m, Part: IntoIterator<Item = &'m Instruction>>(
        &'m self,
        part: impl Fn(&'m Body) -> Part,
        test: impl Fn(&Body) -> bool,
    ) -> FxHashSet<FunctionId> {
        let mut callers = FxHashMap::<_, Vec<_>>::default();
        let mut pending = Vec::new();
        for (id, function) in self.functions.iter() {
            let Some(body) = &function.body else { continue };
            for instruction in part(body) {
                if let Op::Call(call) = &instruction.op {
                    callers.entry(call.callee).or_default().push(id);
                }
            }
            if test(body) {
                pending.push(id);
            }
        }
        let mut found = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(callers.remove(&id).unwrap_or_default());
            }
        }
        found
    }

    /// Functions that recurse, and at least one from each cycle of calls.
    pub(crate) fn cycle_heads(&self) -> FxHashSet<FunctionId> {
        let mut heads = FxHashSet::default();
        let mut is_on_path = FxHashMap::default();
        for (root, _) in self.functions.iter() {
            let mut path = Vec::new();
            let mut next = Some(root);
            loop {
                match next.map(|id| (id, is_on_path.get(&id).copied())) {
                    Some((id, None)) => {
                        is_on_path.insert(id, true);
                        path.push((id, self.callees(id)));
                    }
                    Some((id, Some(true))) => drop(heads.insert(id)),
                    Some((_, Some(false))) => {}
                    None => is_on_path.extend(path.pop().map(|(id, _)| (id, false))),
                }
                let Some((_, callees)) = path.last_mut() else {
                    break;
                };
                next = callees.next();
            }
        }
        heads
    }

    fn callees(&self, caller: FunctionId) -> impl Iterator<Item = FunctionId> {
        let body = self.functions.get(caller).and_then(|f| f.body.as_ref());
        let instructions = body.into_iter().flat_map(Body::instructions);
        instructions.filter_map(|instruction| match &instruction.op {
            Op::Call(call) => Some(call.callee),
            _ => None,
        })
    }
}
