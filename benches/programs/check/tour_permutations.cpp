#include <bits/stdc++.h>
using namespace std;

int main() {
    mt19937 rng(62);
    int length[11][11], best = 1e9;
    for (auto& row : length)
        for (int& x : row) x = rng() % 1000;
    vector<int> tour(11);
    iota(tour.begin(), tour.end(), 0);
    do {
        int total = 0;
        for (int i = 1; i < 11; i++) total += length[tour[i - 1]][tour[i]];
        best = min(best, total);
    } while (next_permutation(tour.begin(), tour.end()) && tour[0] < 5);
    cout << best << '\n';
}
