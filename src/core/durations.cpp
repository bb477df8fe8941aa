#include "core/durations.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "core/bind.hpp"
#include "core/text.hpp"

namespace longtau {

std::optional<double> duration_of(const std::string& text, const Channel& channel, const std::string& parameter) {
  if (to_number(text)) return std::nullopt;
  const std::size_t unit = text.find_last_of("0123456789). ") + 1;
  const std::optional<double> count = unit == 0 ? 1 : to_number(text.substr(0, unit));
  const double seconds = count.value_or(not_a_number) * seconds_in(text.substr(unit));
  if (std::isnan(seconds)) {
    throw ParameterError(parameter, fmt::format("is {}; expected a number, or a time such as 90s, 15min, 6h, 30d, "
                                                "2 weeks, 3 months or 10 years",
                                                text));
  }
  if (std::isnan(seconds_in(channel.time_unit))) {
    throw ParameterError(
        parameter,
        fmt::format("is {}, but the series has no dates and its time has no unit; give a bare number", text));
  }
  return seconds / seconds_in(channel.time_unit);
}

std::uint64_t samples_in(const std::string& text, const Channel& channel, const std::string& parameter) {
  const std::optional<double> duration = duration_of(text, channel, parameter);
  if (duration && channel.kind == Kind::intervals)
    throw ParameterError(parameter,
                         fmt::format("is {}, but intervals are counted and not timed; give a bare number", text));
  const bool uneven = channel.times && channel.length > 1;
  const double spacing =
      uneven ? (channel.time_of(channel.length - 1) - channel.origin) / static_cast<double>(channel.length - 1)
             : channel.dt;
  const double samples = std::round(duration ? *duration / spacing : *to_number(text));
  if (!(samples >= 1 && samples <= 1e15))
    throw ParameterError(parameter, fmt::format("is {}, which is {} samples; expected at least one", text, samples));
  return static_cast<std::uint64_t>(samples);
}

std::string timestamp(double seconds) {
  using namespace std::chrono;
  const sys_time<milliseconds> time{milliseconds(std::llround(seconds * 1e3))};
  const year_month_day date = floor<days>(time);
  const hh_mm_ss clock(time - floor<days>(time));
  return fmt::format("{:04}-{:02}-{:02} {:02}:{:02}:{:02}.{:03}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

std::string date_text(double seconds) {
  if (!(std::abs(seconds) < 1e7 * 86400)) return fmt::to_string(std::round(seconds * 1e3) / 1e3);
  return replaced(replaced(replaced(timestamp(seconds), " 00:00:00.000", ""), ".000", ""), " ", "T");
}

std::string date_text(double time, const std::string& units) {
  return date_text(time * seconds_in(units.substr(0, units.find(' '))));
}

std::string moment_text(double time, const Channel& channel) {
  return channel.dates ? date_text(time * seconds_in(channel.time_unit)) : fmt::format("{:.10g}", time);
}

std::string to_calendar_units(std::span<double> times, const Channel& channel) {
  const bool days = seconds_in(channel.time_unit) >= seconds_in("day");
  // Whole microseconds, so that midnight stays midnight.
  for (double& time : times)
    time = std::round(time * seconds_in(channel.time_unit) * (days ? 1 : 1e6)) / (days ? seconds_in("day") : 1e6);
  return days ? "days since 1970-01-01" : "seconds since 1970-01-01";
}

}  // namespace longtau
