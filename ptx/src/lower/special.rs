//! The names of special registers.

use crate::ir::SpecialRegister;

/// The register that `name.selector` reads, if we support it.
pub(super) fn register(name: &str, selector: Option<&str>) -> Option<SpecialRegister> {
    let axis = || selector?.parse().ok();
    Some(match (name, selector) {
        ("%tid", _) => SpecialRegister::Tid(axis()?),
        ("%ntid", _) => SpecialRegister::Ntid(axis()?),
        ("%ctaid", _) => SpecialRegister::Ctaid(axis()?),
        ("%nctaid", _) => SpecialRegister::Nctaid(axis()?),
        ("%laneid", None) => SpecialRegister::LaneId,
        ("%warpid", None) => SpecialRegister::WarpId,
        ("%dynamic_smem_size", None) => SpecialRegister::DynamicSmemSize,
        ("%total_smem_size", None) => SpecialRegister::TotalSmemSize,
        (_, None) => SpecialRegister::LaneMask(name.strip_prefix("%lanemask_")?.parse().ok()?),
        (_, Some(_)) => return None,
    })
}

/// Whether PTX has a special register of this name.
pub(super) fn exists(name: &str) -> bool {
    /// Each stands for all the names that start with it.
    const STEMS: &str = "tid ntid ctaid nctaid laneid warpid nwarpid smid nsmid gridid cluster \
        nclusterid is_explicit_cluster lanemask_ clock pm envreg globaltimer reserved_smem_offset_ \
        total_smem_size aggr_smem_size dynamic_smem_size current_graph_exec perctamemory";
    let name = name.strip_prefix('%');
    name.is_some_and(|name| STEMS.split_whitespace().any(|stem| name.starts_with(stem)))
}
