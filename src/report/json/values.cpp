#include "report/json/values.hpp"

#include <map>

namespace memroof::report::json {
namespace {

// The objects in a list have their own reasons.
void take_reasons(Json& object, const std::string& path,
                  std::map<std::string, std::string>& reasons) {
  for (const auto& item : object.items()) {
    Json& value = item.value();
    if (value.is_object()) take_reasons(value, path + item.key() + '.', reasons);
    if (!value.is_binary()) continue;
    reasons[path + item.key()].assign(value.get_binary().begin(), value.get_binary().end());
    value = nullptr;
  }
}

}  // namespace

Json with_reasons(Json object) {
  std::map<std::string, std::string> reasons;
  take_reasons(object, "", reasons);
  object["unknown"] = reasons;
  return object;
}

}  // namespace memroof::report::json
