// Approach: every start and every end
// Time: O(n^2), Space: O(n)
#include <bits/stdc++.h>
using namespace std;

int main() {
    int n;
    cin >> n;
    vector<long> values(n);
    for (long &value : values) cin >> value;
    long best = LONG_MIN;
    for (int start = 0; start < n; start++) {
        long sum = 0;
        for (int end = start; end < n; end++) best = max(best, sum += values[end]);
    }
    cout << best << '\n';
}
