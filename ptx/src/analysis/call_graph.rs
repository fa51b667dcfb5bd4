//! Questions about who calls whom.

use rustc_hash::{FxHashMap, FxHashSet};

use super::closure;
use crate::ir::{Body, FunctionId, Instruction, Module};

pub type Functions = FxHashSet<FunctionId>;

/// What a depth-first walk of the calls finds.
#[derive(Default)]
struct Walk {
    cycle_heads: Functions,
    /// Has the functions that the walk has left.
    depths: FxHashMap<FunctionId, u64>,
}

impl Module {
    /// The functions whose bodies pass `test`, and all that call them, however indirectly.
    pub(crate) fn functions_leading_to(&self, test: impl Fn(&Body) -> bool) -> Functions {
        self.functions_leading_through(Body::instructions, test)
    }

    /// As [`Self::functions_leading_to`], following only the calls among a body's `part`.
    pub(crate) fn functions_leading_through<'m, Part: IntoIterator<Item = &'m Instruction>>(
        &'m self,
        part: impl Fn(&'m Body) -> Part,
        test: impl Fn(&Body) -> bool,
    ) -> Functions {
        let mut callers = FxHashMap::<_, Vec<_>>::default();
        let mut passing = Vec::new();
        for (id, function) in self.functions.iter() {
            let Some(body) = &function.body else { continue };
            for callee in part(body).into_iter().filter_map(|it| it.op.callee()) {
                callers.entry(callee).or_default().push(id);
            }
            if test(body) {
                passing.push(id);
            }
        }
        closure(passing, |id| callers.remove(&id).unwrap_or_default())
    }

    /// Functions that recurse, and at least one from each cycle of calls.
    pub(crate) fn cycle_heads(&self) -> Functions {
        self.walk_calls().cycle_heads
    }

    /// For each function, the most calls that can be under way below it without recursion.
    pub(crate) fn call_depths(&self) -> FxHashMap<FunctionId, u64> {
        self.walk_calls().depths
    }

    fn walk_calls(&self) -> Walk {
        let (mut walk, mut entered) = (Walk::default(), FxHashSet::default());
        for (root, _) in self.functions.iter() {
            let mut path = Vec::from_iter(entered.insert(root).then(|| (root, self.callees(root))));
            while let Some((caller, callees)) = path.last_mut() {
                match callees.next() {
                    Some(id) if entered.insert(id) => path.push((id, self.callees(id))),
                    Some(id) if !walk.depths.contains_key(&id) => drop(walk.cycle_heads.insert(id)),
                    Some(_) => {}
                    None => {
                        let below = self.callees(*caller).filter_map(|it| walk.depths.get(&it));
                        let depth = below.max().map_or(0, |depth| depth + 1);
                        walk.depths.insert(*caller, depth);
                        path.pop();
                    }
                }
            }
        }
        walk
    }

    fn callees(&self, caller: FunctionId) -> impl Iterator<Item = FunctionId> {
        let body = self.functions.get(caller).and_then(|f| f.body.as_ref());
        body.into_iter().flat_map(Body::callees)
    }
}
