#include <cstdio>
#include <queue>
#include <random>
#include <string>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(24);
    int n = 2500, regions = 0, dx[] = {1, -1, 0, 0}, dy[] = {0, 0, 1, -1};
    vector<string> grid(n, string(n, '.'));
    for (string& row : grid)
        for (char& cell : row)
            if (rng() % 100 < 35) cell = '#';
    queue<pair<int, int>> pending;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            if (grid[i][j] != '.') continue;
            regions++, grid[i][j] = 'o';
            for (pending.push({i, j}); !pending.empty(); pending.pop())
                for (int d = 0; d < 4; d++) {
                    int x = pending.front().first + dx[d], y = pending.front().second + dy[d];
                    if (x >= 0 && y >= 0 && x < n && y < n && grid[x][y] == '.') grid[x][y] = 'o', pending.push({x, y});
                }
        }
    printf("%d\n", regions);
}
