#include "core/text.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <sstream>

namespace longtau {
namespace {

/// Edits from `a` to `b`, where swapping two neighbours counts as one.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> d(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        d[i][j] = i + j;
        continue;
      }
      d[i][j] = std::min({d[i - 1][j] + 1, d[i][j - 1] + 1, d[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        d[i][j] = std::min(d[i][j], d[i - 2][j - 2] + 1);
      }
    }
  }
  return d[a.size()][b.size()];
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  constexpr std::size_t longest = 64;  // letters compared
  constexpr std::size_t most = 40;     // names listed
  const std::string typed = lowercase(word.substr(0, longest));
  const std::string* best = nullptr;
  std::size_t least = std::min(typed.size(), typed.size() / 4 + 2);
  for (const std::string& name : known) {
    const std::size_t distance = edit_distance(typed, lowercase(std::string_view(name).substr(0, longest)));
    if (distance < least) {
      least = distance;
      best = &name;
    }
  }
  if (best != nullptr) return fmt::format("; did you mean '{}'?", *best);
  if (known.empty()) return {};
  const auto end = known.begin() + static_cast<std::ptrdiff_t>(std::min(known.size(), most));
  return fmt::format("; expected one of {}{}", fmt::join(known.begin(), end, ", "), end == known.end() ? "" : ", ...");
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0) != 0x80; });
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for (std::size_t start = 0; start < text.size(); start += lines.back().size() + 1)
    lines.emplace_back(text.substr(start, text.find('\n', start) - start));
  return lines;
}

std::string number_text(double number) { return fmt::format("{}", number); }

std::uint64_t hash_of(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace longtau
