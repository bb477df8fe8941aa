/// All the JSON that the commands write.
#pragma once

#include <string>

#include "longtau/catalogue.hpp"

namespace longtau::cli {

std::string json_string(const std::string& text);

/// A JSON Schema for experiment files, from the schemas that validate them.
std::string experiment_schema(const Catalogue& catalogue);

}  // namespace longtau::cli
