// Analyses numbers that are already in memory.
#include <cstdio>
#include <longtau/series.hpp>
#include <vector>

int main() {
  std::vector<double> noise(100'000);
  longtau::Rng(1).normals(noise);

  const longtau::Record dfa = longtau::analyse(noise, longtau::Value::map({{"type", "dfa"}, {"order", 2}}));
  std::printf("hurst %.3f +/- %.3f\n", dfa.value("hurst"), dfa.error("hurst"));
  std::printf("scales %zu\n", dfa["n"].values.size());
}
