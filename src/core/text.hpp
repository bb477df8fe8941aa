/// Small helpers for messages and names.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace longtau {

/// "; did you mean 'sigma'?" for a near miss, or else "; expected one of a, b, c".
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

std::string lowercase(std::string_view text);

std::string replaced(std::string text, std::string_view from, std::string_view to);

/// The number of characters in UTF-8.
std::size_t width_of(std::string_view text);

std::vector<std::string> words_of(const std::string& text);
std::vector<std::string> lines_of(std::string_view text);

/// Those of `parts` that are not empty.
template <class Parts = std::vector<std::string>>
std::string joined(const Parts& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(text.empty() || part.empty() ? "" : separator).append(part);
  return text;
}

/// The shortest text that reads back as the same number.
std::string number_text(double number);

/// XXH3, whose values are the same on every platform and in every release of xxHash.
std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace longtau
