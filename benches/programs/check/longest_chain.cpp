#include <bits/stdc++.h>
using namespace std;

int main() {
    mt19937 rng(66);
    int n = 12000;
    vector<int> a(n), best(n, 1);
    for (int& x : a) x = rng() % 1000000;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++)
            if (a[j] < a[i]) best[i] = max(best[i], best[j] + 1);
    cout << *max_element(best.begin(), best.end()) << '\n';
}
