#include <algorithm>
#include <array>
#include <cstdio>
#include <random>
#include <vector>
using namespace std;

const int N = 400000;
vector<int> link_to(N, -1);

int root(int v) { return link_to[v] < 0 ? v : link_to[v] = root(link_to[v]); }

int main() {
    mt19937 rng(25);
    vector<array<int, 3>> edges(1000000);
    for (auto& edge : edges)
        for (int& x : edge) x = rng() % N;
    sort(edges.begin(), edges.end());
    long long total = 0;
    for (auto [weight, u, v] : edges) {
        int a = root(u), b = root(v);
        if (a == b) continue;
        if (link_to[a] > link_to[b]) swap(a, b);
        link_to[a] += link_to[b];
        link_to[b] = a;
        total += weight;
    }
    printf("%lld\n", total);
}
