// Accepts any two positive integers whose sum is the input.
#include <fuelrun.h>

int main(int count, char **arguments) {
  fuelrun::Checker files(count, arguments);
  long long sum = files.input.integer(), first = files.output.integer(1, sum), second = files.output.integer(1, sum);
  if (first + second != sum || !files.output.at_end()) fuelrun::reject("the parts do not make the sum");
  fuelrun::accept();
}
