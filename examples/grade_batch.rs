//! Grades a small batch through the library: `cargo run --release --example grade_batch`.

use fuelrun::jobs::Points;
use fuelrun::jobs::grade::{Grader, Problem, Problems, Submission};
use fuelrun::judge::{Answer, Case, Judge};
use fuelrun::program::Builder;

fn main() -> fuelrun::Result<()> {
    let builder = Builder::new(2)?;
    let case = |(input, answer): (&'static str, &'static str)| Case {
        name: input.into(),
        input: input.into(),
        answer: Answer::Text(answer.into()),
        ..Case::default()
    };
    let cases = Vec::from([("1 2", "3"), ("2 2", "4")].map(case));
    let problems = Problems::single(Problem::new(Judge::default(), &cases, builder.workers())?);

    let sources =
        [("adds", "print(sum(map(int, input().split())))"), ("multiplies", "print(eval(input().replace(' ', '*')))")];
    let submissions = sources.map(|(id, source)| Submission::new(&builder, id.into(), "sum".into(), "python", source));
    let grader =
        Grader { builder: &builder, problems: &problems, points: &Points::default(), index: None, queue: None };
    let summary = grader.run(submissions.into_iter(), &|_| {}, |graded| {
        println!("{} {} {}/{}", graded.id, graded.verdict, graded.passed, graded.total);
        Ok(())
    })?;
    println!("pass@k: {:?}", summary.pass_at_k());
    Ok(())
}
