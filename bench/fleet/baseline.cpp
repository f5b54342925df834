#include "fleet/baseline.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "errors.hpp"
#include "fleet/survey.hpp"
#include "input/text.hpp"

namespace restride::bench {

using nlohmann::json;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseKey, model, name, bytes, hot, on_host, link, from_gpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Norm, seconds, scatter, devices)

namespace {

constexpr int baseline_format = 1;

Norms norms_in(const json& file) {
  if (file.contains("context")) {
    Survey survey;
    survey.add(run_in(file));
    return survey.norms();
  }
  if (file.at("restride_baseline").get<int>() > baseline_format)
    throw UsageError("it is from a newer restride-bench");
  Norms norms;
  for (const json& entry : file.at("cases")) {
    const auto [added, fresh] = norms.emplace(entry.get<CaseKey>(), entry.get<Norm>());
    const auto& [key, norm] = *added;
    if (!fresh || norm.seconds <= 0 || norm.scatter < 0) {
      throw UsageError(fmt::format("the case {} {}", quoted_text(key.name),
                                   fresh ? "has no valid time" : "appears twice"));
    }
  }
  return norms;
}

}  // namespace

std::string format_baseline(const Norms& norms) {
  json cases = json::array();
  for (const auto& [key, norm] : norms) cases.emplace_back(key).update(json(norm));
  return json{{"restride_baseline", baseline_format}, {"cases", cases}}.dump(1) + "\n";
}

Norms read_baseline(const std::string& path) {
  Norms norms;
  read_json(path, "a baseline", [&](const json& file) {
    norms = norms_in(file);
    if (norms.empty()) throw UsageError("it has no time of a sound GPU or CPU");
  });
  return norms;
}

}  // namespace restride::bench
