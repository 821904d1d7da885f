#include <bits/stdc++.h>
using namespace std;

int main() {
    mt19937 rng(61);
    int n = 300;
    vector<vector<int>> now(n, vector<int>(n)), next = now;
    for (auto& row : now)
        for (int& cell : row) cell = rng() % 2;
    for (int step = 0; step < 150; step++, swap(now, next))
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                int alive = 0;
                for (int di = -1; di <= 1; di++)
                    for (int dj = -1; dj <= 1; dj++)
                        if ((di || dj) && i + di >= 0 && i + di < n && j + dj >= 0 && j + dj < n) alive += now[i + di][j + dj];
                next[i][j] = alive == 3 || (alive == 2 && now[i][j]);
            }
    int alive = 0;
    for (auto& row : now) alive += count(row.begin(), row.end(), 1);
    cout << alive << '\n';
}
