// Findings and results, as JSON lines for opgen to read.
#pragma once
#include <string>
#include <utility>
#include "sites.h"

namespace opgen {
struct Text {
    std::string value;
    Text(const char* text) : value(text) {}
    Text(char* text) : value(text) {}
    Text(std::string text) : value(std::move(text)) {}
    template <typename N>
    Text(N number) : value(std::to_string(number))
    {
    }
};
struct Stop {}; // thrown where the device would hang or abort, so that the run cannot go on

std::string Quote(const std::string& text);
template <typename Items, typename Show>
std::string JsonList(const Items& items, Show show)
{
    std::string text;
    for (const auto& item : items) {
        text += (text.empty() ? "" : ",") + show(item);
    }
    return "[" + text + "]";
}
void Emit(const std::string& json);
void Report(const char* rule, Site site, std::initializer_list<Text> details = {});
[[noreturn]] void Fail(const char* rule, Site site, std::initializer_list<Text> details = {});
void OpenReport(const char* path);
void CatchSignals(int seconds);
extern Site lastSite;
extern const char* phase;
// Writes to GM where nothing had written, and the first few reads from each place. No endless loop keeps making them.
extern volatile uint64_t firstTouches;
} // namespace opgen
