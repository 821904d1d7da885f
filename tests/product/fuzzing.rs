//! Generated modules through the rewriting, and damaged files through the parsers.

use fuelrun::exec::sandbox::rewrite::{self, Role};
use fuelrun::jobs::baseline::Baseline;
use fuelrun::jobs::grade::{self, Problems};
use fuelrun::judge::Judge;
use fuelrun::program::Builder;
use fuelrun::suite::Suite;
use fuelrun::suite::package::Package;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use wasmtime::{Engine, Instance, Module, Store, Trap, Val};

use crate::support::*;

/// A valid module that ends, and whose results do not depend on the bits of a NaN.
fn module(entropy: &[u8], memory64: bool) -> Option<Vec<u8>> {
    let mut config = wasm_smith::Config::default();
    (config.max_imports, config.min_types, config.min_funcs, config.max_instructions) = (0, 2, 3, 400);
    (config.min_memories, config.max_memories, config.max_tables) = (1, 1, 1);
    (config.max_memory32_bytes, config.max_memory64_bytes, config.memory_max_size_required) = (1 << 18, 1 << 18, true);
    (config.export_everything, config.canonicalize_nans, config.disallow_traps) = (true, true, true);
    (config.allow_start_export, config.memory64_enabled, config.max_table_elements) = (false, memory64, 100);
    (config.gc_enabled, config.threads_enabled, config.relaxed_simd_enabled) = (false, false, false);
    (config.exceptions_enabled, config.reference_types_enabled) = (false, false);
    let mut module = wasm_smith::Module::new(config, &mut arbitrary::Unstructured::new(entropy)).ok()?;
    module.ensure_termination(300).ok()?;
    Some(module.to_bytes())
}

/// What each exported function returns when given zeros, and the memory after them all.
fn behaviour(engine: &Engine, wasm: &[u8]) -> Vec<String> {
    let mut store = Store::new(engine, ());
    let Ok(instance) = Instance::new(&mut store, &Module::new(engine, wasm).unwrap(), &[]) else { return Vec::new() };
    let own_exports = instance.exports(&mut store).filter(|export| !export.name().starts_with("fuelrun_"));
    let exports: Vec<_> = own_exports.map(|export| export.into_extern()).collect();
    let mut seen = Vec::new();
    for function in exports.iter().filter_map(|export| export.clone().into_func()) {
        let zeros =
            |kinds: &mut dyn Iterator<Item = _>| kinds.map(|kind| Val::default_for_ty(&kind).unwrap()).collect();
        let signature = function.ty(&store);
        let (arguments, mut results): (Vec<_>, Vec<_>) =
            (zeros(&mut signature.params()), zeros(&mut signature.results()));
        let ended = function.call(&mut store, &arguments, &mut results).map_err(|error| error.downcast::<Trap>().ok());
        seen.push(format!("{ended:?} {results:?}"));
    }
    let memories = exports.into_iter().filter_map(|export| export.into_memory());
    seen.extend(memories.map(|memory| blake3::hash(memory.data(&store)).to_string()));
    seen
}

const FILES: [(&str, &str); 9] = [
    ("tests/digests.toml", "version = 1\n[cases.1]\nmode = 'tokens'\nsize = 2\nanswer = 'ab'\ninput = 'cd'\n"),
    ("baseline", r#"{"version": 1, "meter": "m", "solutions": {"a.py": {"1": 500}}}"#),
    ("P.jsonl", r#"{"id": 1, "tests": [{"input": "1 2", "output": "3"}], "time_limit": 1.5, "memory_limit": 64}"#),
    ("S.jsonl", r#"{"id": "é", "problem": 1, "language": "python", "source": "print(3)"}"#),
    (
        "icpc/problem.yaml",
        "type: pass-fail\nvalidator_flags: float_tolerance 1e-6\nlimits: {time_limit: 2, memory: 64, time_multiplier: 3}\n",
    ),
    ("icpc/data/secret/testdata.yaml", "output_validator_flags: case_sensitive float_absolute_tolerance 0.1\n"),
    ("icpc/submissions/submissions.yaml", "accepted/*.py: {permitted: [AC], required: [AC]}\n"),
    (
        "planned/info.toml",
        "timelimit = 2.0\n[[tests]]\nname = 'a.cpp'\nnumber = 2\n[[solutions]]\nname = 'b.cpp'\nexpect = 'WA'\n[params]\nN = 7\n",
    ),
    ("class/a/main.cpp", "// Time: O(n^2 log n), Space: O(√n)\n#include \"../é.h\"\nint main() {}\n"),
];
const SPLINTERS: &[&str] = &[
    "",
    "\"",
    "'",
    "[",
    "{",
    "}",
    "(",
    ")",
    "\n",
    "\r",
    ":",
    "-",
    "0",
    "e308",
    "99999999999999999999",
    "é",
    "\u{feff}",
    "\0",
    "..",
    "/",
    "null",
    "*",
    "\\",
];

proptest! {
    #![proptest_config(property_cases(150))]

    #[test]
    fn metering_changes_nothing_that_a_module_does(entropy in prop::collection::vec(any::<u8>(), 500..6000)) {
        let Some(wasm) = module(&entropy, false) else { return Ok(()) };
        let engine = Engine::new(wasmtime::Config::new().wasm_wide_arithmetic(true).wasm_branch_hinting(true)).unwrap();
        prop_assert_eq!(behaviour(&engine, &rewrite::meter(&wasm, Role::Program).unwrap()), behaviour(&engine, &wasm));
    }

    #[test]
    fn no_module_makes_the_rewriting_panic(
        entropy in prop::collection::vec(any::<u8>(), 500..3000),
        damage in prop::collection::vec((any::<Index>(), any::<u8>()), 0..3),
    ) {
        let Some(mut wasm) = module(&entropy, true) else { return Ok(()) };
        for (place, byte) in &damage {
            *place.get_mut(&mut wasm) = *byte;
        }
        let _ = (rewrite::check_limits(&wasm), rewrite::lower(&wasm, Role::Program));
        if let Ok(metered) = rewrite::meter(&wasm, Role::Program) {
            prop_assert!(wasmparser::Validator::new_with_features(wasmparser::WasmFeatures::all()).validate_all(&metered).is_ok());
        }
    }

    #[test]
    fn no_damaged_file_makes_a_parser_panic(damage in prop::collection::vec((any::<Index>(), 0..4usize, select(SPLINTERS)), 0..4)) {
        let folder = Folder::with_sum(&[
            ("icpc/data/secret/1.in", ""), ("icpc/data/secret/1.ans", ""), ("icpc/submissions/accepted/a.py", ""),
            ("planned/hash.json", "{}"), ("planned/gen/a.cpp", ""), ("class/a/other.cpp", ""),
        ]);
        for (name, text) in FILES {
            let mut bytes = text.as_bytes().to_vec();
            for (place, length, splinter) in &damage {
                let start = place.index(bytes.len());
                bytes.splice(start..bytes.len().min(start + length), splinter.bytes());
            }
            fuelrun::jobs::estimate::declared_in(&bytes);
            fuelrun::jobs::estimate::Class::parse(&String::from_utf8_lossy(&bytes));
            folder.write(name, bytes);
        }
        let builder = Builder::new(1).unwrap();
        let opened = [
            Suite::open(&folder.path("tests")).is_ok(),
            Baseline::read(&folder.path("baseline")).is_ok(),
            Problems::from_lines(&builder, &folder.path("P.jsonl"), Judge::default(), (false, false)).is_ok(),
            grade::from_lines(&builder, &folder.path("S.jsonl"), |_| true).map(Iterator::count).is_ok(),
            grade::from_folder(&builder, &folder.path("class"), "".into(), |_| true).map(Iterator::count).is_ok(),
            Package::open(&folder.path("icpc")).is_ok(),
            Package::open(&folder.path("planned")).is_ok(),
        ];
        prop_assert!(!damage.is_empty() || opened == [true; 7], "{opened:?}");
    }
}
