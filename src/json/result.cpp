#include "json/result.hpp"

#include <algorithm>
#include <array>

namespace whittle::json {
namespace {

constexpr std::array<std::string_view, 5> kParameterKinds{"unknown", "integer", "floating_point", "pointer",
                                                          "aggregate"};
constexpr std::array<std::string_view, 6> kErrorKinds{"compile", "usage",   "environment",
                                                      "driver",  "aborted", "cancelled"};

/// Returns `otherwise` for a name that only a later release knows.
template <class Enum>
Enum by_name(const auto& names, const Json& name, Enum otherwise) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  return found == names.end() ? otherwise : static_cast<Enum>(found - names.begin());
}

Json to_json(const std::vector<Diagnostic>& diagnostics) {
  Json list = Json::array();
  for (const Diagnostic& d : diagnostics) {
    list.push_back({{"severity", name_for(d.severity)},
                    {"file", d.file},
                    {"line", d.line},
                    {"column", d.column},
                    {"message", d.message}});
  }
  return list;
}

Json to_json(const KernelInfo& kernel) {
  Json object{{"name", kernel.name}, {"symbol", kernel.symbol}, {"parameters", Json::array()}};
  for (const Parameter& p : kernel.parameters)
    object["parameters"].push_back({{"name", p.name},
                                    {"type", p.type},
                                    {"kind", kParameterKinds.at(static_cast<size_t>(p.kind))},
                                    {"size", p.size}});
  if (const auto& resources = kernel.resources) {
    object["registers"] = resources->registers;
    object["shared_bytes"] = resources->shared_bytes;
    object["stack_bytes"] = resources->stack_bytes;
    object["spill_store_bytes"] = resources->spill_store_bytes;
    object["spill_load_bytes"] = resources->spill_load_bytes;
  }
  return object;
}

}  // namespace

std::string_view name_for(ErrorKind kind) { return kErrorKinds.at(static_cast<size_t>(kind)); }

std::string_view name_for(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "remark";
}

KernelInfo kernel_from(const Json& object) {
  KernelInfo kernel{.name = object.at("name"), .symbol = object.at("symbol")};
  for (const Json& p : object.at("parameters"))
    kernel.parameters.push_back(
        {p.at("name"), p.at("type"), by_name(kParameterKinds, p.at("kind"), ParameterKind::unknown), p.at("size")});
  if (object.contains("registers")) {
    kernel.resources = {object.at("registers"), object.at("shared_bytes"), object.at("stack_bytes"),
                        object.at("spill_store_bytes"), object.at("spill_load_bytes")};
  }
  return kernel;
}

Json to_json(const Image& image) {
  const Report& report = image.report();
  Json object{{"headers", to_string(report.header_mode)},
              {"cache", to_string(report.cache)},
              {"cache_key", to_string(report.cache_key)},
              {"site", to_string(report.site)},
              {"lenient", report.lenient},
              {"reused_index", report.reused_index},
              {"arch", image.arch()},
              {"emit", to_string(image.emit())},
              {"bytes", image.code().size()},
              {"seconds", report.seconds},
              {"kernels", Json::array()},
              {"diagnostics", to_json(image.diagnostics())}};
  for (const KernelInfo& kernel : image.kernels()) object["kernels"].push_back(to_json(kernel));
  if (!report.fallback_reason.empty()) object["fallback_reason"] = report.fallback_reason;
  return object;
}

Json to_json(const Failure& failure) {
  Json object{{"error", failure.log.empty() ? failure.message : "the source does not compile"},
              {"kind", name_for(failure.kind)}};
  if (!failure.call.empty()) object.update({{"call", failure.call}, {"status", failure.status}});
  if (!failure.log.empty())
    object.update(
        {{"diagnostics", to_json(parse_diagnostics(failure.log))}, {"hints", failure.hints}, {"log", failure.log}});
  return object;
}

Failure failure_from(const Json& answer) {
  return {by_name(kErrorKinds, answer.at("kind"), ErrorKind::environment),
          answer.at("error"),
          answer.value("call", ""),
          answer.value("status", 0),
          answer.value("log", ""),
          answer.value("hints", std::vector<std::string>())};
}

}  // namespace whittle::json
