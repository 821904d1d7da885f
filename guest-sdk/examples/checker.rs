//! Accepts any two positive integers whose sum is the input.

fn main() {
    let mut files = fuelrun_sdk::Checker::open();
    let sum = files.input.read();
    if files.output.integer(1, sum) + files.output.integer(1, sum) != sum || !files.output.at_end() {
        fuelrun_sdk::reject("the parts do not make the sum");
    }
    fuelrun_sdk::accept()
}
