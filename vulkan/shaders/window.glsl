/* Copies a rectangle of a plane to shared memory, in a way that the shader defines. */

void keep_pixel(int channel, int column, int row, float value);

/* All threads must call this. Each asks for BATCH rows at once, since few other threads could hide
 * its waiting. Outside the planes it mirrors. */
void fetch_window(SgPlanes planes, int channel, SgRect rect)
{
    const int lane = int(gl_LocalInvocationIndex % 32), spacing = THREADS / 32;
    const SgRect bounds = planes.rect;

    for (int first = int(gl_LocalInvocationIndex / 32); first < rect.height;
         first += BATCH * spacing) {
        uint rows[BATCH];

        [[unroll]] for (int k = 0; k < BATCH; k++)
            rows[k] = sg_at(planes, channel, 0,
                            sg_mirror(rect.y + first + k * spacing, bounds.y, bounds.height));
        [[dont_unroll]] for (int column = lane; column < rect.width; column += 32) {
            const int x = sg_mirror(rect.x + column, bounds.x, bounds.width);
            float values[BATCH];

            [[unroll]] for (int k = 0; k < BATCH; k++)
                values[k] = constant_float(rows[k] + 4 * x);
            [[unroll]] for (int k = 0; k < BATCH; k++) {
                if (first + k * spacing < rect.height)
                    keep_pixel(channel, column, first + k * spacing, values[k]);
            }
        }
    }
}
