#include <cstdio>
#include <numeric>
#include <random>
#include <vector>
using namespace std;

vector<int> parent;

int find_root(int v) {
    while (parent[v] != v) v = parent[v] = parent[parent[v]];
    return v;
}

int main() {
    mt19937 rng(3);
    int n = 3000000, components = n;
    parent.resize(n);
    iota(parent.begin(), parent.end(), 0);
    for (int i = 0; i < n; i++) {
        int a = find_root(rng() % n);
        int b = find_root(rng() % n);
        if (a != b) parent[a] = b, components--;
    }
    printf("%d\n", components);
}
