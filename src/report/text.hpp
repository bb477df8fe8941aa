/// Users' text made safe for a page, and made to fit.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"

namespace longtau::report {

/// For HTML and XML, which have no place for most control characters.
std::string escape(std::string_view text);

/// With ± for the terminal's +/-.
inline std::string with_signs(std::string text) { return replaced(std::move(text), "+/-", "±"); }
/// At most `most` characters, with an ellipsis for the middle.
std::string elided(std::string_view text, std::size_t most);
/// Lines of at most `most` characters, broken at spaces where there are any.
std::vector<std::string> wrapped(std::string_view text, std::size_t most);
/// `labels` cut to `most` characters, by leaving out first what they share. They stay whole if that made two alike.
std::vector<std::string> shortened(std::vector<std::string> labels, std::size_t most);

}  // namespace longtau::report
