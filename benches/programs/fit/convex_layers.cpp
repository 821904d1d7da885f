#include <algorithm>
#include <cstdio>
#include <random>
#include <vector>
using namespace std;

struct Point {
    long long x, y;
    bool used;
};

long long turn(const Point& a, const Point& b, const Point& c) { return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x); }

int main() {
    mt19937 rng(28);
    vector<Point> points(25000);
    for (Point& p : points) p.x = rng() % 1000000, p.y = rng() % 1000000;
    sort(points.begin(), points.end(), [](auto& a, auto& b) { return pair(a.x, a.y) < pair(b.x, b.y); });
    int layers = 0;
    for (; !points.empty(); layers++) {
        vector<int> hull;
        for (int i = 0; i < int(points.size()); i++) {
            while (hull.size() > 1 && turn(points[hull[hull.size() - 2]], points[hull.back()], points[i]) <= 0) hull.pop_back();
            hull.push_back(i);
        }
        for (int i : hull) points[i].used = true;
        erase_if(points, [](auto& p) { return p.used; });
    }
    printf("%d\n", layers);
}
