#pragma once

#include <map>
#include <mutex>

#include "signature.hpp"
#include "whittle/program.hpp"
#include "whittle/stream.hpp"

namespace whittle::python {

/// A source with its options. It becomes a Program only when a kernel is loaded, so until then it survives a fork.
class Source {
 public:
  explicit Source(Request request);

  const Request& request() const { return request_; }
  /// These two must be called without the GIL.
  Image image(const std::string& kernel) const;
  const Program& program();

 private:
  Request request_;
  std::mutex mutex_;
  std::optional<Program> program_;
};

/// Returns `device` if it is given, or else the arrays' device, or else the current one.
int device_of(std::span<const Value> values, std::optional<int> device);
/// Throws a usage Error that names an array which is elsewhere than on `device`.
void require_device(const Signature& signature, std::span<const Value> values, int device);
const Context& context_of(int device);
/// Unlike Stream::borrow, this takes a default stream to be that of `context`.
Stream borrow_stream(const Context& context, CUstream handle, Tracking tracking);

/// Each takes an integer, or a tuple of up to three.
LaunchConfig read_config(nb::handle grid, nb::handle block, size_t shared_bytes, nb::handle cluster, bool cooperative,
                         bool overlaps_previous);

/// One kernel of a source, on every device that it has been launched on. The GIL guards it.
class Launcher {
 public:
  struct Loaded {
    Kernel kernel;
    Signature signature;
    std::optional<Stream> last_stream{};  ///< This spares borrowing the same stream for each launch.

    const Stream& borrow(CUstream handle);
  };

  Launcher(std::shared_ptr<Source> source, std::string name) : source_(std::move(source)), name_(std::move(name)) {}

  const std::shared_ptr<Source>& source() const { return source_; }
  const std::string& name() const { return name_; }
  Loaded& on(int device);
  /// Compiles the kernel, and needs no GPU.
  Signature signature() const;
  /// `stream` is None, a whittle.Stream, or anything that whittle._interop.stream_handle takes.
  void launch(nb::handle arguments, const LaunchConfig& config, nb::handle stream, std::optional<int> device,
              bool allows_strides);

 private:
  std::shared_ptr<Source> source_;
  std::string name_;
  std::map<int, Loaded> loaded_;
};

/// Returns the signature of the image's first kernel.
Signature signature_in(const Image& image);

}  // namespace whittle::python
