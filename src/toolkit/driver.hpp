#pragma once

#include <cuda.h>

#include <string>

#include "toolkit/shared_library.hpp"

namespace whittle::toolkit {

/// One function of the driver, by the exported name that fixes its signature.
template <class Signature>
class DriverFunction;

[[noreturn]] void throw_driver_error(CUresult status, const char* call);
[[noreturn]] void throw_driver_too_old(const char* call);

template <class... Parameters>
class DriverFunction<CUresult(Parameters...)> {
 public:
  DriverFunction(const SharedLibrary& library, const char* symbol)
      : symbol_(symbol), function_(library.find<CUresult(Parameters...)>(symbol)) {}

  bool exists() const { return function_ != nullptr; }
  /// Returns the status, and throws nothing.
  CUresult attempt(Parameters... arguments) const noexcept {
    return exists() ? function_(arguments...) : CUDA_ERROR_NOT_SUPPORTED;
  }
  /// Throws an Error unless the call succeeds.
  void operator()(Parameters... arguments) const {
    if (!exists()) throw_driver_too_old(symbol_);
    if (const CUresult status = function_(arguments...); status != CUDA_SUCCESS) throw_driver_error(status, symbol_);
  }

 private:
  const char* symbol_;
  CUresult (*function_)(Parameters...);
};

#define WHITTLE_QUOTE(text) #text
// cuda.h maps a name such as cuMemAlloc to a versioned symbol. The member, its type and the string all follow that.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a member
#define WHITTLE_DRIVER_FUNCTION(name) \
  const DriverFunction<decltype(::name)> name { library_, WHITTLE_QUOTE(name) }
// NOLINTEND(bugprone-macro-parentheses)

/// The newest release of CUDA that a driver supports.
struct CudaVersion {
  int major = 0;
  int minor = 0;

  auto operator<=>(const CudaVersion&) const = default;
  std::string name() const { return std::to_string(major) + "." + std::to_string(minor); }
};

/// The loaded and initialised libcuda.
class Driver {
  SharedLibrary library_;

 public:
  /// Throws an environment Error where there is no driver or no GPU.
  static const Driver& get();
  /// Tells whether get() has succeeded in this process.
  static bool is_initialised();

  CudaVersion version() const;
  /// Returns a number such as 90 for sm_90.
  int architecture_of(CUdevice device) const;
  std::string name_of(CUdevice device) const;
  int attribute(CUdevice device, CUdevice_attribute which) const;
  /// Returns text such as "CUDA_ERROR_ILLEGAL_ADDRESS (an illegal memory access was encountered)".
  std::string describe(CUresult status) const;

  WHITTLE_DRIVER_FUNCTION(cuInit);
  WHITTLE_DRIVER_FUNCTION(cuDriverGetVersion);
  WHITTLE_DRIVER_FUNCTION(cuGetErrorName);
  WHITTLE_DRIVER_FUNCTION(cuGetErrorString);
  WHITTLE_DRIVER_FUNCTION(cuDeviceGet);
  WHITTLE_DRIVER_FUNCTION(cuDeviceGetCount);
  WHITTLE_DRIVER_FUNCTION(cuDeviceGetName);
  WHITTLE_DRIVER_FUNCTION(cuDeviceGetAttribute);
  WHITTLE_DRIVER_FUNCTION(cuDevicePrimaryCtxRetain);
  WHITTLE_DRIVER_FUNCTION(cuDevicePrimaryCtxRelease);
  WHITTLE_DRIVER_FUNCTION(cuCtxDestroy);
  WHITTLE_DRIVER_FUNCTION(cuCtxGetCurrent);
  WHITTLE_DRIVER_FUNCTION(cuCtxSetCurrent);
  WHITTLE_DRIVER_FUNCTION(cuCtxPushCurrent);
  WHITTLE_DRIVER_FUNCTION(cuCtxPopCurrent);
  WHITTLE_DRIVER_FUNCTION(cuCtxGetId);
  WHITTLE_DRIVER_FUNCTION(cuCtxGetDevice);
  WHITTLE_DRIVER_FUNCTION(cuCtxSynchronize);
  WHITTLE_DRIVER_FUNCTION(cuModuleLoadDataEx);
  WHITTLE_DRIVER_FUNCTION(cuModuleUnload);
  WHITTLE_DRIVER_FUNCTION(cuModuleGetFunction);
  WHITTLE_DRIVER_FUNCTION(cuModuleGetGlobal);
  WHITTLE_DRIVER_FUNCTION(cuFuncGetAttribute);
  WHITTLE_DRIVER_FUNCTION(cuFuncSetAttribute);
  WHITTLE_DRIVER_FUNCTION(cuFuncGetModule);
  WHITTLE_DRIVER_FUNCTION(cuKernelGetFunction);
  WHITTLE_DRIVER_FUNCTION(cuOccupancyMaxActiveBlocksPerMultiprocessor);
  WHITTLE_DRIVER_FUNCTION(cuOccupancyMaxPotentialBlockSize);
  WHITTLE_DRIVER_FUNCTION(cuOccupancyMaxActiveClusters);
  WHITTLE_DRIVER_FUNCTION(cuLaunchKernel);
  WHITTLE_DRIVER_FUNCTION(cuLaunchKernelEx);
  WHITTLE_DRIVER_FUNCTION(cuMemAlloc);
  WHITTLE_DRIVER_FUNCTION(cuMemFree);
  WHITTLE_DRIVER_FUNCTION(cuMemAllocAsync);
  WHITTLE_DRIVER_FUNCTION(cuMemFreeAsync);
  WHITTLE_DRIVER_FUNCTION(cuMemHostAlloc);
  WHITTLE_DRIVER_FUNCTION(cuMemFreeHost);
  WHITTLE_DRIVER_FUNCTION(cuMemHostGetDevicePointer);
  WHITTLE_DRIVER_FUNCTION(cuPointerGetAttributes);
  WHITTLE_DRIVER_FUNCTION(cuMemcpyHtoD);
  WHITTLE_DRIVER_FUNCTION(cuMemcpyDtoH);
  WHITTLE_DRIVER_FUNCTION(cuMemcpyHtoDAsync);
  WHITTLE_DRIVER_FUNCTION(cuMemcpyDtoHAsync);
  WHITTLE_DRIVER_FUNCTION(cuMemcpyDtoDAsync);
  WHITTLE_DRIVER_FUNCTION(cuMemsetD8Async);
  WHITTLE_DRIVER_FUNCTION(cuStreamCreateWithPriority);
  WHITTLE_DRIVER_FUNCTION(cuStreamDestroy);
  WHITTLE_DRIVER_FUNCTION(cuStreamGetCtx);
  WHITTLE_DRIVER_FUNCTION(cuStreamQuery);
  WHITTLE_DRIVER_FUNCTION(cuStreamSynchronize);
  WHITTLE_DRIVER_FUNCTION(cuStreamWaitEvent);
  WHITTLE_DRIVER_FUNCTION(cuStreamWaitValue32);
  WHITTLE_DRIVER_FUNCTION(cuStreamIsCapturing);
  WHITTLE_DRIVER_FUNCTION(cuStreamBeginCapture);
  WHITTLE_DRIVER_FUNCTION(cuStreamEndCapture);
  WHITTLE_DRIVER_FUNCTION(cuThreadExchangeStreamCaptureMode);
  WHITTLE_DRIVER_FUNCTION(cuEventCreate);
  WHITTLE_DRIVER_FUNCTION(cuEventDestroy);
  WHITTLE_DRIVER_FUNCTION(cuEventRecord);
  WHITTLE_DRIVER_FUNCTION(cuEventRecordWithFlags);
  WHITTLE_DRIVER_FUNCTION(cuEventQuery);
  WHITTLE_DRIVER_FUNCTION(cuEventSynchronize);
  WHITTLE_DRIVER_FUNCTION(cuGraphInstantiateWithFlags);
  WHITTLE_DRIVER_FUNCTION(cuGraphUpload);
  WHITTLE_DRIVER_FUNCTION(cuGraphLaunch);
  WHITTLE_DRIVER_FUNCTION(cuGraphDestroy);
  WHITTLE_DRIVER_FUNCTION(cuGraphExecDestroy);
  WHITTLE_DRIVER_FUNCTION(cuGraphGetNodes);
  WHITTLE_DRIVER_FUNCTION(cuGraphNodeGetType);
  WHITTLE_DRIVER_FUNCTION(cuGraphKernelNodeGetParams);
  WHITTLE_DRIVER_FUNCTION(cuGraphExecKernelNodeSetParams);
  WHITTLE_DRIVER_FUNCTION(cuTensorMapEncodeTiled);

  // Newer headers map these to symbols that a CUDA 12.0 driver lacks, or older headers lack them.
  const DriverFunction<CUresult(CUcontext*, unsigned, CUdevice)> create_context{library_, "cuCtxCreate_v2"};
  const DriverFunction<CUresult(float*, CUevent, CUevent)> elapsed_time{library_, "cuEventElapsedTime"};
  const DriverFunction<CUresult(CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*, const CUgraphNode**, size_t*)>
      capture_info{library_, "cuStreamGetCaptureInfo_v2"};
  const DriverFunction<CUresult(CUgraph, CUgraphNode*, CUgraphNode*, uint64_t*, size_t*)> graph_edges{
      library_, "cuGraphGetEdges_v2"};
  const DriverFunction<CUresult(const char**, CUfunction)> function_name{library_, "cuFuncGetName"};
  const DriverFunction<CUresult(CUfunction, size_t, size_t*, size_t*)> parameter_info{library_, "cuFuncGetParamInfo"};
  const DriverFunction<CUresult(unsigned*, CUmodule)> function_count{library_, "cuModuleGetFunctionCount"};
  const DriverFunction<CUresult(CUfunction*, unsigned, CUmodule)> list_functions{library_,
                                                                                 "cuModuleEnumerateFunctions"};
  const DriverFunction<CUresult(CUfunction)> load_function{library_, "cuFuncLoad"};

 private:
  Driver();
};

}  // namespace whittle::toolkit
