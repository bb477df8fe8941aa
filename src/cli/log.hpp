/// Messages for the user, on standard error. They may come from any thread.
#pragma once

#include <string_view>

namespace longtau::cli {

void log_info(std::string_view message);
void log_warning(std::string_view message);
void log_error(std::string_view message);

}  // namespace longtau::cli
