//! Memory as a Linux judge counts it, and limits that stop a run while it runs.

use serde_json::Value;

use crate::support::*;

const MIB: u64 = 1 << 20;
const ENGINES: [&str; 4] = ["", "unoptimised", "baseline", "pulley"];

fn with_inputs(files: &[(&str, &str)], inputs: &[&str]) -> Folder {
    let folder = Folder::new(files);
    for (index, input) in inputs.iter().enumerate() {
        folder.write(&format!("tests/{index}.in"), input);
        folder.write(&format!("tests/{index}.ans"), "done");
    }
    folder
}

fn cases(folder: &Folder, arguments: &str) -> Value {
    folder.json(arguments)["solutions"][0]["cases"].take()
}

fn assert_same_under_any_engine(folder: &mut Folder, arguments: &str) {
    let reports = ENGINES.map(|engine| {
        folder.environment.push(("FUELRUN_ENGINE", engine.into()));
        folder.json(arguments)
    });
    assert!(reports.iter().all(|report| *report == reports[0]), "{reports:#?}");
}

/// The most memory that fuelrun itself really held, with the program already built.
fn real_peak(folder: &Folder, arguments: &str) -> u64 {
    let measure = "import resource, subprocess, sys\nsubprocess.run(sys.argv[1:], capture_output=True)\n\
        print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)";
    let mut python = std::process::Command::new("python3");
    python.args(["-c", measure, env!("CARGO_BIN_EXE_fuelrun")]).args(arguments.split(' ')).current_dir(folder.path(""));
    String::from_utf8(python.output().unwrap().stdout).unwrap().trim().parse().unwrap()
}

/// Writes to so many MiB of a 1.2 GB array: by a loop, one byte a page, `memset` or `read`.
const STATIC_DATA: &str = "#include <stdio.h>\n#include <string.h>\n#include <fcntl.h>\n#include <unistd.h>\n\
    char table[1200 << 20];\n\
    int main() { long size; char how; scanf(\"%ld %c\", &size, &how); size <<= 20;\n\
      if (how == 'l') for (long i = 0; i < size; i++) table[i] = i * i;\n\
      if (how == 's') for (long i = 0; i < size; i += 4096) table[i] = 0;\n\
      if (how == 'm') memset(table, 0, size);\n\
      if (how == 'r') read(open(\"/dev/urandom\", O_RDONLY), table, size);\n\
      long sum = 0; for (long i = 0; i < sizeof table; i += 1 << 20) sum += table[i];\n\
      puts(sum == 1L << 40 ? \"\" : \"done\"); }";

#[test]
fn static_data_counts_as_far_as_it_is_written() {
    let inputs = ["0 l", "8 l", "8 s", "8 m", "8 r", "40 l", "1200 s", "1200 m", "40 r"];
    let mut folder = with_inputs(&[("a.c", STATIC_DATA)], &inputs);
    let found = cases(&folder, "test a.c --memory-limit 32MiB");
    assert_eq!(each(&found, "verdict"), "AC AC AC AC AC MLE MLE MLE MLE");
    let memory = |index: usize| found[index]["memory"].as_u64().unwrap();
    assert!(memory(0) < MIB && (1..=4).all(|index| (8 * MIB..9 * MIB).contains(&memory(index))), "{found}");
    assert!(real_peak(&folder, "test a.c --memory-limit 32MiB -j 1") < 128 * MIB);
    assert_same_under_any_engine(&mut folder, "test a.c --memory-limit 4MiB");
}

#[test]
fn static_data_and_the_heap_share_one_limit() {
    let source = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nchar table[100 << 20]; char *volatile heap;\n\
        int main() { long first, second, third; scanf(\"%ld %ld %ld\", &first, &second, &third);\n\
          memset(table, 1, first << 20); heap = malloc(second << 20); memset(table, 2, third << 20); puts(\"done\"); }";
    let folder = with_inputs(&[("a.c", source)], &["15 15 15", "20 20 0", "0 20 20"]);
    assert_eq!(folder.verdicts("test a.c --memory-limit 32MiB"), "AC MLE MLE");
}

#[test]
fn go_and_a_memory_that_starts_empty_are_held_to_the_limit() {
    let module =
        r#"(module (memory (export "memory") 0) (func (export "_start") (drop (memory.grow (i32.const 512)))))"#;
    let go = "package main\nvar kept []byte\nfunc main() { kept = make([]byte, 32<<20) }";
    let folder = with_inputs(&[("a.go", go)], &[""]);
    folder.write("a.wasm", wat::parse_str(module).unwrap());
    assert_eq!(folder.verdicts("test a.go a.wasm --memory-limit 16MiB"), "MLE | MLE");
}

const DEEP_C: &str = "#include <stdio.h>\nlong trail;\n\
    long descend(long depth) { if (!depth) return 0; long below = descend(depth - 1); trail = trail * 3 + below; return below ^ depth; }\n\
    int main() { long depth; scanf(\"%ld\", &depth); for (int i = 0; i < 9; i++) descend(depth + i); puts(trail == 7 ? \"\" : \"done\"); }";

#[test]
fn recursion_counts_toward_the_memory_limit_at_one_depth_everywhere() {
    let mut folder = with_inputs(&[("a.c", DEEP_C)], &["1", "100000", "20000000"]);
    let found = cases(&folder, "test a.c --memory-limit 16MiB");
    assert_eq!(each(&found, "verdict"), "AC AC RE");
    assert_eq!(found[2]["detail"], "stack overflow, in descend");
    let per_level = (found[1]["memory"].as_u64().unwrap() - found[0]["memory"].as_u64().unwrap()) / 100_000;
    assert!((16..=64).contains(&per_level), "{found}");
    assert!(real_peak(&folder, "test a.c --memory-limit 16MiB -j 1") < 96 * MIB);
    assert_same_under_any_engine(&mut folder, "test a.c --memory-limit 16MiB");
}

#[test]
fn frames_are_given_back_when_an_exception_or_a_jump_skips_them() {
    let source = "#include <csetjmp>\n#include <cstdio>\njmp_buf back; volatile int sink;\n\
        void descend(int depth, bool jump) { if (!depth) { if (jump) longjmp(back, 1); throw 1; } descend(depth - 1, jump); sink = depth; }\n\
        __attribute__((noinline)) void by_jump() { if (!setjmp(back)) descend(2000, true); }\n\
        int main() { for (int i = 0; i < 200; i++) { try { descend(2000, false); } catch (int) {} by_jump(); } puts(\"done\"); }";
    let module = r#"(module (memory (export "memory") 1) (tag $up)
        (func $descend (param i32) (if (i32.eqz (local.get 0)) (then (throw $up))) (call $descend (i32.sub (local.get 0) (i32.const 1))))
        (func (export "_start") (local i32)
          (loop (block $caught (try_table (catch $up $caught) (call $descend (i32.const 2000))))
            (br_if 0 (i32.ne (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 200))))))"#;
    let folder = with_inputs(&[("a.cpp", source)], &[""]);
    folder.write("a.wasm", wat::parse_str(module).unwrap());
    assert_eq!(folder.verdicts("test a.cpp a.wasm --memory-limit 1MiB"), "AC | WA");
}

#[test]
fn a_ready_made_module_overflows_its_stack_at_one_depth_everywhere() {
    let module = r#"(module (memory (export "memory") 1) (table funcref (elem $endless))
        (func $endless (export "_start") (call_indirect (i32.const 0)) (i32.store (i32.const 0) (i32.const 1))))"#;
    let mut folder = with_inputs(&[], &[""]);
    folder.write("a.wasm", wat::parse_str(module).unwrap());
    let case = folder.case("test a.wasm --memory-limit 8MiB");
    assert!(text(&case["detail"]).starts_with("stack overflow") && case["fuel"].is_u64(), "{case}");
    assert_same_under_any_engine(&mut folder, "test a.wasm --memory-limit 8MiB");
}

/// Each program follows 4 million links through 64 MiB, or through 16 KiB, and then says that it is done.
#[test]
fn cache_misses_stop_a_run_as_they_happen() {
    let c = "#include <stdio.h>\nunsigned next[1 << 24];\nint main() { unsigned mask, at = 0; scanf(\"%u\", &mask);\n\
        for (unsigned i = 0; i <= mask; i++) next[i] = (i * 69069 + 1) & mask;\n\
        for (int i = 0; i < 4000000; i++) at = next[at];\n fprintf(stderr, \"reached %u\", at); puts(\"done\"); }";
    let go = "package main\nimport (\"fmt\"; \"os\")\nfunc main() { var mask, at uint32; fmt.Scan(&mask); next := make([]uint32, mask+1)\n\
        for i := range next { next[i] = (uint32(i)*69069 + 1) & mask }\n\
        for i := 0; i < 4000000; i++ { at = next[at] }\n fmt.Fprint(os.Stderr, \"reached \", at); fmt.Println(\"done\") }";
    let module = r#"(module (memory (export "memory") 1024) (func (export "_start") (local $at i32) (local $count i32)
        (loop (local.set $at (i32.and (i32.const 0xffffff) (i32.add (i32.load (i32.shl (local.get $at) (i32.const 2)))
                (i32.add (i32.mul (local.get $at) (i32.const 69069)) (i32.const 1)))))
          (br_if 0 (i32.ne (local.tee $count (i32.add (local.get $count) (i32.const 1))) (i32.const 4000000))))))"#;
    let folder = with_inputs(&[("a.c", c), ("a.go", go)], &["4095", "16777215"]);
    folder.write("a.wasm", wat::parse_str(module).unwrap());
    assert_eq!(folder.verdicts("test a.c a.go a.wasm -t 0.09"), "AC TLE | AC TLE | TLE TLE");
    for program in ["a.c", "a.go"] {
        folder.run(&format!("run {program} tests/1.in -t 0.09")).expect(1, &["TLE"]).lacks("reached");
    }
}

#[test]
fn sleep_counts_toward_the_wall_limit_of_a_native_run() {
    let python = "import time\ntime.sleep(float(input()))\nprint('done')";
    let go = "package main\nimport (\"fmt\"; \"time\")\nfunc main() { var s float64; fmt.Scan(&s); time.Sleep(time.Duration(s * 1e9)); fmt.Println(\"done\") }";
    let folder = with_inputs(&[("a.py", python), ("a.go", go)], &["3.9", "4.1", "1000000"]);
    assert_eq!(folder.verdicts("test a.py a.go -t 1"), "AC TLE TLE | AC TLE TLE");
    folder.run("test a.py -t 1").expect(1, &["wall time limit exceeded"]);
    folder.write("b.py", "import time\ntime.sleep(1.025)\nwhile time.process_time() < 0.008: pass\nprint('done')");
    assert_eq!(folder.verdicts("test b.py -t 0.01 --case 0"), "TLE");
}
