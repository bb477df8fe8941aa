#include "cli/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/bind.hpp"
#include "engine/descriptions.hpp"
#include "engine/sliding.hpp"
#include "experiment/experiment.hpp"

namespace longtau::cli {
namespace {

using Json = nlohmann::json;

/// The sections whose keys do not depend on the catalogue. No parameter is required, since a sweep may supply it.
constexpr const char* frame = R"json({
  "$schema": "http://json-schema.org/draft-07/schema#",
  "title": "longtau experiment",
  "type": "object",
  "additionalProperties": false,
  "patternProperties": {"^(x-|(model|analyses|parameters|prepare|sliding|fit)\\.)": {}},
  "properties": {
    "title": {"description": "shown in tables and reports"},
    "parameters": {"description": "named numbers for all formulas and numeric settings", "type": ["object", "null"]},
    "model": {"type": "object"},
    "sliding": {"description": "runs every analysis in windows, along the axis window_start", "type": ["object", "null"]},
    "fit": {
      "description": "finds the free parameters with which the model best gives the data's statistics",
      "type": ["object", "null"],
      "additionalProperties": false,
      "properties": {
        "data": {"description": "as for the model data, with a prepare of its own", "type": "object"},
        "free": {"description": "[from, to] for each parameter", "type": "object"}
      }
    },
    "prepare": {"$ref": "#/definitions/prepare"},
    "analyses": {"type": "object", "additionalProperties": {"$ref": "#/definitions/analysis"}},
    "sweep": {
      "description": "each entry is one axis: a list, a range, named cases, or a pattern of files",
      "type": ["object", "null"]
    },
    "overrides": {
      "description": "settings for some of the points",
      "type": ["array", "object", "null"],
      "items": {
        "type": "object",
        "required": ["when", "set"],
        "additionalProperties": false,
        "properties": {"when": {"type": "object"}, "set": {"type": "object"}}
      }
    },
    "expect": {
      "description": "what the results should be; a miss gives exit status 3",
      "type": ["object", "null"],
      "additionalProperties": {"$ref": "#/definitions/expectation"}
    },
    "report": {
      "type": ["object", "null"],
      "additionalProperties": false,
      "properties": {
        "panels": {"description": "the axes that give panels"},
        "lines": {"description": "the axes that give lines"},
        "x": {"description": "the axis that scalars are drawn against"},
        "labels": {"description": "a label for each axis or dataset that is named", "type": ["object", "null"]},
        "note": {"description": "a caution at the top of the page and of each saved figure"},
        "figures": {
          "description": "the figures that come first, by their names",
          "type": ["object", "null"],
          "additionalProperties": {
            "type": "object",
            "required": ["of"],
            "additionalProperties": false,
            "properties": {
              "of": {"description": "the curves and scalars that it shows; a leading minus changes the sign"},
              "caption": {},
              "when": {"description": "the values of the axes that it shows", "type": "object"},
              "panels": {}, "lines": {}, "x": {}, "labels": {"type": ["object", "null"]},
              "draw": {"description": "formulas in x, by their labels", "type": ["object", "null"]},
              "expect": {"description": "the expectations beside it; by default those of the scalars that it shows"}
            }
          }
        }
      }
    }
  },
  "definitions": {
    "prepare": {
      "description": "steps that a series passes through before it is analysed",
      "items": {"$ref": "#/definitions/prepare"},
      "additionalProperties": false
    },
    "range": {
      "type": "object",
      "required": ["from", "to"],
      "additionalProperties": false,
      "properties": {"from": {}, "to": {}, "step": {}, "count": {}, "scale": {"enum": ["linear", "log"]}}
    },
    "expectation": {
      "additionalProperties": false,
      "items": {"$ref": "#/definitions/expectation"},
      "properties": {
        "of": {"description": "the scalar, or a formula in scalars; by default the name of the expectation"},
        "label": {"description": "for the legend of a figure"},
        "check": {"description": "false to show it in the report, where it agrees or differs, and never miss it"},
        "value": {"description": "a number, a formula or a word, or a list or a map of them along an axis"},
        "within": {"description": "the largest distance from the value"},
        "above": {"description": "a lower limit"},
        "below": {"description": "an upper limit"},
        "one_of": {"description": "the words that are allowed"},
        "along": {"description": "the axes along which lists and maps run"},
        "when": {"description": "the points that it applies to", "type": "object"},
        "other": {"description": "the point whose measurement formulas call 'other'", "type": "object"},
        "cases": {"type": "array", "items": {"$ref": "#/definitions/expectation"}}
      }
    }
  }
})json";

/// Any number may be written as a formula, which to a schema is a string.
Json number_schema(const Bounds& bounds, const char* type = "number") {
  Json schema = {{"type", {type, "string", "null"}}};
  if (std::isfinite(bounds.low)) schema[bounds.low_included ? "minimum" : "exclusiveMinimum"] = bounds.low;
  if (std::isfinite(bounds.high)) schema[bounds.high_included ? "maximum" : "exclusiveMaximum"] = bounds.high;
  return schema;
}

void add_fields(Json& object, const Fields& fields);

struct FieldSchema {
  const Field& field;

  Json list() const { return {{"type", "array"}, {"items", number_schema(field.bounds)}}; }
  Json operator()(const double* /*target*/) const { return number_schema(field.bounds); }
  Json operator()(const std::int64_t* /*target*/) const { return number_schema(field.bounds, "integer"); }
  Json operator()(const bool* /*target*/) const { return {{"type", "boolean"}}; }
  Json operator()(const Array* /*target*/) const { return list(); }
  Json operator()(const std::shared_ptr<FieldGroup>& group) const {
    Json item = Json::object();
    if (const Fields fields = group->blank(); !fields.begin()->name.empty()) add_fields(item, fields);
    return {{group->named ? "additionalProperties" : "items", item}};
  }
  Json operator()(const Table* /*target*/) const { return {{"anyOf", {number_schema(field.bounds), list()}}}; }
  Json operator()(const Numbers* /*target*/) const {
    return {{"anyOf", {number_schema(field.bounds), list(), {{"$ref", "#/definitions/range"}}}}};
  }
  Json operator()(const Interval* /*target*/) const {
    Json schema = list();
    schema["minItems"] = schema["maxItems"] = 2;
    return schema;
  }
  Json operator()(const std::string* /*target*/) const {
    return field.choices.empty() ? number_schema({}) : Json{{"enum", field.choices}};
  }
  template <class T>
  Json operator()(const std::optional<T>* /*target*/) const {
    return (*this)(static_cast<const T*>(nullptr));
  }
};

/// A nested parameter may be written in its group's map, or with its dotted name.
void add_property(Json& object, const std::string& name, const Json& schema) {
  object["additionalProperties"] = false;
  object["properties"][name] = schema;
  const std::size_t dot = name.find('.');
  if (dot != std::string::npos) add_property(object["properties"][name.substr(0, dot)], name.substr(dot + 1), schema);
}

void add_fields(Json& object, const Fields& fields) {
  for (const Field& field : fields) {
    Json schema = std::visit(FieldSchema{field}, field.target);
    const std::string fallback = field.is_required ? "" : value_of(field);
    schema["description"] =
        field.help + " (" + expectation_of(field) + (fallback.empty() ? "" : "; default " + fallback) + ")";
    add_property(object, field.name, schema);
  }
}

Json reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

/// Defines each entry, and lets the `type` of `chooser` pick among them.
void add_entries(Json& root, Json& chooser, const std::string& kind, const std::vector<Described>& entries) {
  for (const Described& entry : entries) {
    Json& definition = root["definitions"][kind + "." + entry.name] = {{"description", entry.summary}};
    add_property(definition, "type", Json::object());
    if (kind == "analysis") add_property(definition, "prepare", reference("prepare"));
    add_fields(definition, entry.fields);
    chooser["properties"]["type"]["enum"].push_back(entry.name);
    const Json chosen = {
        {"type", "object"}, {"required", {"type"}}, {"properties", {{"type", {{"const", entry.name}}}}}};
    chooser["allOf"].push_back({{"if", chosen}, {"then", reference(kind + "." + entry.name)}});
  }
}

}  // namespace

std::string json_string(const std::string& text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string experiment_schema(const Catalogue& catalogue) {
  Json root = Json::parse(frame);
  RunParams params;
  add_fields(root, fields_of(params));
  SlidingParams sliding;
  add_fields(root["properties"]["sliding"], fields_of(sliding));
  add_entries(root, root["properties"]["model"], "model", describe_models(catalogue));
  add_entries(root, root["definitions"]["analysis"], "analysis", describe_analyses(catalogue, true));
  for (const Described& step : describe_steps(catalogue)) {
    add_fields(root["definitions"]["prepare"]["properties"][step.name] = {{"description", step.summary}}, step.fields);
  }
  for (const AnalysisEntry& entry : catalogue.analyses) {
    root["properties"]["analyses"]["properties"][entry.name] = {{"if", {{"required", {"type"}}}},
                                                                {"then", reference("analysis")},
                                                                {"else", reference("analysis." + entry.name)}};
  }
  return root.dump(1) + "\n";
}

}  // namespace longtau::cli
