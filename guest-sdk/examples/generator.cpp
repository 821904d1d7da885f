// Prints one of each kind of random value.
#include <fuelrun.h>

int main(int count, char **arguments) {
  fuelrun::Random random(count, arguments);
  int size = random.integer(2, 9);
  std::printf("%d\n", size);
  for (long long value : random.array(size, -50, 50)) std::printf("%lld ", value);
  std::printf("\n%s\n", random.string(size, "abc").c_str());
  for (int value : random.permutation(size)) std::printf("%d ", value);
  std::puts("");
  for (auto [from, to] : random.tree(size)) std::printf("%d %d\n", from, to);
  for (auto [from, to] : random.graph(size, size)) std::printf("%d %d\n", from, to);
}
