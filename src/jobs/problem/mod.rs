//! A folder of `solutions/P.py`, `tests/P_K.in` and `generators/P.py`, judged wholly in the sandbox.

mod folder;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

pub use folder::Folder;

use super::estimate::{self, Inputs};
use super::stress::save;
use super::test::{self, Plan};
use super::{Event, Observer, Report, parallel};
use crate::exec::{Ending, Executable, Limits};
use crate::judge::{Answer, Case, CaseResult, CaseRules, Checker, Judge, Protocol, Rules, Verdict, describe};
use crate::program::{Builder, Program, Sources};
use crate::{Result, invalid};

const HARNESS: &str = "_fuelrun_harness.py";

/// What to do with a problem.
#[derive(Clone, Default)]
pub struct Request {
    /// The key of `SOLUTIONS` to run, instead of `default`.
    pub method: Option<String>,
    /// Whether to run every key.
    pub all: bool,
    /// Whether to read the approaches from the comments.
    pub legend: bool,
    /// How many cases to ask the generator for.
    pub generate: Option<u64>,
    /// Whether to leave out the cases in the tests folder.
    pub generated_only: bool,
    /// The generator's seed.
    pub seed: u64,
    /// Whether to save failing generated inputs.
    pub save_failed: bool,
    /// Whether to estimate complexity, and within what limits.
    pub estimate: Option<Limits>,
    /// Whether to count allocated bytes exactly.
    pub count_allocations: bool,
    /// What a solution may use.
    pub limits: Limits,
}

/// What became of a problem.
#[derive(Serialize)]
pub struct ProblemResult {
    /// Its full name.
    pub problem: String,
    /// Its methods' results.
    #[serde(flatten)]
    pub report: Report,
    /// The generator's seed, if it ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The generated inputs that some method failed, by case name.
    #[serde(skip)]
    pub failing_inputs: Vec<(String, Bytes)>,
    /// What the user should know.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// A problem's result, or the reason that it cannot run as asked, with the fix.
pub type Attempt = Result<ProblemResult, String>;

#[derive(Default, Deserialize)]
struct Description {
    methods: Vec<Method>,
    judged: bool,
    mode: String,
}

#[derive(Clone, Default, Deserialize)]
struct Method {
    key: String,
    approach: Option<String>,
    complexity: Option<String>,
}

/// One problem of a folder.
pub struct Problem<'a> {
    builder: &'a Builder,
    folder: &'a Folder,
    name: String,
}

/// The same module with more arguments, and with a method chosen.
fn variant(program: &Program, name: &str, arguments: &[&str], method: &str) -> Program {
    let mut variant = Program { name: name.into(), ..program.clone() };
    if let Ok(Executable::Sandboxed(guest)) = &mut variant.built {
        guest.command.extend(arguments.iter().map(|argument| argument.to_string()));
        guest.environment.extend((!method.is_empty()).then(|| ("SOLUTION_METHOD".into(), method.into())));
    }
    variant
}

impl<'a> Problem<'a> {
    /// `name` is the full one.
    pub fn new(builder: &'a Builder, folder: &'a Folder, name: String) -> Self {
        Self { builder, folder, name }
    }

    /// Builds `FOLDER/NAME.py` with what it imports: as a script, or behind the harness.
    fn build(&self, folder: &str, behind_harness: bool) -> Result<Program> {
        let mut python = self.builder.languages.named("python")?.clone();
        // LeetCode has it, so solutions take it for granted.
        python.packages_if_installed.push("sortedcontainers".into());
        let path = format!("{folder}/{}.py", self.name);
        let mut sources =
            Sources::single(&path, self.folder.read(&path)?).complete(&python, Some(&self.folder.root))?;
        if behind_harness {
            sources.units = vec![HARNESS.into()];
            sources.files.insert(HARNESS.into(), Bytes::from_static(include_bytes!("harness.py")));
        }
        self.builder.build(self.name.clone(), &python, &sources)
    }

    /// The solution as a script, and the input of its case `number`.
    pub fn one_case(&self, number: &str, method: Option<&str>) -> Result<Result<(Program, Bytes), String>> {
        let solution = variant(&self.build("solutions", false)?, &self.name, &[], method.unwrap_or_default());
        Ok(self.folder.input(&format!("{}_{number}", self.name)).map(|input| (solution, input)))
    }

    /// Runs it as asked, on `workers` threads.
    pub fn run(&self, request: &Request, workers: usize, observer: Observer) -> Result<Attempt> {
        let (script, harness) = (self.build("solutions", false)?, self.build("solutions", true)?);
        let task = |arguments: &[&str], method| {
            variant(&harness, &self.name, &[&[arguments[0], &self.name], &arguments[1..]].concat(), method)
        };
        let rules = Rules {
            limits: request.limits,
            ignore_exit_code: true,
            count_allocations: request.count_allocations,
            ..Rules::default()
        };
        let mut judge = Judge {
            rules,
            checkers: vec![Checker { program: task(&["check"], ""), protocol: Protocol::Testlib }],
            ..Judge::default()
        };
        let (_, printed) = task(&["describe", if request.legend { "yes" } else { "" }], "")
            .required("harness")?
            .capture(&judge.helper_invocation(), Bytes::new())?;
        // A module that fails to load still runs as a script, which shows why.
        let description = serde_json::from_slice(&printed)
            .unwrap_or_else(|_| Description { mode: "exact".into(), ..Description::default() });
        let methods = match chosen(&description.methods, request) {
            Ok(methods) => methods,
            Err(reason) => return Ok(Err(format!("{}: {reason}", self.name))),
        };
        let solutions: Vec<_> = methods
            .iter()
            .map(|method| {
                variant(&script, if method.key.is_empty() { "default" } else { &method.key }, &[], &method.key)
            })
            .collect();

        let mut notes = Vec::new();
        let has_generator = self.folder.has_generator(&self.name);
        let missing = format!("there is no generators/{}.py; write one with `generate(count, seed)`", self.name);
        let generator = (has_generator && (request.generate.is_some() || request.estimate.is_some()))
            .then(|| self.build("generators", true))
            .transpose()?;
        let mut cases = if request.generated_only { Vec::new() } else { self.folder.cases(&self.name, &judge) };
        match (request.generate, &generator) {
            (Some(count), Some(generator)) => {
                judge.oracle = Some(variant(&script, "default", &[], "default"))
                    .filter(|oracle| !description.judged && oracle.built.is_ok());
                let generated = self.generated(generator, count, request.seed, &judge)?;
                cases.extend(super::parallel::map(workers, generated.into_iter(), |case| judge.prepare(case))?);
                let only_runs =
                    judge.oracle.take().is_some() && solutions.iter().any(|solution| solution.name == "default");
                notes.extend(only_runs.then(|| "with no JUDGE_FUNC, `default` gives the generated answers, so those cases show only that it runs".into()));
            }
            (Some(_), None) if cases.is_empty() => return Ok(Err(missing)),
            (Some(_), None) => notes.push(missing.clone()),
            (None, _) if cases.is_empty() && request.estimate.is_none() => {
                return Ok(Err(format!(
                    "{0} has no tests; add {1}/{0}_1.in and .out, or use --generate-only",
                    self.name,
                    self.folder.tests.display()
                )));
            }
            (None, _) => {}
        }

        let labels: Vec<_> = cases.iter_mut().map(|case| label(case, &description)).collect();
        let runnable: Vec<_> =
            cases.iter().zip(&labels).filter(|(_, label)| **label != "skip").map(|(case, _)| case.clone()).collect();
        let mut report = test::run(&judge, &solutions, &runnable, Plan { workers, fail_fast: false }, observer)?;
        for (result, method) in
            report.solutions.iter_mut().zip(&methods).filter(|(result, _)| result.verdict != Verdict::CE)
        {
            let mut judged = std::mem::take(&mut result.cases).into_iter();
            for (case, label) in cases.iter().zip(&labels) {
                let skipped =
                    || CaseResult::without_run(&case.name, Verdict::SKIP, "there is no .out file and no JUDGE_FUNC");
                let found = if *label == "skip" { None } else { judged.next() };
                result.cases.push(CaseResult {
                    label: Some(label.to_string()),
                    group: case.group.clone(),
                    ..found.unwrap_or_else(skipped)
                });
            }
            (result.approach, result.declared) = (method.approach.clone(), method.complexity.clone());
        }

        if let Some(limits) = request.estimate {
            let Some(generator) = &generator else {
                return Ok(Err(missing.replace("generate(count, seed)", "generate_for_complexity(n)")));
            };
            let (sized, arguments) = (variant(generator, &self.name, &["sized", &self.name], ""), ["{n}".into()]);
            let inputs = Inputs::new(sized.required("generator")?, &arguments, 0);
            for (result, method) in
                report.solutions.iter_mut().zip(&methods).filter(|(result, _)| result.verdict != Verdict::CE)
            {
                let measured = task(&["measure", &method.key], &method.key);
                result.estimate =
                    Some(estimate::run(measured.required("harness")?, &inputs, limits, workers, observer)?);
            }
        }

        let has_failed = |index: usize| {
            report.solutions.iter().filter_map(|result| result.cases.get(index)).any(|case| case.verdict.is_failure())
        };
        let failing = cases
            .iter()
            .enumerate()
            .filter(|(index, case)| case.group == GENERATED && !case.input.is_empty() && has_failed(*index));
        let failing_inputs: Vec<_> = failing.map(|(_, case)| (case.name.clone(), case.input.clone())).collect();
        let mut names = (1..).map(|number| format!("{}_failed_{number}", self.name));
        for (_, input) in failing_inputs.iter().filter(|_| request.save_failed) {
            let name = save(&self.folder.tests, &mut names, &crate::judge::tidy(input.to_vec()), None)?;
            notes.push(format!("saved {}/{name}.in", self.folder.tests.display()));
        }
        Ok(Ok(ProblemResult {
            problem: self.name.clone(),
            report,
            seed: request.generate.map(|_| request.seed),
            failing_inputs,
            notes,
        }))
    }

    fn generated(&self, generator: &Program, count: u64, seed: u64, judge: &Judge) -> Result<Vec<Case>> {
        let generator =
            variant(generator, &self.name, &["generate", &self.name, &count.to_string(), &seed.to_string()], "");
        let invocation = crate::exec::Invocation { seed, ..judge.helper_invocation() };
        let (outcome, printed) = generator.required("generator")?.capture(&invocation, Bytes::new())?;
        let inputs = serde_json::Deserializer::from_slice(&printed)
            .into_iter::<String>()
            .map_while(Result::ok)
            .map(|input| (input.into(), Answer::Missing));
        let failure = (outcome.ending != Ending::Success)
            .then(|| (Bytes::new(), Answer::Faulty(format!("the generator failed: {}", describe(&outcome)))));
        let case = |((input, answer), number)| Case {
            name: format!("gen_{number}"),
            group: GENERATED.into(),
            input,
            answer,
            ..Case::default()
        };
        Ok(inputs.chain(failure).zip(1u64..).map(case).collect())
    }
}

/// The group of generated cases.
pub const GENERATED: &str = "generated";

fn chosen(methods: &[Method], request: &Request) -> Result<Vec<Method>, String> {
    let wanted = request.method.as_deref().unwrap_or("default");
    match methods.iter().find(|method| method.key == wanted) {
        _ if request.all && !methods.is_empty() => Ok(methods.into()),
        Some(method) => Ok(vec![method.clone()]),
        None if methods.is_empty() && (request.all || wanted == "default") => Ok(vec![Method::default()]),
        None if methods.is_empty() => {
            Err(format!("there is no method `{wanted}`, since it has no valid SOLUTIONS; leave out -m"))
        }
        None => Err(format!(
            "there is no method `{wanted}`; use -m with one of {}",
            itertools::join(methods.iter().map(|method| &method.key), ", ")
        )),
    }
}

/// Says how a case is decided, and tells the harness.
fn label<'a>(case: &mut Case, description: &'a Description) -> &'a str {
    let label = match (description.judged, matches!(case.answer, Answer::Missing)) {
        (true, false) => "judge",
        (true, true) => "judge-only",
        (false, false) => &description.mode,
        (false, true) => "skip",
    };
    if label == "judge-only" {
        case.answer = Answer::Text(Bytes::new());
    }
    case.rules = CaseRules { checker_arguments: vec![label.into()], ..CaseRules::default() };
    label
}

/// Runs every problem of a folder, each on one thread.
pub fn run_all(builder: &Builder, folder: &Folder, request: &Request, observer: Observer) -> Result<Vec<Attempt>> {
    if folder.problems.is_empty() {
        return Err(invalid!("solutions/ has no .py files"));
    }
    builder.warm_up(builder.languages.named("python")?)?;
    observer(Event::Started("judging", Some(folder.problems.len() as u64)));
    parallel::map(builder.workers(), folder.problems.iter(), |name| {
        let attempt = Problem::new(builder, folder, name.clone()).run(request, 1, &|_| {});
        observer(Event::Stepped);
        attempt
    })
}
