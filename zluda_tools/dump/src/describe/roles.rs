//! What a function does with each parameter, and so when and how much of it may be read.
//!
//! As a rule, a pointer to a constant leads to one input and any other pointer to one output. The
//! tables list the exceptions, by the names that `cuda.h` gives to parameters.

use super::types::{Kind, Type};

pub struct Parameter {
    pub name: &'static str,
    pub of: &'static Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Shown as it is, and not followed if it is a pointer.
    Plain,
    Input,
    /// The parameter at this index gives their number.
    Inputs(usize),
    Output,
    InputAndOutput,
    /// A buffer for a string. The parameter at this index gives its size.
    OutputText(usize),
    /// A pointer to each of a kernel's arguments.
    KernelArguments,
    /// The list that holds a kernel's arguments in one buffer.
    PackedArguments,
}

/// A count, and the arrays beside it that have so many elements. If the count is a pointer, they are
/// outputs.
#[rustfmt::skip]
const COUNTED: &[(&str, &[&str])] = &[
    ("count", &[
        "cliqueInfo", "desc", "dptrs", "dsts", "map", "mapInfoList", "operations", "paramArray",
        "paramsArray", "resources", "sizes", "srcs",
    ]),
    ("nbResources", &["resources"]),
    ("numAttributes", &["attributes", "data", "dataSizes"]),
    ("numAttrs", &["attrs", "attrsIdxs"]),
    ("numDependencies", &["dependencies", "dependencyData", "edgeData", "from", "to"]),
    ("numDependentNodes", &["dependentNodes", "edgeData"]),
    ("numDevices", &["launchParamsList"]),
    ("numEdges", &["edgeData", "from", "to"]),
    ("numExtSems", &["extSemArray", "paramsArray"]),
    ("numJitOptions", &["jitOptions", "jitOptionsValues"]),
    ("numLibraryOptions", &["libraryOptions", "libraryOptionValues"]),
    ("numNodes", &["nodes"]),
    ("numOps", &["opList"]),
    ("numOptions", &["options", "optionValues"]),
    ("numParams", &["paramsArray"]),
    ("numPrefetchLocs", &["prefetchLocIdxs", "prefetchLocs"]),
    ("numRootNodes", &["rootNodes"]),
    ("tensorRank", &["boxDim", "elementStrides", "globalDim"]),
];

/// A part of a function's name, and parameters that have the role there.
#[rustfmt::skip]
const EXCEPTIONS: &[(&str, &[&str], Role)] = &[
    // Arrays whose length no parameter gives.
    ("AtomicCapabilities", &["capabilities"], Role::Plain),
    ("DevSmResourceSplit", &["groupParams", "result"], Role::Plain),
    ("Enumerate", &["functions", "kernels"], Role::Plain),
    ("GLGetDevices", &["pCudaDevices"], Role::Plain),
    ("LogicalEndpointQuery", &["queryStatus"], Role::Plain),
    ("TensorMap", &["globalStrides", "pixelBoxLowerCorner", "pixelBoxUpperCorner"], Role::Plain),
    ("TexRef", &["pBorderColor"], Role::Plain),
    // Inputs that are not declared constant.
    ("Checkpoint", &["args"], Role::Input),
    ("Cig", &["streamCigCaptureParams"], Role::Input),
    ("CtxCreate", &["ctxCreateParams"], Role::Input),
    ("Mem", &["attr", "location", "op", "shareData"], Role::Input),
    ("SetParams", &["nodeParams"], Role::Input),
    ("ExchangeStreamCaptureMode", &["mode"], Role::InputAndOutput),
    ("GraphAddMemAllocNode", &["nodeParams"], Role::InputAndOutput),
    ("GraphAddNode", &["nodeParams"], Role::InputAndOutput),
    ("GraphInstantiate", &["instantiateParams"], Role::InputAndOutput),
    ("Launch", &["kernelParams"], Role::KernelArguments),
    ("Launch", &["extra"], Role::PackedArguments),
];

impl Role {
    pub fn of(function: &str, parameter: &Parameter, all: &[Parameter]) -> Self {
        let Kind::Pointer { target, is_const } = parameter.of.kind else {
            return Self::Plain;
        };
        let position = |name: &str| all.iter().position(|other| other.name == name);
        let exception = EXCEPTIONS
            .iter()
            .find(|(part, names, _)| function.contains(part) && names.contains(&parameter.name));
        let count = COUNTED
            .iter()
            .filter(|(_, arrays)| arrays.contains(&parameter.name))
            .find_map(|(count, _)| position(count));
        match (&target().kind, exception, count) {
            (Kind::Opaque(_), ..) => Self::Plain,
            (Kind::Char, ..) if is_const => Self::Plain,
            (Kind::Char, ..) => position("len").map_or(Self::Plain, Self::OutputText),
            (_, Some(&(.., role)), _) => role,
            (.., Some(count)) if all[count].of.target().is_some() => Self::Plain,
            (.., Some(count)) => Self::Inputs(count),
            _ if is_const => Self::Input,
            _ => Self::Output,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entry::{ENTRY_POINTS, EntryPoint};

    fn has(entry: &EntryPoint, name: &str) -> bool {
        entry.parameters.iter().any(|it| it.name == name)
    }

    #[test]
    fn every_rule_is_about_some_function() {
        for (count, arrays) in COUNTED {
            for array in *arrays {
                let has_both = |entry: &&EntryPoint| has(entry, count) && has(entry, array);
                assert!(ENTRY_POINTS.iter().any(has_both), "{count} {array}");
            }
        }
        for (part, names, _) in EXCEPTIONS {
            for name in *names {
                let fits = |entry: &&EntryPoint| entry.name.contains(part) && has(entry, name);
                assert!(ENTRY_POINTS.iter().any(fits), "{part} {name}");
            }
        }
    }

    /// An array that is taken for one value would be read even when it is empty. So a new header's
    /// function that counts something must get a rule, or a place in this list.
    #[test]
    fn every_count_is_accounted_for() {
        let counts_no_array = [
            "numBlocks",
            "numbytes",
            "numChannels",
            "numClusters",
            "numDependencies_out",
            "numMipmapLevels",
        ];
        let of_plain_outputs = ["nbGroups", "numFunctions", "numKernels"];
        for entry in ENTRY_POINTS {
            let names = entry.parameters.iter().map(|it| it.name);
            for name in names.filter(|it| it.starts_with("num") || it.starts_with("nb")) {
                let is_known = COUNTED.iter().any(|(count, _)| *count == name)
                    || counts_no_array.contains(&name)
                    || of_plain_outputs.contains(&name);
                assert!(is_known, "{} {name}", entry.symbol);
            }
        }
    }
}
