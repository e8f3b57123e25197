#include "service/image_json.hpp"

#include <algorithm>
#include <array>
#include <boost/beast/core/detail/base64.hpp>

#include "compile/image_data.hpp"

namespace whittle::service {
namespace {

namespace base64 = boost::beast::detail::base64;

constexpr std::array<std::string_view, 5> kParameterKinds{"unknown", "integer", "floating_point", "pointer",
                                                          "aggregate"};
constexpr std::array<std::string_view, 6> kErrorKinds{"compile", "usage",   "environment",
                                                      "driver",  "aborted", "cancelled"};

/// A name that only a later release knows becomes `otherwise`.
template <class Enum>
Enum by_name(const auto& names, const Json& name, Enum otherwise) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  return found == names.end() ? otherwise : static_cast<Enum>(found - names.begin());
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

Json to_json(const Image& image) {
  const Report& report = image.report();
  Json object{{"headers", to_string(report.header_mode)},
              {"cache", to_string(report.cache)},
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
              {"kind", kErrorKinds.at(static_cast<size_t>(failure.kind))}};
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

Json to_answer(const Image& image) {
  Json answer = to_json(image);
  answer.erase("site");
  answer["names"] = Json::object();
  for (const detail::LoweredName& name : image.data()->names) answer["names"][name.expression] = name.symbol;
  answer["log"] = image.log();
  answer["code"] = to_base64(image.code());
  return answer;
}

Image image_from(const Json& answer) {
  const auto choice = [&answer]<class Enum>(const char* field, std::initializer_list<Enum> choices) {
    return choice_from(answer.at(field).get<std::string>(), field, choices);
  };
  auto data = std::make_shared<detail::ImageData>();
  data->code = from_base64(answer.at("code").get_ref<const std::string&>());
  data->code_digest = digest_of(data->code);
  data->emit = choice("emit", {Emit::cubin, Emit::ptx, Emit::ltoir});
  data->arch = answer.at("arch");
  data->log = answer.at("log");
  for (const Json& kernel : answer.at("kernels")) data->kernels.push_back(kernel_from(kernel));
  for (const auto& name : answer.at("names").items()) data->names.push_back({name.key(), name.value()});
  return {
      std::move(data),
      {.header_mode = choice("headers", {HeaderMode::sliced, HeaderMode::minimal, HeaderMode::stock}),
       .fallback_reason = answer.value("fallback_reason", ""),
       .lenient = answer.at("lenient"),
       .cache = choice("cache", {CacheOutcome::miss, CacheOutcome::memory, CacheOutcome::disk, CacheOutcome::shared}),
       .reused_index = answer.at("reused_index"),
       .seconds = answer.at("seconds"),
       .site = Site::server}};
}

std::string to_base64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const auto [written, read] = base64::decode(bytes.data(), text.data(), text.size());
  if (text.find_first_not_of('=', read) != std::string_view::npos)
    throw Error(ErrorKind::usage, "a text is not in base64");
  bytes.resize(written);
  return bytes;
}

}  // namespace whittle::service
