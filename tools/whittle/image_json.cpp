#include "image_json.hpp"

namespace whittle::cli {
namespace {

Json to_json(const std::vector<Diagnostic>& diagnostics) {
  Json list = Json::array();
  for (const Diagnostic& d : diagnostics) {
    const char* severity =
        d.severity == Severity::error ? "error" : (d.severity == Severity::warning ? "warning" : "remark");
    list.push_back(
        {{"severity", severity}, {"file", d.file}, {"line", d.line}, {"column", d.column}, {"message", d.message}});
  }
  return list;
}

Json to_json(const KernelInfo& kernel) {
  Json object{{"name", kernel.name}, {"symbol", kernel.symbol}, {"parameters", Json::array()}};
  for (const Parameter& p : kernel.parameters)
    object["parameters"].push_back({{"name", p.name}, {"type", p.type}, {"size", p.size}});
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

Json to_json(const Image& image) {
  const Report& report = image.report();
  Json object{{"headers", to_string(report.header_mode)},
              {"cache", to_string(report.cache)},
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

Json to_json(const CompileError& error) {
  return {{"error", "the source does not compile"},
          {"diagnostics", to_json(error.diagnostics())},
          {"hints", error.hints()}};
}

}  // namespace whittle::cli
