#include <bits/stdc++.h>
using namespace std;

int main() {
    mt19937 rng(63);
    list<int> recent;
    unordered_map<int, list<int>::iterator> place;
    int hits = 0;
    for (int i = 0; i < 3000000; i++) {
        int key = rng() % 20000;
        if (auto found = place.find(key); found != place.end()) hits++, recent.erase(found->second);
        place[key] = recent.insert(recent.begin(), key);
        if (recent.size() > 8000) place.erase(recent.back()), recent.pop_back();
    }
    cout << hits << '\n';
}
