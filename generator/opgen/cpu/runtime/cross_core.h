// How cores wait for each other.
#pragma once
#include "../include/model/abi.h"

namespace opgen {
void ForgetCrossFlags();
void MeetOwnKind(Site site); // all vector cores, or all cube cores
// sync_all.cpp
void ForgetSyncAll();
bool AwaitsCubeCores(); // the SyncAll that cores are waiting at
} // namespace opgen
