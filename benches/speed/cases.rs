//! Judging cases.

use fuelrun::exec::{Invocation, Sink};
use fuelrun::judge::compare::{Comparer, Comparison, Digester, Mode};
use fuelrun::program::Builder;
use fuelrun::report::{bytes, seconds};

use crate::measure::*;

fn thousand_cases(name: &str, source: &str, native: &str) {
    let scratch = Scratch::new(&[(name, source), ("b.cpp", SUM_CPP)]).with_sums("test", 1000).with_sums("samples", 3);
    scratch.run("g++ -O2 b.cpp");
    ratio(
        "1,000 cases",
        scratch.time(9, &format!("fuelrun test {name} -j 2")),
        "oj test -j 2",
        scratch.time(2, &format!("oj test -j 2 -c '{native}'")),
    );
    let builder = Builder::new(1).unwrap();
    let program = builder.open_file(&scratch.0.path().join(name)).unwrap().built.unwrap();
    let one_run =
        best_of(5, || (0..2000).for_each(|_| drop(program.capture(&Invocation::default(), "1 2\n".into())))) / 2000.0;
    let spawn = |_| {
        drop(scratch.command(native).stdin(std::fs::File::open(scratch.0.path().join("test/1.in")).unwrap()).output())
    };
    ratio("one run", one_run, "a bare fork and exec", best_of(3, || (0..100).for_each(spawn)) / 100.0);
    println!("three samples: {}", seconds(scratch.time(20, &format!("fuelrun test {name} -d samples"))));
}

pub fn cpp() {
    thousand_cases("a.cpp", SUM_CPP, "./a.out");
}

pub fn python() {
    thousand_cases("a.py", SUM_PY, &format!("{PYTHON} a.py"));
}

pub fn checker() {
    let checker = "#include \"testlib.h\"\nint main(int count, char **words) { registerTestlibCmd(count, words);\n\
        if (ans.readLong() != ouf.readLong()) quitf(_wa, \"differs\"); quitf(_ok, \"same\"); }";
    let testlib = std::env::var("TESTLIB").expect("TESTLIB names the folder of testlib.h");
    let scratch = Scratch::new(&[("a.cpp", SUM_CPP), ("check.cpp", checker)]).with_sums("test", 1000);
    scratch.run("g++ -O2 a.cpp");
    scratch.run(&format!("g++ -O2 check.cpp -o check -I '{testlib}'"));
    let ours = scratch.time(6, &format!("fuelrun test a.cpp -j 2 --checker check.cpp -I '{testlib}'"));
    ratio(
        "1,000 cases with a testlib checker",
        ours,
        "oj test -j 2 --judge-command",
        scratch.time(1, "oj test -j 2 --judge-command ./check"),
    );
}

pub fn compare() {
    let numbers = |separator: &str| {
        (0..10_000_000u64).map(|index| format!("{}{separator}", index * index % 1_000_000_007)).collect::<String>()
    };
    let answer = bytes::Bytes::from(numbers("\n"));
    let speed = |size: usize, time: f64| format!("{:.0} MB/s", size as f64 / time / 1e6);
    for (layout, output) in
        [("the same layout", numbers("\n")), ("spaces for line ends", numbers(" ")), ("CRLF for LF", numbers("\r\n"))]
    {
        let comparing = best_of(3, || {
            let mut comparer = Comparer::new(Comparison::default(), answer.clone());
            output.as_bytes().chunks(8192).for_each(|piece| comparer.write(piece));
            assert!(comparer.finish().is_none());
        });
        let digesting = best_of(3, || {
            let mut digester = Digester::new(Mode::Tokens);
            output.as_bytes().chunks(8192).for_each(|piece| digester.write(piece));
            std::hint::black_box(digester.finish(b""));
        });
        println!(
            "{layout}: comparing {}, digesting {}",
            speed(output.len(), comparing),
            speed(output.len(), digesting)
        );
    }
}

pub fn scale() {
    let scratch = Scratch::new(&[("a.cpp", SUM_CPP)]).with_sums("few", 10_000).with_sums("many", 100_000);
    // The kernel would write the new files out on one of the two cores.
    scratch.run("sync");
    let [few, many, alone] =
        ["few -j 2", "many -j 2", "many -j 1"].map(|flags| scratch.time(3, &format!("fuelrun test a.cpp -d {flags}")));
    println!(
        "a case among 10,000: {}; among 100,000: {}; two cores give {:.2} times one",
        seconds(few / 1e4),
        seconds(many / 1e5),
        alone / many
    );
}

pub fn edit() {
    let scratch = Scratch::new(&[("a.cpp", SUM_CPP)]).with_sums("test", 3);
    scratch.run("fuelrun test a.cpp");
    let ours = best_of(3, || {
        scratch.write("a.cpp", format!("{SUM_CPP}int edit = {};", rand::random::<u16>()));
        scratch.run("fuelrun test a.cpp");
    });
    ratio("from a saved edit to its verdict", ours, "g++ -O2 alone", scratch.time(3, "g++ -O2 -std=gnu++20 a.cpp"));
}

pub fn large() {
    let gibibyte =
        "#include <stdio.h>\nint main() { for (int i = 0; i < 1 << 26; i++) fputs(\"1234567 1234567\\n\", stdout); }";
    let scratch = Scratch::new(&[
        ("big.c", gibibyte),
        ("test/1.in", ""),
        ("reads.c", "#include <unistd.h>\nint main() { char b[4096]; while (read(0, b, 4096)); }"),
        ("long/1.ans", ""),
    ]);
    scratch.run("fuelrun hash big.c");
    let (time, peak) = scratch.usage("fuelrun test big.c");
    println!("1 GiB of output by digest: {}, peak {}", seconds(time), bytes(peak));
    scratch.write("long/1.in", "123456789\n".repeat(20_000_000));
    scratch.run("fuelrun test reads.c -d long");
    println!(
        "six solutions on a 200 MB input: peak {}",
        bytes(scratch.usage(&format!("fuelrun test -d long {}", "reads.c ".repeat(6))).1)
    );
}
