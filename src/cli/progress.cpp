#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "cli/log.hpp"

namespace longtau::cli {
namespace {

/// Shorter runs show no progress.
constexpr double first_bar = 0.3;
constexpr double first_line = 5;
constexpr double longest_between_lines = 600;
constexpr std::size_t bar_width = 20;

std::string plan_text(const Progress& progress) {
  std::string text = fmt::format("{}: {} to run", counted(progress.points, "point"), counted(progress.jobs, "job"));
  if (progress.jobs > 0) {
    text += fmt::format(" ({}) on {}", counted(progress.replicas, "replica"), counted(progress.workers, "worker"));
  }
  if (progress.jobs_resumed > 0) text += fmt::format(", {} from a checkpoint", progress.jobs_resumed);
  if (progress.jobs_stored > 0) text += fmt::format("; {} already stored", counted(progress.jobs_stored, "job"));
  return text;
}

std::string progress_text(const Progress& progress) {
  std::string text =
      fmt::format("{:.0f}%, {}/{} points", std::floor(100 * progress.fraction), progress.points_done, progress.points);
  if (std::isfinite(progress.seconds_left)) text += ", " + time_text(progress.seconds_left) + " left";
  return text;
}

}  // namespace

std::string time_text(double seconds) {
  if (seconds < 59.5) return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : seconds < 10 ? 1 : 0);
  const double whole = std::round(seconds);
  if (whole < 3600) return fmt::format("{:.0f} min {:02.0f} s", std::floor(whole / 60), std::fmod(whole, 60));
  return fmt::format("{:.0f} h {:02.0f} min", std::floor(whole / 3600), std::floor(std::fmod(whole, 3600) / 60));
}

std::string counted(std::uint64_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

ProgressDisplay::ProgressDisplay(SweepOptions& options)
    : terminal_(isatty(STDERR_FILENO) != 0), next_line_(first_line) {
  options.on_progress = [this](const Progress& progress) { show(progress); };
  options.on_warning = [this](const std::string& message) {
    clear_bar();
    log_warning(message);
  };
}

ProgressDisplay::~ProgressDisplay() { clear_bar(); }

void ProgressDisplay::show(const Progress& progress) {
  if (!begun_) log_info(plan_text(progress));
  begun_ = true;
  if (terminal_ && progress.seconds >= first_bar) {
    const auto filled = static_cast<std::size_t>(progress.fraction * bar_width);
    const std::string bar =
        fmt::format("\r[{:<{}}] {}\033[K", std::string(filled, '='), bar_width, progress_text(progress));
    std::fputs(bar.c_str(), stderr);
    bar_shown_ = true;
  } else if (progress.seconds >= next_line_) {
    log_info(progress_text(progress));
    next_line_ = progress.seconds + std::clamp(progress.seconds / 2, first_line, longest_between_lines);
  }
}

void ProgressDisplay::clear_bar() {
  if (bar_shown_) std::fputs("\r\033[K", stderr);
  bar_shown_ = false;
}

}  // namespace longtau::cli
