#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "compiler/request_fields.hpp"
#include "json/result.hpp"
#include "launcher.hpp"
#include "support/text.hpp"

namespace whittle::python {
namespace {

using namespace nb::literals;  // NOLINT(google-build-using-namespace)

template <class Enum, size_t Count>
Enum read_choice(nb::handle options, const char* field, const std::array<Enum, Count>& choices) {
  const auto given = nb::cast<std::string>(nb::str(options[field]));
  std::vector<std::string_view> names;
  for (const Enum choice : choices) {
    if (names.emplace_back(to_string(choice)) == given) return choice;
  }
  throw Error(ErrorKind::usage, concat(field, " is '", given, "', and must be one of ", join(names, ", ")));
}

Request read_request(const nb::dict& options) {
  const auto text = [&options](const char* field) { return nb::cast<std::string>(options[field]); };
  const auto texts = [&options](const char* field) { return nb::cast<std::vector<std::string>>(options[field]); };
  return {.source = text("source"),
          .file = text("file"),
          .kernels = texts("kernels"),
          .names = texts("names"),
          .arch = text("arch"),
          .emit = read_choice(options, "emit", compiler::kEmitChoices),
          .header_mode = read_choice(options, "header_mode", compiler::kHeaderModeChoices),
          .headers = nb::cast<std::map<std::string, std::string>>(options["headers"]),
          .include_dirs = texts("include_dirs"),
          .defines = texts("defines"),
          .options = texts("options"),
          .strict = nb::cast<bool>(options["strict"]),
          .as_nvcc = nb::cast<bool>(options["as_nvcc"])};
}

nb::object make_dict(auto... fields) { return nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(fields...); }

template <class Item>
nb::list list_of(const std::vector<Item>& items, const auto& convert) {
  nb::list list;
  for (const Item& item : items) list.append(convert(item));
  return list;
}

nb::object to_dict(const KernelInfo& kernel) {
  const nb::list parameters = list_of(kernel.parameters, [](const Parameter& p) {
    return make_dict("name"_a = to_str(p.name), "type"_a = to_str(p.type), "size"_a = p.size);
  });
  nb::object resources = nb::none();
  if (const std::optional<KernelResources>& r = kernel.resources) {
    resources =
        make_dict("registers"_a = r->registers, "shared_bytes"_a = r->shared_bytes, "stack_bytes"_a = r->stack_bytes,
                  "spill_store_bytes"_a = r->spill_store_bytes, "spill_load_bytes"_a = r->spill_load_bytes);
  }
  return make_dict("name"_a = to_str(kernel.name), "symbol"_a = to_str(kernel.symbol), "parameters"_a = parameters,
                   "resources"_a = resources);
}

nb::object to_dict(const Report& r) {
  const nb::list phases = list_of(r.phases, [](const Phase& p) {
    return make_dict("name"_a = p.name, "start"_a = p.start, "seconds"_a = p.seconds,
                     "in_background"_a = p.in_background);
  });
  const nb::list tokens = list_of(r.tokens, [](const FileTokens& t) {
    return make_dict("file"_a = to_str(t.file), "before"_a = t.before, "after"_a = t.after);
  });
  return make_dict("header_mode"_a = to_str(to_string(r.header_mode)), "fallback_reason"_a = to_str(r.fallback_reason),
                   "lenient"_a = r.lenient, "cache"_a = to_str(to_string(r.cache)),
                   "cache_key"_a = to_str(to_string(r.cache_key)), "reused_index"_a = r.reused_index,
                   "seconds"_a = r.seconds, "phases"_a = phases, "tokens"_a = tokens);
}

nb::object to_dict(const Image& image, const std::vector<std::string>& names) {
  nb::dict symbols;
  for (const std::string& name : names) symbols[to_str(name)] = to_str(image.symbol(name));
  return make_dict("code"_a = nb::bytes(image.code().data(), image.code().size()),
                   "emit"_a = to_str(to_string(image.emit())), "arch"_a = image.arch(), "log"_a = to_str(image.log()),
                   "diagnostics"_a = to_list(image.diagnostics()),
                   "kernels"_a = list_of(image.kernels(), [](const KernelInfo& kernel) { return to_dict(kernel); }),
                   "symbols"_a = symbols, "report"_a = to_dict(image.report()));
}

nb::object compile_source(const Source& source, bool reuses_images) {
  const Image image = [&] {
    const WithoutGil unlocked;
    if (reuses_images) return shared_compiler().compile(source.request());
    CompilerOptions options = compiler_options();
    options.cache.reuse_images = false;
    return Compiler(options).compile(source.request());
  }();
  return to_dict(image, source.request().names);
}

}  // namespace

nb::list to_list(const std::vector<Diagnostic>& diagnostics) {
  return list_of(diagnostics, [](const Diagnostic& d) {
    return make_dict("severity"_a = to_str(json::name_for(d.severity)), "file"_a = to_str(d.file), "line"_a = d.line,
                     "column"_a = d.column, "message"_a = to_str(d.message));
  });
}

void bind_compiling(nb::module_& module) {
  nb::class_<Source>(module, "Source")
      .def("__init__", [](Source* self, const nb::dict& options) { new (self) Source(read_request(options)); })
      .def("compile", &compile_source)
      .def("compile_kernel", [](const Source& source, const std::string& name) {
        const Image image = (WithoutGil(), source.image(name));
        return to_dict(image, source.request().names);
      });
  module.def("cache_stats", [] {
    const CacheStats s = (WithoutGil(), DiskCache().stats());
    return make_dict("folder"_a = to_str(s.folder), "images"_a = s.images, "indexes"_a = s.indexes, "files"_a = s.files,
                     "bytes"_a = s.bytes, "max_bytes"_a = s.max_bytes);
  });
}

}  // namespace whittle::python
