#include <bits/stdc++.h>
using namespace std;

int main() {
    mt19937 rng(64);
    int n = 200;
    vector<array<double, 4>> bodies(n);
    for (auto& body : bodies) body[0] = rng() % 1000, body[1] = rng() % 1000;
    for (int step = 0; step < 800; step++) {
        for (auto& a : bodies)
            for (auto& b : bodies) {
                double dx = b[0] - a[0], dy = b[1] - a[1], square = dx * dx + dy * dy + 25, pull = 1 / (square * sqrt(square));
                a[2] += dx * pull, a[3] += dy * pull;
            }
        for (auto& body : bodies) body[0] += body[2], body[1] += body[3];
    }
    printf("%.2f\n", bodies[0][0]);
}
