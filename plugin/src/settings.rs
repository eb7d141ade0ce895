//! The settings. Each is a host option, `-rvtti-name=`, and a variable, `RVTTI_NAME`.
//!
//! A new setting takes a constant, a place in `OPTIONS`, and a field that `Settings::read` fills.

mod pass_choice;

use crate::bisect::Bisect;
use crate::tti::{Profile, Trace};
use pass_choice::PassChoice;
use rvtti_ffi::option::HostOption;
use std::ffi::OsStr;
use std::sync::LazyLock;

const PASSES: HostOption = HostOption {
    name: "rvtti-passes",
    help: "rvtti's passes in the default pipelines: all, none, a,b (only these) or -a,-b (not these)",
};

const PROFILE: HostOption = HostOption {
    name: "rvtti-profile",
    help: "what the cost hooks answer: auto, model, stock, or a TOML file",
};

const TRACE: HostOption = HostOption {
    name: "rvtti-trace",
    help: "a file for every call of a cost hook, as a profile or, if it ends in .jsonl, JSON Lines",
};

const BISECT: HostOption = HostOption {
    name: "rvtti-bisect",
    help: "for `rvtti bisect`: the last step to take, a comma, and a directory for the list of steps",
};

const STAMP: HostOption = HostOption {
    name: "rvtti-stamp",
    help: "ignored; carries a digest of the plugin and its profile, so that caches see them change",
};

/// Every setting.
pub const OPTIONS: &[HostOption] = &[PASSES, PROFILE, TRACE, BISECT, STAMP];

/// The settings of this process.
pub struct Settings {
    /// Which passes the default pipelines run.
    pub passes: PassChoice,
    /// What the hooks answer.
    pub profile: Profile,
    /// Where calls of hooks are recorded.
    pub trace: Option<Trace>,
    /// Which steps the passes may take.
    pub bisect: Option<Bisect>,
}

static SETTINGS: LazyLock<Result<Settings, String>> = LazyLock::new(Settings::read);

impl Settings {
    fn read() -> Result<Self, String> {
        let mut pass_names: Vec<_> = crate::passes::ALL.iter().map(|pass| pass.name()).collect();
        pass_names.dedup();
        Ok(Self {
            passes: read(&PASSES, |text| PassChoice::parse(&text.to_string_lossy(), &pass_names))?,
            profile: read(&PROFILE, Profile::from_setting)?,
            trace: read(&TRACE, Trace::from_setting)?,
            bisect: read(&BISECT, Bisect::from_setting)?,
        })
    }

    /// Reads the settings, once the host has parsed its command line.
    pub fn check() -> Result<&'static Self, &'static str> {
        SETTINGS.as_ref().map_err(String::as_str)
    }

    /// The settings. The compile stops before any pass or hook runs if they are bad.
    pub fn get() -> &'static Self {
        Self::check().expect("the settings were checked when the plugin started")
    }
}

/// Parses the option's text, or else the variable's. Empty text means the default.
fn read<T>(
    option: &HostOption,
    parse: impl FnOnce(&OsStr) -> Result<T, String>,
) -> Result<T, String> {
    let (mut source, mut text) = (format!("-{}", option.name), option.value());
    if text.is_empty() {
        source = option.name.replace('-', "_").to_uppercase();
        text = std::env::var_os(&source).unwrap_or_default();
    }
    parse(&text).map_err(|cause| format!("{source}: {cause}"))
}
