//! A GPU's name as HIP reports it.

use std::fmt;

use crate::Target;

/// A processor and its settings, such as `gfx90a:sramecc+:xnack-`. A processor that lacks a feature
/// has no setting for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetId {
    pub target: &'static Target,
    /// Whether memory has error correction.
    pub sramecc: Option<bool>,
    /// Whether an access is tried again after a page fault.
    pub xnack: Option<bool>,
}

impl TargetId {
    /// Takes any processor of the table. A setting that we do not know is passed over.
    pub fn parse(text: &str) -> Option<Self> {
        let (name, settings) = text.split_once(':').unwrap_or((text, ""));
        let setting = |feature: &str| {
            let mut signs = settings
                .split(':')
                .filter_map(|it| it.strip_prefix(feature));
            signs.find_map(|sign| matches!(sign, "+" | "-").then_some(sign == "+"))
        };
        Some(Self {
            target: Target::all().find(|target| target.name == name)?,
            sramecc: setting("sramecc"),
            xnack: setting("xnack"),
        })
    }
}

impl fmt::Display for TargetId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.target.name)?;
        for (feature, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            if let Some(on) = setting {
                write!(f, ":{feature}{}", if on { '+' } else { '-' })?;
            }
        }
        Ok(())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a supported GPU (supported: {supported})", supported = supported_names())]
pub struct UnknownTarget(pub(crate) String);

fn supported_names() -> String {
    let names: Vec<_> = Target::all().map(|target| target.name).collect();
    names.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_follow_the_name() {
        let id = TargetId::parse("gfx90a:sramecc+:xnack-").unwrap();
        assert_eq!(
            (id.target.name, id.sramecc, id.xnack),
            ("gfx90a", Some(true), Some(false))
        );
        assert_eq!(id.to_string(), "gfx90a:sramecc+:xnack-");
    }

    #[test]
    fn no_setting_changes_the_target() {
        for id in ["gfx1010", "gfx1010:xnack-", "gfx1010:xnack+:novelty-"] {
            assert_eq!(Target::find(id).unwrap().name, "gfx1010");
        }
    }

    #[test]
    fn an_unknown_name_is_answered_with_the_supported_ones() {
        for name in ["gfx110", "gfx803", "gfx902:xnack-", ""] {
            let message = Target::find(name).unwrap_err().to_string();
            let (refusal, offer) = message.split_once("supported:").unwrap();
            assert!(refusal.contains(&format!("`{name}`")), "{message}");
            assert!(offer.contains("gfx1100") && offer.contains("gfx906"));
        }
    }
}
