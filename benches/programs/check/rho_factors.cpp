#include <bits/stdc++.h>
using namespace std;

using u64 = unsigned long long;

u64 factor(u64 n) {
    for (u64 shift = 1;; shift++) {
        auto next = [&](u64 x) { return u64(((__int128)x * x + shift) % n); };
        for (u64 slow = 2, fast = 2, common = 1; common != n;) {
            slow = next(slow), fast = next(next(fast));
            common = gcd(slow > fast ? slow - fast : fast - slow, n);
            if (common != 1 && common != n) return common;
        }
    }
}

int main() {
    u64 total = 0;
    for (u64 p : {999999937, 999999929, 999999893, 999999883, 999999797, 999999761})
        for (u64 q : {1000000007, 1000000009, 1000000021, 1000000033, 1000000087, 1000000093, 1000000097}) total += factor(p * q);
    cout << total << '\n';
}
