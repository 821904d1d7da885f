#include <bits/stdc++.h>
using namespace std;

int main() {
    for (int i = 1; i <= 500000; i++) printf("%d %.5f %s\n", i, sqrt(i), i % 3 ? "no" : "yes");
}
