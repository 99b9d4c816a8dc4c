// The start of every request: the SoC, the options, the limits and the libraries.
#include <dlfcn.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>
#include <fstream>
#include "cost.h"
#include "operator.h"
#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace opgen {
Settings settings;

namespace {
[[noreturn]] void OnException()
{
    try {
        std::rethrow_exception(std::current_exception() ? std::current_exception() : std::make_exception_ptr(0));
    } catch (const std::bad_alloc&) {
        Report("out-of-memory", lastSite, {phase});
    } catch (const std::exception& error) {
        Report("exception", lastSite, {phase, error.what()});
    } catch (...) {
        Report("exception", lastSite, {phase, "of an unknown type"});
    }
    _exit(70);
}
} // namespace

// Text travels as x and then hex digits, so that it may be empty or hold anything.
std::string ReadText(std::istream& in)
{
    std::string word, text;
    in >> word;
    for (size_t i = 1; i + 1 < word.size(); i += 2) {
        text += static_cast<char>(std::stoi(word.substr(i, 2), nullptr, 16));
    }
    return text;
}

std::string BesideRequest(const std::string& name)
{
    const std::string request = std::getenv("OPGEN_REQUEST");
    return request.substr(0, request.rfind('/') + 1) + name;
}

void LoadSettings(std::istream& in)
{
    OpenReport(ReadText(in).c_str());
    const std::string host = ReadText(in);
    settings.type = ReadText(in);
    rlim_t memory = 0;
    in >> settings.seconds >> memory;
    in >> soc.name >> soc.chip >> soc.version >> soc.arch >> soc.cores >> soc.queueBuffers >> soc.mallocExtra;
    in >> soc.ubReported >> soc.ubTotal >> soc.ubSafe >> soc.l1 >> soc.workspaceHost >> soc.workspaceKernel >>
        soc.l0ab >> soc.l0c >> soc.l2 >> soc.biasTable;
    Timing& t = timing;
    in >> t.copyRate >> t.copyIssue >> t.rowCycles >> t.readLatency >> t.writeLatency >> t.unaligned >> t.sameLines;
    in >> t.vectorStart >> t.twoSources >> t.bankConflict >> t.writeConflict >> t.reductionStart;
    in >> t.ubAccess >> t.gmAccess >> t.syncAll >> t.loadRate >> t.halfMacs >> t.floatMacs >> t.cubeShare;
    for (const std::string& api : ReadList<std::string>(in)) {
        in >> t.vectorTable[api].narrow >> t.vectorTable[api].wide;
    }
    in >> soc.splitCores >> soc.saturates >> soc.vectorInOrder >> soc.emptyCopyOk >> soc.hasSession;
    for (const std::string& api : ReadList<std::string>(in)) {
        soc.apis[api] = ReadList<std::string>(in);
    }
    in >> options.autoSync >> options.reverseBlocks >> options.trace >> options.ulpError >> options.flushSubnormals >>
        options.saturateFloat >> options.dry >> options.skipsInfer >> options.startsTogether >> options.cubeTiling;
    size_t kernels = 0;
    for (in >> kernels; kernels > 0; kernels--) {
        settings.kernels.push_back({ReadText(in), ReadList<int>(in), ReadList<int>(in), ReadList<uint64_t>(in)});
    }

    const rlimit cap = {memory, memory}, none = {0, 0};
    setrlimit(RLIMIT_DATA, &cap);
    setrlimit(RLIMIT_FSIZE, &cap);
    setrlimit(RLIMIT_CORE, &none);
    signal(SIGXFSZ, SIG_IGN);
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL); // for when opgen is killed and cannot end this itself
#endif
    std::set_terminate(OnException);
    CatchSignals(std::getenv("OPGEN_DEBUG") != nullptr ? 0 : settings.seconds);
    setvbuf(stdout, nullptr, _IOLBF, 0);
    phase = "OpDef";
    if (!host.empty() && dlopen(host.c_str(), RTLD_NOW) == nullptr) {
        Report("does-not-load", {}, {dlerror()});
        _exit(70);
    }
}

void StartProgram()
{
    if (soc.name.empty()) {
        std::ifstream request(std::getenv("OPGEN_REQUEST"));
        LoadSettings(request);
        for (Substitution next; request >> next.argument >> next.bytes >> next.isInput;) {
            settings.substitutions.push_back(next);
        }
    }
    phase = "host";
}
} // namespace opgen
