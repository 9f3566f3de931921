// Stands in for the header of the driver's performance counters.

#include <stdint.h>

#define ETHOSU_PMU_CCNT_Msk (1UL << 31)

enum ethosu_pmu_event_type { ETHOSU_PMU_NPU_IDLE, ETHOSU_PMU_NPU_ACTIVE };

struct ethosu_driver;

void ETHOSU_PMU_Enable(struct ethosu_driver *driver);
void ETHOSU_PMU_Disable(struct ethosu_driver *driver);
void ETHOSU_PMU_CYCCNT_Reset(struct ethosu_driver *driver);
void ETHOSU_PMU_CNTR_Enable(struct ethosu_driver *driver, uint32_t mask);
uint64_t ETHOSU_PMU_Get_CCNTR(struct ethosu_driver *driver);
void ETHOSU_PMU_PMCCNTR_CFG_Set_Start_Event(struct ethosu_driver *driver,
                                            enum ethosu_pmu_event_type event);
void ETHOSU_PMU_PMCCNTR_CFG_Set_Stop_Event(struct ethosu_driver *driver,
                                           enum ethosu_pmu_event_type event);
