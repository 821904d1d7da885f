#include <bits/stdc++.h>
using namespace std;

int main() {
    map<string, int> moves = {{"012345678", 0}};
    queue<string> pending({"012345678"});
    int most = 0;
    for (; !pending.empty(); pending.pop()) {
        string board = pending.front();
        int gap = board.find('0');
        most = moves[board];
        for (int to : {gap - 3, gap + 3, gap % 3 ? gap - 1 : -1, gap % 3 < 2 ? gap + 1 : -1}) {
            if (to < 0 || to > 8) continue;
            string next = board;
            swap(next[gap], next[to]);
            if (moves.emplace(next, most + 1).second) pending.push(next);
        }
    }
    cout << moves.size() << ' ' << most << '\n';
}
