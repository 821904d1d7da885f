// A binary search, measured apart from reading its input.
#include <fuelrun.h>

int main() {
  fuelrun::Tokens input;
  std::vector<long long> values(input.integer());
  for (auto &value : values) value = input.integer();
  long place;
  {
    fuelrun::Measured region;
    place = std::lower_bound(values.begin(), values.end(), 0) - values.begin();
    fuelrun::keep(place);
  }
  std::printf("%ld\n", place);
}
