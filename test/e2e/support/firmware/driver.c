// Serves the core driver's one call with the simulator.

#include "EthosU-c/Simulator.h"

#include <ethosu_driver.h>
#include <stdio.h>
#include <string.h>

// The real driver maintains the cache over these.
size_t lastSizes[8];

int ethosu_invoke_v3(struct ethosu_driver *driver, const void *payload,
                     int payloadBytes, uint64_t *bases, const size_t *sizes,
                     int numBases, void *context) {
  EthosURegion regions[8];
  uint64_t addresses = (uintptr_t)payload;
  memcpy(lastSizes, sizes, numBases * sizeof *sizes);
  for (int i = 0; i < numBases; ++i) {
    regions[i] = (EthosURegion){(uint8_t *)(uintptr_t)bases[i], NULL, sizes[i]};
    addresses |= bases[i];
  }
  // Its cache hooks ask for whole lines.
  if (addresses % 32 != 0)
    return -1;
  EthosUProgram *program = ethosuProgramCreate(payload, payloadBytes);
  int failed = !program || ethosuProgramRun(program, regions, numBases) != 0;
  if (failed)
    fprintf(stderr, "%s\n", ethosuGetLastError());
  ethosuProgramDestroy(program);
  return -failed;
}
