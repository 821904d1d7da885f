//! Prints one of each kind of random value.

fn main() {
    let mut random = fuelrun_sdk::Random::from_arguments();
    let size = random.integer(2, 9) as usize;
    println!("{size}");
    random.array(size, -50, 50).iter().for_each(|value| print!("{value} "));
    println!("\n{}", random.string(size, "abc"));
    random.permutation(size).iter().for_each(|value| print!("{value} "));
    println!();
    for (from, to) in [random.tree(size), random.graph(size, size)].concat() {
        println!("{from} {to}");
    }
}
