//! Tests through the real binary and the real runtimes. One crate, since each would link wasmtime.

mod checking;
mod comparing;
mod compiling;
mod damage;
mod docs;
mod fidelity;
mod fuzzing;
mod grading;
mod guards;
mod languages;
mod limits;
mod machine;
mod measuring;
mod naming;
mod outputs;
mod packages;
mod pass_at_k;
mod problem;
mod properties;
mod queue;
mod setup;
mod speed;
mod stressing;
mod suites;
mod support;
mod verdicts;
