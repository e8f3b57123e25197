#include "whittle/image.hpp"

#include "image/image_data.hpp"
#include "image/suggestions.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle {

std::string_view to_string(CacheOutcome outcome) {
  switch (outcome) {
    case CacheOutcome::miss:
      return "miss";
    case CacheOutcome::memory:
      return "memory";
    case CacheOutcome::disk:
      return "disk";
    case CacheOutcome::shared:
      return "shared";
  }
  return {};
}

std::string_view to_string(CacheKey key) {
  if (key == CacheKey::none) return "none";
  return key == CacheKey::source ? "source" : "slice";
}

std::string_view to_string(Site site) {
  if (site == Site::caller) return "caller";
  return site == Site::worker ? "worker" : "server";
}

Image::Image(std::shared_ptr<const detail::ImageData> data, Report report)
    : data_(std::move(data)), report_(std::move(report)) {}

const std::string& Image::code() const { return data_->code; }
Emit Image::emit() const { return data_->emit; }
const std::string& Image::arch() const { return data_->arch; }
const std::string& Image::log() const { return data_->log; }
const std::vector<KernelInfo>& Image::kernels() const { return data_->kernels; }

const std::string& Image::symbol(std::string_view name) const {
  std::vector<std::string> known;
  for (const detail::LoweredName& lowered : data_->names) {
    if (lowered.expression == name) return lowered.symbol;
    known.push_back(lowered.expression);
  }
  for (const KernelInfo& kernel : data_->kernels) {
    if (kernel.name == name || kernel.symbol == name) return kernel.symbol;
    known.push_back(kernel.name);
  }
  throw Error(ErrorKind::usage,
              concat("the image has nothing named '", name, "'; ", image::suggest_kernel(name, known)));
}

}  // namespace whittle
