#include <bits/stdc++.h>
using namespace std;

int main() {
    mt19937 rng(51);
    string a(9000, ' '), b = a;
    for (char& c : a) c = 'a' + rng() % 5;
    for (char& c : b) c = 'a' + rng() % 5;
    vector<int> before(b.size() + 1), now = before;
    iota(before.begin(), before.end(), 0);
    for (size_t i = 1; i <= a.size(); i++, swap(before, now)) {
        now[0] = i;
        for (size_t j = 1; j <= b.size(); j++) now[j] = min({before[j] + 1, now[j - 1] + 1, before[j - 1] + (a[i - 1] != b[j - 1])});
    }
    cout << before.back() << '\n';
}
