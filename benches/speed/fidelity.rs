//! Reported time and real time against native CPU time, on `benches/programs`. The rates and the
//! cost table are chosen on `fit` and judged on `check`.

use std::path::Path;

use fuelrun::exec::{Ending, Invocation};
use fuelrun::program::{Builder, Customisation};

use crate::measure::{PYTHON, best_of, numbers};

fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

pub fn run(set: &str) {
    let input = bytes::Bytes::from(numbers(1_000_000));
    let (sandboxed, mut native) = (Builder::new(2).unwrap(), Builder::new(2).unwrap());
    native.native = true;
    let python = Customisation {
        compile: Some(Vec::new()),
        run: Some(vec![PYTHON.into(), "{source}".into()]),
        ..Customisation::default()
    };
    native.languages.customise("python", &python, true).unwrap();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/programs").join(set);
    for extension in ["cpp", "py"] {
        let paths = std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
        let paths: Vec<_> =
            itertools::sorted(paths.filter(|path| path.extension().unwrap_or_default() == extension)).collect();
        let [here, there] = [&sandboxed, &native]
            .map(|builder| builder.open_all(&paths, |builder, path| builder.open_file(path)).unwrap());
        let (mut reported, mut real) = (Vec::new(), Vec::new());
        for (here, there) in here.iter().zip(&there) {
            let run = |program: &fuelrun::program::Program| {
                program.required("program").unwrap().capture(&Invocation::default(), input.clone()).unwrap()
            };
            // In turns, and the better of two, since a neighbour's load comes and goes.
            let [first, second] = [(); 2].map(|()| {
                let (mut result, (reference, expected)) = (None, run(there));
                (best_of(1, || result = Some(run(here))), reference.cost.seconds.unwrap(), result.unwrap(), expected)
            });
            let (wall, cpu, (outcome, output), expected) =
                (first.0.min(second.0), first.1.min(second.1), first.2, first.3);
            reported.push(outcome.cost.seconds.unwrap() / cpu);
            real.push(wall / cpu);
            let note = if outcome.ending == Ending::Success && output == expected { "" } else { "  OUTPUT DIFFERS" };
            println!(
                "  {:<36} reported {:>5.2}  real {:>5.2}{note}",
                here.name,
                reported[reported.len() - 1],
                wall / cpu
            );
        }
        let others = here.iter().zip(&real).filter(|(program, _)| !program.name.starts_with("long_double"));
        let others: Vec<_> = others.map(|(_, ratio)| *ratio).collect();
        let close = reported.iter().filter(|ratio| (0.5..=2.0).contains(*ratio)).count();
        println!(
            "{extension}: {close} of {} within a factor of 2; geometric means: reported {:.2}, real {:.2}, and {:.2} without long double",
            paths.len(),
            geometric_mean(&reported),
            geometric_mean(&real),
            geometric_mean(&others)
        );
    }
}
