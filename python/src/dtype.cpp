#include "dtype.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "support/text.hpp"
#include "whittle/element.hpp"

namespace whittle::python {
namespace {

const std::map<uint8_t, std::string_view> kDtypeStems{{Dtype::kInt, "int"},
                                                      {Dtype::kUint, "uint"},
                                                      {Dtype::kFloat, "float"},
                                                      {Dtype::kBfloat, "bfloat"},
                                                      {Dtype::kComplex, "complex"}};
const std::map<uint8_t, std::string_view> kByteDtypes{
    {Dtype::kBool, "bool"}, {Dtype::kFloat8E4m3, "float8_e4m3fn"}, {Dtype::kFloat8E5m2, "float8_e5m2"}};

}  // namespace

Dtype Dtype::from_name(std::string_view name) {
  for (const auto& [code, whole] : kByteDtypes) {
    if (name == whole) return {code, 8};
  }
  for (const auto& [code, stem] : kDtypeStems) {
    if (!name.starts_with(stem)) continue;
    if (const std::optional<size_t> bits = parse_number<size_t>(name.substr(stem.size()))) return {code, *bits};
  }
  return {};
}

Dtype Dtype::from_typestr(std::string_view text) {
  if (text.size() < 3) return {};
  // The letters stand at their codes.
  const size_t code = text[0] == '>' ? std::string_view::npos : std::string_view("iufV cb").find(text[1]);
  return {code == std::string_view::npos ? uint8_t{kOpaque} : static_cast<uint8_t>(code),
          8 * parse_number<size_t>(text.substr(2)).value_or(0)};
}

std::string Dtype::name() const {
  if (const auto whole = kByteDtypes.find(code); whole != kByteDtypes.end()) return std::string(whole->second);
  const auto stem = kDtypeStems.find(code);
  return stem != kDtypeStems.end() ? concat(stem->second, bits) : concat("another type of ", bits, " bits");
}

std::optional<Components> Components::of(std::string_view type) {
  if (type.ends_with('*')) return Components{{Dtype::kUint, 64}};
  static const std::map<std::string_view, std::string_view> kLibraryTypes{{"half_t", "float16"},
                                                                          {"bfloat16_t", "bfloat16"},
                                                                          {"Half", "float16"},
                                                                          {"BFloat16", "bfloat16"},
                                                                          {"complex<float>", "complex64"},
                                                                          {"complex<double>", "complex128"},
                                                                          {"__nv_fp8_e4m3", "float8_e4m3fn"},
                                                                          {"__nv_fp8_e5m2", "float8_e5m2"},
                                                                          {"float_e4m3_t", "float8_e4m3fn"},
                                                                          {"float_e5m2_t", "float8_e5m2"}};
  const bool is_from_library = type.starts_with("cuda::std::") || type.starts_with("cutlass::") ||
                               type.starts_with("c10::") || type.starts_with("thrust::") || type.starts_with("__nv_");
  const auto known = kLibraryTypes.find(type.substr(type.find_last_of(':', type.find('<')) + 1));
  if (is_from_library && known != kLibraryTypes.end()) return Components{Dtype::from_name(known->second)};
  // A name such as double4_32a says how the vector is aligned.
  const bool has_alignment = type.ends_with("4_16a") || type.ends_with("4_32a");
  const std::optional<cli::ElementType> element =
      cli::ElementType::from_cpp(type.substr(0, type.size() - (has_alignment ? 4 : 0)));
  if (!element) return std::nullopt;
  constexpr std::array kCodeOfKind{Dtype::kInt, Dtype::kUint, Dtype::kBool, Dtype::kFloat, Dtype::kBfloat};
  return Components{{kCodeOfKind.at(static_cast<size_t>(element->kind)), 8 * element->size}, element->lanes};
}

}  // namespace whittle::python
