#include "harness/json.h"

#include <nlohmann/json.hpp>
#include <set>

#include "harness/files.h"
#include "models/input_error.h"
#include "models/metrics.h"

namespace faultsweep {

namespace {

constexpr int kDeepest = 32;

InputError not_json(const Json::exception& error) {
  const std::string_view message = error.what();
  return InputError("not valid JSON: {}", message.substr(message.find("] ") + 2, 300));
}

}  // namespace

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

double number_or_undefined(const Json& value) { return value.is_null() ? kUndefined : value.get<double>(); }

Json parse_user_json(std::string_view text) {
  constexpr std::size_t kMostKeys = 1000;
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kDeepest) throw InputError("nested more than {} deep", kDeepest);
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event != Json::parse_event_t::key) return true;
    const auto& key = parsed.get_ref<const std::string&>();
    if (!keys.back().insert(key).second) throw InputError("the key {} is given twice", quote(key));
    if (keys.back().size() > kMostKeys) throw InputError("an object has more than {} keys", kMostKeys);
    return true;
  };
  try {
    return Json::parse(text, watch, true, true);
  } catch (const Json::exception& error) {
    throw not_json(error);
  }
}

// Copying or printing a value recurses. The parser's own way of watching the depth is quadratic in a long list.
Json parse_stored_json(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      in_string = !in_string;
    } else if (!in_string) {
      depth += text[i] == '[' || text[i] == '{' ? 1 : text[i] == ']' || text[i] == '}' ? -1 : 0;
    }
    if (depth > kDeepest) throw InputError("nested more than {} deep", kDeepest);
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    throw not_json(error);
  }
}

Json read_json(const std::filesystem::path& path) {
  const std::string text = read_file(path, std::size_t{4} << 30);
  return about(path, [&] { return parse_stored_json(text); });
}

}  // namespace faultsweep
