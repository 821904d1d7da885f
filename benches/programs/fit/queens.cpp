#include <cstdio>
using namespace std;

int n;

int place(int row, int columns, int left, int right) {
    if (row == n) return 1;
    int ways = 0;
    for (int c = 0; c < n; c++) {
        int bit = 1 << c;
        if ((columns | left | right) & bit) continue;
        ways += place(row + 1, columns | bit, (left | bit) << 1, (right | bit) >> 1);
    }
    return ways;
}

int main() {
    for (n = 1; n <= 13; n++) printf("%d\n", place(0, 0, 0, 0));
}
