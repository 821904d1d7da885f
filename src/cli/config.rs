//! Reads a `fuelrun.toml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use fuelrun::jobs::Points;
use fuelrun::program::Customisation;
use fuelrun::{At, Result, check_version, malformed};
use serde::Deserialize;

use super::flags::{Keys, Settings};

pub const FILE_NAME: &str = "fuelrun.toml";
const VERSION: u32 = 1;

/// One file's settings, with its paths made relative to the working folder.
#[derive(Default)]
pub struct Config {
    pub path: PathBuf,
    pub settings: Settings,
    pub languages: BTreeMap<String, Customisation>,
    pub points: Points,
}

#[derive(Deserialize)]
struct File {
    #[serde(rename = "version")]
    _version: Option<i64>,
    #[serde(default, alias = "languages")]
    language: BTreeMap<String, Customisation>,
    #[serde(default, alias = "groups")]
    group: Points,
    #[serde(flatten)]
    keys: Keys,
}

/// The folder of the user's own configuration and templates.
pub fn user_folder() -> Option<PathBuf> {
    Some(dirs::config_dir()?.join("fuelrun"))
}

impl Config {
    /// The configuration in `folder`, which is empty if there is no file.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        if !path.is_file() {
            return Ok(Self::default());
        }
        let text = std::fs::read_to_string(&path).at("read", &path)?;
        let version = toml::from_str::<toml::Table>(&text)
            .map_err(|error| malformed(&path, error))?
            .get("version")
            .and_then(toml::Value::as_integer);
        check_version(&path, version.or(Some(1)), VERSION)?;
        let File { language: mut languages, group: points, keys, .. } =
            toml::from_str(&text).map_err(|error| malformed(&path, error))?;
        let (known, mut checked) = (Settings::default().all_keys(), Keys::new());
        for (key, value) in keys {
            // TOML's `nan` and `inf` arrive as null, which would pass for a setting that is left out.
            if value.is_null() {
                return Err(malformed(&path, format!("`{key}` is not a finite number")));
            }
            let one = Keys::from_iter([(key.replace('_', "-"), value)]);
            match serde_json::from_value::<Settings>(one.clone().into()) {
                _ if key == "native" => return Err(malformed(&path, "`native` can be given only on the command line")),
                _ if !one.keys().all(|key| known.contains_key(key)) => {
                    return Err(malformed(
                        &path,
                        format!("unknown setting `{key}`; keys are named as the long flags are"),
                    ));
                }
                Err(error) => return Err(malformed(&path, format!("`{key}`: {error}"))),
                Ok(_) => checked.extend(one),
            }
        }
        let mut settings: Settings = serde_json::from_value(checked.into()).map_err(|error| malformed(&path, error))?;

        let anchor = |path: &mut PathBuf| {
            *path = folder.join(
                path.strip_prefix("~").ok().zip(dirs::home_dir()).map_or(path.clone(), |(rest, home)| home.join(rest)),
            )
        };
        let Settings { solution, tests, check, build, generator, stress, .. } = &mut settings;
        tests
            .tests_dir
            .iter_mut()
            .chain(&mut build.include)
            .chain(languages.values_mut().flat_map(|language| &mut language.include))
            .for_each(anchor);
        let programs = [
            solution,
            &mut check.checker,
            &mut check.verifier,
            &mut check.interactor,
            &mut check.oracle,
            &mut generator.generator,
            &mut stress.brute,
            &mut stress.validator,
        ];
        let packages =
            build.package.iter_mut().chain(languages.values_mut().flat_map(|language| &mut language.packages));
        // What is no file here is a command line, or an installed package's name.
        for name in programs
            .into_iter()
            .flatten()
            .chain(packages)
            .filter(|name| !name.is_empty() && folder.join(&**name).exists())
        {
            *name = folder.join(&*name).to_string_lossy().into();
        }
        Ok(Self { path, settings, languages, points })
    }
}
