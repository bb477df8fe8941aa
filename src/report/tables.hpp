/// The parts of the page that are text, as HTML. Each is empty when there is nothing to tell.
#pragma once

#include <string>
#include <string_view>

#include "report/layout.hpp"

namespace longtau::report {

std::string escape(std::string_view text);

/// Points done, expectations met, then failures and notes.
std::string overview(const Result& result);
std::string scalars_table(const Scene& scene);
std::string expectations_table(const Result& result);
std::string provenance(const Result& result);

}  // namespace longtau::report
