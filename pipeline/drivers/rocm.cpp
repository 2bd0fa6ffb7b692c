#include "pipeline/drivers/rocm.h"

#include "support/error.h"

#include <cstdlib>

namespace regwave {
namespace {

constexpr std::string_view SystemRoot = "/usr", DefaultRoot = "/opt/rocm";

Path existingFolder(const Path &path, const std::string &origin) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored))
    throw Error(Status::BadInput, origin + " names '" + path.string() + "', which is not a folder");
  return std::filesystem::canonical(path);
}

Path rocmRoot(const std::optional<Path> &requested) {
  if (requested) return existingFolder(*requested, "--rocm-path");
  if (const char *path = std::getenv("ROCM_PATH"); path && *path) return existingFolder(path, "ROCM_PATH");
  std::error_code ignored;
  return std::filesystem::exists(Path(DefaultRoot) / "include/hip/hip_runtime.h", ignored) ? DefaultRoot : SystemRoot;
}

} // namespace

RocmFlags rocmFlags(const std::optional<Path> &requested) {
  const Path root = rocmRoot(requested);
  RocmFlags flags{.compile = {"--rocm-path=" + root.string()}};
  if (root != SystemRoot) {
    // Clang adds this folder only for HIP sources, and after /usr/include, where the system's HIP would hide it.
    flags.compile.push_back("-isystem" + (root / "include").string());
    // DT_RUNPATH, unlike DT_RPATH, yields to the LD_LIBRARY_PATH of `regwave run`.
    flags.link = {"-Xlinker", "--enable-new-dtags", "-Xlinker", "-rpath=" + (root / "lib").string()};
    // The system's libamdhip64 would otherwise be found first too.
    flags.link.push_back("-L" + (root / "lib").string());
    return flags;
  }
  // The build makes this folder only if the system's HIP is 5.2.
  const Path fixes = installationRoot() / "share/regwave/hip_5_2";
  if (!std::filesystem::exists(fixes)) return flags;
  flags.compile.push_back("-isystem" + (fixes / "include").string());
  flags.link = {"-L" + (fixes / "lib").string()};
  if (!std::getenv("HIP_DEVICE_LIB_PATH"))
    flags.compile.push_back("--rocm-device-lib-path=" + (fixes / "bitcode").string());
  return flags;
}

} // namespace regwave
