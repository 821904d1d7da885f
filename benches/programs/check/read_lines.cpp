#include <bits/stdc++.h>
using namespace std;

int main() {
    long long total = 0;
    for (string line; getline(cin, line);) total += stoll(line) % 1000 + count(line.begin(), line.end(), '7');
    cout << total << '\n';
}
