#include "arrays.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <span>
#include <unordered_map>

#include "dlpack.hpp"
#include "support/text.hpp"

namespace whittle::python {
namespace {

/// Says how the objects of one type are read.
struct Protocol {
  const dlpack::ExchangeApi* exchange = nullptr;
  bool prefers_dlpack = false;
  bool is_pytorchs = false;
  bool is_read_only_mark = false;
};

const Protocol& protocol_of(nb::handle type) {
  static std::unordered_map<PyObject*, Protocol> known;
  if (const auto found = known.find(type.ptr()); found != known.end()) return found->second;
  Protocol protocol{.prefers_dlpack = nb::cast<bool>(python_function("whittle._interop", "prefers_dlpack")(type)),
                    .is_pytorchs = nb::cast<bool>(python_function("whittle._interop", "is_from")(type, "torch")),
                    .is_read_only_mark = type.is(nb::type<ReadOnly>())};
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") != 0)
    protocol.exchange =
        static_cast<const dlpack::ExchangeApi*>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  while (protocol.exchange != nullptr && protocol.exchange->version.major != 1)
    protocol.exchange = protocol.exchange->older;
  return known[type.inc_ref().ptr()] = protocol;  // The type is kept, so that no other gets its address.
}

CUstream stream_from(uintptr_t number) {
  auto* const stream = reinterpret_cast<CUstream>(number);  // NOLINT(performance-no-int-to-ptr)
  return stream == CU_STREAM_LEGACY ? nullptr : stream;
}

/// `step` is the stride of a dense array's last dimension. An array without strides is dense.
void describe_extent(ArrayView& view, std::span<const int64_t> shape, const int64_t* strides, int64_t step) {
  size_t count = 1;
  for (size_t i = shape.size(); i-- > 0; step *= shape[i]) {
    view.is_contiguous &= strides == nullptr || shape[i] == 1 || strides[i] == step;
    count *= static_cast<size_t>(shape[i]);
  }
  view.is_contiguous |= count == 0;
  view.bytes = count * view.dtype.bits / 8;
}

ArrayView view_of(const dlpack::Tensor& tensor, uint64_t flags) {
  const int32_t place = tensor.device.device_type;
  ArrayView view{.address = reinterpret_cast<CUdeviceptr>(tensor.data) + tensor.byte_offset,
                 .dtype = {tensor.dtype.code, tensor.dtype.bits},
                 .is_on_gpu = place == dlpack::kCuda || place == dlpack::kCudaHost || place == dlpack::kCudaManaged,
                 .is_read_only = (flags & dlpack::kReadOnly) != 0};
  if (place == dlpack::kCuda) view.device = tensor.device.device_id;
  describe_extent(view, {tensor.shape, static_cast<size_t>(tensor.ndim)}, tensor.strides, 1);
  view.bytes *= tensor.dtype.lanes;
  return view;
}

ArrayView export_by_exchange(nb::handle object, const dlpack::ExchangeApi& api) {
  dlpack::VersionedTensor* exported = nullptr;
  if (api.export_tensor(object.ptr(), &exported) != 0) throw nb::python_error();
  ArrayView view = view_of(exported->tensor, exported->flags);
  view.owner = std::shared_ptr<dlpack::VersionedTensor>(exported, [](dlpack::VersionedTensor* tensor) {
    if (tensor->release != nullptr) tensor->release(tensor);
  });
  return view;
}

/// This allocates nothing, but it has no flag for a read-only array. PyTorch has no such arrays.
ArrayView view_by_exchange(nb::handle object, const dlpack::ExchangeApi& api) {
  dlpack::Tensor tensor;
  if (api.view_tensor(object.ptr(), &tensor) != 0) throw nb::python_error();
  return view_of(tensor, 0);
}

/// PyTorch conjugates lazily, and DLPack has no way to say so. The imaginary part of such a tensor is lazily negated,
/// and has a stride of 2. Other tensors are not asked, which would take longer than reading them.
void refuse_lazy_signs(nb::handle tensor, const ArrayView& view) {
  const bool may_have_stride = !view.is_contiguous || view.bytes * 8 == view.dtype.bits;
  if (view.dtype.code == Dtype::kComplex && nb::cast<bool>(tensor.attr("is_conj")()))
    throw Error(ErrorKind::usage, "a tensor's conjugation is not in its memory yet; pass its resolve_conj()");
  if (may_have_stride && nb::cast<bool>(tensor.attr("is_neg")()))
    throw Error(ErrorKind::usage, "a tensor's negation is not in its memory yet; pass its resolve_neg()");
}

/// Remembers, for one launch, the current stream of the framework and device that were asked last.
class CurrentStream {
 public:
  CUstream of(const dlpack::ExchangeApi& api, int device) {
    if (api_ == &api && device_ == device) return stream_;
    void* stream = nullptr;
    if (api.current_stream(dlpack::kCuda, device, &stream) != 0) throw nb::python_error();
    api_ = &api;
    device_ = device;
    return stream_ = stream_from(reinterpret_cast<uintptr_t>(stream));
  }

 private:
  const dlpack::ExchangeApi* api_ = nullptr;
  int device_ = 0;
  CUstream stream_ = nullptr;
};

ArrayView read_by_exchange(nb::handle object, const Protocol& protocol, CurrentStream& current) {
  const dlpack::ExchangeApi& api = *protocol.exchange;
  ArrayView view = protocol.is_pytorchs && api.view_tensor != nullptr ? view_by_exchange(object, api)
                                                                      : export_by_exchange(object, api);
  if (protocol.is_pytorchs) refuse_lazy_signs(object, view);
  if (view.device) view.stream = current.of(api, *view.device);
  return view;
}

ArrayView read_by_dlpack(nb::handle object, std::optional<CUstream> stream) {
  const nb::object wanted = stream ? nb::cast(reinterpret_cast<uintptr_t>(*stream)) : nb::none();
  const auto [capsule, current, is_immutable] = nb::cast<std::tuple<nb::capsule, std::optional<uintptr_t>, bool>>(
      python_function("whittle._interop", "export_dlpack")(object, wanted));
  // The capsule is not consumed, so it releases its tensor by itself.
  const auto* const versioned = static_cast<const dlpack::VersionedTensor*>(capsule.data());
  ArrayView view = std::string_view(capsule.name()) == "dltensor_versioned"
                       ? view_of(versioned->tensor, versioned->flags)
                       : view_of(*static_cast<const dlpack::Tensor*>(capsule.data()), 0);
  view.is_read_only |= is_immutable;
  if (current) view.stream = stream_from(*current);
  view.owner = std::make_shared<nb::object>(capsule);
  return view;
}

ArrayView read_by_interface(nb::handle fields) {
  const auto optional_field = [&fields](const char* name) { return fields.attr("get")(name); };
  if (!optional_field("mask").is_none()) throw Error(ErrorKind::usage, "a masked array cannot be passed to a kernel");
  ArrayView view{.address = nb::cast<CUdeviceptr>(fields["data"][0]),
                 .dtype = Dtype::from_typestr(nb::cast<std::string_view>(fields["typestr"])),
                 .is_read_only = nb::cast<bool>(nb::bool_(fields["data"][1]))};
  const auto shape = nb::cast<std::vector<int64_t>>(fields["shape"]);
  const auto strides = nb::cast<std::optional<std::vector<int64_t>>>(optional_field("strides"));
  if (strides && strides->size() != shape.size())
    throw Error(ErrorKind::usage, "an array's __cuda_array_interface__ does not have a stride for each dimension");
  describe_extent(view, shape, strides ? strides->data() : nullptr, static_cast<int64_t>(view.dtype.bits / 8));
  if (const auto stream = nb::cast<std::optional<uintptr_t>>(optional_field("stream")))
    view.stream = stream_from(*stream);
  return view;
}

/// Returns nothing for a value on the host, and for an array that read_by_dlpack must read.
std::optional<ArrayView> read_without_a_stream(nb::handle object, CurrentStream& current) {
  const Protocol& protocol = protocol_of(object.type());
  if (protocol.exchange != nullptr) return read_by_exchange(object, protocol, current);
  if (protocol.prefers_dlpack) return std::nullopt;
  if (const Placeholder* placeholder = nullptr; !object.is_none() && nb::try_cast(object, placeholder, false))
    return ArrayView{.dtype = placeholder->dtype, .is_read_only = !placeholder->is_output};
  const nb::object fields = nb::steal(PyObject_GetAttrString(object.ptr(), "__cuda_array_interface__"));
  if (fields.is_valid()) return read_by_interface(fields);
  if (PyErr_ExceptionMatches(PyExc_AttributeError) == 0) throw nb::python_error();
  PyErr_Clear();
  return std::nullopt;
}

}  // namespace

std::vector<Value> read_values(nb::handle tuple, std::optional<CUstream> stream) {
  std::vector<Value> values;
  values.reserve(nb::len(tuple));
  std::vector<size_t> read_only;
  std::vector<size_t> put_off;
  CurrentStream current;
  for (nb::handle object : nb::borrow<nb::tuple>(tuple)) {
    Value& value = values.emplace_back(object);
    if (PyLong_CheckExact(object.ptr()) != 0 || PyFloat_CheckExact(object.ptr()) != 0) continue;
    if (protocol_of(object.type()).is_read_only_mark) {
      value.object = nb::cast<const ReadOnly&>(object).array;
      read_only.push_back(values.size() - 1);
    }
    value.array = read_without_a_stream(value.object, current);
    if (value.array && !stream) stream = value.array->stream;
    if (!value.array && protocol_of(value.object.type()).prefers_dlpack) put_off.push_back(values.size() - 1);
  }
  for (const size_t i : put_off) {
    const ArrayView& view = values[i].array.emplace(read_by_dlpack(values[i].object, stream));
    if (!stream) stream = view.stream;
  }
  for (const size_t i : read_only) {
    if (std::optional<ArrayView>& view = values[i].array) view->is_read_only = true;
  }
  return values;
}

}  // namespace whittle::python
