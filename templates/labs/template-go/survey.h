// The contract. The tests check what these comments promise, and nothing else.
#pragma once

#include "go.h"

// Says whether a host is up. It may take a long time, and may be called for many hosts at once.
typedef bool (*Probe)(int host);

// Calls probe once for each host from 0 to hosts - 1, all at the same time, and returns how many
// are up. `hosts` may be 0. It waits without spinning, and leaves no goroutine or memory behind.
int count_up(int hosts, Probe probe);
