#include "base/quantile.h"

/* Hoare's selection. */
float sg_quantile(float *values, gsize count, float share)
{
    if (count == 0)
        return 0;

    const gssize wanted = (gssize)(share * (float)(count - 1) + 0.5F);
    for (gssize low = 0, high = (gssize)count - 1; low < high;) {
        const float pivot = values[wanted];
        gssize left = low, right = high;

        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (pivot < values[right])
                right--;
            if (left <= right) {
                const float moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = right < wanted ? left : low;
        high = wanted < left ? right : high;
    }
    return values[wanted];
}
