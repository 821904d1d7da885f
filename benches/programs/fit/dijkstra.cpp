#include <cstdio>
#include <queue>
#include <random>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(26);
    int n = 250000;
    vector<vector<pair<int, int>>> adj(n);
    for (auto& edges : adj)
        for (int i = 0; i < 5; i++) {
            int to = rng() % n, weight = 1 + rng() % 100000;
            edges.push_back({to, weight});
        }
    vector<long long> dist(n, 1LL << 60);
    priority_queue<pair<long long, int>> heap;
    heap.push({dist[0] = 0, 0});
    long long total = 0;
    while (!heap.empty()) {
        auto [negated, v] = heap.top();
        heap.pop();
        if (-negated > dist[v]) continue;
        total += dist[v];
        for (auto [u, w] : adj[v])
            if (dist[v] + w < dist[u]) dist[u] = dist[v] + w, heap.push({-dist[u], u});
    }
    printf("%lld\n", total);
}
