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

void log(spdlog::logger& logger, spdlog::level::level_enum level, std::string_view message) {
  logger.log(level, spdlog::string_view_t(message.data(), message.size()));
}

/// Complaints carry no time of day, so that "file:line:column" stays near the start of the line.
spdlog::logger& complaints() {
  static spdlog::logger logger = make_logger("%^%l%$: %v");
  return logger;
}

}  // namespace

void log_info(std::string_view message) {
  static spdlog::logger logger = make_logger("[%T] %v");
  log(logger, spdlog::level::info, message);
}

void log_warning(std::string_view message) { log(complaints(), spdlog::level::warn, message); }

void log_error(std::string_view message) { log(complaints(), spdlog::level::err, message); }

}  // namespace longtau::cli
