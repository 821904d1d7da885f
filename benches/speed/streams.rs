//! Input, output and conversation, beside the native build.

use crate::measure::*;

const START: &str = "#include <iostream>\n#include <fstream>\nusing namespace std;\nint main(int, char **words) {";

pub fn streams() {
    let programs = [
        ("a million endl lines", "for (int i = 0; i < 1000000; i++) cout << i << endl;"),
        ("a million integers through cin", "long sum = 0; for (int x; cin >> x;) sum += x; cout << sum;"),
        (
            "the same, unsynchronised",
            "ios::sync_with_stdio(false); long sum = 0; for (int x; cin >> x;) sum += x; cout << sum;",
        ),
    ];
    let scratch = Scratch::new(&[("tests/1.in", &numbers(1_000_000)), ("talk/1.in", "")]);
    for (what, body) in programs {
        scratch.write("a.cpp", format!("{START} {body} }}"));
        scratch.run("g++ -O2 a.cpp");
        scratch.run("sh -c './a.out < tests/1.in > tests/1.ans'");
        let native = scratch.time(5, "sh -c 'exec ./a.out < tests/1.in > output'");
        ratio(what, scratch.time(6, "fuelrun test a.cpp"), "the native build", native);
    }
    scratch.write("asks.cpp", format!("{START} for (int i = 0, x; i < 100000; i++) cout << i << endl, cin >> x; }}"));
    scratch.write(
        "replies.cpp",
        format!("{START} for (int i = 0, x; i < 100000; i++) cin >> x, cout << x + 1 << endl; }}"),
    );
    scratch.run("sh -c 'g++ -O2 asks.cpp -o asks && g++ -O2 replies.cpp -o replies && mkfifo back'");
    let ours = scratch.time(4, "fuelrun test asks.cpp --interactor replies.cpp -d talk");
    ratio(
        "100,000 interactive queries",
        ours,
        "native builds on pipes",
        scratch.time(3, "sh -c './asks < back | ./replies > back'"),
    );
}
