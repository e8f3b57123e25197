#include "remote/answer_json.hpp"

#include "cache/revision.hpp"
#include "compiler/request_fields.hpp"
#include "remote/choice.hpp"
#include "support/archive.hpp"
#include "support/base64.hpp"

namespace whittle::remote {

std::string compiler_identity(const toolkit::Installation& installation) {
  Hasher hasher;
  hasher.add(installation.identity).add(installation.include_dirs.size()).add(cache::kResultRevision);
  return hasher.finish().hex();
}

Json write_answer(const Image& image, const cache::Dependencies* dependencies) {
  Json answer = json::to_json(image);
  answer.erase("site");
  if (dependencies != nullptr) answer["dependencies"] = to_base64(encode(dependencies->without_stamps()));
  answer["names"] = Json::object();
  for (const detail::LoweredName& name : image.data()->names) answer["names"][name.expression] = name.symbol;
  if (const detail::SharedState& state = image.data()->shared_state; state.is_known) {
    answer["points_to_code"] = state.points_to_code;
    answer["variables"] = Json::object();
    for (const detail::UsedVariable& used : state.variables)
      answer["variables"][used.symbol] = used.is_constant ? "constant" : "global";
  }
  answer["log"] = image.log();
  answer["code"] = to_base64(image.code());
  return answer;
}

compiler::Compiled read_answer(const Json& answer) {
  const auto choice = [&answer](const char* field, const auto& choices) {
    return choice_from(answer.at(field).get<std::string>(), field, choices);
  };
  compiler::Compiled compiled{
      .reused_index = answer.at("reused_index"), .site = Site::server, .cache = choice("cache", cache::kCacheOutcomes)};
  compiled.is_found_by_slice = answer.value("cache_key", "") == to_string(CacheKey::slice);
  detail::ImageData& image = compiled.image;
  image.code = from_base64(answer.at("code").get_ref<const std::string&>());
  image.code_digest = digest_of(image.code);
  image.emit = choice("emit", compiler::kEmitChoices);
  image.arch = answer.at("arch");
  image.log = answer.at("log");
  image.header_mode = choice("headers", compiler::kHeaderModeChoices);
  image.fallback_reason = answer.value("fallback_reason", "");
  image.is_lenient = answer.at("lenient");
  for (const Json& kernel : answer.at("kernels")) image.kernels.push_back(json::kernel_from(kernel));
  for (const auto& name : answer.at("names").items()) image.names.push_back({name.key(), name.value()});
  if (answer.contains("variables")) {
    image.shared_state = {.is_known = true, .variables = {}, .points_to_code = answer.at("points_to_code")};
    for (const auto& used : answer["variables"].items())
      image.shared_state.variables.push_back({used.key(), used.value() == "constant"});
  }
  if (answer.contains("dependencies"))
    compiled.dependencies = decode<cache::Dependencies>(from_base64(answer["dependencies"].get<std::string>()));
  return compiled;
}

}  // namespace whittle::remote
