"""The fields of a sample's data source, as in union perf_mem_data_src."""

LOAD, STORE = 2, 4
HIT, MISS = 2 << 5, 4 << 5
L1, L2, L3, L2_MISS_BUFFER, L0, CXL, LFB, RAM = (it << 33 for it in (1, 2, 3, 5, 7, 9, 12, 13))
NO_LEVEL = 15 << 33 | 1 << 5
HITM, LOCKED, REMOTE, FORWARD, PEER, HOPS_0 = (1 << bit for bit in (23, 25, 37, 38, 39, 43))
TLB_L1_MISS, TLB_L2_HIT, TLB_L2_MISS = (bits << 26 for bits in (0x0C, 0x12, 0x14))
NOT_MEMORY = 0x1E05080021
