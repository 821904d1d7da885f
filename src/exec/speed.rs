//! How fast the machine is that the sandbox stands in for.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A machine's speed, as a multiple of the reference machine's.
///
/// It multiplies a guest's rate of fuel to a second. So the fuel that a time limit allows, the
/// reported seconds and the guest's clocks follow it, while the fuel for a piece of work does not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Speed(f64);

impl Speed {
    /// The speed at which the languages' rates apply as they are.
    pub const REFERENCE: Self = Self(1.0);
    /// No real machine lies outside this, so such a figure is a mistake.
    const PLAUSIBLE: RangeInclusive<f64> = 0.01..=100.0;

    /// Whether this is the default, which reports leave out.
    pub fn is_reference(&self) -> bool {
        *self == Self::REFERENCE
    }

    /// The fuel to a second on this machine, given that on the reference machine.
    pub(super) fn scale(self, rate: u64) -> u64 {
        ((rate as f64 * self.0).round() as u64).max(1)
    }

    fn refusal(given: impl fmt::Display) -> String {
        let (least, most) = Self::PLAUSIBLE.into_inner();
        format!("`{given}` is not a speed from {least} to {most}; 2 means twice as fast as the reference machine")
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self::REFERENCE
    }
}

impl TryFrom<f64> for Speed {
    type Error = String;

    fn try_from(factor: f64) -> Result<Self, String> {
        if Self::PLAUSIBLE.contains(&factor) { Ok(Self(factor)) } else { Err(Self::refusal(factor)) }
    }
}

impl FromStr for Speed {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse::<f64>().map_err(|_| Self::refusal(text))?.try_into()
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
