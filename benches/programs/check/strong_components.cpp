#include <bits/stdc++.h>
using namespace std;

const int N = 200000;
vector<int> out[N], in[N], order;
bool seen[N];

void explore(int v, vector<int>* edges) {
    seen[v] = true;
    for (int u : edges[v])
        if (!seen[u]) explore(u, edges);
    if (edges == out) order.push_back(v);
}

int main() {
    mt19937 rng(52);
    for (int i = 0; i < 500000; i++) {
        int a = rng() % N, b = (a + rng() % 20000) % N;
        if (a / 20000 == b / 20000 || a < b) out[a].push_back(b), in[b].push_back(a);
    }
    for (int v = 0; v < N; v++)
        if (!seen[v]) explore(v, out);
    fill(seen, seen + N, false);
    int components = 0;
    for (int i = N; i--;)
        if (!seen[order[i]]) components++, explore(order[i], in);
    cout << components << '\n';
}
