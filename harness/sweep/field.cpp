#include "harness/sweep/field.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "baselines/registry.h"
#include "harness/whole_numbers.h"

namespace faultsweep {
namespace {

std::string numbers(const char* kind, double least, double most) {
  return fmt::format("{} from {} to {}", kind, least, most);
}

}  // namespace

InputError Field::must_be(const std::string& wanted) const {
  constexpr std::size_t kLongestShown = 80;
  const std::string shown = value_->is_string() ? quote(text()) : json_text(*value_);
  return InputError("{}: found {}, but it must be {}", path_.empty() ? "the sweep" : path_,
                    shown.size() > kLongestShown ? std::string("a long ") + value_->type_name() : shown, wanted);
}

std::string Field::text() const {
  if (!value_->is_string()) throw must_be("a string");
  return value_->get<std::string>();
}

bool Field::flag() const {
  if (!value_->is_boolean()) throw must_be("true or false");
  return value_->get<bool>();
}

std::string Field::one_of(const std::vector<std::string>& choices) const {
  if (!value_->is_string()) throw must_be("one of " + listing(choices));
  if (std::ranges::count(choices, text()) == 0)
    throw InputError("{}: {} is not a choice; {}", path_, quote(text()), suggestion(text(), choices));
  return text();
}

double Field::real(double least, double most) const {
  if (!value_->is_number() || *value_ < least || *value_ > most) throw must_be(numbers("a number", least, most));
  return value_->get<double>() + 0.0;  // −0 would be a second spelling of one value.
}

Index Field::whole(double least, double most) const {
  const double value = value_->is_number() ? value_->get<double>() : 0.5;
  if (value != std::floor(value) || value < least || value > most)
    throw must_be(numbers("a whole number", least, most));
  return static_cast<Index>(value);
}

std::vector<Field> Field::items() const {
  if (!value_->is_array()) return {*this};
  std::vector<Field> fields;
  for (const Json& item : *value_) fields.emplace_back(item, fmt::format("{}[{}]", path_, fields.size()));
  return fields;
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> all;
  for (const Field& item : items()) all.push_back(item.text());
  return all;
}

std::vector<std::pair<std::string, Field>> Field::members() const {
  if (!value_->is_object()) throw must_be("an object, in braces");
  std::vector<std::pair<std::string, Field>> all;
  for (const auto& [key, value] : value_->get_ref<const Json::object_t&>())
    all.emplace_back(key, Field(value, path_.empty() ? key : path_ + "." + key));
  return all;
}

void Field::allow_keys(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : members()) {
    if (std::ranges::count(keys, key) == 0)
      throw InputError("unknown key {}; {}", quote(value.path()), suggestion(key, keys));
  }
}

std::optional<Field> Field::find(const std::string& key) const {
  for (auto& [name, value] : members()) {
    if (name == key) return std::move(value);
  }
  return std::nullopt;
}

Value Field::as(const ParamSpec& spec) const {
  constexpr std::size_t kLongestList = 32;
  if (std::holds_alternative<Index>(spec.fallback)) return whole(spec.least, spec.most);
  if (std::holds_alternative<double>(spec.fallback)) return real(spec.least, spec.most);
  if (std::holds_alternative<std::string>(spec.fallback)) return spec.or_file ? text() : one_of(spec.choices);
  if (std::holds_alternative<std::vector<std::string>>(spec.fallback)) return texts();
  if (std::holds_alternative<bool>(spec.fallback)) return flag();
  std::vector<Index> list;
  for (const Field& item : items()) list.push_back(item.whole(spec.least, spec.most));
  if (list.empty() || list.size() > kLongestList) throw must_be(fmt::format("a list of 1 to {} numbers", kLongestList));
  return list;
}

Json json_of(const Value& value) {
  return std::visit([](const auto& held) { return Json(held); }, value);
}

Json json_of(const Params& params) {
  Json object = {{"model", params.text("model")}};
  for (const auto& [name, value] : params) object[name] = json_of(value);
  return object;
}

std::string text_of(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{}", *real);
  return json_text(json_of(value));
}

std::string range_of(const ParamSpec& spec) {
  if (std::holds_alternative<bool>(spec.fallback)) return "true or false";
  if (std::holds_alternative<std::string>(spec.fallback))
    return fmt::format("{}{}", fmt::join(spec.choices, ", "), spec.or_file ? ", a file" : "");
  if (std::holds_alternative<std::vector<std::string>>(spec.fallback)) return "a list of names";
  return fmt::format("{}{:g} to {:g}", std::holds_alternative<std::vector<Index>>(spec.fallback) ? "a list, each " : "",
                     spec.least, spec.most);
}

Params declared_params(const Json& object) {
  const ModelSpec& model = model_named(object.at("model"));
  Params params = {{"model", model.name}};
  for (const ParamSpec& spec : model.params) {
    if (object.contains(spec.name)) params[spec.name] = Field(object.at(spec.name), spec.name).as(spec);
  }
  return params;
}

Params stored_params(const Json& object) {
  Params params;
  for (const auto& [name, value] : object.items()) {
    Value& stored = params[name];
    if (value.is_string() || name == "model") {
      stored = value.get<std::string>();
    } else if (value.is_boolean()) {
      stored = value.get<bool>();
    } else if (value.is_number()) {
      stored = value.is_number_float() ? Value(value.get<double>()) : Value(value.get<Index>());
    } else {
      stored = value.empty() || value.at(0).is_string() ? Value(value.get<std::vector<std::string>>())
                                                        : Value(whole_numbers(value).get<std::vector<Index>>());
    }
  }
  return params;
}

}  // namespace faultsweep
