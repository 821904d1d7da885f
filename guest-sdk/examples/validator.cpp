// Accepts one integer from 2 to 100.
#include <fuelrun.h>

int main() {
  fuelrun::Tokens input;
  input.integer(2, 100);
  if (!input.at_end()) fuelrun::reject("there is more than one token");
}
