#include "vulkan/cache-file.h"

#include "vulkan/shaders.h"

#define DIGEST_BYTES 32

static char *find_path(const SgVulkanCard *card)
{
    g_autofree char *name = g_strdup_printf("vulkan-%04x-%04x.cache", card->properties.vendorID,
                                            card->properties.deviceID);
    return g_build_filename(g_get_user_cache_dir(), "stillgrain", name, NULL);
}

static void find_digest(const SgVulkanCard *card, const void *data, gsize bytes, guint8 *digest)
{
    const VkPhysicalDeviceProperties *properties = &card->properties;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    gsize length = DIGEST_BYTES;

    g_checksum_update(checksum, (const guchar *)sg_shaders_digest, -1);
    g_checksum_update(checksum, properties->pipelineCacheUUID, VK_UUID_SIZE);
    g_checksum_update(checksum, (const guchar *)&properties->driverVersion, sizeof(uint32_t));
    g_checksum_update(checksum, data, (gssize)bytes);
    g_checksum_get_digest(checksum, digest, &length);
}

GBytes *sg_vulkan_cache_load(const SgVulkanCard *card)
{
    g_autofree char *path = find_path(card), *contents = NULL;
    guint8 digest[DIGEST_BYTES];
    gsize length = 0;

    if (!g_file_get_contents(path, &contents, &length, NULL) || length < DIGEST_BYTES)
        return g_bytes_new(NULL, 0);
    find_digest(card, contents + DIGEST_BYTES, length - DIGEST_BYTES, digest);
    if (memcmp(digest, contents, DIGEST_BYTES) != 0)
        return g_bytes_new(NULL, 0);
    return g_bytes_new(contents + DIGEST_BYTES, length - DIGEST_BYTES);
}

void sg_vulkan_cache_save(const SgVulkanCard *card, const void *data, gsize bytes)
{
    g_autofree char *path = find_path(card), *folder = g_path_get_dirname(path);
    g_autofree guint8 *contents = g_try_malloc(DIGEST_BYTES + bytes);

    if (!contents || g_mkdir_with_parents(folder, 0700) != 0)
        return;
    find_digest(card, data, bytes, contents);
    memcpy(contents + DIGEST_BYTES, data, bytes);
    g_file_set_contents(path, (const char *)contents, (gssize)(DIGEST_BYTES + bytes), NULL);
}
