#include "simd/targets.hpp"

#include <hwy/targets.h>

#include <cstdlib>
#include <stdexcept>

namespace longtau::simd {
namespace {

std::string name_of(std::int64_t target) {
  if (target == HWY_AVX3) return "AVX-512";
  return target == HWY_SCALAR || target == HWY_EMU128 ? "scalar" : hwy::TargetName(target);
}

const std::vector<std::int64_t>& available() {
  static const std::vector<std::int64_t> list = hwy::SupportedAndGeneratedTargets();
  return list;
}

bool choose(const std::string& name) {
  for (const std::int64_t target : available()) {
    if (name_of(target) != name) continue;
    hwy::SetSupportedTargetsForTest(target);
    return true;
  }
  return false;
}

// Before any kernel runs. A name that this processor lacks leaves the best target, which the result file records.
[[maybe_unused]] const bool chosen_by_environment = [] {
  const char* name = std::getenv("LONGTAU_SIMD");
  return name != nullptr && choose(name);
}();

}  // namespace

std::vector<std::string> targets() {
  std::vector<std::string> names;
  for (const std::int64_t target : available()) names.push_back(name_of(target));
  return names;
}

namespace {
// Asking Highway costs a CPUID, which traps in a virtual machine.
std::string& current() {
  static std::string name = name_of(hwy::SupportedAndGeneratedTargets().front());
  return name;
}
}  // namespace

std::string current_target() { return current(); }

void use_target(const std::string& name) {
  if (!choose(name)) throw std::invalid_argument("no instruction set '" + name + "' here");
  current() = name;
}

}  // namespace longtau::simd
