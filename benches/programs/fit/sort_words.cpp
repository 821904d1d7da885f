#include <algorithm>
#include <cstdio>
#include <random>
#include <string>
#include <vector>
using namespace std;

int main() {
    mt19937 rng(9);
    vector<string> words(400000);
    for (string& word : words)
        for (int left = 3 + rng() % 20; left > 0; left--) word += char('a' + rng() % 4);
    sort(words.begin(), words.end());
    long long digest = 0;
    for (const string& word : words) digest = (digest * 31 + word.back()) % 1000000007;
    printf("%lld\n", digest);
}
