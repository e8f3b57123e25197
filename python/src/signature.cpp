#include "signature.hpp"

#include <algorithm>
#include <bit>

#include "host_values.hpp"
#include "runtime/argument_check.hpp"
#include "support/text.hpp"
#include "whittle/bound_arguments.hpp"

namespace whittle::python {
namespace {

std::string without_qualifiers(std::string_view type) {
  std::vector<std::string_view> words = split(type, ' ');
  std::erase_if(words, [](std::string_view word) { return word.empty() || word == "const" || word == "volatile"; });
  return join(words, " ");
}

/// An extern "C" kernel's types are as they were written, so a pointer may be an array or a reference.
std::string pointee_of(const std::string& type) {
  if (contains(type, "(*") && type.ends_with(')')) return {};  // This points to a function.
  if (contains(type, "(*")) return std::string(before(type, "("));
  return type.substr(0, type.ends_with(']') ? type.find('[') : type.find_last_of("*&"));
}

bool holds(const Dtype& given, const Components& wanted, bool takes_either_sign) {
  const Dtype& dtype = wanted.dtype;
  if (given.code == Dtype::kComplex && dtype.code == Dtype::kFloat)
    return wanted.lanes == 2 && given.bits == 2 * dtype.bits;
  if (given.bits != dtype.bits) return false;
  // The array interface has no letter for bfloat16 or the 8-bit floats.
  if (given.code == Dtype::kOpaque) return dtype.code == Dtype::kBfloat || dtype.code > Dtype::kBool;
  return given.code == dtype.code || (takes_either_sign && given.code <= Dtype::kUint);
}

size_t alignment_of(const Components& components) {
  return std::min<size_t>(components.dtype.bits / 8 * (std::has_single_bit(components.lanes) ? components.lanes : 1),
                          16);
}

}  // namespace

std::vector<Argument> PackedArguments::for_launch() const {
  std::vector<Argument> arguments;
  arguments.reserve(values.size());
  for (const std::string& bytes : values) arguments.push_back({bytes.data(), bytes.size()});
  return arguments;
}

Signature::Signature(const std::string& kernel, const std::vector<Parameter>& parameters)
    : text_(runtime::format_signature(kernel, parameters)) {
  for (const Parameter& parameter : parameters) {
    Slot slot{parameter, parameter.name.empty() ? concat(slots_.size() + 1) : parameter.name};
    const bool is_pointer = parameter.kind == ParameterKind::pointer;
    const std::string whole = is_pointer ? pointee_of(parameter.type) : parameter.type;
    const std::string type = without_qualifiers(whole);
    slot.components = Components::of(type);
    // PTX tells this much of a type whose name means nothing here.
    if (!slot.components && parameter.kind == ParameterKind::floating_point)
      slot.components = Components{{Dtype::kFloat, 8 * parameter.size}};
    slot.takes_either_sign = type == "char" || type.ends_with('*');
    slot.may_be_pointer =
        parameter.kind == ParameterKind::unknown && parameter.size == sizeof(void*) && !slot.components;
    slot.may_write = slot.may_be_pointer || (is_pointer && !cli::points_to_const(whole + "*"));
    slots_.push_back(std::move(slot));
  }
}

void Signature::refuse(size_t index, std::string_view cause) const {
  throw Error(ErrorKind::usage, concat("parameter ", label(index), " of ", text_, " ", cause));
}

PackedArguments Signature::pack(std::span<const Value> values, bool allows_strides) const {
  if (values.size() != slots_.size())
    throw Error(ErrorKind::usage, concat(text_, " takes ", slots_.size(), " arguments, not ", values.size()));
  PackedArguments packed;
  packed.values.reserve(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    try {
      const bool is_pointer = slots_[i].parameter.kind == ParameterKind::pointer ||
                              (slots_[i].may_be_pointer && (values[i].array || values[i].object.is_none()));
      packed.values.push_back(is_pointer ? pack_pointer(slots_[i], values[i], allows_strides)
                                         : pack_by_value(slots_[i], values[i]));
    } catch (const Misfit& misfit) {
      refuse(i, misfit.what());
    }
  }
  return packed;
}

std::string Signature::pack_pointer(const Slot& slot, const Value& value, bool allows_strides) {
  if (!value.array) return pack_address(value.object);
  const ArrayView& array = *value.array;
  if (!array.is_on_gpu) throw Misfit("needs an array on the GPU, and this one is not");
  if (slot.components && !holds(array.dtype, *slot.components, slot.takes_either_sign))
    throw Misfit(concat("needs an array of ", slot.components->dtype.name(), ", not of ", array.dtype.name()));
  if (slot.components && array.address % alignment_of(*slot.components) != 0)
    throw Misfit(concat("needs an array that starts at a multiple of ", alignment_of(*slot.components), " bytes"));
  if (!array.is_contiguous && !allows_strides)
    throw Misfit("needs a contiguous array; copy it, or pass strided=True if the kernel follows its strides");
  if (array.is_read_only && slot.may_write)
    throw Misfit("gets an array that must not be written; if the kernel only reads it, make it a pointer to const");
  return {reinterpret_cast<const char*>(&array.address), sizeof array.address};
}

std::string Signature::pack_by_value(const Slot& slot, const Value& value) {
  if (value.array) throw Misfit("is not a pointer, so it cannot take an array; for a single value, pass its item()");
  return pack_host_value(value.object, slot.parameter, slot.components);
}

}  // namespace whittle::python
