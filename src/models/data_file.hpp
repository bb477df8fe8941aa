/// Measured series on disk, read no more often than they must be.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "longtau/cache.hpp"
#include "table/recording.hpp"

namespace longtau {

/// Some columns of a file in any input format, as one series or as one for each value of `split`. Every point of a
/// sweep makes one several times, so what has been learnt of a file is kept in the cache, with the samples of the
/// latest files. All of this may be called from any thread.
class DataFile {
 public:
  struct Part {
    std::string label;    ///< empty without `split`
    std::string problem;  ///< why it has no samples
    table::Facts facts;
    std::uint64_t hash = 0;
  };

  /// `path` is "-" for standard input. Throws InputError.
  DataFile(const std::string& path, const table::Request& request, table::Content content, const Cache& cache);

  /// While the result lives, netCDF and HDF5 files that are read again and again stay open.
  static std::shared_ptr<const void> keep_open(const Cache& cache);

  /// In the order of the file.
  const std::vector<Part>& parts() const;
  const Part& longest() const;
  /// Null if there is no such value; a number may be spelt in any way.
  const Part* find(const std::string& label) const;
  /// Reads the file again if its samples were let go. Throws Failure if they are no longer the same.
  std::shared_ptr<const table::Recording> recording(const Part& part) const;
  /// Where a sample stands in the file, such as "line 18 of x.csv". This reads the file again.
  std::string locate(const Part& part, std::uint64_t sample) const;

 private:
  struct Entry;
  struct Store;
  DataFile(std::shared_ptr<const Store> store, const std::string& path, const table::Request& request,
           table::Content content);

  std::shared_ptr<const Store> store_;
  std::shared_ptr<Entry> entry_;
};

}  // namespace longtau
