// RUN: ethosu-opt %s --ethosu-attach-system | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: <accelerator = "ethos-u55-256", config = "Ethos_U55_High_End_Embedded", memory_mode = "Shared_Sram">

// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u65-512 -o %t
// RUN: ethosu-opt %t --ethosu-attach-system | FileCheck %s --check-prefix=KEPT
// KEPT: <accelerator = "ethos-u65-512", config = "Ethos_U65_Client_Server", memory_mode = "Dedicated_Sram_384KB">

// RUN: ethosu-opt %t --ethosu-attach-system=memory-mode=Shared_Sram | FileCheck %s --check-prefix=AMENDED
// AMENDED: <accelerator = "ethos-u65-512", config = "Ethos_U65_Client_Server", memory_mode = "Shared_Sram">

// RUN: ethosu-opt %t --ethosu-attach-system=accelerator-config=ethos-u55-256 | FileCheck %s --check-prefix=DEFAULT

// RUN: not ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u1 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: {{.*}}ethos-u1{{.*}}ethos-u55-32

// RUN: not ethosu-opt %s --ethosu-cascade 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: the module has no 'ethosu.system'; --ethosu-attach-system gives it one
module {}
