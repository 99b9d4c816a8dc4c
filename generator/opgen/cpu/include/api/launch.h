// What `kernel<<<blocks, 0, stream>>>(arguments)` becomes. cpu/single_file.py rewrites each launch to OPGEN_LAUNCH.
#pragma once
#include <type_traits>
#include "../model/direct.h"

#ifdef OPGEN_COUNTS
extern "C" void __gcov_dump();
static const bool opgenSavesCounts = opgen::CallWhenCutShort(__gcov_dump);
#endif

namespace opgen {
template <typename T>
Passed Pass(T& argument, const char* name, Site launch)
{
    if constexpr (std::is_pointer_v<T>) {
        argument = (T)AsKernelSees({name, (const void*)argument}, launch);
        return {name, (const void*)argument};
    } else {
        return {name, nullptr};
    }
}

template <typename Kernel>
struct Launcher {
    Kernel kernel;
    Site site;
    std::vector<const char*> names;
    uint32_t blocks = 0;

    // The second value reserves UB or is null, and the model has one stream.
    template <typename Reserved = int, typename Stream = int>
    Launcher& operator()(uint32_t count, Reserved = {}, Stream = {})
    {
        blocks = count;
        return *this;
    }

    template <typename... Arguments>
    void With(Arguments... arguments)
    {
        std::vector<Passed> passed;
        (passed.push_back(Pass(arguments, passed.size() < names.size() ? names[passed.size()] : "an argument", site)),
         ...);
        LaunchLater([call = kernel, arguments...] { call(arguments...); }, blocks, site, passed);
    }
};

template <typename Kernel>
Launcher<Kernel> MakeLauncher(Kernel kernel, Site site, std::vector<const char*> names)
{
    return {kernel, site, names};
}

#ifdef OPGEN_CHECK_QUALIFIERS
// A launch may pass a plain pointer for a __gm__ one. This stands for each argument, so that the kernel is
// instantiated.
struct Anything {
    template <typename T>
    __attribute__((device)) operator T() const;
};
template <typename>
using AnythingFor = Anything;
#define OPGEN_CALL(...) \
    [=] __attribute__((device, host)) (auto... given) { __VA_ARGS__(opgen::AnythingFor<decltype(given)>()...); }
#else
#define OPGEN_CALL(...) [=](auto... given) { __VA_ARGS__(given...); }
#endif
} // namespace opgen

#define OPGEN_NAMES(...) {__VA_ARGS__}
#define OPGEN_LAUNCH(names, ...) \
    opgen::MakeLauncher(OPGEN_CALL(__VA_ARGS__), opgen::Site(__FILE__, __LINE__), OPGEN_NAMES names)
