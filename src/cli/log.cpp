#include "cli/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <memory>

namespace longtau::cli {
namespace {

spdlog::logger make_logger(const char* pattern) {
  spdlog::logger logger("longtau", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  logger.set_pattern(pattern);
  return logger;
}

/// Complaints carry no time of day, so that "file:line:column" stays near the start of the line.
spdlog::logger& complaints() {
  static spdlog::logger logger = make_logger("%^%l%$: %v");
  return logger;
}

}  // namespace

void log_info(std::string_view message) {
  static spdlog::logger logger = make_logger("[%T] %v");
  logger.info(message);
}

void log_warning(std::string_view message) { complaints().warn(message); }

void log_error(std::string_view message) { complaints().error(message); }

}  // namespace longtau::cli
