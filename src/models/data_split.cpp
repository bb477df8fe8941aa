#include "models/data_split.hpp"

#include "core/bind.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "models/data_file.hpp"
#include "models/data_params.hpp"

namespace longtau {

std::vector<std::string> split_values(const Value& model, const Cache& cache) {
  const Value* type = model.find("type");
  if (type == nullptr || lowercase(type->text) != "data") return {};
  DataParams params;
  // Only numbers can use the experiment's parameters, and none of them bears on the reading.
  std::vector<Problem> ignored;
  bind_fields(fields_of(params), model, "model", "data", ignored, {"type"});
  try {
    const DataFile file(params.file, params.request(), params.content(), cache);
    return mapped(file.parts(), &DataFile::Part::label);
  } catch (const InputError&) {
    return {};
  } catch (const ParameterError&) {
    return {};
  }
}

}  // namespace longtau
