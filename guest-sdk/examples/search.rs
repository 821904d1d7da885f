//! A binary search, measured apart from reading its input.

fn main() {
    let mut input = fuelrun_sdk::Tokens::stdin();
    let values: Vec<i64> = (0..input.read::<usize>()).map(|_| input.read()).collect();
    println!("{}", fuelrun_sdk::measured(|| values.partition_point(|value| *value < 0)));
}
