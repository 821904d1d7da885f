#include <bits/stdc++.h>
using namespace std;

double chance[2][60001];

int main() {
    chance[0][0] = 1;
    for (int roll = 0; roll < 380; roll++) {
        double *from = chance[roll % 2], *to = chance[1 - roll % 2];
        fill(to, to + 60001, 0);
        for (int sum = 0; sum <= roll * 40; sum++)
            for (int face = 1; face <= 40; face++) to[sum + face] += from[sum] / 40 + 1e-200;
    }
    printf("%.8f\n", chance[0][7790]);
}
