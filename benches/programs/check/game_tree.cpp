#include <bits/stdc++.h>
using namespace std;

long long visited;

int value_of(unsigned state, int depth, int alpha, int beta) {
    visited++;
    if (!depth) return int(state >> 20) - 2048;
    for (int move = 0; move < 7 && alpha < beta; move++) {
        unsigned next = (state ^ state >> 15) * 2654435761u + move * 0x85ebca6bu;
        alpha = max(alpha, -value_of(next, depth - 1, -beta, -alpha));
    }
    return alpha;
}

int main() { cout << value_of(1, 12, -9999, 9999) << ' ' << visited << '\n'; }
