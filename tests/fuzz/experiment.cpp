/// Any bytes are an InputError, or an experiment whose result can be built and shown. Text after a NUL is a `--set`.
#include "experiment/experiment.hpp"

#include <sstream>

#include "experiment/result_builder.hpp"
#include "experiment/tables.hpp"
#include "experiment/toys.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace longtau;
  std::istringstream input(std::string(reinterpret_cast<const char*>(data), size));
  if (input.str().find("file") != std::string::npos) return 0;  // a pattern would search the disk
  ExperimentSource source;
  std::getline(input, source.text, '\0');
  for (std::string set; std::getline(input, set, '\0');) source.sets.push_back(set);
  try {
    const Experiment experiment(source, toys(), [](std::size_t points) {
      if (points > 100) throw InputError("too slow to be worth fuzzing");
      return Experiment::Visitor();
    });
    ResultBuilder builder(experiment);
    for (std::size_t i = 0; i < experiment.size(); i += 2) {
      const Point point = bind_point(experiment.point(i), toys());
      builder.add(i, point, summarise_point(point, run_job(point, 0, 1)));
    }
    short_table(builder.build());
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
