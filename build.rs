//! Recipes and templates are embedded as whole folders, which cargo cannot see by itself.

fn main() {
    println!("cargo::rerun-if-changed=runtimes");
    println!("cargo::rerun-if-changed=templates");
}
