# Finds cuda.h and nvrtc.h. Whittle links none of NVIDIA's libraries and needs no nvcc, which CMake's own
# FindCUDAToolkit insists on. Defines CudaHeaders_INCLUDE_DIR and CudaHeaders_PREFIX.
find_program(WHITTLE_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES bin)
set(nvcc_prefix "")
if(WHITTLE_NVCC)
  cmake_path(SET nvcc_prefix NORMALIZE "${WHITTLE_NVCC}/../..")
endif()
find_path(
  CudaHeaders_INCLUDE_DIR nvrtc.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH ENV CONDA_PREFIX ${nvcc_prefix} "${PROJECT_SOURCE_DIR}/.toolkit"
  PATHS /usr/local/cuda /opt/cuda ${CudaHeaders_LAST_RESORT}
  PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include nvidia/cu13/include)
find_file(CudaHeaders_DRIVER_HEADER cuda.h PATHS "${CudaHeaders_INCLUDE_DIR}" NO_DEFAULT_PATH)
cmake_path(GET CudaHeaders_INCLUDE_DIR PARENT_PATH CudaHeaders_PREFIX)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(
  CudaHeaders
  REQUIRED_VARS CudaHeaders_INCLUDE_DIR CudaHeaders_DRIVER_HEADER
  REASON_FAILURE_MESSAGE "Set CUDA_HOME to a CUDA toolkit of version 12.0 or later. In a checkout, tools/dev build installs one.")
