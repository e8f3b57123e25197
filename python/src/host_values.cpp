#include "host_values.hpp"

#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <cmath>
#include <limits>

#include "support/text.hpp"
#include "whittle/element.hpp"

namespace whittle::python {
namespace {

using cli::ElementType;

std::string type_of(nb::handle object) { return nb::type_name(object.type()).c_str(); }

/// NumPy's other scalars go through Python, which knows which of them are integers and which are real.
nb::object as_plain_number(nb::handle object) {
  if (PyLong_Check(object.ptr()) != 0 || PyFloat_Check(object.ptr()) != 0) return nb::borrow(object);
  return python_function("whittle._interop", "plain_number")(object);
}

/// A long double holds every integer of 64 bits exactly.
long double value_of_integer(nb::handle number) {
  if (int64_t value = 0; nb::try_cast(number, value)) return static_cast<long double>(value);
  if (uint64_t value = 0; nb::try_cast(number, value)) return static_cast<long double>(value);
  double rounded = 0;
  if (!nb::try_cast(number, rounded)) return std::numeric_limits<long double>::max();
  return std::nextafter(rounded, 2 * rounded);  // Rounding must not bring it back into range.
}

std::string pack_number(nb::handle object, const Dtype& dtype) {
  using Kind = ElementType::Kind;
  constexpr std::array kKindOfCode{Kind::signed_integer, Kind::unsigned_integer, Kind::floating_point,
                                   Kind::floating_point, Kind::brain_float,      Kind::floating_point,
                                   Kind::boolean};
  const ElementType element{kKindOfCode.at(dtype.code), dtype.bits / 8};
  const nb::object number = as_plain_number(object);
  const bool is_integer = PyLong_Check(number.ptr()) != 0;
  if (!is_integer && (element.is_integer() || PyFloat_Check(number.ptr()) == 0))
    throw Misfit(concat("needs ", element.is_integer() ? "an integer" : "a real number", ", not ", type_of(object)));
  try {
    return element.encode(is_integer ? value_of_integer(nb::int_(number)) : PyFloat_AsDouble(number.ptr()));
  } catch (const Error&) {
    throw Misfit(concat("cannot hold ", nb::str(object).c_str(), ", since it is of type ", dtype.name()));
  }
}

std::string pack_lanes(nb::handle object, const Components& components) {
  if (PySequence_Check(object.ptr()) == 0)
    throw Misfit(concat("needs ", components.lanes, " numbers, not ", type_of(object)));
  if (nb::len(object) != components.lanes)
    throw Misfit(concat("needs ", components.lanes, " numbers, not ", nb::len(object)));
  std::string bytes;
  for (const nb::handle lane : object) bytes += pack_number(lane, components.dtype);
  return bytes;
}

std::string pack_complex(nb::handle object, const Dtype& dtype) {
  std::complex<double> value;
  if (!nb::try_cast(object, value)) throw Misfit("needs a complex number, not " + type_of(object));
  return pack_lanes(nb::make_tuple(value.real(), value.imag()), {{Dtype::kFloat, dtype.bits / 2}, 2});
}

/// An enum's type does not show whether it has a sign, so it takes either.
std::string pack_enum(nb::handle object, size_t size) {
  const nb::object number = as_plain_number(object);
  const bool is_negative = PyLong_Check(number.ptr()) != 0 && number < nb::int_(0);
  return pack_number(object, {is_negative ? Dtype::kInt : Dtype::kUint, 8 * size});
}

/// A Python number has no type that could stand in for the parameter's, and a guess might give a float an integer's
/// bits.
std::string pack_typed_scalar(nb::handle object, size_t size) {
  if (nb::hasattr(object, "tobytes")) {
    const auto bytes = nb::cast<nb::bytes>(object.attr("tobytes")());
    if (bytes.size() == size) return {bytes.c_str(), size};
  }
  throw Misfit(
      concat("has a type that Whittle cannot tell, so it needs a NumPy scalar of its own type, with ", size, " bytes"));
}

std::string pack_record(nb::handle object, size_t size) {
  const nb::object bytes = python_function("whittle._interop", "record_bytes")(object);
  if (bytes.is_none()) throw Misfit(concat("needs a NumPy record of ", size, " bytes, not ", type_of(object)));
  const auto record = nb::borrow<nb::bytes>(bytes);
  if (record.size() != size) {
    throw Misfit(concat("has ", size, " bytes, and its record has ", record.size(),
                        "; make the record's dtype with align=True, so that it has C++'s padding"));
  }
  return {record.c_str(), size};
}

}  // namespace

std::string pack_address(nb::handle object) {
  const auto address = nb::cast<std::optional<uint64_t>>(python_function("whittle._interop", "raw_address")(object));
  if (!address) throw Misfit("needs an array on the GPU, None or a ctypes.c_void_p, not " + type_of(object));
  return {reinterpret_cast<const char*>(&*address), sizeof *address};
}

std::string pack_host_value(nb::handle object, const Parameter& parameter,
                            const std::optional<Components>& components) {
  if (components && components->dtype.code <= Dtype::kBool) {
    if (components->dtype.code == Dtype::kComplex) return pack_complex(object, components->dtype);
    if (components->lanes == 1) return pack_number(object, components->dtype);
    const bool is_pair_of_floats = components->lanes == 2 && components->dtype.code == Dtype::kFloat;
    if (is_pair_of_floats && PySequence_Check(object.ptr()) == 0)
      return pack_complex(object, {Dtype::kComplex, 2 * components->dtype.bits});
    return pack_lanes(object, *components);
  }
  if (parameter.kind == ParameterKind::integer && parameter.size <= sizeof(uint64_t))
    return pack_enum(object, parameter.size);
  if (parameter.kind == ParameterKind::unknown) return pack_typed_scalar(object, parameter.size);
  return pack_record(object, parameter.size);
}

}  // namespace whittle::python
