#include <algorithm>
#include <cstdio>
#include <string>
using namespace std;

int main() {
    int count = 0;
    for (int i = 0; i < 5000000; i++) {
        string digits = to_string(1LL * i * 101), reversed = digits;
        reverse(reversed.begin(), reversed.end());
        count += digits == reversed;
    }
    printf("%d\n", count);
}
