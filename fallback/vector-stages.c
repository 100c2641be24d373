#include "fallback/vector.h"

/* instruction-sets.c adds the rest. */
const SgCpuStages SG_VECTOR(stages) = {
    .run =
        {
            [SG_STAGE_UNPACK] = SG_VECTOR(unpack),       [SG_STAGE_PACK] = SG_VECTOR(pack),
            [SG_STAGE_SHRINK] = SG_VECTOR(shrink),       [SG_STAGE_GROW] = SG_VECTOR(grow),
            [SG_STAGE_FADE] = SG_VECTOR(fade),           [SG_STAGE_SPARE] = SG_VECTOR(spare),
            [SG_STAGE_RAMP] = SG_VECTOR(ramp),           [SG_STAGE_SWEEP] = SG_VECTOR(sweep),
            [SG_STAGE_NOISE_MAP] = SG_VECTOR(noise_map), [SG_STAGE_CLEAR] = SG_VECTOR(clear),
            [SG_STAGE_MATCH] = SG_VECTOR(match),         [SG_STAGE_FILTER] = SG_VECTOR(filter),
            [SG_STAGE_RESOLVE] = SG_VECTOR(resolve),     [SG_STAGE_NLM] = SG_VECTOR(nlm),
            [SG_STAGE_NLM_RIM] = SG_VECTOR(nlm_rim),     [SG_STAGE_ENTER] = SG_VECTOR(enter),
            [SG_STAGE_CONVOLVE] = SG_VECTOR(convolve),   [SG_STAGE_LEAVE] = SG_VECTOR(leave),
            [SG_STAGE_WARP] = SG_VECTOR(warp),           [SG_STAGE_WEIGH] = SG_VECTOR(weigh),
            [SG_STAGE_BLEND] = SG_VECTOR(blend),
        },
};
