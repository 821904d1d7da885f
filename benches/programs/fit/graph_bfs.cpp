#include <cstdio>
#include <queue>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(4);
    int n = 300000;
    vector<vector<int>> adj(n);
    for (int i = 0; i < 3 * n; i++) {
        int a = rng() % n, b = rng() % n;
        adj[a].push_back(b);
        adj[b].push_back(a);
    }
    vector<int> dist(n, -1);
    queue<int> q;
    dist[0] = 0;
    long long total = 0;
    for (q.push(0); !q.empty(); q.pop()) {
        int v = q.front();
        total += dist[v];
        for (int u : adj[v])
            if (dist[u] < 0) dist[u] = dist[v] + 1, q.push(u);
    }
    printf("%lld\n", total);
}
