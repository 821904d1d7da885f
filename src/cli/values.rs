//! Values with units, as flags and configuration files spell them.

use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Seconds, or a time with its unit.
#[derive(Clone, Copy)]
pub struct Time(pub Duration);

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let time = text
            .parse()
            .map_or_else(|_| humantime::parse_duration(text).ok(), |seconds| Duration::try_from_secs_f64(seconds).ok());
        let time = time.filter(|time| !time.is_zero() && time.as_secs() < 1 << 30);
        time.map(Self).ok_or_else(|| format!("`{text}` is not a time such as 0.5, 2s or 500ms"))
    }
}

/// Bytes, or a size with its unit. As on judges, MB is MiB.
#[derive(Clone, Copy)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let size = parse_size::Config::new().with_binary().parse_size(text).ok().filter(|size| *size > 0);
        size.map(Self).ok_or_else(|| format!("`{text}` is not a size such as 256MiB"))
    }
}

/// A size of memory. No program fits in one WebAssembly page, so a smaller bare number means MiB.
#[derive(Clone, Copy)]
pub struct MemorySize(pub u64);

impl FromStr for MemorySize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let means_mebibytes = text.parse().is_ok_and(|number: f64| number < 65536.0);
        Size::from_str(&format!("{text}{}", if means_mebibytes { "MiB" } else { "" })).map(|size| Self(size.0))
    }
}

impl Serialize for MemorySize {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Size(self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for MemorySize {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text_or_number(deserializer)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.0.as_secs_f64())
    }
}

impl Serialize for Size {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_multiple_of(1 << 20) {
            serializer.collect_str(&format_args!("{}MiB", self.0 >> 20))
        } else {
            serializer.collect_str(&format_args!("{}B", self.0))
        }
    }
}

fn from_text_or_number<'de, D: Deserializer<'de>, T: FromStr<Err = String>>(deserializer: D) -> Result<T, D::Error> {
    fuelrun::jobs::grade::id_text(&Deserialize::deserialize(deserializer)?).parse().map_err(serde::de::Error::custom)
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text_or_number(deserializer)
    }
}

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text_or_number(deserializer)
    }
}

/// A percentage, as a share.
pub fn percentage(text: &str) -> Result<f64, String> {
    let percent = text.trim_end_matches('%').parse().ok().filter(|percent: &f64| *percent >= 0.0);
    percent.map(|percent| percent / 100.0).ok_or_else(|| format!("`{text}` is not a percentage such as 1%"))
}

/// One of several contiguous parts of a batch.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts =
            text.split_once('/').and_then(|(index, count)| Some((index.parse::<usize>().ok()?, count.parse().ok()?)));
        let (index, count) = parts
            .filter(|(index, count)| index <= count && (1..1 << 24).contains(count))
            .ok_or("give it as I/N, with I from 1 to N")?;
        // 0 is another name for N, so job arrays that count from 0 cover the batch too.
        Ok(Self { index: (index + count - 1) % count, count })
    }
}

impl Shard {
    pub fn of(self, total: usize) -> std::ops::Range<usize> {
        total * self.index / self.count..total * (self.index + 1) / self.count
    }
}

/// Splits arguments as a shell would, without running one.
pub fn words(flag: &str, text: &str) -> fuelrun::Result<Vec<String>> {
    shlex::split(text).ok_or_else(|| fuelrun::invalid!("{flag} has an unclosed quote"))
}
