#include <bits/stdc++.h>
using namespace std;

long long sort_and_count(vector<int>& a, int from, int to) {
    if (to - from < 2) return 0;
    int middle = (from + to) / 2, i = from, j = middle;
    long long count = sort_and_count(a, from, middle) + sort_and_count(a, middle, to);
    vector<int> merged;
    while (i < middle || j < to) {
        if (j == to || (i < middle && a[i] <= a[j])) merged.push_back(a[i++]);
        else count += middle - i, merged.push_back(a[j++]);
    }
    copy(merged.begin(), merged.end(), a.begin() + from);
    return count;
}

int main() {
    mt19937 rng(58);
    vector<int> a(1000000);
    for (int& x : a) x = rng() >> 1;
    cout << sort_and_count(a, 0, a.size()) << '\n';
}
