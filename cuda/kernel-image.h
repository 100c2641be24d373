#pragma once

typedef struct {
    const void *fatbin; /* NULL in a build without a toolkit */
    int cuda_major;     /* of the toolkit that compiled it */
} SgKernelImage;

/* Tests put other kernels here. */
extern SgKernelImage sg_kernel_image;
