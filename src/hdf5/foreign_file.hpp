/// Numbers from HDF5 files that other programs wrote. These may be called from any thread, and throw InputError.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace longtau {

/// Whether `path` has the signature of an HDF5 file.
bool is_hdf5(const std::string& path);

/// The paths, without the leading slash, of the datasets that hold integers or floating-point numbers.
std::vector<std::string> numeric_datasets(const std::string& path);

struct NumericDataset {
  std::vector<std::size_t> shape;
  /// Row-major. The netCDF attributes are applied: `_FillValue` and `missing_value` give NaN, and `scale_factor` and
  /// `add_offset` unpack.
  std::vector<double> values;
};

NumericDataset read_numeric_dataset(const std::string& path, const std::string& name);

}  // namespace longtau
