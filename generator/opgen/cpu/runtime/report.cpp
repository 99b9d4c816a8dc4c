// Findings and results, as JSON lines for opgen to read.
#include "report.h"
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>
#include <cstdarg>
#include <cstdio>
#include <set>
#include <algorithm>
#include <cstring>
#include "memories/host_pointers.h"

namespace opgen {
Site lastSite;
const char* phase = "load";
volatile uint64_t firstTouches = 0;

namespace {
int reportFile = 1;

// The stack, as a JSON list of binaries and offsets. It allocates nothing, so that a signal handler may call it.
const char* Frames()
{
    static char text[1 << 15];
    void* addresses[32];
    char* at = text;
    *at++ = '[';
    for (int i = 0, count = backtrace(addresses, 32); i < count; i++) {
        Dl_info in;
        if (dladdr(addresses[i], &in) != 0 && in.dli_fname != nullptr && !std::strpbrk(in.dli_fname, "\"\\")) {
            // A return address is that of the instruction after the call.
            const long offset = static_cast<char*>(addresses[i]) - static_cast<char*>(in.dli_fbase) - 1;
            at += std::snprintf(at, 1000, "%s[\"%.900s\",%ld]", at == text + 1 ? "" : ",", in.dli_fname, offset);
        }
    }
    std::strcpy(at, "]");
    return text;
}

void OnSignal(int signal, siginfo_t* info, void*)
{
    static uint64_t touchesBefore = UINT64_MAX; // the last quarter of the time, which shows whether a kernel gets on
    if (signal == SIGPROF && touchesBefore == UINT64_MAX) {
        touchesBefore = firstTouches;
        return;
    }
    if (signal == SIGSEGV || signal == SIGBUS) {
        ReportIfTrap(info->si_addr);
    }
    static char line[1 << 16];
    const int length = std::snprintf(
        line, sizeof(line),
        "{\"signal\":%d,\"advances\":%d,\"phase\":\"%s\",\"file\":\"%.800s\",\"line\":%d,\"frames\":%s}\n", signal,
        firstTouches > touchesBefore, phase, std::strpbrk(lastSite.file, "\"\\") ? "" : lastSite.file, lastSite.line,
        Frames());
    _exit(write(reportFile, line, length) == length ? 70 : 71);
}
} // namespace

std::string Quote(const std::string& text)
{
    std::string quoted = "\"";
    for (unsigned char c : text) {
        char escaped[8];
        std::snprintf(escaped, sizeof(escaped), c < 32 || c == '"' || c == '\\' ? "\\u%04x" : "%c", c);
        quoted += escaped;
    }
    return quoted + "\"";
}

void OpenReport(const char* path) { reportFile = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600); }

void Emit(const std::string& json)
{
    const std::string line = json + "\n";
    if (write(reportFile, line.data(), line.size()) < 0) {
        _exit(71);
    }
}

void Report(const char* rule, Site site, std::initializer_list<Text> details)
{
    static std::set<std::pair<std::string, SiteId>> reported;
    // A finding with no line is about a tensor, which its first detail names.
    const std::string key = site.line == 0 && details.size() > 0 ? rule + details.begin()->value : rule;
    if (!reported.emplace(key, IdOf(site)).second) {
        return;
    }
    std::string list;
    for (const Text& detail : details) {
        list += (list.empty() ? "" : ",") + Quote(detail.value);
    }
    Emit("{\"rule\":" + Quote(rule) + ",\"file\":" + Quote(site.file) + ",\"line\":" + std::to_string(site.line) +
         ",\"details\":[" + list + "],\"frames\":" + (site.line == lastSite.line && site.line != 0 ? Frames() : "[]") +
         "}");
}

void Fail(const char* rule, Site site, std::initializer_list<Text> details)
{
    Report(rule, site, details);
    throw Stop();
}

// The limit is on processor time, so a busy machine does not look like a hang. Each thread calls this with 0.
void CatchSignals(int seconds)
{
    static char spare[1 << 16]; // for a stack overflow; one thread runs at a time
    stack_t stack = {};
    stack.ss_sp = spare;
    stack.ss_size = sizeof(spare);
    sigaltstack(&stack, nullptr);
    if (seconds == 0) {
        return;
    }
    Frames(); // its first call loads the unwinder
    struct sigaction action = {};
    action.sa_sigaction = OnSignal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    for (int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGPROF, SIGALRM}) {
        sigaction(signal, &action, nullptr);
    }
    const itimerval timer = {{seconds / 4, seconds % 4 * 250000}, {3 * seconds / 4, 3 * seconds % 4 * 250000}};
    setitimer(ITIMER_PROF, &timer, nullptr);
    alarm(6 * seconds);
}

void NotModelled(const char* what, Site site) { Fail("not-modelled", site, {what}); }

void RequireWidth(const char* parameter, int bits, uint64_t value, Site site)
{
    if (value >> bits != 0) {
        Report("parameter-wraps", site, {parameter, value, bits, value % (1 << bits)});
    }
}

void AssertFailed(const char* condition, Site site) { Report("assertion", site, {condition}); }

void Print(const char* format, ...)
{
    static int printed = 0;
    if (printed == 0) {
        Emit("{\"prints\":true}");
    }
    if (printed < 1 << 16) {
        va_list values;
        va_start(values, format);
        printed += std::max(std::vprintf(format, values), 1);
        va_end(values);
    }
}
} // namespace opgen
