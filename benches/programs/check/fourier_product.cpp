#include <bits/stdc++.h>
using namespace std;

using Number = complex<double>;

void transform(vector<Number>& a, int direction) {
    int n = a.size();
    for (int i = 1, j = 0; i < n; i++) {
        int bit = n / 2;
        for (; j & bit; bit /= 2) j ^= bit;
        if (i < (j ^= bit)) swap(a[i], a[j]);
    }
    for (int length = 2; length <= n; length *= 2) {
        Number step = polar(1.0, direction * 2 * M_PI / length);
        for (int start = 0; start < n; start += length) {
            Number root = 1;
            for (int i = start; i < start + length / 2; i++, root *= step) {
                Number x = a[i], y = a[i + length / 2] * root;
                a[i] = x + y, a[i + length / 2] = x - y;
            }
        }
    }
}

int main() {
    mt19937 rng(56);
    long long total = 0;
    for (int round = 0; round < 20; round++) {
        vector<Number> a(1 << 17);
        for (int i = 0; i < 1 << 16; i++) a[i] = rng() % 10;
        transform(a, 1);
        for (Number& x : a) x *= x;
        transform(a, -1);
        total += llround(a[60000].real() / a.size());
    }
    cout << total << '\n';
}
