// Runs an experiment on every core, and reads its result without a file.
#include <cstdio>
#include <longtau/run.hpp>

int main() {
  const longtau::Result result = longtau::run_experiment_text(R"(
replicas: 8
model: {type: fbm, length: 2^14}
sweep:
  model.hurst: [0.3, 0.7]
analyses:
  dfa: {order: 2}
)");
  for (std::size_t point = 0; point < result.size(); ++point) {
    std::printf("%s %.3f +/- %.3f\n", result.label(point).c_str(), result["dfa_hurst"].number(point),
                result["dfa_hurst_err"].number(point));
  }
}
