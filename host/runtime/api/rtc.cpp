// hipRTC, by way of regwave-hipcc in stock mode.
#include "host/runtime/runtime.h"
#include "support/process.h"

#include "llvm/ADT/StringRef.h"

#include <hip/hiprtc.h>

using namespace regwave;
using namespace regwave::hip;

struct _hiprtcProgram { // NOLINT(readability-identifier-naming): hiprtc.h names it.
  std::string source, name;
  std::map<Path, std::string> headers{};
  std::map<std::string, std::string> loweredNames{}; ///< By the expression that the program gave.
  std::string code{}, log{};
};

namespace {

using Program = _hiprtcProgram;

#if HIP_VERSION_MAJOR < 7
using Strings = const char **;
#else
using Strings = const char *const *;
#endif

std::string anchorName(size_t index) { return "__regwave_name_" + std::to_string(index); }

/// Each name expression initialises a variable. That instantiates it, and the variable's relocation leads to its
/// symbol.
std::string sourceWithAnchors(const Program &program) {
  std::string text = program.source + "\n";
  size_t index = 0;
  for (const auto &[expression, _] : program.loweredNames)
    text +=
        "extern \"C\" { __device__ __attribute__((used)) auto " + anchorName(index++) + " = " + expression + "; }\n";
  return text;
}

void lowerNames(Program &program) {
  const CodeObject code = readCodeObject(program.code, program.name);
  size_t index = 0;
  for (auto &[_, lowered] : program.loweredNames)
    if (const CodeObject::Symbol *anchor = code.findSymbol(anchorName(index++)))
      for (const auto &[address, target] : code.relocations)
        for (const CodeObject::Symbol &symbol : code.symbols)
          if (address == anchor->address && target == symbol.address) lowered = symbol.name;
}

std::vector<std::string> compilerFlags(std::span<const char *const> options) {
  std::string target;
  std::ignore = api([&](Runtime &runtime) { target = runtime.gpu().name; });
  std::vector<std::string> flags{"--regwave=stock", "--genco", "--no-gpu-bundle-output", "-include",
                                 "hip/hip_runtime.h"};
  for (llvm::StringRef option : options)
    if (option.consume_front("--gpu-architecture=") || option.consume_front("--offload-arch="))
      target = option;
    else
      flags.push_back(option.str());
  flags.push_back("--offload-arch=" + target);
  return flags;
}

bool compile(Program &program, std::vector<std::string> flags) {
  const TemporaryDirectory folder;
  // Nested, so that a header whose name climbs a few folders stays inside.
  const Path sources = folder / "a/b/c/d", main = sources / Path(program.name).filename();
  for (const auto &[name, text] : program.headers) {
    const Path file = (sources / name.relative_path()).lexically_normal();
    if (!file.string().starts_with(folder.path().lexically_normal().string() + "/"))
      throw Error(Status::BadInput, "the header " + name.string() + " climbs too many folders");
    writeFile(file, text);
  }
  writeFile(main, sourceWithAnchors(program));
  flags.insert(flags.end(), {"-I" + sources.string(), "-x", "hip", main, "-o", folder / "code"});
  const ProcessResult result = runCaptured({libraryPath().parent_path() / "../../bin/regwave-hipcc", flags});
  program.log = result.err;
  if (result.status != 0) return false;
  program.code = readFile(folder / "code");
  if (!program.loweredNames.empty()) lowerNames(program);
  return true;
}

hiprtcResult sizeOf(const Program *program, std::string Program::*part, size_t *size) {
  if (!program || !size) return HIPRTC_ERROR_INVALID_INPUT;
  *size = (program->*part).size();
  return HIPRTC_SUCCESS;
}

hiprtcResult copyOf(const Program *program, std::string Program::*part, char *to) {
  if (!program || !to) return HIPRTC_ERROR_INVALID_INPUT;
  (program->*part).copy(to, std::string::npos);
  return HIPRTC_SUCCESS;
}

} // namespace

hiprtcResult hiprtcCreateProgram(hiprtcProgram *created, const char *source, const char *name, int headerCount,
                                 Strings headers, Strings headerNames) {
  if (!created) return HIPRTC_ERROR_INVALID_PROGRAM;
  if (!source || headerCount < 0 || (headerCount && (!headers || !headerNames))) return HIPRTC_ERROR_INVALID_INPUT;
  *created = new Program{source, name && Path(name).has_filename() ? name : "program.hip"};
  for (int i = 0; i < headerCount; ++i) (*created)->headers[headerNames[i]] = headers[i];
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *program) {
  if (!program) return HIPRTC_ERROR_INVALID_INPUT;
  delete std::exchange(*program, nullptr);
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char *expression) {
  if (!program || !expression) return HIPRTC_ERROR_INVALID_INPUT;
  if (!program->code.empty()) return HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
  program->loweredNames.try_emplace(expression);
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int optionCount, Strings options) {
  if (!program || optionCount < 0 || (optionCount && !options)) return HIPRTC_ERROR_INVALID_INPUT;
  hiprtcResult result = HIPRTC_ERROR_INTERNAL_ERROR;
  try {
    const bool compiled = compile(*program, compilerFlags({options, static_cast<size_t>(optionCount)}));
    result = compiled ? HIPRTC_SUCCESS : HIPRTC_ERROR_COMPILATION;
  } catch (const Error &error) {
    program->log = error.what();
  }
  // Programs print the log as a C string.
  if (!program->log.empty()) program->log += '\0';
  return result;
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char *expression, const char **lowered) {
  if (!program || !expression || !lowered) return HIPRTC_ERROR_INVALID_INPUT;
  if (program->code.empty()) return HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
  const auto found = program->loweredNames.find(expression);
  if (found == program->loweredNames.end() || found->second.empty()) return HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
  *lowered = found->second.c_str();
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t *size) { return sizeOf(program, &Program::code, size); }
hiprtcResult hiprtcGetCode(hiprtcProgram program, char *code) { return copyOf(program, &Program::code, code); }
hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char *log) { return copyOf(program, &Program::log, log); }

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t *size) {
  return sizeOf(program, &Program::log, size);
}

hiprtcResult hiprtcVersion(int *major, int *minor) {
  if (!major || !minor) return HIPRTC_ERROR_INVALID_INPUT;
  *major = 9, *minor = 0; // What every version of ROCm answers.
  return HIPRTC_SUCCESS;
}

const char *hiprtcGetErrorString(hiprtcResult result) {
  switch (result) {
#define REGWAVE_NAME(code)                                                                                             \
  case code: return #code;
    REGWAVE_NAME(HIPRTC_SUCCESS)
    REGWAVE_NAME(HIPRTC_ERROR_INVALID_INPUT)
    REGWAVE_NAME(HIPRTC_ERROR_INVALID_PROGRAM)
    REGWAVE_NAME(HIPRTC_ERROR_COMPILATION)
    REGWAVE_NAME(HIPRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION)
    REGWAVE_NAME(HIPRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION)
    REGWAVE_NAME(HIPRTC_ERROR_NAME_EXPRESSION_NOT_VALID)
#undef REGWAVE_NAME
  default: return "HIPRTC_ERROR_INTERNAL_ERROR";
  }
}
