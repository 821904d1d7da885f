//! What gcc builds, builds here and does the same.

use crate::support::*;

#[track_caller]
fn assert_prints(name: &str, source: &str, input: &str, expected: &str) {
    assert_eq!(Folder::new(&[(name, source)]).prints_the_same_natively(name, input), expected, "{name}");
}

#[test]
fn huge_zeroed_arrays_build_and_do_not_overlap() {
    let c = "#include <stdio.h>\n#include <string.h>\nstruct Cell { char mark; long double value; short rest[3]; };\n\
        int grid[15005][15005]; static struct Cell cells[3000001]; char between; long last[9000001];\n\
        #define ENDS(array, byte) (((volatile char *)array)[0] += byte, ((volatile char *)array)[sizeof array - 1] += byte)\n\
        int apart(void *a, size_t size, void *b) { return (char *)b < (char *)a || (char *)b >= (char *)a + size; }\n\
        int main() { void *volatile all[] = {grid, cells, &between, last}; size_t sizes[] = {sizeof grid, sizeof cells, 1, sizeof last};\n\
          ENDS(grid, 1), ENDS(cells, 2), ENDS(last, 3); int count = 0;\n\
          for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) count += apart(all[i], sizes[i], all[j]);\n\
          printf(\"%d %d %d\", count, cells[0].mark, (int)(last[9000000] >> 56)); }";
    assert_prints("a.c", c, "", "12 2 3");
    assert_prints("a.cpp", c, "", "12 2 3");
    let rust = "static mut TABLE: [u32; 100_000_000] = [0; 100_000_000];\n\
        fn main() { let at = std::hint::black_box(99_999_999); unsafe { TABLE[at] += 7; print!(\"{}\", TABLE[at] + TABLE[at / 2]) } }";
    assert_prints("a.rs", rust, "", "7");
}

#[test]
fn a_huge_object_whose_constructor_sets_one_field_builds() {
    let source = "#include <cstdio>\nstruct Trie { int next[3000000][26], size; Trie() : size(1) {} } trie;\n\
        int main() { int at; scanf(\"%d\", &at); trie.next[at][0] = ++trie.size; printf(\"%d\", trie.next[at][0] + trie.next[at / 2][0]); }";
    assert_prints("a.cpp", source, "2999999", "2");
}

#[test]
fn arrays_that_no_memory_holds_are_refused() {
    let folder = Folder::with_sum(&[
        ("one.c", "char table[9L << 30];\nint main() { return table[getchar()]++; }"),
        (
            "several/main.c",
            "char first[3L << 30]; extern char second[];\nint main() { return first[getchar()]++ + second[0]; }",
        ),
        ("several/other.c", "char second[3L << 30];"),
    ]);
    for program in ["one.c", "several"] {
        folder.run(&format!("test {program}")).expect(1, &["CE", "the static arrays are too large"]);
    }
}

#[test]
fn a_reference_can_point_into_a_huge_array() {
    let source = "#include <cstdio>\nstruct Node { long sum, low, high; };\nNode tree[400000];\n\
        template <int> struct Pool { static inline Node nodes[400000]; };\n\
        __attribute__((noinline)) long both(Node &node, int at) { node.sum = 1; tree[at].sum = 2; return node.sum; }\n\
        __attribute__((noinline)) long pooled(Node &node, int at) { node.sum = 3; Pool<0>::nodes[at].sum = 4; return node.sum; }\n\
        int main() { int at; scanf(\"%d\", &at); printf(\"%ld %ld\", both(tree[at], at), pooled(Pool<0>::nodes[at], at)); }";
    assert_prints("a.cpp", source, "399999", "2 4");
}

#[test]
fn huge_arrays_of_several_files_keep_their_linkage() {
    let folder = Folder::with_sum(&[
        (
            "program/main.c",
            "static int own[2000000]; extern int shared[]; void set(int);\nint main() { int at = getchar(); own[at] = 1; set(at); printf(\"%d\", own[at] + shared[at]); }",
        ),
        (
            "program/other.c",
            "static volatile int own[2000000]; int shared[2000000];\nvoid set(int at) { own[at] = 7; shared[at] = 2; }",
        ),
    ]);
    assert_eq!(folder.verdicts("test program"), "AC");
}

#[test]
fn a_constant_that_takes_many_steps_can_size_an_array() {
    let source = "#include <cstdio>\nconstexpr int count() { int sum = 0; while (sum < 50000) sum++; return sum; }\n\
        const int SIZE = count();\nchar table[SIZE];\nint main() { printf(\"%zu\", sizeof table); }";
    assert_prints("a.cpp", source, "", "50000");
}

#[test]
fn a_huge_array_with_one_element_set_builds() {
    let source = "#include <stdio.h>\nint ways[20000000] = {5};\nint main() { int n; scanf(\"%d\", &n); ways[n] += 2; printf(\"%d\", ways[0] + ways[n]); }";
    assert_prints("a.c", source, "19999999", "7");
}

#[test]
fn huge_arrays_of_structs_and_containers_build() {
    let source = "#include <array>\n#include <cstdio>\n#include <vector>\nconst int N = 12000000;\n\
        struct Edge { int to, next; bool operator<(const Edge &other) const { return to < other.to; } } edges[N], *first = edges;\n\
        class Link { public: int left, right; } links[N];\n\
        typedef struct { long low, high; } Range;\nnamespace tree { Range ranges[N]; std::array<int, 2> children[N]; }\n\
        struct Seeded { int value = 4; } seeded[100000];\nstd::vector<int> graph[1000005];\n\
        int main() { static Edge spare[N]; int n; scanf(\"%d\", &n); graph[n].push_back(1);\n\
          printf(\"%ld\", first[n].to + links[n].left + tree::ranges[n].low + tree::children[n][1] + spare[n].to + seeded[n].value + graph[n][0]); }";
    assert_prints("a.cpp", source, "9", "5");
}

#[test]
fn an_error_shows_the_line_as_it_was_written() {
    let folder = Folder::with_sum(&[("a.cpp", "struct Cell { int x; } cells[9], other[missing];\nint main() {}")]);
    folder.run("test a.cpp").expect(1, &["a.cpp:1:40: error", "cells[9], other[missing];"]);
}

#[test]
fn c_functions_can_be_called_with_other_signatures() {
    let undeclared = "#include <stdio.h>\nint order(int *a, int *b) { return *a - *b; }\n\
        int main() { char line[9]; int list[] = {3, 1, 2}; while (gets(line)) puts(line); srand(time(0)); qsort(list, 3, sizeof *list, order); show(list[0] + 48); }\n\
        void show(char digit) { printf(\"%c\", digit); }";
    assert_prints("undeclared.c", undeclared, "a b\n", "a b\n1");
    let pointers = "#include <stdio.h>\n#include <stdlib.h>\n\
        long order(long *a, long *b) { return *a - *b; }\nint twice(int x, int unused) { return 2 * x; }\n\
        int main() { long list[] = {9, 4, 6}; qsort(list, 3, sizeof *list, order);\n\
          int (*volatile call)(long) = twice; printf(\"%ld %d\", list[0], call(list[2])); }";
    assert_prints("pointers.c", pointers, "", "4 18");
    let old_style = "#include <stdio.h>\nlong widen();\nint main() { printf(\"%ld\", widen(6, 7.0)); }\n\
        __attribute__((noinline)) long widen(x, y) long x; double y; { return x * y; }";
    assert_prints("old_style.c", old_style, "", "42");
    assert_prints("as_in_libc.c", &old_style.replace("widen", "now"), "", "42");
}

#[test]
fn main_can_take_any_parameters() {
    let integers = "#include <stdio.h>\nmain(a, b, c) { scanf(\"%d %d\", &a, &b); /* } */ printf(\"%d}\", a + b); }";
    assert_prints("integers.c", integers, "4 5", "9}");
    assert_prints("one.c", "main(count) { printf(\"@main(%d\", count); }", "", "@main(1");
    Folder::with_sum(&[("a.c", "main(count) { missing(); }")])
        .run("test a.c")
        .expect(1, &["CE", "undefined symbol: missing"]);
    let three = cpp("cout << argc << (environment != nullptr);").replace("**argv", "**argv, char **environment");
    assert_prints("three.cpp", &three, "", "11");
}

#[test]
fn names_that_gpp_brings_in_unasked_are_there() {
    let source = "#include <climits>\n#include <functional>\n#include <iostream>\nusing namespace std;\n\
        #ifdef __linux\nmain() { uint list[] = {2, 1}; sort(list, list + 2); cout << *list << INT32_MAX % 10 << LONG_LONG_MAX % 10; }\n#endif";
    assert_prints("a.cpp", source, "", "177");
}

#[test]
fn a_float_that_does_not_fit_converts_as_on_x86() {
    let source = "#include <stdio.h>\nint main() { int folded = 3e9; printf(\"%d\", folded);\n\
        for (double x; scanf(\"%lf\", &x) == 1;)\n\
          printf(\" %d %u %ld %lu %d %d\", (int)x, (unsigned)x, (long)x, (unsigned long)x, (short)x, (int)(float)x); }";
    let input = "2.9 -2.9 70000 3e9 -3e9 1e19 1e30 -1e30 nan";
    let printed = Folder::new(&[("a.c", source)]).prints_the_same_natively("a.c", input);
    assert!(printed.starts_with("2147483647 2 2 2 2 2 2 -2 4294967294 -2 18446744073709551614 "), "{printed}");
}

#[test]
fn files_whose_paths_differ_only_in_a_separator_both_link() {
    let folder = Folder::with_sum(&[
        ("program/main.c", "int one(), two();\nint main() { printf(\"%d\", one() + two()); }"),
        ("program/a/b.c", "int one() { return 1; }"),
        ("program/a_b.c", "int two() { return 2; }"),
    ]);
    assert_eq!(folder.verdicts("test program"), "AC");
}
