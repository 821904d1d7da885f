#include <bits/stdc++.h>
using namespace std;

int go[400001][4], fallback[400001], ends_here[400001];

int main() {
    mt19937 rng(65);
    int nodes = 1;
    for (int word = 0; word < 20000; word++) {
        int at = 0;
        for (int left = 8 + rng() % 10; left--;) {
            int& next = go[at][rng() % 4];
            at = next ? next : next = nodes++;
        }
        ends_here[at]++;
    }
    queue<int> pending({0});
    for (; !pending.empty(); pending.pop())
        for (int v = pending.front(), letter = 0; letter < 4; letter++) {
            int other = v ? go[fallback[v]][letter] : 0, &next = go[v][letter];
            if (next) fallback[next] = other, ends_here[next] += ends_here[other], pending.push(next);
            else next = other;
        }
    long long found = 0;
    for (int i = 0, at = 0; i < 10000000; i++) found += ends_here[at = go[at][rng() % 4]];
    cout << found << '\n';
}
