#include "service/request_json.hpp"

#include "service/image_json.hpp"
#include "support/text.hpp"
#include "toolkit/options.hpp"

namespace whittle::service {
namespace {

using nlohmann::json;  // Unlike the ordered one, it takes many keys in less than quadratic time.

[[noreturn]] void refuse(const std::string& why) { throw Error(ErrorKind::usage, why); }

json parse(std::string_view body) {
  size_t values = 0;
  const auto limit = [&values](int depth, json::parse_event_t /*event*/, json& /*value*/) {
    if (depth > 2) refuse("the body nests deeper than a request does");
    if (++values > 4 * (kMostSourceHeaders + kMostListItems))
      refuse(
          concat("a request has at most ", kMostSourceHeaders, " headers, and ", kMostListItems, " items in a list"));
    return true;
  };
  try {
    json parsed = json::parse(body, limit);
    if (!parsed.is_object()) refuse("the body must be a JSON object");
    return parsed;
  } catch (const json::exception& error) {
    refuse(concat("the body is not JSON: ", after(error.what(), "] ").substr(0, 200)));
  }
}

std::string text_of(json& value, std::string_view field) {
  if (!value.is_string()) refuse(concat("\"", field, "\" takes text"));
  return std::move(value.get_ref<std::string&>());
}

std::string checked_name(std::string name, std::string_view field) {
  if (name.empty() || name.size() > kLongestName ||
      name.find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos)
    refuse(concat("\"", field, "\" takes lines of 1 to ", kLongestName, " bytes"));
  return name;
}

std::vector<std::string> list_of(json& value, std::string_view field) {
  if (!value.is_array() || value.size() > kMostListItems)
    refuse(concat("\"", field, "\" takes a list of at most ", kMostListItems, " texts"));
  std::vector<std::string> list;
  for (json& item : value) list.push_back(checked_name(text_of(item, field), field));
  return list;
}

void require_allowed_options(const Request& request) {
  toolkit::Options options;
  options.add(request.options);
  if (!options.include_dirs.empty()) refuse("the server does not allow the option '-I'; send the texts in \"headers\"");
  for (const std::string& option : options.others) {
    if (!toolkit::concerns_only_code(option))
      refuse(concat("the server does not allow the option '", option.substr(0, 100), "'"));
  }
}

void read_field(const std::string& field, json& value, Request& request) {
  if (field == "source") {
    request.source = text_of(value, field);
  } else if (field == "arch" || field == "file") {
    (field == "arch" ? request.arch : request.file) = checked_name(text_of(value, field), field);
  } else if (field == "emit") {
    request.emit = choice_from(text_of(value, field), field, {Emit::cubin, Emit::ptx, Emit::ltoir});
  } else if (field == "header_mode") {
    request.header_mode =
        choice_from(text_of(value, field), field, {HeaderMode::sliced, HeaderMode::minimal, HeaderMode::stock});
  } else if (field == "kernels" || field == "names") {
    (field == "kernels" ? request.kernels : request.names) = list_of(value, field);
  } else if (field == "options" || field == "defines") {
    (field == "options" ? request.options : request.defines) = list_of(value, field);
  } else if (field == "headers") {
    if (!value.is_object() || value.size() > kMostSourceHeaders)
      refuse(concat("\"headers\" maps at most ", kMostSourceHeaders, " names to texts"));
    for (const auto& header : value.items())
      request.headers[checked_name(header.key(), field)] = text_of(header.value(), field);
  } else if (field == "strict" || field == "base64") {
    if (!value.is_boolean()) refuse(concat("\"", field, "\" takes true or false"));
    if (field == "strict") request.strict = value;
  } else {
    refuse(concat("a request has no field \"", field.substr(0, 100), "\""));
  }
}

}  // namespace

std::string write_request(const Request& request) {
  json body{{"base64", true},
            {"source", to_base64(request.source)},
            {"file", request.file},
            {"arch", request.arch},
            {"emit", to_string(request.emit)},
            {"header_mode", to_string(request.header_mode)},
            {"kernels", request.kernels},
            {"names", request.names},
            {"options", request.options},
            {"strict", request.strict}};
  for (const auto& [name, text] : request.headers) body["headers"][name] = to_base64(text);
  try {
    return body.dump();
  } catch (const json::exception&) {
    refuse("a name or an option is not in UTF-8");
  }
}

Request read_request(std::string_view body) {
  json parsed = parse(body);
  Request request;
  for (const auto& field : parsed.items()) {
    if (!field.value().is_null()) read_field(field.key(), field.value(), request);
  }
  if (parsed["base64"] == true) {
    request.source = from_base64(request.source);
    for (auto& header : request.headers) header.second = from_base64(header.second);
  }
  // Without a source, the file would be read.
  if (request.source.empty()) refuse("the request needs a \"source\"");
  if (request.arch.empty()) refuse("the request needs an \"arch\", such as \"sm_90\"");
  require_allowed_options(request);
  return request;
}

}  // namespace whittle::service
