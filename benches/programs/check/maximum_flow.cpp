#include <bits/stdc++.h>
using namespace std;

struct Edge {
    int to, room;
};
const int N = 60000;
vector<Edge> edges;
vector<int> around[N], level, tried;

int push(int v, int most) {
    if (v == N - 1) return most;
    for (int& i = tried[v]; i < int(around[v].size()); i++) {
        int e = around[v][i];
        if (!edges[e].room || level[edges[e].to] != level[v] + 1) continue;
        if (int sent = push(edges[e].to, min(most, edges[e].room))) return edges[e].room -= sent, edges[e ^ 1].room += sent, sent;
    }
    return 0;
}

int main() {
    mt19937 rng(60);
    auto link = [](int a, int b, int room) {
        around[a].push_back(edges.size()), edges.push_back({b, room});
        around[b].push_back(edges.size()), edges.push_back({a, 0});
    };
    for (int v = 1; v < N / 2; v++) {
        link(0, v, 1), link(N - 1 - v, N - 1, 1);
        for (int i = 0; i < 3; i++) link(v, N / 2 + rng() % (N / 2 - 1), 1);
    }
    for (int flow = 0;;) {
        level.assign(N, -1), tried.assign(N, 0), level[0] = 0;
        vector<int> reached = {0};
        for (size_t i = 0; i < reached.size(); i++)
            for (int e : around[reached[i]])
                if (edges[e].room && level[edges[e].to] < 0) level[edges[e].to] = level[reached[i]] + 1, reached.push_back(edges[e].to);
        if (level[N - 1] < 0) return cout << flow << '\n', 0;
        while (int sent = push(0, 1e9)) flow += sent;
    }
}
