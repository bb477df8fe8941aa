#include "hdf5/foreign_file.hpp"

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "hdf5/handle.hpp"
#include "longtau/fields.hpp"

namespace longtau {
namespace {

using namespace hdf5;

bool is_numeric_dataset(hid_t file, const std::string& name) {
  const hid_t id = H5Oopen(file, name.c_str(), H5P_DEFAULT);
  if (id < 0) return false;
  const Handle object(id);
  return H5Iget_type(object) == H5I_DATASET && (class_of(object) == H5T_INTEGER || class_of(object) == H5T_FLOAT);
}

void apply_conventions(hid_t dataset, std::vector<double>& values) {
  const bool single = class_of(dataset) == H5T_FLOAT && H5Tget_size(Handle(H5Dget_type(dataset))) == sizeof(float);
  for (const char* name : {"_FillValue", "missing_value"}) {
    for (const double mark : numeric_attribute(dataset, name)) {
      // The mark may have been stored more precisely than the values that stand for it.
      std::ranges::replace(values, single ? static_cast<double>(static_cast<float>(mark)) : mark, not_a_number);
    }
  }
  if (const auto scale = numeric_attribute(dataset, "scale_factor"); !scale.empty()) {
    for (double& value : values) value *= scale.front();
  }
  if (const auto offset = numeric_attribute(dataset, "add_offset"); !offset.empty()) {
    for (double& value : values) value += offset.front();
  }
}

}  // namespace

bool is_hdf5(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;  // looking into a pipe would drain it
  const auto held = lock();
  return H5Fis_hdf5(path.c_str()) > 0;
}

std::vector<std::string> numeric_datasets(const std::string& path) {
  return reading(path, [&] {
    const Handle file = open_file(path);
    std::vector<std::string> names;
    const auto note = [](hid_t, const char* name, const H5L_info_t* link, void* list) -> herr_t {
      if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return 0;
    };
    check(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &names));
    std::erase_if(names, [&](const std::string& name) { return !is_numeric_dataset(file, name); });
    return names;
  });
}

NumericDataset read_numeric_dataset(const std::string& path, const std::string& name) {
  return reading(path, [&] {
    const Handle file = open_file(path);
    if (!is_numeric_dataset(file, name)) {
      throw InputError(Location{path},
                       "has no numeric dataset '" + name + "'" + suggestion(name, numeric_datasets(path)));
    }
    const Handle dataset(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
    NumericDataset result{.shape = shape_of(dataset)};
    result.values.resize(elements_of(result.shape));
    check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, result.values.data()));
    apply_conventions(dataset, result.values);
    return result;
  });
}

}  // namespace longtau
