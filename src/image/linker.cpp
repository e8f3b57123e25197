#include "image/linker.hpp"

#include <algorithm>

#include "image/image_data.hpp"
#include "support/file.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "toolkit/isolation.hpp"
#include "toolkit/jit_link.hpp"
#include "toolkit/target.hpp"
#include "whittle/error.hpp"

namespace whittle::image {
namespace {

using toolkit::LinkInput;

LinkInput input_from(const Image& image, size_t number) {
  if (image.emit() == Emit::tileir)
    throw Error(ErrorKind::usage, concat("image ", number, " is Tile IR, which cannot be linked"));
  const LinkInput::Type type = image.emit() == Emit::cubin
                                   ? LinkInput::Type::cubin
                                   : (image.emit() == Emit::ptx ? LinkInput::Type::ptx : LinkInput::Type::ltoir);
  return {type, concat("image ", number), image.code()};
}

LinkInput input_from(const std::string& path) {
  using Type = LinkInput::Type;
  for (const auto& [ending, type] : {std::pair{".cubin", Type::cubin},
                                     {".ptx", Type::ptx},
                                     {".ltoir", Type::ltoir},
                                     {".fatbin", Type::fatbin},
                                     {".o", Type::object},
                                     {".a", Type::archive}}) {
    if (!path.ends_with(ending)) continue;
    try {
      return {type, path, read_file(path)};
    } catch (const std::system_error& error) {
      throw Error(ErrorKind::usage, error.what());
    }
  }
  throw Error(ErrorKind::usage,
              concat("cannot link '", path, "': it must end in .cubin, .ptx, .ltoir, .fatbin, .o or .a"));
}

}  // namespace

Image link(const LinkRequest& request, const toolkit::Installation& installation) {
  const Stopwatch stopwatch;
  if (request.images.empty() && request.files.empty()) throw Error(ErrorKind::usage, "there is nothing to link");
  auto data = std::make_shared<detail::ImageData>();
  std::vector<LinkInput> inputs;
  for (const Image& image : request.images) {
    inputs.push_back(input_from(image, inputs.size() + 1));
    data->names.insert(data->names.end(), image.data()->names.begin(), image.data()->names.end());
    for (KernelInfo kernel : image.kernels()) {
      kernel.resources.reset();  // Linking changes them.
      data->kernels.push_back(std::move(kernel));
    }
  }
  for (const std::string& path : request.files) inputs.push_back(input_from(path));
  if (request.device_runtime) {
    const std::string archive = toolkit::find_device_runtime(installation);
    if (archive.empty()) {
      throw Error(
          ErrorKind::environment,
          "there is no libcudadevrt.a beside NVRTC; install conda's cuda-cudart-static or pip's nvidia-cuda-runtime");
    }
    inputs.push_back(input_from(archive));
  }
  const std::string arch = request.images.empty() ? default_arch() : request.images[0].arch();
  toolkit::Target target = toolkit::Target::parse(request.arch.empty() ? arch : request.arch);
  target.is_virtual = false;
  std::vector<std::string> options = request.options;
  options.push_back("-arch=" + target.name());
  if (std::ranges::any_of(inputs, [](const LinkInput& input) { return input.type == LinkInput::Type::ltoir; })) {
    options.emplace_back("-lto");
  }
  toolkit::LinkOutput output;
  toolkit::run_isolated([&] { output = toolkit::jit_link(installation, inputs, options); });
  data->code = std::move(output.cubin);
  data->log = std::move(output.log);
  data->code_digest = digest_of(data->code);
  data->arch = target.name();
  if (!request.images.empty()) data->header_mode = request.images[0].report().header_mode;
  const Report report{.header_mode = data->header_mode, .seconds = stopwatch.seconds()};
  return {std::move(data), report};
}

}  // namespace whittle::image
