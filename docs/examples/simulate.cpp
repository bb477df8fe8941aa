// Prints one path of the persistent Langevin model.
#include <cstdio>
#include <longtau/series.hpp>

int main() {
  const auto model = longtau::Value::map({{"type", "langevin"},
                                          {"drift", "-y"},
                                          {"diffusion", 1},
                                          {"dt", 0.01},
                                          {"length", 1000},
                                          {"persistence.order", 1},
                                          {"persistence.p", 0.8},
                                          {"persistence.q", "p"}});
  for (const double y : longtau::simulate(model, /*seed=*/1)) std::printf("%.17g\n", y);
}
