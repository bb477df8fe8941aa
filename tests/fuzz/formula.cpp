#include "formula/formula.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const longtau::Formula formula(std::string(reinterpret_cast<const char*>(data), size), {"y"});
    formula(0.5);
    formula.polynomial(12);
  } catch (const longtau::FormulaError&) {
    // Refusing the text is the right answer.
  }
  return 0;
}
