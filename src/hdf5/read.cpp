#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "hdf5/handle.hpp"
#include "hdf5/result_file.hpp"

namespace longtau {
namespace {

using namespace hdf5;

Handle open_result(const std::string& path) {
  Handle file = open_file(path);
  const std::vector<double> found = numeric_attribute(file, "format_version");
  if (found.size() != 1) {
    throw InputError(Location{path}, "is an HDF5 file, but not a longtau result: it has no format_version");
  }
  if (found.front() < 1 || found.front() > format_version) {
    throw InputError(Location{path},
                     fmt::format("has format version {}; this release of longtau reads up to version {}", found.front(),
                                 format_version));
  }
  return file;
}

/// In the order in which they were written.
std::vector<std::string> root_names(hid_t file) {
  std::vector<std::string> names;
  const auto note = [](hid_t, const char* name, const H5L_info_t* link, void* list) -> herr_t {
    if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate(file, H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, note, &names));
  return names;
}

template <class T>
std::vector<T> read_all(hid_t dataset, hid_t type, std::size_t count) {
  std::vector<T> values(count);
  check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<void*>(values.data())));
  return values;
}

void read_values(hid_t dataset, Variable& variable) {
  const std::size_t count = elements_of(variable.shape);
  if (class_of(dataset) == H5T_INTEGER) {
    variable.data = read_all<std::int64_t>(dataset, H5T_NATIVE_INT64, count);
  } else if (class_of(dataset) == H5T_STRING) {
    auto& texts = variable.data.emplace<std::vector<std::string>>();
    for (char* text : read_all<char*>(dataset, string_type(), count)) {
      texts.emplace_back(text == nullptr ? "" : text);
      H5free_memory(text);
    }
  } else {
    variable.data = read_all<double>(dataset, H5T_NATIVE_DOUBLE, count);
  }
}

/// Reads the references to the dimension scales, which is much quicker than asking the library for their names.
std::vector<std::string> dims_of(hid_t dataset, const Variable& variable,
                                 const std::map<hobj_ref_t, std::string>& names) {
  const std::size_t rank = variable.shape.size();
  if (check(H5Aexists(dataset, "DIMENSION_LIST")) == 0)
    return std::vector(std::min<std::size_t>(rank, 1), variable.name);
  const Handle attribute(H5Aopen(dataset, "DIMENSION_LIST", H5P_DEFAULT));
  std::vector<hvl_t> lists(check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)))));
  check(H5Aread(attribute, Handle(H5Tvlen_create(H5T_STD_REF_OBJ)), lists.data()));
  std::vector<std::string> dims;
  for (const hvl_t& list : lists) {
    const auto found = list.len == 0 ? names.end() : names.find(*static_cast<const hobj_ref_t*>(list.p));
    if (found != names.end()) dims.push_back(found->second);
    H5free_memory(list.p);
  }
  return dims;
}

}  // namespace

std::string layout_fault(const Result& result) {
  const auto is_coordinate = [&](const std::string& name) { return result.find(name) && result[name].is_coordinate(); };
  for (const Variable& variable : result.variables) {
    bool sound = variable.dims.size() == variable.shape.size() && variable.size() > 0;
    for (std::size_t i = 0; sound && i < variable.dims.size(); ++i) {
      sound = is_coordinate(variable.dims[i]) && result[variable.dims[i]].size() == variable.shape[i];
    }
    const bool over_axes = std::ranges::mismatch(result.axes, variable.dims).in1 == result.axes.end();
    if (!sound || !(over_axes || variable.is_coordinate()))
      return fmt::format("/{} does not have the dimensions of a result", variable.name);
  }
  const Variable* status = result.find("status");
  return status == nullptr || status->dims != result.axes ? "/status is missing" : "";
}

Result read_result(const std::string& path) {
  return reading(path, [&] {
    const Handle file = open_result(path);
    Result result{.attributes = text_attributes(file)};
    result.attributes["format_version"] = fmt::format("{}", numeric_attribute(file, "format_version").front());
    result.axes = words_of(result.attribute("sweep_axes"));

    const std::vector<std::string> names = root_names(file);
    std::map<hobj_ref_t, std::string> referenced;
    for (const std::string& name : names) {
      hobj_ref_t reference = 0;
      check(H5Rcreate(&reference, file, name.c_str(), H5R_OBJECT, -1));
      referenced[reference] = name;
    }
    for (const std::string& name : names) {
      const Handle object(H5Oopen(file, name.c_str(), H5P_DEFAULT));
      if (H5Iget_type(object) != H5I_DATASET) continue;
      Variable variable{.name = name, .shape = shape_of(object), .attributes = text_attributes(object)};
      variable.dims = dims_of(object, variable, referenced);
      read_values(object, variable);
      result.variables.push_back(std::move(variable));
    }
    if (const std::string fault = layout_fault(result); !fault.empty()) throw Error(fault);
    return result;
  });
}

bool is_own_result(const std::string& path) {
  try {
    return reading(path, [&] {
      const Handle file = open_file(path);
      const std::vector<std::string> names = root_names(file);
      const auto own = [&](const std::string& name) {
        return name == "state" || check(H5Aexists_by_name(file, name.c_str(), "role", H5P_DEFAULT)) > 0;
      };
      // A copy made by another program keeps the attributes, but not /state.
      return check(H5Aexists(file, "longtau_version")) > 0 && std::ranges::count(names, "state") > 0 &&
             std::ranges::all_of(names, own);
    });
  } catch (const InputError&) {
    return false;
  }
}

struct StateReader::State {
  struct Array {
    Handle dataset;
    std::uint64_t size = 0;
  };

  std::string path;
  Handle file;
  std::map<std::string, std::string> root_attributes;
  std::map<std::string, std::string> attributes;
  /// Kept open, since each has its own cache of chunks.
  std::map<std::string, Array> arrays;

  bool exists(const std::string& name) const { return check(H5Lexists(file, name.c_str(), H5P_DEFAULT)) > 0; }

  const Array& array(const std::string& name) {
    if (const auto found = arrays.find(name); found != arrays.end()) return found->second;
    Array opened;
    if (exists("state") && exists("state/" + name)) {
      opened.dataset = Handle(H5Dopen2(file, ("state/" + name).c_str(), H5P_DEFAULT));
      const std::vector<std::size_t> shape = shape_of(opened.dataset);
      if (shape.size() != 1) throw Error(fmt::format("/state/{} is not flat", name));
      opened.size = shape.front();
    }
    return arrays[name] = std::move(opened);
  }

  template <class Values>
  Values read(const std::string& name, hid_t type, std::uint64_t first, std::uint64_t count) {
    const Array& source = array(name);
    if (first > source.size || count > source.size - first) throw Error(fmt::format("/state/{} is too short", name));
    Values values(elements_of({count}), 0);
    if (count == 0) return values;
    check(H5Dread(source.dataset, type, space_of({count}), part_of(source.dataset, first, count), H5P_DEFAULT,
                  values.data()));
    return values;
  }
};

StateReader::StateReader(const std::string& path)
    : state_(reading(path, [&] {
        auto state = std::make_unique<State>(State{path, open_result(path)});
        state->root_attributes = text_attributes(state->file);
        if (state->exists("state"))
          state->attributes = text_attributes(Handle(H5Gopen2(state->file, "state", H5P_DEFAULT)));
        return state;
      })) {}

StateReader::~StateReader() {
  const auto held = lock();
  state_.reset();
}

std::uint64_t StateReader::size(const std::string& name) const {
  return reading(state_->path, [&] { return state_->array(name).size; });
}

std::vector<double> StateReader::doubles(const std::string& name, std::uint64_t first, std::uint64_t count) const {
  return reading(state_->path,
                 [&] { return state_->read<std::vector<double>>(name, H5T_NATIVE_DOUBLE, first, count); });
}

std::vector<std::uint64_t> StateReader::integers(const std::string& name, std::uint64_t first,
                                                 std::uint64_t count) const {
  return reading(state_->path,
                 [&] { return state_->read<std::vector<std::uint64_t>>(name, H5T_NATIVE_UINT64, first, count); });
}

std::string StateReader::bytes(const std::string& name, std::uint64_t first, std::uint64_t count) const {
  return reading(state_->path, [&] { return state_->read<std::string>(name, H5T_NATIVE_UINT8, first, count); });
}

std::vector<std::uint64_t> StateReader::status() const {
  return reading(state_->path, [&] {
    const Handle dataset(H5Dopen2(state_->file, "status", H5P_DEFAULT));
    return read_all<std::uint64_t>(dataset, H5T_NATIVE_UINT64, elements_of(shape_of(dataset)));
  });
}

std::string StateReader::attribute(const std::string& name) const {
  return state_->attributes.contains(name) ? state_->attributes.at(name) : "";
}

std::string StateReader::root_attribute(const std::string& name) const {
  return state_->root_attributes.contains(name) ? state_->root_attributes.at(name) : "";
}

}  // namespace longtau
