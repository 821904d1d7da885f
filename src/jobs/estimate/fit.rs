//! Chooses the class that explains the counts.
//!
//! A class is modelled as a constant, its own term and at most one slower term, such as reading the
//! input. That term may be a little negative: small cases are often cheaper, as Python's small
//! integers are. Errors are relative, so every size counts, and a model with one more term has to
//! explain the counts clearly better to be chosen.

use serde::Serialize;

use super::{Class, Point, SHORT_INPUT};

const FEWEST_POINTS: usize = 5;
/// Only the largest sizes are fitted, since small ones show terms that do not matter.
const MOST_POINTS: usize = 12;
/// Errors this small are all alike: they come from rounding and from luck in the data.
const NOISE: f64 = 0.002;
/// How many times smaller its error must be for a model to earn a further term.
const PRICE_OF_A_TERM: f64 = 2.0;
/// The share of the growth that a class's own term may have.
const OWN_SHARE: std::ops::Range<f64> = 0.14..1.04;
/// Past this error no class describes the counts.
const WORST_ERROR: f64 = 0.35;
/// The most that reading one more digit, and printing what follows from it, is taken to cost.
const FUEL_A_DIGIT: u64 = 5000;
/// Beyond this size an exponential solution could not have finished.
const LARGEST_EXPONENTIAL: u64 = 64;

/// A class, and how sure it is.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Fit {
    /// The class, or none if the counts do not show one.
    pub class: Option<Class>,
    /// From 0 to 1: how well it fits, and how much better than the runner-up.
    pub confidence: f64,
    /// The class that fits next best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runner_up: Option<Class>,
    /// Why there is no class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Fit {
    pub(super) fn unknown(reason: String) -> Self {
        Self { reason: Some(reason), ..Self::default() }
    }

    fn constant(points: &[Point]) -> Self {
        Self {
            class: Some(Class::Constant),
            confidence: rounded(0.99 * coverage(points)),
            runner_up: Some(Class::Logarithmic),
            reason: None,
        }
    }
}

fn rounded(confidence: f64) -> f64 {
    (confidence * 100.0).round() / 100.0
}

/// Few sizes, or a narrow range of them, tell classes apart badly.
fn coverage(points: &[Point]) -> f64 {
    (points[points.len() - 1].n as f64 / 200.0).powf(0.25).min(1.0)
}

fn too_few(points: &[Point], stopped: &str) -> Option<Fit> {
    (points.len() < FEWEST_POINTS).then(|| Fit::unknown(format!("too few sizes could be measured; {stopped}")))
}

fn largest(points: &[Point]) -> &[Point] {
    // Steps of one between the smallest sizes would crowd out the range.
    let first = points
        .iter()
        .position(|point| point.n >= 16 && point.n * 8 <= points[points.len() - 1].n)
        .unwrap_or(points.len() / 3);
    &points[first.max(points.len().saturating_sub(MOST_POINTS)).min(points.len() - FEWEST_POINTS)..]
}

pub(super) fn time(points: &[Point], stopped: &str) -> Fit {
    too_few(points, stopped).unwrap_or_else(|| {
        let fitted = largest(points);
        if is_flat(fitted) {
            Fit::constant(points)
        } else {
            best_class(points, fitted, |point| point.fuel as f64, NOISE)
        }
    })
}

pub(super) fn space(points: &[Point], stopped: &str) -> Fit {
    /// Buffers for input and output fill up to about this, whatever the solution does.
    const BUFFERS: u64 = 2 << 10;
    /// Containers grow by doubling.
    const NOISE: f64 = 0.08;
    too_few(points, stopped).unwrap_or_else(|| {
        let fitted = largest(points);
        let upper = &fitted[fitted.len() / 2..];
        let (least, most) =
            upper.iter().fold((u64::MAX, 0), |(least, most), point| (least.min(point.memory), most.max(point.memory)));
        let grows_steadily = upper.windows(2).all(|pair| pair[1].memory > pair[0].memory);
        if most - least <= BUFFERS && !grows_steadily {
            return Fit::constant(points);
        }
        // Up to some size the peak is that of start-up, not of the solution.
        let risen = fitted.iter().position(|point| point.memory > points[0].memory * 3 / 2).unwrap_or(0);
        best_class(points, &fitted[risen.min(fitted.len() - FEWEST_POINTS)..], |point| point.memory as f64, NOISE)
    })
}

/// Whether fuel stays level as n grows.
fn is_flat(points: &[Point]) -> bool {
    let (first, last) = (points[0], points[points.len() - 1]);
    let seldom_rises = |counts: fn(&Point, &Point) -> bool| {
        let steps = points.windows(2).filter(|pair| counts(&pair[0], &pair[1]));
        let (rises, others): (Vec<_>, Vec<_>) = steps.partition(|pair| pair[1].fuel > pair[0].fuel);
        rises.len() <= others.len()
    };
    // Reading and printing a longer number is not growth, so steps at which one got longer do not count.
    if last.input <= SHORT_INPUT {
        let is_explained = last.fuel <= first.fuel + FUEL_A_DIGIT * (1 + last.input.saturating_sub(first.input));
        return is_explained && seldom_rises(|one, next| (one.input, one.output) == (next.input, next.output));
    }
    let (lower, upper) = points.split_at(points.len() / 2);
    let mean = |points: &[Point]| points.iter().map(|point| point.fuel as f64).sum::<f64>() / points.len() as f64;
    mean(upper) <= mean(lower) * if seldom_rises(|_, _| true) { 1.1 } else { 1.0 }
}

/// The functions that count as a class.
fn shapes(class: Class) -> Vec<Box<dyn Fn(f64) -> f64>> {
    let times_power = move |power| Box::new(move |n: f64| class.at(n) * n.powi(power)) as Box<dyn Fn(f64) -> f64>;
    match class {
        Class::Exponential => {
            let bases = [1.3, 1.45, 1.618, 1.84, 2.4, 3.0, 4.0]
                .map(|base: f64| Box::new(move |n| base.powf(n)) as Box<dyn Fn(f64) -> f64>);
            (0..=2).map(times_power).chain(bases).collect()
        }
        Class::Factorial => (-1..=1).map(times_power).collect(),
        _ => vec![times_power(0)],
    }
}

fn best_class(all: &[Point], points: &[Point], count: impl Fn(&Point) -> f64, noise: f64) -> Fit {
    let counts: Vec<_> = points.iter().map(&count).collect();
    let (least, most) =
        counts.iter().fold((f64::MAX, 0.0f64), |(least, most), count| (least.min(*count), most.max(*count)));
    // Errors are relative to the growth: a large constant, such as a fixed table, must not hide it.
    let base = all.iter().map(&count).fold(least, f64::min);
    let floor = (least - base).max((most - base).sqrt()).max((most - base) * 3e-3).max(1.0) + base * 0.002;
    let weights: Vec<_> = counts.iter().map(|count| 1.0 / (count - base + floor)).collect();
    let column =
        |function: &dyn Fn(f64) -> f64| -> Vec<f64> { points.iter().map(|point| function(point.n as f64)).collect() };

    let could_be_exponential = points[points.len() - 1].n <= LARGEST_EXPONENTIAL;
    let classes = Class::ALL[1..].iter().filter(|class| **class < Class::Exponential || could_be_exponential);
    let score = |class: &Class| {
        let slower = Class::ALL[1..].iter().filter(|slower| *slower < class && **slower < Class::Exponential);
        let extras: Vec<_> = [None].into_iter().chain(slower.map(|slower| Some(column(&|n| slower.at(n))))).collect();
        let models = shapes(*class)
            .into_iter()
            .flat_map(|shape| extras.iter().map(|extra| (column(&shape), extra.clone())).collect::<Vec<_>>());
        let scored = models.filter_map(|(own, extra)| {
            // Amid noise a logarithmic factor can always be imagined, so it has to earn its place too.
            let has_log = matches!(class, Class::Linearithmic | Class::QuadraticLog);
            let price = if extra.is_some() { PRICE_OF_A_TERM } else { 1.0 } * if has_log { 1.3 } else { 1.0 };
            let error = least_squares(&[own].into_iter().chain(extra).collect::<Vec<_>>(), &counts, &weights)?;
            Some(((error + noise) * price, error))
        });
        scored.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(score, error)| (score, error, *class))
    };
    let mut ranking: Vec<_> = classes.filter_map(score).collect();
    ranking.sort_by(|one, other| one.0.total_cmp(&other.0));
    match ranking[..] {
        [(score, error, class), ref others @ ..] if error <= WORST_ERROR => {
            let lead = others.first().map_or(1.0, |(next, ..)| 1.0 - (score / next).powi(3));
            let range = if class >= Class::Exponential { 1.0 } else { coverage(points) };
            let confidence = rounded(lead * range * (1.0 - error / WORST_ERROR)).min(0.99);
            Fit { class: Some(class), confidence, runner_up: others.first().map(|(.., class)| *class), reason: None }
        }
        _ => Fit::unknown("no class fits the counts: they are too uneven, or grow in another way".into()),
    }
}

/// The root mean square of the weighted errors of the best constant plus multiples of `terms`.
/// `None` if the first term is not what drives the growth.
fn least_squares(terms: &[Vec<f64>], counts: &[f64], weights: &[f64]) -> Option<f64> {
    let weighted =
        |column: &[f64]| -> Vec<f64> { column.iter().zip(weights).map(|(value, weight)| value * weight).collect() };
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(one, other)| one * other).sum::<f64>();
    let remove = |from: &mut Vec<f64>, direction: &[f64]| {
        let multiple = dot(from, direction) / dot(direction, direction);
        from.iter_mut().zip(direction).for_each(|(value, part)| *value -= multiple * part);
        multiple
    };
    // Gram-Schmidt: the constant is taken out of everything, then the slower term.
    let (mut rest, mut own, mut slower) =
        (weighted(counts), weighted(&terms[0]), terms.get(1).map(|term| weighted(term)));
    [&mut rest, &mut own].into_iter().chain(&mut slower).for_each(|column| _ = remove(column, weights));
    slower.inspect(|slower| _ = (remove(&mut rest, slower), remove(&mut own, slower)));
    let growth = |column: &[f64]| column[column.len() - 1] - column[0];
    let share = remove(&mut rest, &own) * growth(&terms[0]) / growth(counts);
    (if terms.len() == 1 { share > 0.0 } else { OWN_SHARE.contains(&share) })
        .then(|| (dot(&rest, &rest) / (counts.len() - terms.len() - 1) as f64).sqrt())
}
