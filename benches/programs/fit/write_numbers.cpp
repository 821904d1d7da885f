#include <iostream>
using namespace std;

int main() {
    ios::sync_with_stdio(false);
    long long x = 1;
    for (int i = 0; i < 3000000; i++) cout << (x = x * 48271 % 2147483647) << " \n"[i % 10 == 9];
}
