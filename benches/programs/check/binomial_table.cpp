#include <bits/stdc++.h>
using namespace std;

const int MOD = 1000000007;

int main() {
    int n = 5000000;
    vector<long long> factorial(n + 1, 1), inverse(n + 1, 1), undo(n + 1, 1);
    for (int i = 2; i <= n; i++) {
        factorial[i] = factorial[i - 1] * i % MOD;
        inverse[i] = (MOD - MOD / i) * inverse[MOD % i] % MOD;
        undo[i] = undo[i - 1] * inverse[i] % MOD;
    }
    long long total = 0;
    for (int k = 0; k <= n; k += 3) total += factorial[n] * undo[k] % MOD * undo[n - k] % MOD;
    cout << total % MOD << '\n';
}
