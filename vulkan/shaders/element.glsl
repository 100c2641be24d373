/* For the stages that the shared headers define element by element. */
#include "common.glsl"

void compute(int x, int y);

void main()
{
    const SgRect part = group_rect(get_domain(), SG_VK_ELEMENT_WIDTH, SG_VK_ELEMENT_HEIGHT);
    const int x = part.x + int(gl_LocalInvocationIndex % SG_VK_ELEMENT_WIDTH);
    const int y = part.y + int(gl_LocalInvocationIndex / SG_VK_ELEMENT_WIDTH);

    if (contains(get_domain(), x, y))
        compute(x, y);
}
