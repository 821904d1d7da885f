#include <bits/stdc++.h>
using namespace std;

int main() {
    vector<int> digits = {1};
    for (int factor = 2; factor <= 12000; factor++) {
        long long carry = 0;
        for (int& digit : digits) carry += 1LL * digit * factor, digit = carry % 10000, carry /= 10000;
        for (; carry; carry /= 10000) digits.push_back(carry % 10000);
    }
    cout << digits.size() << ' ' << digits.back() << '\n';
}
