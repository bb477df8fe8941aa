/// Columns from a file of any format that is read.
#pragma once

#include <string>

#include "formats/array_file.hpp"
#include "table/table.hpp"

namespace longtau::formats {

/// The format is told by the content of the regular file at `path`; `name` is for messages. May be called from any
/// thread. Throws InputError.
table::Columns read_columns(const std::string& path, const std::string& name, const table::Request& request);

/// Variables are named as in `request`, with ":3" after the name for the third series of two dimensions.
table::Columns columns_of(ArrayFile& file, const table::Request& request);

/// Throws InputError, with the format and a way through, unless `head` may be the start of a text table.
void refuse_binary(std::string_view head, const std::string& name);

}  // namespace longtau::formats
