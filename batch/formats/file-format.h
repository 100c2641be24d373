/* The file formats that a batch reads and writes. */
#pragma once

#include <glib.h>

/* The numbers are public, as the ids of the choice `format`: append, never renumber. */
typedef enum {
    SG_FILE_JPEG = 1,
    SG_FILE_PNG = 2,
    SG_FILE_TIFF = 3,
    SG_FILE_WEBP = 4,
    SG_FILE_AVIF = 5,
    SG_FILE_HEIF = 6,
    SG_FILE_JXL = 7,
    SG_FILE_EXR = 8,
    SG_FILE_XCF = 9,
    SG_FILE_BMP = 10,
    SG_FILE_PNM = 11,
} SgFileFormatId;

/* The value of `format` that keeps each file's own. */
#define SG_FILE_FORMAT_SOURCE "source"

typedef enum {
    SG_FILE_HAS_ALPHA = 1 << 0,
    SG_FILE_HAS_METADATA = 1 << 1, /* Exif and XMP */
    SG_FILE_HAS_PROFILE = 1 << 2,
    /* Its metadata says nothing of how the pixels are stored, so it can be copied as it is. */
    SG_FILE_COPIES_METADATA = 1 << 3,
    /* A file can hold more pictures or channels than GIMP's loader hands over or mentions. */
    SG_FILE_HIDES_PICTURES = 1 << 4,
} SgFileTraits;

typedef struct {
    SgFileFormatId id;
    const char *name; /* as `format` takes it */
    const char *label;
    const char *extensions[5]; /* the first is for new names; ends with NULL */
    const char *signature;     /* a pattern for the first bytes */
    const char *exporter;      /* GIMP's procedure */
    int max_bits;              /* of a sample */
    SgFileTraits traits;
} SgFileFormat;

extern const SgFileFormat sg_file_formats[];
extern const gsize sg_file_format_count;

/* These three give NULL if no format fits. */
const SgFileFormat *sg_file_format_named(const char *name);
const SgFileFormat *sg_file_format_of_extension(const char *path);
const SgFileFormat *sg_file_format_of_content(const char *path);

/* "jpeg, png, ..." or ".jpg, .png, ...", for messages. */
char *sg_file_format_list(gboolean as_extensions);
