#include <cstdio>
#include <random>
#include <vector>
using namespace std;

const int MOD = 998244353;

long long power(long long base, int e) {
    long long result = 1;
    for (; e; e /= 2, base = base * base % MOD)
        if (e & 1) result = result * base % MOD;
    return result;
}

void transform(vector<int>& a) {
    int n = a.size();
    for (int length = n; length > 1; length /= 2) {
        long long step = power(3, (MOD - 1) / length);
        for (int start = 0; start < n; start += length) {
            long long root = 1;
            for (int i = start; i < start + length / 2; i++, root = root * step % MOD) {
                int x = a[i], y = a[i + length / 2];
                a[i] = (x + y) % MOD;
                a[i + length / 2] = (x - y + MOD) * root % MOD;
            }
        }
    }
}

int main() {
    mt19937 rng(23);
    vector<int> a(1 << 19);
    for (int& x : a) x = rng() % MOD;
    for (int round = 0; round < 8; round++) transform(a);
    printf("%d\n", a[12345]);
}
