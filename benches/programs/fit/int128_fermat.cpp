#include <cstdio>
using namespace std;

using u64 = unsigned long long;

u64 power(u64 base, u64 e, u64 mod) {
    u64 result = 1;
    for (; e; e /= 2, base = (unsigned __int128)base * base % mod)
        if (e & 1) result = (unsigned __int128)result * base % mod;
    return result;
}

int main() {
    u64 digest = 0;
    for (int i = 0; i < 300000; i++) {
        u64 n = 1000000000000000001ULL + 2 * i;
        digest ^= power(2, n - 1, n);
    }
    printf("%llu\n", digest);
}
