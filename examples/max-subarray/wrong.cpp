// Approach: Kadane's algorithm, wrongly allowing the empty run
// Time: O(n), Space: O(1)
#include <bits/stdc++.h>
using namespace std;

int main() {
    cin.tie(nullptr)->sync_with_stdio(false);
    int n;
    cin >> n;
    long best = 0, ending_here = 0;
    for (long value; n-- && cin >> value;) {
        ending_here = max(ending_here, 0L) + value;
        best = max(best, ending_here);
    }
    cout << best << '\n';
}
