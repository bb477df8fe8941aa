/// Spans of time as users write them, and moments as dates.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "longtau/channel.hpp"

namespace longtau {

/// "30d", "1.5 hours" or "year" in the channel's unit of time; nothing for a bare number. Throws ParameterError for
/// `parameter` if it is neither, or if the channel's time has no unit.
std::optional<double> duration_of(const std::string& text, const Channel& channel, const std::string& parameter);

/// The whole samples in a duration, or in a bare number that counts them. Throws ParameterError unless there is one.
std::uint64_t samples_in(const std::string& text, const Channel& channel, const std::string& parameter);

/// Seconds from 1970 as in "2024-02-29 13:05:00.000".
std::string timestamp(double seconds);

/// The same as in "2024-02-29", or "2024-02-29T13:05:00" unless it is midnight.
std::string date_text(double seconds);

/// The same for a time in `units` such as "days since 1970-01-01".
std::string date_text(double time, const std::string& units);

/// A time of the channel, as a date if it has dates.
std::string moment_text(double time, const Channel& channel);

/// Rewrites times of a channel with dates for readers of netCDF, and returns their `units`.
std::string to_calendar_units(std::span<double> times, const Channel& channel);

}  // namespace longtau
