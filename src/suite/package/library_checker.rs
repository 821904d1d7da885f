//! A Library Checker problem: `info.toml`, generators, and the hashes of what they make.

use std::path::Path;

use serde::Deserialize;

use super::{CRASHES, Data, Listed, Package, Planned};
use crate::judge::{Protocol, Verdict};
use crate::suite::open_folder;
use crate::{At, Result, malformed};

#[derive(Deserialize)]
struct Info {
    timelimit: f64,
    tests: Vec<Tests>,
    #[serde(default)]
    solutions: Vec<Solution>,
    #[serde(default)]
    params: toml::Table,
    checker: Option<String>,
    verifier: Option<String>,
}

#[derive(Deserialize)]
struct Tests {
    name: String,
    number: u16,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Solution {
    name: String,
    expect: Option<Verdict>,
    allow_wa: bool,
    allow_tle: bool,
    allow_re: bool,
    function: bool,
    #[serde(flatten)]
    unknown: toml::Table,
}

fn listed(path: &Path, solution: &Solution) -> Listed {
    let kinds = |verdict| if verdict == Verdict::RE { CRASHES.to_vec() } else { vec![verdict] };
    let required = solution.expect.map(kinds).unwrap_or_default();
    let allowed = [
        (Verdict::AC, true),
        (Verdict::WA, solution.allow_wa),
        (Verdict::TLE, solution.allow_tle),
        (Verdict::RE, solution.allow_re),
    ];
    let permitted = allowed
        .into_iter()
        .filter(|(_, allowed)| *allowed)
        .flat_map(|(verdict, _)| kinds(verdict))
        .chain(required.clone())
        .collect();
    Listed {
        path: path.join("sol").join(&solution.name),
        grader: solution.function.then(|| path.join("grader")),
        required,
        permitted,
    }
}

pub(super) fn read(path: &Path) -> Result<Package> {
    let folder = open_folder(path)?;
    let text = |name| folder.read_to_string(name).at("read", path.join(name));
    let info: Info = toml::from_str(&text("info.toml")?).map_err(|error| malformed(path.join("info.toml"), error))?;
    let hashes = serde_json::from_str(text("hash.json")?.trim_start_matches('\u{feff}'))
        .map_err(|error| malformed(path.join("hash.json"), error))?;
    let time_limit =
        Some(info.timelimit).filter(|seconds| (1e-3..1e6).contains(seconds)).map(std::time::Duration::from_secs_f64);
    let time_limit = time_limit
        .ok_or_else(|| malformed(path.join("info.toml"), "`timelimit` must be from 0.001 to a million seconds"))?;

    let mut cases = Vec::new();
    for Tests { name, number } in &info.tests {
        let (stem, extension) = name
            .rsplit_once('.')
            .filter(|_| !name.contains('/'))
            .ok_or_else(|| malformed(path.join("info.toml"), format!("`{name}` is not a file name")))?;
        cases.extend((0..u32::from(*number)).map(|seed| {
            let case = format!("{stem}_{seed:02}");
            let (source, seed) =
                if extension == "in" { (format!("{case}.in"), None) } else { (name.clone(), Some(seed)) };
            Planned { name: case, source: path.join("gen").join(source), seed }
        }));
    }
    let defines = info.params.iter().map(|(name, value)| {
        format!("#define {name} {}{value}\n", if value.is_integer() { "(long long)" } else { "" })
    });
    let reference = Solution { name: "correct.cpp".into(), ..Solution::default() };
    let unknown = info.solutions.iter().flat_map(|solution| {
        solution.unknown.keys().map(|key| format!("info.toml: the key `{key}` of {}", solution.name))
    });
    let above = std::path::absolute(path).at("find", path)?;
    Ok(Package {
        path: path.into(),
        data: Data::Planned { cases, reference: listed(path, &reference).path, hashes },
        time_limit: Some(time_limit),
        memory_limit: None,
        output_limit: None,
        margins: (2.0, 1.0),
        protocol: Protocol::Testlib,
        checkers: vec![path.join(info.checker.as_deref().unwrap_or("checker.cpp"))],
        interactor: None,
        validators: vec![path.join(info.verifier.as_deref().unwrap_or("verifier.cpp"))],
        solutions: [&reference].into_iter().chain(&info.solutions).map(|solution| listed(path, solution)).collect(),
        include: above
            .ancestors()
            .take(4)
            .map(|folder| folder.join("common"))
            .find(|common| common.is_dir())
            .into_iter()
            .collect(),
        cpp_flags: vec!["-std=c++17".into()],
        generated_headers: [("params.h".into(), defines.collect())].into(),
        unsupported: unknown.collect(),
    })
}
