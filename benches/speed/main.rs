//! fuelrun beside its peers, as whole processes: `cargo bench --bench speed [-- SECTION...]`.
//!
//! It needs `oj` and `quicktest` on PATH, g++, Go, Debian's python3, and for `checker` the folder of
//! testlib.h in `TESTLIB`. `docs/performance.md` has the figures.

mod batches;
mod cases;
mod commands;
mod fidelity;
mod measure;
mod streams;

fn main() {
    // SAFETY: there is no other thread yet. The variable would slow every native Python peer.
    unsafe { std::env::remove_var("PYTHONUNBUFFERED") };
    let sections: [(&str, fn()); 13] = [
        ("cpp", cases::cpp),
        ("python", cases::python),
        ("checker", cases::checker),
        ("compare", cases::compare),
        ("scale", cases::scale),
        ("edit", cases::edit),
        ("large", cases::large),
        ("stress", batches::stress),
        ("grade", batches::grade),
        ("streams", streams::streams),
        ("commands", commands::commands),
        ("fit", || fidelity::run("fit")),
        ("check", || fidelity::run("check")),
    ];
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, section) in
        sections.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        println!("== {name}");
        section();
    }
}
