// Stands in for the header of Arm's core driver, which no package has.

#include <stddef.h>
#include <stdint.h>

struct ethosu_driver;

int ethosu_invoke_v3(struct ethosu_driver *driver, const void *payload,
                     int payloadBytes, uint64_t *bases, const size_t *sizes,
                     int numBases, void *context);
