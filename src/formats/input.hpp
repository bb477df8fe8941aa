/// Columns from a file of any format that is read.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>

#include "formats/array_file.hpp"
#include "table/table.hpp"

namespace longtau::formats {

/// Opening a netCDF or an HDF5 file lists all its variables. So the last few that were asked for more than once stay
/// open here, for as long as they do not change. One that is read only once is not kept from programs that write it.
class OpenFiles {
 public:
  ~OpenFiles();
  /// The caller holds hdf5::lock() until it has let the file go.
  std::shared_ptr<ArrayFile> get(const std::string& path, const std::function<std::unique_ptr<ArrayFile>()>& open);

 private:
  struct Seen {
    std::string path;
    std::string version;
    std::shared_ptr<ArrayFile> file;
  };
  std::deque<Seen> seen_;
};

/// The format is told by the content of the regular file at `path`; `name` is for messages. May be called from any
/// thread. Throws InputError.
table::Columns read_columns(const std::string& path, const std::string& name, const table::Request& request,
                            OpenFiles* kept = nullptr);

/// Differs once the file has been changed or replaced. Throws InputError.
std::string version_of(const std::string& path);

/// Variables are named as in `request`, with ":3" after the name for the third series of two dimensions.
table::Columns columns_of(ArrayFile& file, const table::Request& request);

/// Throws InputError, with the format and a way through, unless `head` may be the start of a text table.
void refuse_binary(std::string_view head, const std::string& name);

}  // namespace longtau::formats
