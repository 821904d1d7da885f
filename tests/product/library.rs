//! The C and C++ libraries have what glibc and g++ have, and behave as theirs do.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::*;

/// The folders of the compiler and of the C and C++ runtimes, installed if they were not.
fn runtimes() -> [PathBuf; 3] {
    use fuelrun::program::{Builder, runtime::Runtime};
    Folder::new(&[]).run("setup cpp").expect(0, &[]);
    let builder = Builder::new(1).unwrap();
    [Runtime::Zig, Runtime::C, Runtime::Cpp].map(|runtime| builder.installed(runtime).unwrap())
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The paths of the files beneath a folder, from that folder.
fn files_under(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    files.map(|file| file.path().strip_prefix(folder).unwrap().display().to_string()).collect()
}

fn including(headers: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    headers.into_iter().map(|header| format!("#include <{header}>\n")).collect()
}

fn including_all_of_c(runtime: &Path) -> String {
    let headers = files_under(&runtime.join("include")).into_iter().filter(|name| !name.starts_with("bits/"));
    format!("#define _GNU_SOURCE\n{}", including(headers))
}

#[test]
fn the_whole_of_every_archive_links_together() {
    let [zig, c, cpp] = runtimes();
    let folder = Folder::new(&[]);
    let mut link = Command::new(zig.join("zig"));
    link.args(["wasm-ld", "-mwasm64", "--no-entry", "--no-gc-sections", "--fatal-warnings", "--whole-archive"]);
    for archives in [cpp.join("lib"), c.join("lib")] {
        link.args(names_in(&archives).iter().map(|name| archives.join(name)));
    }
    output_of(link.arg("-o").arg(folder.path("all.wasm")));
    assert!(folder.path("all.wasm").metadata().unwrap().len() > 1 << 20);
}

#[test]
fn every_declared_function_that_glibc_has_links() {
    let [zig, c, _] = runtimes();
    let headers = including_all_of_c(&c);
    let folder = Folder::with_sum(&[("headers.c", &headers)]);
    let mut preprocess = Command::new(zig.join("zig"));
    preprocess.args(["clang", "--target=wasm64", "-nostdinc", "-E", "-P", "-isystem"]).arg(c.join("include"));
    let declarations = output_of(preprocess.arg("-isystem").arg(zig.join("lib/include")).arg(folder.path("headers.c")));

    let mut exported = BTreeSet::new();
    for library in ["libc.so.6", "libm.so.6"] {
        let path = output_of(Command::new("gcc").arg(format!("-print-file-name={library}")));
        let symbols = output_of(Command::new("nm").args(["--dynamic", "--defined-only", "-j", path.trim()]));
        exported.extend(symbols.lines().map(|symbol| symbol.split('@').next().unwrap().to_owned()));
    }
    let before_parentheses = declarations.split('(').map(|text| {
        text.trim_end().rsplit(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next().unwrap()
    });
    // A jump is compiled in place, and has no address.
    let functions: BTreeSet<_> =
        before_parentheses.filter(|name| exported.contains(*name) && !name.ends_with("jmp")).collect();
    assert!(functions.len() > 1300, "{}", functions.len());

    let addresses = itertools::join(functions, ",\n");
    folder.write(
        "a.c",
        format!("{headers}void *all[] = {{{addresses}}};\nint main(int count, char **words) {{ puts(all[count] ? \"3\" : \"\"); }}"),
    );
    folder.run("test a.c").expect(0, &[]);
}

#[test]
fn every_header_that_gpp_ships_compiles() {
    let version = output_of(Command::new("g++").arg("-dumpversion"));
    let shipped = files_under(&Path::new("/usr/include/c++").join(version.trim()));
    let is_public = |name: &&String| {
        let is_internal = name.contains("bits/") || name.contains("detail/");
        // Decimal floating point is gcc's alone.
        !is_internal && !name.starts_with("decimal/") && (!name.contains('.') || name.ends_with(".hpp"))
    };
    let headers: Vec<_> = shipped.iter().filter(is_public).collect();
    assert!(headers.len() > 200, "{}", headers.len());
    let body = r#"int main() {
        std::tr2::dynamic_bitset<> bits(9);
        bits.set(2);
        __gnu_cxx::hash_map<int, int> table;
        table[1] = bits.count();
        std::cin.ignore(2);
        std::cout << table[1] + std::cin.get() - '0';
    }"#;
    let others = ["bits/extc++.h", "bits/stdtr1c++.h", "cxxabi.h", "ext/pool_allocator.h", "ext/stdio_filebuf.h"];
    let folder = Folder::with_sum(&[("a.cpp", &(including(headers) + &including(others) + body))]);
    folder.run("test a.cpp --compile-time-limit 300").expect(0, &[]);
}

#[test]
fn glibcs_own_headers_and_x86_intrinsics_work_in_c_and_cpp() {
    let headers = "malloc.h memory.h values.h sys/timeb.h execinfo.h sys/cdefs.h error.h sys/queue.h setjmp.h stdlib.h \
        x86intrin.h nmmintrin.h avx2intrin.h mm_malloc.h";
    let body = r#"sigjmp_buf start;
        int main() {
            int state[16];
            initstate(5, (char *)state, sizeof state);
            if (!sigsetjmp(start, 1)) siglongjmp(start, 1);
            __m128i sum = _mm_add_epi32(_mm_set1_epi32(random() % 1000), _mm_set1_epi32(MAXSHORT));
            printf("%d", _mm_cvtsi128_si32(sum));
            fcloseall();
        }"#;
    let source = including(headers.split_whitespace()) + body;
    let folder = Folder::with_sum(&[("a.c", &source), ("a.cpp", &source)]);
    let expected = folder.run("run a.c tests/1.in --native").expect(0, &[]).stdout;
    for name in ["a.c", "a.cpp"] {
        assert_eq!(folder.run(&format!("run {name} tests/1.in")).expect(0, &[]).stdout, expected);
    }
}

#[test]
fn names_that_glibc_leaves_free_may_be_a_programs_own() {
    let cpp = "#include <bits/stdc++.h>\nconst int HUGE = 1;\nint pow10[9], stime, encrypt, setkey;\n\
        int main(int count, char **) { std::cout << HUGE + pow10[count] + stime + encrypt + setkey + log10(100 * count); }";
    let c = "#include <stdio.h>\ndouble log10(double);\nint y1, exp10[9];\n\
        int main(int count, char **words) { printf(\"%g\", y1 + exp10[count] + log10(1000 * count)); }";
    let folder = Folder::with_sum(&[("a.cpp", cpp), ("a.c", c)]);
    assert_eq!(["", "--native"].map(|flag| folder.verdicts(&format!("test a.cpp a.c {flag}"))), ["AC | AC"; 2]);
}

#[test]
fn printf_and_scanf_do_what_glibcs_do() {
    Folder::copy_of("tests/fixtures/library").prints_the_same_natively("formats.c", "");
}

#[test]
fn an_integer_of_the_wrong_size_does_not_shift_printfs_other_arguments() {
    let body =
        r#"long long a, b; cin >> a >> b; vector<int> list(3); printf("%d %d %d %d\n", a, b, list.size(), argc);"#;
    let own = "int sprintf(char *text, const char *format, ...) { return 3; }\n\
        int main(int count, char **words) { __builtin_printf(\"%d\", sprintf(*words, *words, count)); }";
    let folder = Folder::with_sum(&[("a.cpp", &cpp(body)), ("own.c", own)]);
    assert_eq!(folder.prints_the_same_natively("a.cpp", "4 7"), "4 7 3 1\n");
    assert_eq!(folder.verdicts("test own.c"), "AC");
}

#[test]
fn pthread_exit_ends_one_thread_and_cleans_up_after_it() {
    let printed = Folder::copy_of("tests/fixtures/library").prints_the_same_natively("threads.cpp", "");
    assert!(printed.contains("destroyed outer\njoined 42") && printed.ends_with("destroyed global\n"));
}

#[test]
fn a_query_that_is_not_flushed_gets_no_answer() {
    let asking =
        |statements: &str| format!("#include <stdio.h>\nint main() {{ {statements}; return getchar() != '!'; }}");
    let query = r#"printf("?\n")"#;
    let programs = [
        ("forgets.c", asking(query)),
        ("fills.c", asking(r#"printf("?\n%4094s", "")"#)),
        ("untied.cpp", cpp(r#"cin.tie(0); cout << "?\n"; return cin.get() != '!';"#)),
        ("forgets.py", "import sys\nprint('?')\nsys.stdin.readline()".into()),
        ("flushes.c", asking(&format!("{query}; fflush(stdout)"))),
        ("overflows.c", asking(r#"printf("?\n%4095s", "")"#)),
        ("by_lines.c", asking(&format!("setlinebuf(stdout); {query}"))),
        ("tied.cpp", cpp(r#"cout << "?\n"; return cin.get() != '!';"#)),
        ("prompts.py", "print('?')\ninput()".into()),
    ];
    let mut folder = Folder::with_sum(&[("judge.py", "assert input() == '?'\nprint('!', flush=True)")]);
    // A native run inherits this from the machine.
    folder.environment.push(("PYTHONUNBUFFERED", String::new()));
    for (name, source) in &programs {
        folder.write(name, source);
    }
    let names = itertools::join(programs.iter().map(|(name, _)| name), " ");
    for flags in ["", "--native"] {
        let verdicts = folder.verdicts(&format!("test {names} --interactor judge.py -t 1 {flags}"));
        assert_eq!(verdicts, "TLE | TLE | TLE | TLE | AC | AC | AC | AC | AC", "{flags}");
    }
}

#[test]
fn output_of_printf_and_of_an_unsynchronised_cout_mixes_as_it_does_natively() {
    let body = r#"ios::sync_with_stdio(false);
        for (int line = 0; line < 3000; line++) printf("%d\n", line), cout << -line << '\n';
        fputs(string(10000, 'x').c_str(), stdout);"#;
    Folder::new(&[("a.cpp", &cpp(body))]).prints_the_same_natively("a.cpp", "");
}
