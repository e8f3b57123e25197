#include "remote/request_json.hpp"

#include <nlohmann/json.hpp>

#include "compiler/request_fields.hpp"
#include "remote/choice.hpp"
#include "support/base64.hpp"
#include "support/text.hpp"
#include "toolkit/options.hpp"

namespace whittle::remote {
namespace {

using compiler::RequestField;
using compiler::Sent;
using JsonValue = nlohmann::json;  // Unlike ordered_json, it takes many keys in less than quadratic time.

[[noreturn]] void refuse(const std::string& why) { throw Error(ErrorKind::usage, why); }

JsonValue parse(std::string_view body) {
  size_t values = 0;
  const auto limit = [&values](int depth, JsonValue::parse_event_t /*event*/, JsonValue& /*value*/) {
    if (depth > 4) refuse("the body nests deeper than a request does");
    if (++values > 4 * (kMostSourceHeaders + kMostListItems) + 8 * kMostSentPaths) {
      refuse(concat("a request has at most ", kMostSourceHeaders, " headers, ", kMostSentPaths, " paths, and ",
                    kMostListItems, " items in a list"));
    }
    return true;
  };
  try {
    JsonValue parsed = JsonValue::parse(body, limit);
    if (!parsed.is_object()) refuse("the body must be a JSON object");
    return parsed;
  } catch (const JsonValue::exception& error) {
    refuse(concat("the body is not JSON: ", after(error.what(), "] ").substr(0, 200)));
  }
}

std::string text_of(JsonValue& value, std::string_view field) {
  if (!value.is_string()) refuse(concat("\"", field, "\" takes text"));
  return std::move(value.get_ref<std::string&>());
}

std::string checked_name(std::string name, std::string_view field) {
  const bool is_one_line = name.find_first_of(std::string_view("\n\r\0", 3)) == std::string::npos;
  if (name.empty() || name.size() > kLongestName || !is_one_line)
    refuse(concat("\"", field, "\" takes lines of 1 to ", kLongestName, " bytes"));
  return name;
}

std::vector<std::string> list_of(JsonValue& value, std::string_view field) {
  if (!value.is_array() || value.size() > kMostListItems)
    refuse(concat("\"", field, "\" takes a list of at most ", kMostListItems, " texts"));
  std::vector<std::string> list;
  for (JsonValue& item : value) list.push_back(checked_name(text_of(item, field), field));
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

// The field's type chooses among these overloads.

void read_value(JsonValue& value, RequestField field, std::string& text) {
  text = text_of(value, field.name);
  if (field.sent != Sent::as_content) text = checked_name(std::move(text), field.name);
}

void read_value(JsonValue& value, RequestField field, std::vector<std::string>& list) {
  list = list_of(value, field.name);
}

void read_value(JsonValue& value, RequestField field, std::map<std::string, std::string>& texts) {
  if (!value.is_object() || value.size() > kMostSourceHeaders)
    refuse(concat("\"", field.name, "\" maps at most ", kMostSourceHeaders, " names to texts"));
  for (const auto& item : value.items())
    texts[checked_name(item.key(), field.name)] = text_of(item.value(), field.name);
}

void read_value(JsonValue& value, RequestField field, bool& flag) {
  if (!value.is_boolean()) refuse(concat("\"", field.name, "\" takes true or false"));
  flag = value;
}

void read_value(JsonValue& value, RequestField field, Emit& emit) {
  emit = choice_from(text_of(value, field.name), field.name, compiler::kEmitChoices);
}

void read_value(JsonValue& value, RequestField field, HeaderMode& mode) {
  mode = choice_from(text_of(value, field.name), field.name, compiler::kHeaderModeChoices);
}

void read_field(const std::string& name, JsonValue& value, Request& request) {
  bool is_known = false;
  compiler::for_each_field(request, [&](RequestField field, auto& member) {
    if (field.name != name || field.sent == Sent::never) return;
    read_value(value, field, member);
    is_known = true;
  });
  if (!is_known) refuse(concat("a request has no field \"", name.substr(0, 100), "\""));
}

JsonValue write_listing(const FileListing& listing) {
  JsonValue files{{"paths", JsonValue::array()}, {"include_dirs", JsonValue::array()}};
  for (const FileListing::Entry& entry : listing.entries) {
    JsonValue& item = files["paths"].emplace_back(JsonValue{{"path", entry.path}});
    if (entry.text) item["text"] = to_base64(*entry.text);
    if (!entry.same_as.empty()) item["same_as"] = entry.same_as;
    if (entry.modified != 0) item["modified"] = entry.modified;
  }
  for (const auto& [path, of_toolkit] : listing.include_dirs)
    files["include_dirs"].push_back(of_toolkit ? JsonValue(*of_toolkit) : JsonValue(path));
  if (!listing.working_folder.empty()) files["working_folder"] = listing.working_folder;
  return files;
}

/// Calls `read(name, value)` for each member, which returns whether it knows the name.
void read_object(JsonValue& object, std::string_view what, const auto& read) {
  if (!object.is_object()) refuse(concat(what, " must be an object"));
  for (const auto& item : object.items()) {
    if (!item.value().is_null() && !read(item.key(), item.value()))
      refuse(concat(what, " has no field \"", item.key().substr(0, 100), "\" of this type"));
  }
}

FileListing::Entry read_entry(JsonValue& item) {
  FileListing::Entry entry;
  read_object(item, "an item of \"paths\"", [&entry](const std::string& name, JsonValue& value) {
    if (name == "path" || name == "same_as") {
      (name == "path" ? entry.path : entry.same_as) = checked_name(text_of(value, name), name);
    } else if (name == "text") {
      entry.text = text_of(value, name);
    } else if (name == "modified" && value.is_number_integer()) {
      entry.modified = value;
    } else {
      return false;
    }
    return true;
  });
  if (entry.path.empty()) refuse("an item of \"paths\" needs a \"path\"");
  return entry;
}

FileListing read_listing(JsonValue& files) {
  FileListing listing;
  read_object(files, "\"files\"", [&listing](const std::string& name, JsonValue& value) {
    if (name == "paths" && value.is_array()) {
      if (value.size() > kMostSentPaths) refuse(concat("a request has at most ", kMostSentPaths, " paths"));
      for (JsonValue& item : value) listing.entries.push_back(read_entry(item));
    } else if (name == "include_dirs" && value.is_array()) {
      if (value.size() > kMostListItems) refuse(concat("a request has at most ", kMostListItems, " include folders"));
      for (JsonValue& item : value) {
        listing.include_dirs.push_back(item.is_number_unsigned()
                                           ? FileListing::IncludeDir{{}, item.get<uint64_t>()}
                                           : FileListing::IncludeDir{checked_name(text_of(item, name), name)});
      }
    } else if (name == "working_folder") {
      listing.working_folder = checked_name(text_of(value, name), name);
    } else {
      return false;
    }
    return true;
  });
  return listing;
}

/// Replaces the text of each file in the request by `convert(text)`.
void convert_contents(Request& request, std::string (*convert)(std::string_view)) {
  compiler::for_each_field(request, [convert]<class Value>(RequestField field, Value& value) {
    if (field.sent != Sent::as_content) return;
    if constexpr (std::is_same_v<Value, std::string>) value = convert(value);
    if constexpr (std::is_same_v<Value, std::map<std::string, std::string>>) {
      for (auto& item : value) item.second = convert(item.second);
    }
  });
}

}  // namespace

std::string write_request(Request request, const FileListing& files) {
  convert_contents(request, to_base64);  // JSON holds only UTF-8, and a comment in a source may be in any encoding.
  JsonValue body{{"base64", true}};
  if (!files.is_empty()) body["files"] = write_listing(files);
  compiler::for_each_field_that_is_set(request, [&body]<class Value>(RequestField field, const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
      body[std::string(field.name)] = to_string(value);
    } else {
      body[std::string(field.name)] = value;
    }
  });
  try {
    return body.dump();
  } catch (const JsonValue::exception&) {
    refuse("a name or an option is not in UTF-8");
  }
}

ReceivedRequest read_request(std::string_view body) {
  JsonValue parsed = parse(body);
  Request request;
  FileListing files;
  bool is_in_base64 = false;
  for (const auto& item : parsed.items()) {
    if (item.value().is_null()) continue;
    if (item.key() == "base64") {
      read_value(item.value(), {"base64"}, is_in_base64);
    } else if (item.key() == "files") {
      files = read_listing(item.value());
    } else {
      read_field(item.key(), item.value(), request);
    }
  }
  if (is_in_base64) convert_contents(request, from_base64);
  for (FileListing::Entry& entry : files.entries) {
    if (is_in_base64 && entry.text) entry.text = from_base64(*entry.text);
  }
  // Without a source, the server would read the file that the request names.
  if (request.source.empty()) refuse("the request needs a \"source\"");
  if (request.arch.empty()) refuse("the request needs an \"arch\", such as \"sm_90\"");
  require_allowed_options(request);
  return {std::move(request), std::make_shared<SentFiles>(std::move(files))};
}

}  // namespace whittle::remote
