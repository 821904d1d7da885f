//! Accepts one integer from 2 to 100.

fn main() {
    let mut input = fuelrun_sdk::Tokens::stdin();
    input.integer(2, 100);
    if !input.at_end() {
        fuelrun_sdk::reject("there is more than one token");
    }
}
