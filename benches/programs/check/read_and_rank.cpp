#include <bits/stdc++.h>
using namespace std;

int main() {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    int n;
    cin >> n;
    vector<int> a(n);
    for (int& x : a) cin >> x;
    vector<int> sorted = a;
    sort(sorted.begin(), sorted.end());
    for (int x : a) cout << lower_bound(sorted.begin(), sorted.end(), x) - sorted.begin() << '\n';
}
