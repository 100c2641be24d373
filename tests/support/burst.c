#include "tests/support/burst.h"

#include "tests/support/trial.h"

#include <math.h>

#define WAVES 9

double landscape_at(double x, double y, int channel, int seed)
{
    const float across = (float)x, down = (float)y, turn = (float)seed;
    const float hills =
        sinf(across / 17 + 2 * sinf(down / 23 + turn)) + sinf(down / 13 + across / 41 - turn);
    float value = 0.5F + 0.1F * hills / sqrtf(hills * hills + 0.004F) * (channel == 1 ? 0.6F : 1);
    float u = 0.05F * cosf(turn), v = 0.05F * sinf(turn);

    for (int i = 0; i < WAVES; i++) {
        const int weakness = 2 + i / 2;
        const float next = -1.08F * u - 0.99F * v;

        value += 0.06F / (float)weakness *
                 sinf(u * across + v * down + hills * (float)(i % 3) + (float)(channel * (i < 3)));
        v = 0.99F * u - 1.08F * v;
        u = next;
    }
    return value;
}

double landscape(double x, double y, int channel, G_GNUC_UNUSED int frame)
{
    return landscape_at(x, y, channel, 0);
}

Pose pose_of(int frame)
{
    return (Pose){5 * sin(2.1 * frame), 4 * sin(3.7 * frame), sin(1.3 * frame)};
}

Picture *shoot(Shooting shooting, int frame, Pose pose)
{
    Picture *picture = picture_new(shooting.width, shooting.height, shooting.colors, FALSE);
    const double c = cos(pose.degrees * G_PI / 180), s = sin(pose.degrees * G_PI / 180);
    const double middle_x = (shooting.width - 1) / 2.0, middle_y = (shooting.height - 1) / 2.0;

    for (int y = 0; y < shooting.height; y++) {
        for (int x = 0; x < shooting.width; x++) {
            const double u = x - middle_x - pose.dx, v = y - middle_y - pose.dy;

            for (int k = 0; k < shooting.colors; k++)
                picture_at(picture, x, y)[k] = (float)shooting.scenery(
                    middle_x + c * u + s * v, middle_y - s * u + c * v, k, frame);
        }
    }
    if (shooting.deviation > 0)
        picture_add_noise(picture, picture_bounds(picture), shooting.deviation, 100 + frame);
    return picture;
}

Burst *burst_new(Shooting shooting, int count, const char *settings)
{
    Burst *burst = g_new0(Burst, 1);

    burst->pictures = g_ptr_array_new_with_free_func((GDestroyNotify)picture_free);
    settings_from_words(&burst->settings, settings);
    burst->job = (SgStackJob){burst->frames, .reference = 1, .settings = &burst->settings};
    for (int i = 0; i < count; i++)
        burst_add(burst, shoot(shooting, i, pose_of(i)));
    return burst;
}

void burst_free(Burst *burst)
{
    g_ptr_array_unref(burst->pictures);
    sg_settings_clear(&burst->settings);
    g_clear_pointer(&burst->device, sg_device_free);
    g_clear_pointer(&burst->merged, sg_merged_free);
    g_clear_pointer(&burst->result, picture_free);
    g_free(burst);
}

void burst_add(Burst *burst, Picture *picture)
{
    g_ptr_array_add(burst->pictures, picture);
}

void burst_replace(Burst *burst, int index, Picture *picture)
{
    picture_free(burst->pictures->pdata[index]);
    burst->pictures->pdata[index] = picture;
}

gboolean burst_try(Burst *burst, GError **error)
{
    SgProfile profile;

    g_clear_pointer(&burst->merged, sg_merged_free);
    g_clear_pointer(&burst->result, picture_free);
    burst->job.count = (int)burst->pictures->len;
    for (int i = 0; i < burst->job.count; i++) {
        const Picture *picture = burst->pictures->pdata[i];
        g_autofree char *name = g_strdup_printf("frame %d", i + 1);

        sg_memory_layer_init(&burst->memories[i], picture->width, picture->height, picture->format,
                             picture->samples, NULL);
        burst->frames[i] = (SgStackFrame){burst->memories[i].layer, g_intern_string(name)};
    }
    if (!burst->device)
        burst->device = sg_device_new(&burst->settings, G_MAXUINT64, error);
    burst->merged = burst->device ? sg_stack_merge(burst->device, &burst->job, error) : NULL;
    if (!burst->merged ||
        !sg_merged_obtain_profile(burst->merged, &profile, &burst->settings, error))
        return FALSE;

    const Picture *reference = burst->pictures->pdata[burst->merged->reference];
    SgMemoryLayer *memory = &burst->memories[burst->merged->reference];
    SgJob job = sg_memory_layer_job(memory, &burst->settings, &profile);

    burst->result = picture_convert(reference, reference->format.type);
    memory->output = memset(burst->result->samples, 0x55, picture_bytes(reference));
    job.tile_px = burst->job.tile_px;
    return sg_merged_denoise(burst->merged, burst->device, &job, NULL, error);
}

const Picture *burst_run(Burst *burst)
{
    g_autoptr(GError) error = NULL;

    burst_try(burst, &error);
    g_assert_no_error(error);
    return burst->result;
}
